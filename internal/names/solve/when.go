package solve

import (
	"slices"

	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// bindCondition turns what it can of the name's "when" into guards.
func (n *name) bindCondition() error {
	// A condition that reads the current item of a list makes the name one for each of its items.
	for _, collection := range n.Condition.Items() {
		item, err := n.lowering.fields.at(collection.Each())
		if err != nil {
			return err
		}
		n.guards = append(n.guards, limit.Reaching(item)...)
	}
	n.absorbCondition()
	return nil
}

// absorbCondition takes out of the name's "when" the terms that only say that the template's own fields are there
// or not empty, and makes guards of them. If nothing else remains, keywords can state the limit.
// It also drops the terms that the others imply.
func (n *name) absorbCondition() {
	var rest []*condition.Condition
	for _, term := range n.Condition.Terms() {
		if !n.absorb(term) && !slices.ContainsFunc(rest, func(kept *condition.Condition) bool { return kept.Implies(term) }) {
			rest = append(slices.DeleteFunc(rest, term.Implies), term)
		}
	}
	n.Condition = condition.All(rest)
}

func (n *name) absorb(term *condition.Condition) bool {
	test, isSimple := term.Simple()
	if !isSimple {
		return false
	}
	field := n.fieldOnTheWay(test.Node.Path)
	asksPresence, asksContent := test.Kind == condition.IsSet && !test.Negated, test.Kind == condition.IsEmpty && test.Negated
	switch {
	case field == nil:
		return false
	case asksPresence && field.Optional:
		n.require(limit.Condition{Kind: limit.Present, Field: field})
	case asksPresence:
		n.guards = append(n.guards, limit.Reaching(field)...)
	case asksContent && field.Type == "string":
		n.require(limit.Condition{Kind: limit.Set, Field: field})
	default:
		// A name that is derived for each item needs no test that there are items.
		return asksContent && !slices.ContainsFunc(n.Variants, func(v limit.Variant) bool { return !v.Has(limit.ForEach, field) })
	}
	return true
}

// require makes the name one that is derived only under a condition on a field, and so only if that field's parents exist.
func (n *name) require(c limit.Condition) {
	n.guards = append(append(n.guards, limit.Reaching(c.Field)...), c)
}

// fieldOnTheWay returns the field at a path if the template reads it or something inside it, and otherwise nil.
// It leaves out what can be null, which a condition and a template do not read alike.
func (n *name) fieldOnTheWay(path schema.Path) *limit.Field {
	for _, v := range n.Variants {
		for _, field := range v.Pieces.Fields() {
			if len(path) == 0 || !field.Path.HasPrefix(path) {
				continue
			}
			way := field.Lineage()[:len(path)]
			if !slices.ContainsFunc(way, func(f *limit.Field) bool { return f.Nullable }) {
				return way[len(way)-1]
			}
		}
	}
	return nil
}

// decidesAlone reports whether nothing but the field itself and its parents says whether the name is derived,
// as far as its "when" goes.
func (n *name) decidesAlone(field *limit.Field) bool {
	return n.Condition == nil && !slices.ContainsFunc(n.guards, func(c limit.Condition) bool {
		return c.Kind == limit.Set && c.Field != field
	})
}

// allowsEmpty reports whether an empty value of the field makes no name, as for +namesake:as on an optional field.
func (n *name) allowsEmpty(field *limit.Field) bool {
	return slices.Contains(n.guards, limit.Condition{Kind: limit.Set, Field: field})
}
