package solve

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
)

// uniqueName is one variant of a name in a scope of unique names.
type uniqueName struct {
	limit.Side
	values values
}

// uniqueNames spells out each oneof, so that no word of one is left unknown.
func (n *name) uniqueNames() ([]uniqueName, error) {
	l := n.lowering
	l.spellOut = true
	variants, err := l.template(n.Template)
	variants = n.guarded(variants)
	all := make([]uniqueName, len(variants))
	for i, v := range variants {
		given := valuesOf(v, admittedNow)
		v.Pieces = given.simplify(v.Pieces, limit.Unbounded)
		all[i] = uniqueName{limit.Side{Name: n.Name, Variant: v}, given}
	}
	return all, err
}

// distinctTest returns the test that no name of a equals one of b, or nil if none can.
// If sameVariant is set, a and b are one variant, and its items are compared with each other.
func distinctTest(a, b uniqueName, sameVariant bool) (*limit.Distinct, error) {
	var canBeEqual bool
	a.Pieces, b.Pieces, canBeEqual = difference(a.Pieces, b.Pieces)
	if !canBeEqual || !canOverlap(a, b) || sameVariant && itemsDifferAnyway(a.Variant) {
		return nil, nil
	}
	test := &limit.Distinct{First: a.Side, Second: b.Side, SameVariant: sameVariant}
	if a.Pieces.Any(limit.IsUnknown) {
		test.First, test.Second = b.Side, a.Side
	}
	first, second := test.First.Name.Template.Short(), test.Second.Name.Template.Short()
	switch {
	case test.First.Pieces.Any(limit.IsUnknown) || !unknownOnlyAtEnd(test.Second.Pieces):
		return nil, &problem{
			ImpossibleName, fmt.Sprintf("no rule can tell whether %s equals %s", first, second),
			"The names differ only around parts that are not in the resource. Give each a fixed prefix of its own, move those parts to the end, or leave unique out.",
		}
	case len(a.Pieces) == 0 && len(b.Pieces) == 0 && !sameVariant && alwaysDerived(a.Side) && alwaysDerived(b.Side):
		return nil, &problem{ImpossibleName, fmt.Sprintf("%s always equals %s", first, second), "Change one of the templates, or its unique scope."}
	}
	return test, nil
}

func canOverlap(a, b uniqueName) bool {
	return !limit.Must(a.values.image(a.Pieces).Intersect(b.values.image(b.Pieces))).IsEmpty()
}

func unknownOnlyAtEnd(pieces limit.Pieces) bool {
	unknowns := pieces.Find(limit.IsUnknown)
	return len(unknowns) == 0 || len(unknowns) == 1 && unknowns[0] == pieces[len(pieces)-1]
}

func alwaysDerived(side limit.Side) bool {
	return side.Name.Condition == nil && !slices.ContainsFunc(side.Conditions, func(c limit.Condition) bool { return !c.AlwaysHolds() })
}

// itemsDifferAnyway reports whether the variant makes one name only, or its pieces are the key of its only list or map.
func itemsDifferAnyway(v limit.Variant) bool {
	loops := v.Loops()
	if len(loops) != 1 || len(v.Pieces) != 1 || !limit.IsField(v.Pieces[0]) {
		return len(loops) == 0
	}
	field, collection := v.Pieces[0].Field, loops[0]
	switch {
	case field.Parent == collection:
		return field.IsKey() || collection.IsSet()
	case field.Parent.Parent == collection:
		return slices.Equal(collection.XListMapKeys, []string{field.Step().Name})
	}
	return false
}

// image returns a language that holds every value of the pieces, and perhaps more.
func (v values) image(r limit.Pieces) *automata.DFA {
	all := limit.Words("").Chars
	for _, p := range r {
		next := automata.All
		if p.Kind == limit.TextPiece {
			next = limit.Words(p.Text).Chars
		} else if p.Kind != limit.FilterPiece {
			next = v.chars(p)
		}
		all = limit.Must(all.Concat(next))
	}
	return all
}

// difference strips from both ends what cannot tell two names apart. It is false if they can never be equal.
func difference(x, y limit.Pieces) (limit.Pieces, limit.Pieces, bool) {
	for range 2 {
		for len(x) > 0 && len(y) > 0 {
			if x[0].Kind == limit.TextPiece && y[0].Kind == limit.TextPiece {
				a, b := []rune(x[0].Text), []rune(y[0].Text)
				n := min(len(a), len(b))
				if !slices.Equal(a[:n], b[:n]) {
					return nil, nil, false
				}
				x, y = withText(string(a[n:]), x[1:]), withText(string(b[n:]), y[1:])
			} else if x[0].String() == y[0].String() && cancels(x) && cancels(y) || bothOrdinals(x, y) {
				x, y = x[1:], y[1:]
			} else {
				break
			}
		}
		x, y = mirror(x), mirror(y)
	}
	return x, y, true
}

// bothOrdinals reports whether both names start with a whole ordinal that counts from the same number, which they then have in common.
func bothOrdinals(x, y limit.Pieces) bool {
	return slices.ContainsFunc(ordinalPatterns[:], func(pattern string) bool {
		isOrdinal := func(r limit.Pieces) bool {
			return limit.IsUnknown(r[0]) && r[0].Values.Chars.Equal(limit.Language(pattern)) && cancels(r)
		}
		return isOrdinal(x) && isOrdinal(y)
	})
}

func withText(text string, rest limit.Pieces) limit.Pieces {
	if text == "" {
		return rest
	}
	return limit.Pieces{{Text: text}}.Then(rest)
}

// mirror turns a name back to front, so that what works on its start works on its end.
func mirror(r limit.Pieces) limit.Pieces {
	out := make(limit.Pieces, len(r))
	for i, p := range r {
		if p.Kind == limit.TextPiece {
			runes := []rune(p.Text)
			slices.Reverse(runes)
			p = &limit.Piece{Text: string(runes)}
		}
		out[len(r)-1-i] = p
	}
	return out
}

// cancels reports whether the first piece can be dropped from two names that both start with it.
// A field must be the same for all items. An unknown piece must have a clear end.
func cancels(r limit.Pieces) bool {
	p := r[0]
	if !limit.IsUnknown(p) {
		return !limit.Pieces{p}.Any(func(p *limit.Piece) bool {
			return limit.IsUnknown(p) || limit.IsField(p) && len(p.Field.Collections()) > 0
		})
	}
	if len(r) == 1 || p.Values.MinLength() == p.Values.MaxLength {
		return true
	}
	next, _ := utf8.DecodeRuneInString(r[1].Text)
	return r[1].Kind == limit.TextPiece && !p.Values.Chars.Profile().Any.Has(next)
}
