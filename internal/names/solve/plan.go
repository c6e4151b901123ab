package solve

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/template"
)

// plan is one variant of a name, worked out for given values of its fields.
type plan struct {
	name *name
	variant
	// given is what the fields can hold, and viable is the part of that with which the name can be good.
	given, viable values
	// languages are those that the name must be in: the targets' characters, and the part lengths of a qualified name.
	languages [2]*automata.DFA
	// shares has, for each language, what a field must be in whatever the others hold. It does not
	// depend on the field's own values, so that it makes a pattern that can stand alone.
	shares  [2]map[*node]*automata.DFA
	budgets []budget
}

func admittedNow(n *node) domain { return n.admitted }

func (n *name) plan(v variant, admitted func(*node) domain) (*plan, error) {
	p := &plan{name: n, variant: v, given: v.values(admitted), languages: [2]*automata.DFA{n.wanted.chars, automata.All}}
	p.pieces = p.given.simplify(v.pieces, n.wanted.most)
	p.viable = maps.Clone(p.given)
	p.divideLength()
	if err := p.checkCuts(); err != nil {
		return nil, err
	}
	for i := range p.languages {
		if err := p.project(i); err != nil {
			return nil, err
		}
	}
	for i := range p.budgets {
		b := &p.budgets[i]
		if b.sum = p.viable.sum(b.pieces); b.spare() < 0 || b.room() == 0 && len(b.terms) > 0 {
			return nil, p.tooLong(*b)
		}
	}
	return p, nil
}

func openValues(p *piece) *automata.DFA { return p.values.exact() }

// relation returns the relation between the fields under one language.
func (p *plan) relation(chars *automata.DFA, valuesOf func(*piece) *automata.DFA) (*relation, []*piece) {
	slots := p.pieces.find(isField)
	return relate(languagesOf(slots, valuesOf), newProgram(p.pieces, chars, slots, openValues)), slots
}

func languagesOf(pieces []*piece, valuesOf func(*piece) *automata.DFA) []*automata.DFA {
	languages := make([]*automata.DFA, len(pieces))
	for i, p := range pieces {
		languages[i] = valuesOf(p)
	}
	return languages
}

func (v values) chars(p *piece) *automata.DFA { return v.of(p).chars }

func (p *plan) project(i int) error {
	p.shares[i] = map[*node]*automata.DFA{}
	if p.languages[i] == automata.All {
		return nil
	}
	g, slots := p.relation(p.languages[i], p.given.chars)
	if _, canBeBad := g.example(bad); !canBeBad {
		return nil
	}
	if _, canBeGood := g.example(good); !canBeGood {
		return p.neverSuits(p.languages[i])
	}
	for at, slot := range slots {
		free, _ := p.relation(p.languages[i], func(other *piece) *automata.DFA {
			if other == slot {
				return automata.All
			}
			return p.given.chars(other)
		})
		share := free.project(at)
		if earlier := p.shares[i][slot.field]; earlier != nil {
			share = must(share.Intersect(earlier))
		}
		p.shares[i][slot.field] = share
		if p.viable[slot.field] = p.viable[slot.field].and(domain{share, endless}); p.viable[slot.field].isEmpty() {
			return p.neverSuits(p.languages[i])
		}
	}
	return nil
}

// spoil returns values of the open pieces that make the name bad, given the values of the fields.
func (p *plan) spoil(chars *automata.DFA, fields map[*piece]string) map[*piece]string {
	opens := p.pieces.find((*piece).isOpen)
	fixed := newProgram(p.pieces, chars, opens, func(field *piece) *automata.DFA { return must(automata.Words(fields[field])) })
	found, _ := relate(languagesOf(opens, openValues), fixed).example(bad)
	return assign(opens, found)
}

func assign(pieces []*piece, texts []string) map[*piece]string {
	chosen := map[*piece]string{}
	for i, text := range texts {
		chosen[pieces[i]] = text
	}
	return chosen
}

func (r row) with(chosen map[*piece]string) string {
	return r.render(func(p *piece) string { return chosen[p] })
}

func (p *plan) neverSuits(chars *automata.DFA) error {
	// The values that come nearest to working show best what is really at fault.
	variables := p.pieces.find(isVariable)
	hopeful, hasHope := relate(languagesOf(variables, p.given.chars), newProgram(p.pieces, chars, variables, nil)).example(good)
	chosen := assign(variables, hopeful)
	for _, field := range p.pieces.find(isField) {
		if d := p.given.of(field); !hasHope || !d.has(chosen[field]) {
			if chosen[field] = d.nonEmpty().shortest(); !d.has(chosen[field]) {
				chosen[field] = d.shortest()
			}
		}
	}
	maps.Copy(chosen, p.spoil(chars, chosen))

	ways := "Change the template or the fields' own constraints, add filters such as \"| lower\", or let the generated function repair the name with fit=hash."
	message := fmt.Sprintf("%s can never be valid", p.name.child(p.name.As...))
	if hasHope && slices.ContainsFunc(variables, (*piece).isOpen) {
		message = fmt.Sprintf("%s can be invalid whatever the resource holds", p.name.child(p.name.As...))
		ways = "Admission cannot see that part. Narrow it with like=, filter it as with \"| replace . -\", or let the generated function repair the name with fit=hash."
	}
	example := fmt.Sprintf("For example %q%s. It must be %s.", p.pieces.with(chosen), from(variables, chosen), p.name.syntaxInWords())
	return &fault{impossibleName, message, example + "\n" + ways}
}

// from lists the values behind an example.
func from(pieces []*piece, chosen map[*piece]string) string {
	var parts []string
	for _, p := range pieces {
		if part := fmt.Sprintf("%s = %q", p, chosen[p]); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ", from " + strings.Join(parts, " and ")
}

// checkCuts looks for values whose name is good without its cuts, bad with them, and good again if the cut ends are trimmed.
func (p *plan) checkCuts() error {
	cuts := p.pieces.find(isCut)
	if len(cuts) == 0 {
		return nil
	}
	instead := func(replace func(template.Filter, row) row) row {
		return p.pieces.rewrite(func(f template.Filter, inner row) row {
			if f.Kind == template.Cut {
				return replace(f, inner)
			}
			return filtered(f, inner)
		})
	}
	uncut := instead(func(_ template.Filter, inner row) row { return inner })
	trimmed := instead(func(f template.Filter, inner row) row {
		return filtered(template.Filter{Kind: template.Trim, Chars: "-._"}, filtered(f, inner))
	})
	variables := p.pieces.find(isVariable)
	longestCut := slices.MaxFunc(cuts, func(a, b *piece) int { return a.filter.Length - b.filter.Length }).filter.Length
	search := func(valuesOf func(*piece) *automata.DFA) (map[*piece]string, bool) {
		on := func(r row) *program { return newProgram(r, p.languages[0], variables, nil) }
		found, ok := relate(languagesOf(variables, valuesOf), on(p.pieces), on(uncut), on(trimmed)).example(outcome{false, true, true})
		return assign(variables, found), ok
	}
	chosen, found := search(p.given.chars)
	if found && slices.ContainsFunc(variables, func(v *piece) bool { return !p.given.of(v).has(chosen[v]) }) {
		// Counting every value's length makes the search much larger, so it comes second.
		chosen, found = search(func(v *piece) *automata.DFA {
			if d := p.given.of(v); d.most <= longestCut {
				return d.exact()
			}
			return p.given.chars(v)
		})
	}
	if !found {
		return nil
	}
	return &fault{
		unsafeCut, fmt.Sprintf("a cut can make %s invalid", p.name.child(p.name.As...)),
		fmt.Sprintf("For example, the good name %q is cut to %q.\n", uncut.with(chosen), p.pieces.with(chosen)) +
			"Add \"| trim -._\" after the cut, here and in the code, or let the generated function shorten the name with fit=hash.",
	}
}
