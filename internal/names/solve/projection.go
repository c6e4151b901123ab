package solve

import (
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
)

// projection is what one name asks of one field in every resource that has the field.
type projection struct {
	name      *limit.Name
	languages []*automata.DFA
	maxLength int
	// budget is the one that sets maxLength.
	budget limit.Budget
}

func (p projection) domain() limit.Domain {
	d := limit.Domain{Chars: automata.All, MaxLength: p.maxLength}
	for _, chars := range p.languages {
		d = d.And(limit.AnyLength(chars))
	}
	return d
}

// projectOn returns all that the name needs of the field: the values that at least one variant can accept.
func (n *name) projectOn(field *limit.Field) projection {
	union := projection{name: n.Name, languages: []*automata.DFA{automata.None, automata.None}}
	for _, p := range n.plans {
		lacksField := slices.ContainsFunc(p.Conditions, func(c limit.Condition) bool { return c.Kind == limit.NoItems && c.Field.Contains(field) })
		if lacksField {
			continue
		}
		own := p.projectOn(field)
		if own.maxLength > union.maxLength {
			union.maxLength, union.budget = own.maxLength, own.budget
		}
		for i, chars := range own.languages {
			union.languages[i] = limit.Must(union.languages[i].Union(chars))
		}
	}
	for i, chars := range union.languages {
		switch {
		case !field.Authored.Has(""):
			union.languages[i] = limit.AnyLength(chars).NonEmpty().Chars
		case n.allowsEmpty(field):
			union.languages[i] = limit.AnyLength(chars).Or(limit.Words("")).Chars
		}
	}
	return union
}

// projectOn returns the values of the field that this variant can accept. If a resource can have
// the field without deriving the variant, that is any value which chooses the variant.
func (p *plan) projectOn(field *limit.Field) projection {
	choosing := limit.AnyString()
	if p.Has(limit.Set, field) || p.Has(limit.Unset, field) {
		choosing = readable(p.Variant, field, choosing)
	}
	own := projection{maxLength: choosing.MaxLength, languages: []*automata.DFA{choosing.Chars, choosing.Chars}}
	if slices.ContainsFunc(p.Conditions, func(c limit.Condition) bool { return !c.FollowsFrom(field) }) {
		return own
	}
	for _, b := range p.budgets {
		if room := b.RoomFor(field); room < own.maxLength {
			own.maxLength, own.budget = room, b
		}
	}
	for i := range own.languages {
		if needed := p.projections[i][field]; needed != nil {
			own.languages[i] = limit.Must(choosing.Chars.Intersect(needed))
		}
	}
	return own
}

// stated returns the part of the projection that is worth stating on the field, and whether there is any.
// The second step covers the rest.
func (p projection) stated(field *limit.Field) (projection, bool) {
	if (field.Path.IsName() || field.Path.IsNamespace()) && p.budget.OnlyField() == nil {
		// The limit of metadata.name is a rule, and would repeat the rule on the sum in a second message.
		p.maxLength = limit.Unbounded
	}
	admitted := limit.Domain{Chars: field.Authored.Chars, MaxLength: min(p.maxLength, field.Authored.MaxLength)}
	p.languages = slices.DeleteFunc(slices.Clone(p.languages), func(chars *automata.DFA) bool {
		if admitted.Within(chars) {
			return true
		}
		_, readable := limit.PatternFor(chars, field.Known())
		return !readable
	})
	return p, len(p.languages) > 0 || p.maxLength < field.Authored.MaxLength
}

// fieldLimit combines the projections on a field, and drops the parts that the others imply.
func fieldLimit(field *limit.Field, projections []projection) limit.FieldLimit {
	l := limit.FieldLimit{Field: field}
	for _, p := range projections {
		if p.maxLength < l.WithinLength().MaxLength {
			l.Length = &limit.LengthLimit{Name: p.name, Max: p.maxLength, Budget: p.budget}
		}
		for _, chars := range p.languages {
			l.Chars = append(l.Chars, limit.CharsLimit{Name: p.name, Chars: chars})
		}
	}
	for i := len(l.Chars) - 1; i >= 0; i-- {
		others := l.WithinLength()
		for j, other := range l.Chars {
			if j != i {
				others.Chars = limit.Must(others.Chars.Intersect(other.Chars))
			}
		}
		if others.Within(l.Chars[i].Chars) {
			l.Chars = slices.Delete(l.Chars, i, i+1)
		}
	}
	return l
}
