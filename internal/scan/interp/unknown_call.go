package interp

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/loss"
)

// This file accounts for calls whose bodies are not run.

// CallBack calls the functions in v. Parameters beyond args are unknown.
func (m *Machine) CallBack(v Value, args ...Value) Value {
	return m.eachCallee(v, func(t Term) Value {
		fn, ok := Unbox(t).(*closure)
		if !ok {
			return nil
		}
		all := slices.Clone(args)
		for _, p := range fn.fn.Params[min(len(args), len(fn.fn.Params)):] {
			all = append(all, Only(m.Outside(p.Type(), p.Name())))
		}
		return m.callFunction(fn.fn, all, fn.bindings, len(args) == 0)
	})
}

// UnknownCall accounts for a call whose body is not run. It may fill in what its arguments point to,
// and it is taken to call the functions that it is given, as CreateOrUpdate and RetryOnConflict do.
func (m *Machine) UnknownCall(in Invocation) Value {
	isDerived, dependence := Derived(in.Args...), m.heuristics.DependenceOfCall(m, in)
	unknown := func(t types.Type) *Symbol {
		if isDerived {
			s := m.lost(t, loss.ResultOfCall.About(in.Name))
			// The standard library's functions do too many things for one description.
			if root, _, _ := strings.Cut(in.Name, "/"); s.IsLost() && s.LostIn == "" && root != in.Name && strings.Contains(root, ".") && isDescribable(in.Signature) {
				s.LostIn = in.Name
			}
			return s.DependingOn(dependence)
		}
		return m.Outside(t, in.hint()).DependingOn(dependence)
	}
	filled := func(t types.Type) *Symbol { return m.Outside(t, Unnamed).DependingOn(dependence) }
	if m.heuristics.IsConverter(in.Method) {
		filled = unknown
	}
	for _, arg := range in.Args {
		m.Visit(arg, func(t Term) {
			switch t := Unbox(t).(type) {
			case Pointer:
				for _, request := range m.heuristics.RequestsOf(in) {
					m.Within(request.Guard, func() { m.PassToLibrary(t, request.Method) })
				}
				m.Havoc(t, filled)
			case *Table:
				t.Open = true
			}
		})
	}
	for i, arg := range in.Args {
		m.CallBack(arg)
		if n := i - len(in.Args) + in.Signature.Params().Len(); n >= 0 {
			m.callMethods(arg, in.Signature.Params().At(n).Type())
		}
	}
	return m.unknownResult(in.Result, unknown)
}

// callMethods calls the methods of an interface on the builders that a library is given as that interface.
func (m *Machine) callMethods(v Value, typ types.Type) {
	switch t := typ.Underlying().(type) {
	case *types.Slice:
		if l, ok := Sole[*List](v); ok && types.IsInterface(t.Elem()) {
			for _, i := range l.Items {
				m.Within(i.Guard, func() { m.callMethods(m.Read(i.At), t.Elem()) })
			}
		}
	case *types.Interface:
		m.Visit(v, func(x Term) {
			if b, ok := x.(Boxed); ok && Derived(Only(b)) {
				m.runBuilder(b, m.methodsFor(b.Typ, t))
			}
		})
	}
}

// runBuilder calls the methods that can name a child, on the path on which those that return a boolean let the library do so.
func (m *Machine) runBuilder(builder Boxed, methods []*ssa.Function) {
	call := func(fn *ssa.Function) Value {
		var args []Value
		for p := range fn.Signature.Params().Variables() {
			args = append(args, Only(m.Outside(p.Type(), p.Name())))
		}
		return m.Invoke(builder, fn.Object().(*types.Func), args, false)
	}
	namers := slices.DeleteFunc(slices.Clone(methods), func(fn *ssa.Function) bool { return m.effectsOf(fn)&NamesChild == 0 })
	if len(namers) == 0 {
		return
	}
	var enabled Guard
	for _, fn := range methods {
		if fn.Signature.Results().Len() != 1 || !gotypes.IsBasic(fn.Signature.Results().At(0).Type(), types.IsBoolean) {
			continue
		}
		answer := call(fn)
		on, isSwitch := m.heuristics.SwitchOf(fn.Name())
		switch _, isConstant := Sole[boolean](answer); {
		case isSwitch && len(answer) > 0:
			ways := m.waysTo(answer, on)
			if len(ways) == 0 {
				return
			}
			enabled = enabled.And(m.anyOf(ways)...)
		case !isConstant:
			// What the library makes of the answer is not known.
			enabled = enabled.And(m.opaqueCondition(m.DependenceOf(answer)))
		}
	}
	m.Within(enabled, func() {
		for _, fn := range namers {
			call(fn)
		}
	})
}

func (m *Machine) unknownResult(typ types.Type, unknown func(types.Type) *Symbol) Value {
	results, ok := typ.(*types.Tuple)
	if !ok {
		return Only(unknown(typ))
	}
	t := &Tuple{}
	for v := range results.Variables() {
		t.Values = append(t.Values, Only(unknown(v.Type())))
	}
	return Only(t)
}

// describable returns the innermost function being run that makes a string of strings, or "".
func (m *Machine) describable() string {
	for f := m.Frame; f != nil; f = f.caller {
		switch {
		case f.Fn.Parent() != nil || f.Fn.Syntax() == nil:
		case isDescribable(f.Fn.Signature):
			return m.NameOfFunction(f.Fn)
		case m.effectsOf(f.Fn)&NamesChild != 0:
			return ""
		}
	}
	return ""
}

func isDescribable(signature *types.Signature) bool {
	return ReturnsString(signature) && (FormatIndex(signature) >= 0 || signature.Variadic())
}

func ReturnsString(signature *types.Signature) bool {
	return signature.Results().Len() > 0 && gotypes.IsString(signature.Results().At(0).Type())
}

func FormatIndex(signature *types.Signature) int {
	return slices.IndexFunc(slices.Collect(signature.Params().Variables()), func(v *types.Var) bool { return gotypes.IsString(v.Type()) })
}

// Nothing is the result of a model of a function that returns nothing of interest.
func (m *Machine) Nothing(in Invocation) Value {
	return m.unknownResult(in.Result, func(t types.Type) *Symbol {
		return m.Outside(t, Unnamed).DependingOn(m.heuristics.DependenceOfCall(m, in))
	})
}
