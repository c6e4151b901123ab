package interp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A Dependence says what decides a value that the code does not fix. What is computed from several values has the
// greatest of their dependences.
type Dependence uint8

const (
	// onNothing is that of a constant.
	onNothing Dependence = iota
	OnUnknown
	// OnSetting is that of flags, the environment, and what the cluster has installed.
	OnSetting
	// OnResource is that of what a user writes into a resource.
	OnResource
	// OnProgress is that of errors, status, time and fetched objects. These change while the controller works, so
	// a branch on one of them only decides when a child is made, and not whether.
	OnProgress
)

// maxDependenceDepth is how far dependenceOf looks through pointers and fields.
const maxDependenceDepth = 3

func (m *Machine) DependenceOf(values ...Value) Dependence {
	return m.dependenceWithin(maxDependenceDepth, values...)
}

func (m *Machine) dependenceWithin(depth int, values ...Value) Dependence {
	d := onNothing
	for _, v := range values {
		for _, o := range v {
			d = max(d, m.DependenceOfTerm(depth, o.Term))
		}
	}
	return d
}

func (m *Machine) DependenceOfTerm(depth int, t Term) Dependence {
	d := onNothing
	switch t := Unbox(t).(type) {
	case *Symbol:
		return m.DependenceOfSymbol(t)
	case Literal:
		return m.dependenceOfGuard(Guard{t})
	case Length:
		return m.DependenceOfTerm(depth, t.Of)
	case cursor:
		return OnProgress
	case *Text:
		for _, s := range t.Symbols() {
			d = max(d, m.DependenceOfSymbol(s))
		}
	case Pointer:
		if t.Object.isLookedUp() && t.path == "" {
			return OnProgress
		}
		if depth > 0 {
			return m.dependenceWithin(depth-1, m.Read(t))
		}
	case *List:
		for _, i := range t.Items {
			d = max(d, m.dependenceOfGuard(i.Guard), m.DependenceOfTerm(depth, i.At))
		}
	case *Table:
		if t.Base != nil {
			d = m.DependenceOfSymbol(t.Base)
		}
		for _, e := range t.entries {
			d = max(d, m.DependenceOfTerm(depth, e.keyText))
		}
	case *Record:
		if t.Base != nil {
			return m.DependenceOfSymbol(t.Base)
		}
		if depth > 0 {
			return m.dependenceWithin(depth-1, slices.Collect(maps.Values(t.Fields))...)
		}
	}
	return d
}

func (m *Machine) dependenceOfGuard(g Guard) Dependence {
	d := onNothing
	for _, l := range g {
		d = max(d, m.MeaningOf(l).Dependence)
	}
	return d
}

func (m *Machine) DependenceOfSymbol(s *Symbol) Dependence {
	switch {
	case s.Kind != nil:
		return m.heuristics.DependenceOfField(s.Path)
	case s.dependence != onNothing:
		return s.dependence
	case gotypes.IsError(s.Typ) || gotypes.IsObjectType(cmp.Or(gotypes.Pointee(s.Typ), s.Typ)):
		return OnProgress
	case s.IsLost():
		return OnResource
	}
	return OnUnknown
}

// DependingOn sets the dependence of a new symbol. A field of a resource has its own.
func (s *Symbol) DependingOn(d Dependence) *Symbol {
	if s.Kind == nil && !gotypes.IsObjectType(cmp.Or(gotypes.Pointee(s.Typ), s.Typ)) && (!gotypes.IsError(s.Typ) || d == OnSetting) {
		s.dependence = d
	}
	return s
}
