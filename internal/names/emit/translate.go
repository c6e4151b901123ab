package emit

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
)

// celRule is a constraint in the CEL of a CRD.
type celRule struct {
	limit.Constraint
	// anchor is the node that the expressions start from.
	anchor *limit.Field
	// holds is the constraint itself. It reads only the new object.
	holds celexpr.Expr
	// updates are the forms of the check for an update, the most forgiving first. Each accepts all that holds
	// does, and needs a stored object. There are none if nothing that the rule reads can change.
	updates []celexpr.Expr

	// createOrUpdate is one CRD rule for both kinds of write, with an optional oldSelf. It is nil if the rule needs two.
	createOrUpdate *celexpr.Expr
	// skipsForms is a cheap reason to accept an update without running a form, whose loops may be long. It is false if there is none.
	skipsForms celexpr.Expr
	// keyed is a list or map with keys that the last form keeps a stored violator from adding to, or nil.
	keyed *limit.Field
}

// translate writes a constraint for the node of a CRD that will carry it. terse is as in a scope. It must run under limit.Guard.
func translate(c limit.Constraint, anchor *limit.Field, terse bool) celRule {
	r := celRule{Constraint: c, anchor: anchor, skipsForms: celexpr.False}
	if test, ok := c.Test.(limit.Distinct); ok {
		r.translateDistinct(test)
		return r
	}
	now := newScope(c.Sides()[0], anchor, condition.CRD)
	now.terse = terse
	h := newHistory(now, c.Test.Reads())
	notDerived := negated(now.isDerived())
	// The constraint holds for an item if the name is not derived, or passes the test.
	alternatives := append(slices.Clip(notDerived), now.passes(c.Test)...)
	r.holds = now.forAll(now.loops, alternatives)
	r.updates, r.keyed = h.forms(c.Test, alternatives), h.keyedCollection()
	switch {
	case h.searchesCollection():
		r.skipsForms = h.sameParts(c.Reads())
	case len(outsideLoops(alternatives)) < len(alternatives):
		r.skipsForms = celexpr.Or(append(outsideLoops(notDerived), h.sameCollections())...)
	case len(r.updates) > 0 && h.readsPlainValues():
		h.before = now.optionallyStored()
		failedBefore := h.failedBefore(c.Test).Expr
		if !h.before.chainsNeedValue() {
			failedBefore = celexpr.And(celexpr.Atom(celexpr.OldSelf).Call("hasValue"), failedBefore)
		}
		r.createOrUpdate = new(celexpr.Or(now.lacksRequiredField(c.Test), r.holds, failedBefore))
	}
	r.skipsForms = celexpr.Or(now.lacksRequiredField(c.Test), r.skipsForms)
	return r
}

// passes returns alternatives, of which one is true if the current items pass the test.
func (s scope) passes(test limit.Test) []literal {
	var e celexpr.Expr
	switch test := test.(type) {
	case limit.AnyMatch:
		var alternatives []literal
		for _, m := range test {
			alternatives = append(alternatives, s.passes(m)...)
		}
		return alternatives
	case limit.Match:
		e = s.matches(test)
	case limit.MaxLength:
		e = s.isShortEnough(test)
	case limit.NameMatch:
		e = celexpr.True
		for _, name := range test.Names {
			e = celexpr.And(e, s.renderForMatch(name, test.Pattern).Call("matches", celexpr.String(shortened(test.Pattern, s.terse))))
		}
	default:
		panic(fmt.Sprintf("no translation for a test of type %T", test))
	}
	return []literal{s.literal(e, test.Reads().Fields()...)}
}

func (s scope) isShortEnough(test limit.MaxLength) celexpr.Expr {
	if bound, greatest, ok := test.OrdinalBound(); ok {
		return celexpr.Compare(s.value(bound), "<=", celexpr.Int(greatest))
	}
	field := limit.Sum{Terms: test.Terms}.OnlyField()
	if field != nil && !field.IsInteger() && s.MayLack(field) {
		return celexpr.Or(celexpr.Not(s.has(field)), celexpr.Compare(celexpr.Call("size", s.ref(field)), "<=", celexpr.Int(test.Max)))
	}
	return celexpr.Compare(s.sum(test.Terms, 0), "<=", celexpr.Int(test.Max))
}

func (s scope) matches(m limit.Match) celexpr.Expr {
	value := s.ref(m.Field)
	var test celexpr.Expr
	switch {
	case m.Kind == limit.MatchNotNegative:
		return celexpr.Compare(s.value(m.Field), ">=", celexpr.Int(0))
	case m.Field.IsInteger():
		return s.text(m.Field).Call("matches", celexpr.String(m.Pattern))
	case m.Kind == limit.MatchAnyValue:
		test = celexpr.True
	case m.Kind == limit.MatchNotEmpty:
		test = celexpr.IsNotEmpty(value)
	case m.Kind == limit.MatchEmpty:
		test = celexpr.Not(celexpr.IsNotEmpty(value))
	case m.Pattern == `^[^.]*$`:
		test = celexpr.Not(value.Call("contains", celexpr.String(".")))
	default:
		test = value.Call("matches", celexpr.String(shortened(m.Pattern, s.terse)))
	}
	switch {
	case !s.MayLack(m.Field):
		return test
	case m.Chars.Matches(""):
		return celexpr.Or(celexpr.Not(s.has(m.Field)), test)
	}
	return celexpr.And(s.has(m.Field), test)
}
