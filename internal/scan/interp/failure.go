package interp

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// An error nearly always stops the controller until the resource is corrected, so the test that leads to it is no condition
// for a name. This file is about the others: an error that means "skip this child", and one that the caller shrugs off.

// A Tolerance says which errors of a call the controller carries on after.
type Tolerance uint8

const (
	// ToleratesNone is that of a call whose every error is a failure.
	ToleratesNone Tolerance = iota
	// ToleratesSentinels is that of a call whose error is compared with the project's own error variables or types.
	ToleratesSentinels
	// ToleratesAll is that of a call whose error is dropped, or only logged.
	ToleratesAll
)

// toleranceOf returns which errors of a call in the running function are tolerated, there or further up.
func (m *Machine) toleranceOf(site ssa.CallInstruction) Tolerance {
	results := site.Common().Signature().Results()
	if site.Value() == nil || results.Len() == 0 || !gotypes.IsError(results.At(results.Len()-1).Type()) {
		return ToleratesNone
	}
	t, ok := m.tolerances[site]
	if !ok {
		t = m.heuristics.ToleranceOf(m, site.Value())
		m.tolerances[site] = t
	}
	return max(t, m.Frame.tolerance)
}

// keepsErrors reports whether the errors of fn are conditions like any other, for the call that is being made.
func (m *Machine) keepsErrors(fn *ssa.Function) bool {
	return m.Frame != nil && (m.Frame.calling == ToleratesAll || m.Frame.calling == ToleratesSentinels && m.effectsOf(fn)&usesSentinel != 0)
}

// IsSentinel reports whether v is one of the project's error variables, or has one of its error types.
func (p *project) IsSentinel(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.UnOp:
		g, ok := v.X.(*ssa.Global)
		return ok && p.Own[g.Pkg.Pkg] != nil && gotypes.IsError(v.Type())
	case *ssa.MakeInterface:
		return p.IsOwnError(v.X.Type())
	}
	return false
}

// IsOwnError reports whether the project declares typ, or what it points to, as an error.
func (p *project) IsOwnError(typ types.Type) bool {
	for t := typ; t != nil; t = gotypes.Pointee(t) {
		if named, ok := types.Unalias(t).(*types.Named); ok {
			isError := gotypes.ErrorType.Underlying().(*types.Interface)
			return p.Own[named.Obj().Pkg()] != nil && (types.Implements(named, isError) || types.Implements(types.NewPointer(named), isError))
		}
	}
	return false
}

// NewError returns an error that is not nil, and equal to no other.
func (m *Machine) NewError() *Symbol { return &Symbol{Typ: gotypes.ErrorType, isMade: true} }

// IsMadeError reports whether the code has made the error t itself, so that all about it is known.
func IsMadeError(t Term) bool {
	_, isBoxed := t.(Boxed)
	s, isSymbol := t.(*Symbol)
	return isBoxed || isSymbol && s.isMade
}

// returnedError returns what the caller gets to know of the error that a call has returned.
func (m *Machine) returnedError(f *frame, v Value, lookups []*Lookup) Value {
	// The branches that fail were not run, so nil proves nothing.
	unknown := &Symbol{Typ: gotypes.ErrorType, isOtherError: f.keepsErrors}
	if len(lookups) == 1 && m.effectsOf(f.Fn)&createsObject == 0 {
		unknown.Lookup = lookups[0]
	}
	if !f.keepsErrors || len(v) == 0 {
		return Only(unknown)
	}
	kept := slices.Clone(v)
	for i, o := range kept {
		if !IsMadeError(o.Term) && m.DependenceOfTerm(0, o.Term) != OnSetting {
			kept[i].Term = unknown
		}
	}
	return m.Join(kept)
}

// equalErrors compares two errors, if that can be done.
func equalErrors(a, b Term) (equal, known bool) {
	if !IsMadeError(a) {
		a, b = b, a
	}
	made, ok := a.(*Symbol)
	if !ok || !made.isMade {
		return false, false
	}
	return a == b, IsMadeError(b) || isNoSentinel(b)
}

// isNoSentinel reports whether t is known to be none of the project's errors.
func isNoSentinel(t Term) bool {
	s, ok := t.(*Symbol)
	return t == Null{} || ok && s.isOtherError
}

// HasErrorType returns whether an error is, or wraps, one of the project's type typ.
func (m *Machine) HasErrorType(err Value, typ types.Type) Value {
	return m.Each(err, func(t Term) Value {
		if b, ok := t.(Boxed); ok && types.AssignableTo(b.Typ, typ) {
			return Only(boolean(true))
		}
		if _, ok := t.(*Symbol); ok && IsMadeError(t) || isNoSentinel(t) {
			return Only(boolean(false))
		}
		return Only(m.opaqueCondition(OnProgress))
	})
}

// failsForGood reports whether a branch with these ways to its two sides is to be followed to an error that the callers
// tolerate. One that depends on progress alone is not, since a later attempt gets past it.
func (m *Machine) failsForGood(ways [2][]Guard) bool {
	return m.Frame.keepsErrors && (len(ways[0]) == 0 || len(ways[1]) == 0 ||
		slices.ContainsFunc(slices.Concat(slices.Concat(ways[0], ways[1])...), func(l Literal) bool { return !m.MeaningOf(l).IsProgressOnly }))
}

// withErrorsResolved adds to a path condition what follows once it is known that an error did not happen. After
// "if err == nil && !wanted { return }", a further "err == nil" leaves "wanted".
func (m *Machine) withErrorsResolved(path Guard) Guard {
	isOfError := func(l Literal) bool {
		field := m.MeaningOf(l).Fact.Field
		return field != nil && gotypes.IsError(field.Typ)
	}
	resolved := path
	for _, l := range path {
		switch ways := m.MeaningOf(l).Ways; {
		case l <= -compound:
			if rest := slices.DeleteFunc(slices.Clone(ways[0]), func(x Literal) bool { return isOfError(x) && path.Has(x) }); len(rest) > 0 && len(rest) < len(ways[0]) {
				resolved = m.Assume(resolved, m.not(rest))
			}
		case l > 0 && len(ways) > 1:
			open := slices.DeleteFunc(slices.Clone(ways), func(way Guard) bool {
				return slices.ContainsFunc(way, func(x Literal) bool { return isOfError(x) && path.Has(-x) })
			})
			if len(open) == 1 {
				resolved = resolved.And(open[0]...)
			}
		}
	}
	return resolved
}
