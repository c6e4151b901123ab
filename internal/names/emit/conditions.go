package emit

import (
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// isDerived returns the tests that together say that the variant is derived, for the current items.
func (s scope) isDerived() []literal {
	var tests []literal
	for _, term := range s.Name.Terms() {
		tests = append(tests, literal{s.term(term), s.loopsAround(term.Reads()...)})
	}
	for _, c := range s.Conditions {
		key, hasVariable := s.vars[c.Field]
		switch {
		case c.Kind == limit.Present && s.isTestedBelow(c.Field):
		case c.Kind != limit.ForEach:
			tests = append(tests, s.literal(s.holds(c), c.Field))
		case hasVariable && !slices.Contains(s.loops, c.Field):
			// The variable is a key that another scope has found in its own map.
			tests = append(tests, s.literal(celexpr.Compare(key, "in", s.ref(c.Field)), c.Field))
		}
	}
	return tests
}

// term writes one operand of the outermost "&&" of a "when".
func (s scope) term(term *condition.Condition) celexpr.Expr {
	// A term stands outside the loops that it does not read, so their items are no proof that anything exists.
	bindings := slices.DeleteFunc(s.bindings(), func(b condition.Binding) bool {
		return len(b.Path) > len(s.anchor.Path) && !slices.ContainsFunc(term.Reads(), func(read schema.Path) bool { return read.HasPrefix(b.Path) })
	})
	var alternatives []celexpr.Expr
	for _, alternative := range term.Alternatives() {
		e, ok := s.chainedTerm(alternative)
		if !ok {
			e = alternative.CEL(condition.Scope{Dialect: s.dialect, Bindings: bindings})
		}
		alternatives = append(alternatives, e)
	}
	return celexpr.Or(alternatives...)
}

// isTestedBelow reports whether another of the tests fails if the field is absent, outside any further loop.
func (s scope) isTestedBelow(field *limit.Field) bool {
	isInSameItem := func(path schema.Path) bool {
		return path.HasPrefix(field.Path) && !slices.ContainsFunc(path[len(field.Path):], func(step schema.Step) bool { return step.Kind != schema.Property })
	}
	for _, term := range s.Name.Terms() {
		if test, _ := term.Simple(); term.Requires(field.Path) && isInSameItem(test.Node.Path) && !field.Nullable {
			return true
		}
	}
	return slices.ContainsFunc(s.Conditions, func(c limit.Condition) bool {
		return (c.Field != field || c.Kind != limit.Present) && s.chainNeedsField(c) && isInSameItem(c.Field.Path)
	})
}

// holds tests a condition other than ForEach, which is a loop and not a test.
func (s scope) holds(c limit.Condition) celexpr.Expr {
	field := c.Field
	if e, ok := s.chainedCondition(c); ok {
		return e
	}
	switch c.Kind {
	case limit.Present:
		return s.has(field)
	case limit.Positive:
		if c.AlwaysHolds() {
			return celexpr.True
		}
		positive := celexpr.Compare(s.ref(field), ">", celexpr.Int(-c.Offset))
		switch {
		case !field.Optional:
			return positive
		case c.Offset > 0:
			return celexpr.Or(celexpr.Not(s.has(field)), positive)
		}
		return celexpr.And(s.has(field), positive)
	case limit.NoItems:
		return celexpr.Not(celexpr.And(s.has(field.OptionalTail()...), celexpr.IsNotEmpty(s.ref(field))))
	default:
	}
	isSet := s.has(field.OptionalTail()...)
	if field.Authored.Has("") {
		isSet = celexpr.And(isSet, celexpr.IsNotEmpty(s.ref(field)))
	}
	if c.Kind == limit.Unset {
		return celexpr.Not(isSet)
	}
	return isSet
}
