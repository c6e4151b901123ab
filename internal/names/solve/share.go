package solve

import (
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/schema"
)

// share is what one name asks of one field in every resource that has the field.
type share struct {
	name *name
	// languages holds only those that the author's own constraints leave open, and that have a readable pattern.
	languages []*automata.DFA
	most      int
	// budget is the one that sets most.
	budget budget
}

func (s share) domain() domain {
	d := domain{automata.All, s.most}
	for _, chars := range s.languages {
		d = d.and(domain{chars, endless})
	}
	return d
}

// takesKeywords reports whether the schema can state the field's length and characters.
func (n *node) takesKeywords() bool { return !n.isInteger() && n.step().Kind != schema.Key }

// narrow gives each field of the name its share, and returns all that the name is known to need of metadata.name.
func (n *name) narrow() domain {
	needed := anything()
	var pieces []*piece
	for _, p := range n.plans {
		pieces = append(pieces, p.pieces.find(isField)...)
	}
	for _, field := range fieldsOf(pieces) {
		if n.when != nil || !field.takesKeywords() {
			continue
		}
		s, alone := n.shareOf(field)
		among := automata.All
		if field.path.IsName() {
			needed, among = s.domain(), field.authored.chars
			if !alone {
				// It would only repeat the rule on the sum, in a second message.
				s.most = endless
			}
		}
		s.languages = slices.DeleteFunc(s.languages, func(chars *automata.DFA) bool {
			if (domain{field.authored.chars, min(s.most, field.authored.most)}).within(chars) {
				return true
			}
			_, readable := patternFor(chars, among)
			return !readable
		})
		if len(s.languages) > 0 || s.most < field.authored.most {
			field.shares, field.admitted = append(field.shares, s), field.admitted.and(s.domain())
		}
	}
	return needed
}

// shareOf returns the values of the field that some variant can still accept. A variant that may not
// be derived at all accepts any. alone says that no other field takes part in the length.
func (n *name) shareOf(field *node) (s share, alone bool) {
	s, alone = share{name: n, languages: []*automata.DFA{automata.None, automata.None}}, true
	for _, p := range n.plans {
		if slices.ContainsFunc(p.conditions, func(c condition) bool { return c.kind == vacant && c.node.holds(field) }) {
			continue
		}
		possible := anything()
		if p.has(set, field) || p.has(unset, field) {
			possible = p.reads(field, possible)
		}
		certain := !slices.ContainsFunc(p.conditions, func(c condition) bool { return !c.follows(field) })
		var tightest budget
		for _, b := range p.budgets {
			if room := b.roomFor(field); certain && room < possible.most {
				possible.most, tightest = room, b
			}
		}
		if possible.most > s.most {
			s.most, s.budget, alone = possible.most, tightest, tightest.sole() != nil
		}
		for i := range s.languages {
			chars := possible.chars
			if needed := p.shares[i][field]; certain && needed != nil {
				chars = must(chars.Intersect(needed))
			}
			s.languages[i] = must(s.languages[i].Union(chars))
		}
	}
	for i, chars := range s.languages {
		switch d := (domain{chars, endless}); {
		case !field.authored.has(""):
			s.languages[i] = d.nonEmpty().chars
		case n.sparesEmpty:
			s.languages[i] = d.or(words("")).chars
		}
	}
	return s, alone
}

// ownShare returns what the field admits if only this name constrains it.
func (n *name) ownShare(field *node) domain {
	d := field.authored
	for _, s := range field.shares {
		if s.name == n {
			d = d.and(s.domain())
		}
	}
	return d
}

// shortestShare returns the share that sets the field's length, if any is tighter than the author's limit.
func (n *node) shortestShare() (share, bool) {
	s := slices.MinFunc(n.shares, func(a, b share) int { return a.most - b.most })
	return s, s.most < n.authored.most
}

// withinLength returns what the field admits with the shares' length, but none of their languages.
func (n *node) withinLength() domain {
	shortest, _ := n.shortestShare()
	return domain{n.authored.chars, min(n.authored.most, shortest.most)}
}

// neededLanguage is one language of a share.
type neededLanguage struct {
	name  *name
	chars *automata.DFA
}

// neededLanguages returns the languages of the field's shares, less those that the others imply.
func (n *node) neededLanguages() []neededLanguage {
	var all []neededLanguage
	for _, s := range n.shares {
		for _, chars := range s.languages {
			all = append(all, neededLanguage{s.name, chars})
		}
	}
	for i := len(all) - 1; i >= 0; i-- {
		others := n.withinLength()
		for j, other := range all {
			if j != i {
				others.chars = must(others.chars.Intersect(other.chars))
			}
		}
		if others.within(all[i].chars) {
			all = slices.Delete(all, i, i+1)
		}
	}
	return all
}
