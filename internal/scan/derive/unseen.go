package derive

import (
	"go/types"
	"slices"
	"strings"
)

// This file accounts for calls whose bodies are not run.

// callBack calls the functions in v. Parameters beyond args are unknown.
func (m *machine) callBack(v value, args ...value) value {
	return m.eachCallee(v, func(t term) value {
		fn, ok := unbox(t).(*closure)
		if !ok {
			return nil
		}
		all := slices.Clone(args)
		for _, p := range fn.fn.Params[min(len(args), len(fn.fn.Params)):] {
			all = append(all, only(m.outside(p.Type(), p.Name())))
		}
		return m.callFunction(fn.fn, all, fn.bindings, len(args) == 0)
	})
}

// unknownCall accounts for a call whose body is not run. It may fill in what its arguments point to,
// and it is taken to call the functions that it is given, as CreateOrUpdate and RetryOnConflict do.
func (m *machine) unknownCall(in invocation) value {
	isDerived := derived(in.args...)
	unknown := func(t types.Type) *symbol {
		if isDerived {
			s := m.lost(t, ResultOfCall.About(in.name))
			// The standard library's functions do too many things for one description.
			if root, _, _ := strings.Cut(in.name, "/"); s.isLost() && s.lostIn == "" && root != in.name && strings.Contains(root, ".") && isDescribable(in.signature) {
				s.lostIn = in.name
			}
			return s
		}
		return m.outside(t, in.hint())
	}
	filled := func(t types.Type) *symbol { return m.outside(t, unnamed) }
	if slices.ContainsFunc(converters, func(word string) bool { return strings.Contains(in.method, word) }) {
		filled = unknown
	}
	for _, arg := range in.args {
		m.visit(arg, func(t term) {
			switch t := unbox(t).(type) {
			case pointer:
				m.passToLibrary(t, in.method)
				m.havoc(t, filled)
			case *table:
				t.open = true
			}
		})
	}
	for i, arg := range in.args {
		m.callBack(arg)
		if n := i - len(in.args) + in.signature.Params().Len(); n >= 0 {
			m.callMethods(arg, in.signature.Params().At(n).Type())
		}
	}
	return m.unknownResult(in.result, unknown)
}

// converters are the words for functions that fill in one argument from another.
var converters = []string{"Unmarshal", "Decode", "Convert", "Copy", "Merge", "scan"}

// callMethods calls the methods of an interface on the builders that a library is given as that interface.
func (m *machine) callMethods(v value, typ types.Type) {
	switch t := typ.Underlying().(type) {
	case *types.Slice:
		if l, ok := sole[*list](v); ok && types.IsInterface(t.Elem()) {
			for _, i := range l.items {
				m.within(i.guard, func() { m.callMethods(m.read(i.at), t.Elem()) })
			}
		}
	case *types.Interface:
		m.visit(v, func(x term) {
			b, ok := x.(boxed)
			if !ok || !derived(only(b)) {
				return
			}
			for _, fn := range m.methodsFor(b.typ, t) {
				if m.effectsOf(fn)&namesChild != 0 {
					var args []value
					for p := range fn.Signature.Params().Variables() {
						args = append(args, only(m.outside(p.Type(), p.Name())))
					}
					m.invoke(b, fn.Object().(*types.Func), args, false)
				}
			}
		})
	}
}

func (m *machine) unknownResult(typ types.Type, unknown func(types.Type) *symbol) value {
	results, ok := typ.(*types.Tuple)
	if !ok {
		return only(unknown(typ))
	}
	t := &tuple{}
	for v := range results.Variables() {
		t.values = append(t.values, only(unknown(v.Type())))
	}
	return only(t)
}
