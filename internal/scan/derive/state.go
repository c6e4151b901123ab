package derive

import (
	"slices"

	"github.com/namesake/namesake/internal/scan/bdd"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/heuristics"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/resource"
)

// This file ties a test of the status, or of whether an object exists, to its cause. A phase that the controller only enters
// for a restore says that the spec asks for one, and an object that the controller does not make may never be there.

const (
	// maxCauses is how many steps are followed back from a state, each to the state in which the controller enters it.
	maxCauses = 2
	// maxCauseTests is the size of the longest condition that counts as the cause of a state.
	maxCauseTests = 2 * maxTests
)

// isFree reports whether a literal takes both values in time, whatever the resource and the cluster.
func (f *formulas) isFree(l interp.Literal) bool {
	meaning := f.m.MeaningOf(l)
	if !meaning.IsProgressOnly || !meaning.ReadsState || f.earlier == nil {
		return meaning.IsProgressOnly
	}
	free, ok := f.free[meaning]
	if !ok {
		free = !slices.ContainsFunc(slices.Concat(meaning.Ways...), func(l interp.Literal) bool { return !f.isFree(l) }) &&
			(len(meaning.Ways) > 0 || f.causeOf(max(l, -l)) == bdd.True)
		f.free[meaning] = free
	}
	return free
}

// ofState returns the formula of a test of state that is not free.
func (f *formulas) ofState(l interp.Literal) bdd.Formula {
	now, field := f.Var(f.variableOf(l)), f.m.MeaningOf(l).Fact.Field
	switch {
	case gotypes.IsError(field.Typ):
		// The test holds while the object is missing.
		return f.Or(now, f.Not(f.causeOf(l)))
	case f.isCopyOfSpec(field.Status):
		return f.causeOf(l)
	}
	return f.And(now, f.causeOf(l))
}

// causeOf returns the condition without which the object that a literal asks about never exists, or its test of the status never holds.
func (f *formulas) causeOf(l interp.Literal) bdd.Formula {
	cause, ok := f.causes[l]
	if ok {
		return cause
	}
	meaning := *f.m.MeaningOf(l)
	field, test := meaning.Fact.Field, meaning.Fact.AsTest()
	switch {
	case field.Lookup != nil && field.Lookup.IsOptional:
		cause = f.ofDoubt(Assumption{Doubt: OtherObject, Subject: field.Lookup.Kind(), Position: f.m.Place(field.Lookup.Pos)})
	case field.Lookup != nil || !test.NeedsValue():
		cause = bdd.True
	case isMishap(field.Status, test):
		cause = f.ofDoubt(Assumption{Doubt: Mishap, Position: f.m.Place(meaning.Pos)})
	default:
		cause = f.ofStores(l, f.m.StatusStores[field.Status])
	}
	f.causes[l] = cause
	return cause
}

// ofStores returns the condition under which one of the stores makes the test l hold. If none does, then other code sets the field.
func (f *formulas) ofStores(l interp.Literal, stores []interp.StatusStore) bdd.Formula {
	cause := bdd.False
	for _, store := range stores {
		passes, isTrue := f.m.Truth(f.m.Passes(store.Term, l))
		if passes == 0 && !isTrue {
			continue
		}
		if passes != 0 && f.m.MeaningOf(passes).Dependence != interp.OnUnknown {
			store.Guard = store.Guard.And(passes)
		}
		way := f.earlier.ofOccurrence(occurrence{Name: Name{Position: f.m.Place(f.m.MeaningOf(l).Pos)}, guard: store.Guard})
		if !f.Within(maxLiteralSteps, func() { cause = f.Or(cause, way) }) || cause == bdd.True {
			return bdd.True
		}
	}
	// A state that rests on much is a summary of how the children are doing, such as "ready".
	if variables := f.Variables(cause); cause == bdd.False || len(variables) > maxCauseTests ||
		slices.ContainsFunc(variables, func(v bdd.Variable) bool { return f.atoms[v].doubt.Doubt == ComplexCondition }) {
		return bdd.True
	}
	return cause
}

// isCopyOfSpec reports whether all that is ever stored in a part of the status comes from the spec.
func (f *formulas) isCopyOfSpec(key interp.StatusKey) bool {
	stores := f.m.StatusStores[key]
	return len(stores) > 0 && !slices.ContainsFunc(stores, func(s interp.StatusStore) bool { return f.m.DependenceOfTerm(0, s.Term) != interp.OnResource })
}

func isMishap(key interp.StatusKey, test resource.Test) bool {
	switch {
	case key.Field == nil:
		return test.Text == "True" && heuristics.IsMishap(key.Condition)
	case test.Kind == resource.EqualsText:
		return heuristics.IsMishap(test.Text)
	}
	return heuristics.IsMishap(key.Field.Name())
}
