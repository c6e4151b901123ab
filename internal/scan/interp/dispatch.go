package interp

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/loss"
	"github.com/namesake/namesake/internal/scan/resource"
)

// implementations returns the project's types that implement one of its interfaces.
func (m *Machine) implementations(typ types.Type) []types.Type {
	named, ok := types.Unalias(typ).(*types.Named)
	if !ok || m.Own[named.Obj().Pkg()] == nil {
		return nil
	}
	iface, ok := named.Underlying().(*types.Interface)
	if !ok || iface.NumMethods() == 0 {
		return nil
	}
	all, ok := m.implementers[named]
	if ok {
		return all
	}
	for _, pkg := range m.Program.Packages {
		for _, t := range resource.NamedTypes(pkg) {
			if types.IsInterface(t) || m.heuristics.IsTestDouble(t.Obj().Name()) {
				continue
			}
			if ptr := types.NewPointer(t); types.Implements(ptr, iface) && !onlyForwards(ptr, iface) {
				all = append(all, ptr)
			}
		}
	}
	m.implementers[named] = all
	return all
}

// onlyForwards reports whether a type has all the methods of an interface from interfaces that it embeds.
func onlyForwards(typ types.Type, iface *types.Interface) bool {
	for want := range iface.Methods() {
		found, _, _ := types.LookupFieldOrMethod(typ, true, want.Pkg(), want.Name())
		if method, ok := found.(*types.Func); !ok || !types.IsInterface(method.Signature().Recv().Type()) {
			return false
		}
	}
	return true
}

func (m *Machine) assert(a *ssa.TypeAssert) Value {
	x := m.concrete(m.get(a.X))
	want, wantsInterface := a.AssertedType.Underlying().(*types.Interface)
	fits := func(b Boxed) bool {
		if wantsInterface {
			return types.Implements(b.Typ, want)
		}
		return types.Identical(b.Typ, a.AssertedType)
	}
	v := m.Each(x, func(t Term) Value {
		switch t := t.(type) {
		case Boxed:
			switch {
			case fits(t) && wantsInterface:
				return Only(t)
			case fits(t):
				return Only(t.Inner)
			}
		case *Symbol:
			if t.Kind != nil {
				return Only(m.lost(a.AssertedType, loss.InsideInterface.About(t.Path.String())))
			}
			return Only(m.Child(t, a.AssertedType.String(), a.AssertedType, nil, t.Name))
		}
		if a.CommaOk {
			return Only(Zero(a.AssertedType))
		}
		return nil
	})
	if !a.CommaOk {
		return v
	}
	ok := m.Each(x, func(t Term) Value {
		switch t := t.(type) {
		case Boxed:
			return Only(boolean(fits(t)))
		case Null:
			return Only(boolean(false))
		}
		if m.IsOwnError(a.AssertedType) {
			return m.HasErrorType(Only(t), a.AssertedType)
		}
		return Only(m.OpaqueTest(t))
	})
	return Only(&Tuple{[]Value{v, ok}})
}

// maxImplementations is the most types that an unknown value of an interface is tried as.
const maxImplementations = 12

// concrete replaces an unknown value of one of the project's interfaces by one of each type that implements it.
func (m *Machine) concrete(v Value) Value {
	return m.Each(v, func(t Term) Value {
		s, ok := t.(*Symbol)
		if !ok {
			return Only(t)
		}
		if s.cases == nil {
			s.cases = Only(s)
			if all := m.implementations(s.Typ); len(all) > 0 && len(all) <= maxImplementations {
				s.cases = nil
				for i, g := range m.exclusive(len(all), m.heuristics.DependenceOfType(m, s, all)) {
					s.cases = append(s.cases, Option{g, Boxed{all[i], m.Outside(all[i], s.Name).DependingOn(s.dependence)}})
				}
			}
		}
		return m.feasible(s.cases)
	})
}
