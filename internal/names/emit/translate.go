package emit

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
)

// Rule is a constraint in CEL.
type Rule struct {
	limit.Constraint
	// Anchor is the node that the expressions start from.
	Anchor *limit.Field
	// Holds is the constraint itself. It reads only the new object.
	Holds celexpr.Expr
	// Unchanged says that the stored object derived the name too, from the same values and wholly the same lists and maps.
	// It costs next to nothing, so it can spare such an update the loops of a Form.
	Unchanged celexpr.Expr
	// Updates are the forms of the check for an update, the most forgiving first. Each accepts all that Holds
	// does, and needs a stored object. There are none if nothing that the rule reads can change.
	Updates []Form

	// createOrUpdate is one CRD rule for both kinds of write, with an optional oldSelf. It is nil if the rule needs two.
	createOrUpdate *celexpr.Expr
	// skipsLoops is a cheap reason to accept an update without running the loops of a form. It is false if there are none.
	skipsLoops celexpr.Expr
	// keyed is a list or map with keys that the last form keeps a stored violator from changing at all, or nil.
	keyed *limit.Field
}

// Translate writes a constraint in CEL. In the CRD dialect the anchor is the node that will carry the rule, as
// self and oldSelf. In the policy dialect it must be the version's root, as object and oldObject.
//
// It must run under limit.Guard.
func Translate(c limit.Constraint, anchor *limit.Field, dialect condition.Dialect) Rule {
	return translate(c, anchor, dialect, false)
}

func translate(c limit.Constraint, anchor *limit.Field, dialect condition.Dialect, terse bool) Rule {
	r := Rule{Constraint: c, Anchor: anchor, skipsLoops: celexpr.False}
	if test, ok := c.Test.(limit.Distinct); ok {
		r.translateDistinct(test, dialect)
		return r
	}
	now := newScope(c.Sides()[0], anchor, dialect)
	now.terse = terse
	h := newHistory(now, c.Test.Reads())
	notDerived := negated(now.isDerived())
	// The constraint holds for an item if the name is not derived, or passes the test.
	alternatives := append(slices.Clip(notDerived), now.passes(c.Test)...)
	r.Holds, r.Unchanged = now.forAll(now.loops, alternatives), h.unchanged()
	r.Updates, r.keyed = h.forms(c.Test, alternatives), h.keyedCollection()
	switch {
	case len(outsideLoops(alternatives)) < len(alternatives):
		r.skipsLoops = celexpr.Or(append(outsideLoops(notDerived), h.sameCollections())...)
	case dialect == condition.CRD && len(r.Updates) > 0 && h.readsPlainValues():
		h.before = now.optionallyStored()
		failedBefore := h.failedBefore(c.Test).Expr
		if !h.before.chainsNeedValue() {
			failedBefore = celexpr.And(celexpr.Atom(celexpr.OldSelf).Call("hasValue"), failedBefore)
		}
		r.createOrUpdate = new(celexpr.Or(r.Holds, failedBefore))
	}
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
