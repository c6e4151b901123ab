package emit

import (
	"maps"
	"math"
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
)

func (r *celRule) translateDistinct(test limit.Distinct) {
	first := newHistory(newScope(test.First, r.anchor, condition.CRD), test.First.Pieces.Find(limit.ReadsField))
	second := newHistory(newScope(test.Second, r.anchor, condition.CRD), test.Second.Pieces.Find(limit.ReadsField))
	first.exactOrdinals, second.exactOrdinals = true, true

	one := first.now
	r.holds = one.forAll(one.loops, append(negated(one.isDerived()), differs(one, second.now, test)))
	unchanged := celexpr.And(first.unchanged(), second.unchanged())
	switch {
	case first.searchesCollection() || second.searchesCollection():
		r.skipsForms = first.sameParts(r.Reads())
	case len(one.loops) > 0 || len(second.now.loops) > 0:
		r.skipsForms = unchanged
	}
	r.skipsForms = celexpr.Or(one.lacksRequiredField(test), second.now.lacksRequiredField(test), r.skipsForms)
	if first.valuesShowAllItems() && second.valuesShowAllItems() {
		r.updates = append(r.updates, celexpr.Or(r.holds, celexpr.And(first.sameValues(nil), second.sameValues(nil))))
	}
	if first.canCompareItems() && second.canCompareItems() {
		r.updates = append(r.updates, celexpr.Or(r.holds, unchanged))
		return
	}
	old := first.before
	heldBefore := old.forAll(old.loops, append(negated(old.isDerived()), differs(old, second.before, test)))
	r.updates = append(r.updates, celexpr.Or(r.holds, celexpr.Not(heldBefore)))
}

// valuesShowAllItems reports whether sameValues can tell that no item was added.
func (h history) valuesShowAllItems() bool {
	return h.onlyLists() && (len(h.now.loops) == 0 || h.now.inLoop(h.reads.Fields()...))
}

// onlyItself says that no other items give the same name. CEL has no index to compare, so it counts:
// in each loop, with the outer ones fixed, exactly one item leads to this name.
func onlyItself(one, other scope) celexpr.Expr {
	var counts []celexpr.Expr
	for i, loop := range one.loops {
		inner := other
		inner.loops, inner.vars = other.loops[i:], maps.Clone(other.vars)
		for _, outer := range one.loops[:i] {
			inner.vars[outer] = one.vars[outer]
		}
		tests := slices.DeleteFunc(inner.isDerived(), func(l literal) bool { return len(l.loops) == 0 })
		found := inner.forSome(inner.loops[1:], append(tests, literal{canEqual(one, inner), inner.loops}))
		counts = append(counts, inner.ref(loop).Call("exists_one", inner.vars[loop], found))
	}
	return celexpr.And(counts...)
}

// canEqual says that the names of the current items of two scopes can be equal. Only the last piece of the other may be unknown.
func canEqual(one, other scope) celexpr.Expr {
	isInteger := func(pieces limit.Pieces) bool {
		return len(pieces) == 1 && limit.IsField(pieces[0]) && pieces[0].Field.IsInteger()
	}
	switch {
	case len(one.Pieces) == 0 && len(other.Pieces) == 0:
		return celexpr.True
	case isInteger(one.Pieces) && isInteger(other.Pieces):
		return celexpr.Compare(one.value(one.Pieces[0].Field), "==", other.value(other.Pieces[0].Field))
	case !other.Pieces.Any(limit.IsUnknown):
		return celexpr.Compare(one.render(one.Pieces, nil), "==", other.render(other.Pieces, nil))
	}
	last := len(other.Pieces) - 1
	name, prefix, unknown := one.render(one.Pieces, nil), other.render(other.Pieces[:last], nil), other.Pieces[last]
	rest := name.Call("substring", celexpr.Call("size", prefix))
	pattern, _ := limit.PatternFor(unknown.Values.Chars, automata.All)
	maxLength, isBelowBound := unknown.Values.MaxLength, celexpr.True
	if unknown.Kind == limit.OrdinalPiece {
		// One digit fewer than an int64 can have, so that the conversion cannot fail.
		maxLength = min(maxLength, limit.Digits(math.MaxInt64)-1)
		isBelowBound = celexpr.Compare(shifted(celexpr.Call("int", rest), -1-unknown.Ordinal.LastOffset()), "<", other.value(unknown.Field))
	}
	return celexpr.And(name.Call("startsWith", prefix), rest.Call("matches", celexpr.String(pattern)),
		celexpr.Compare(celexpr.Call("size", rest), "<=", celexpr.Int(maxLength)), isBelowBound)
}
