package interp

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/loss"
)

// An Invocation is a call whose callee is settled.
type Invocation struct {
	// Name is the callee's full name, and Method its last word.
	Name, Method string
	Signature    *types.Signature
	// Args start with the receiver, if there is one.
	Args []Value
	// Receiver is the type that the method was called on, or nil.
	Receiver types.Type
	Result   types.Type
}

// hint returns a name for the result: that of the string that the function works on, or else its own.
func (in Invocation) hint() string {
	if in.Receiver == nil && len(in.Args) > 0 {
		if s, ok := Sole[*Symbol](in.Args[0]); ok && gotypes.IsString(s.Typ) {
			return s.Name
		}
		if variable, ok := ConstString(in.Args[0]); ok && strings.HasPrefix(in.Name, "os.") {
			return strings.ToLower(variable)
		}
	}
	return strings.TrimPrefix(in.Method, "Get")
}

func (m *Machine) call(site ssa.CallInstruction) Value {
	c := site.Common()
	args := m.getAll(c.Args)
	if builtin, ok := c.Value.(*ssa.Builtin); ok {
		return m.Builtin(builtin.Name(), args)
	}
	unused := site.Value() == nil || len(*site.Value().Referrers()) == 0
	m.Frame.calling = m.toleranceOf(site)
	if c.IsInvoke() {
		return m.eachCallee(m.concrete(m.get(c.Value)), func(t Term) Value { return m.Invoke(t, c.Method, args, unused) })
	}
	return m.eachCallee(m.get(c.Value), func(t Term) Value { return m.apply(t, c.Signature(), args, unused) })
}

// eachCallee calls do for each function that callees can be. Several results are joined one by one, so that a tuple has no options of its own.
func (m *Machine) eachCallee(callees Value, do func(Term) Value) Value {
	v := m.Each(callees, do)
	first, ok := Sole[*Tuple](v[:min(len(v), 1)])
	if len(v) < 2 || !ok {
		return v
	}
	var edges []edge
	for _, o := range v {
		if t, ok := o.Term.(*Tuple); ok && len(t.Values) == len(first.Values) {
			edges = append(edges, edge{o.Guard, t.Values})
		}
	}
	return Only(&Tuple{m.merge(edges).values})
}

func (m *Machine) Invoke(receiver Term, method *types.Func, args []Value, unused bool) Value {
	switch r := receiver.(type) {
	case Boxed:
		if selection := m.Program.SSA.MethodSets.MethodSet(r.Typ).Lookup(method.Pkg(), method.Name()); selection != nil {
			if fn := m.Program.SSA.MethodValue(selection); fn != nil {
				return m.callFunction(fn, append([]Value{Only(r.Inner)}, args...), nil, unused)
			}
		}
	case Null:
		return nil
	}
	signature := method.Signature()
	pkg, typ := gotypes.NameOf(signature.Recv().Type())
	return m.external(Invocation{
		Name: pkg + "." + typ + "." + method.Name(), Method: method.Name(), Signature: signature,
		Args: append([]Value{Only(receiver)}, args...), Receiver: signature.Recv().Type(), Result: gotypes.ResultType(signature),
	})
}

// apply calls a function value.
func (m *Machine) apply(callee Term, signature *types.Signature, args []Value, unused bool) Value {
	switch fn := callee.(type) {
	case *closure:
		return m.callFunction(fn.fn, args, fn.bindings, unused)
	case *List:
		// An iterator is held as the list of what it yields.
		for _, i := range fn.Items {
			m.Within(i.Guard, func() { m.CallBack(args[0], m.Read(i.At)) })
		}
		return nil
	case Null:
		return nil
	}
	return m.UnknownCall(Invocation{Name: "a function value", Signature: signature, Args: args, Result: gotypes.ResultType(signature)})
}

// callFunction calls fn: by its model if it has one, and otherwise by running its body, as far as the budget allows.
// resultUnused says that the caller drops the result.
func (m *Machine) callFunction(fn *ssa.Function, args, bindings []Value, resultUnused bool) Value {
	if gotypes.IsInitializer(fn) {
		// Each package is initialized when one of its variables is first read.
		return nil
	}
	in := m.invocationOf(fn, args)
	if result, modelled := m.callModel(fn, in); modelled {
		return result
	}
	effects := m.effectsOf(fn)
	canName := effects&NamesChild != 0 || effects&callsValue != 0 && m.passesNamer(args)
	resultMatters := !resultUnused && (in.Result != gotypes.ErrorType || m.keepsErrors(fn)) && fn.Signature.Results().Len() > 0
	switch {
	case effects&^usesSentinel == 0 && !resultMatters:
		return nil
	case m.isTooDeep(fn):
		return m.UnknownCall(in)
	case canName && m.isRedundant(fn, slices.Concat(args, bindings)):
		return nil
	case !m.canAfford(fn, canName):
		return m.UnknownCall(in)
	}
	var results []Value
	m.charge(fn, canName, func() { results = m.execute(fn, args, bindings) })
	switch {
	case len(results) > 1:
		return Only(&Tuple{results})
	case len(results) == 1:
		return results[0]
	case fn.Signature.Results().Len() == 1:
		// No path through the body returned.
		return m.Opaque(in.Result, loss.ResultOfCall.About(in.Name), args...)
	}
	return nil
}

func (m *Machine) invocationOf(fn *ssa.Function, args []Value) Invocation {
	in := Invocation{Name: m.NameOfFunction(fn), Signature: fn.Signature, Args: args, Result: gotypes.ResultType(fn.Signature)}
	in.Method = in.Name[strings.LastIndexByte(in.Name, '.')+1:]
	if recv := fn.Signature.Recv(); recv != nil {
		in.Receiver = recv.Type()
	}
	return in
}

// callModel returns the result of a call whose body is not to be run, or is not loaded.
func (m *Machine) callModel(fn *ssa.Function, in Invocation) (result Value, modelled bool) {
	if gotypes.IsWrapper(fn) {
		return nil, false
	}
	if v := m.library.Replace(m, in); v != nil {
		return v, true
	}
	if fn.Syntax() == nil || len(fn.Blocks) == 0 || isGenerated(fn, in) {
		return m.external(in), true
	}
	return nil, false
}

// passesNamer reports whether a function among the arguments, or in a list of options, can name a child.
func (m *Machine) passesNamer(args []Value) bool {
	return slices.ContainsFunc(slices.Concat(args...), func(o Option) bool {
		switch t := Unbox(o.Term).(type) {
		case *closure:
			return m.effectsOf(t.fn)&NamesChild != 0
		case *List:
			return slices.ContainsFunc(t.Items, func(i Item) bool {
				_, isFunc := i.At.ElemType().Underlying().(*types.Signature)
				return isFunc && m.passesNamer([]Value{m.Read(i.At)})
			})
		}
		return false
	})
}

// isGenerated matches the generated functions that are quicker to model than to run.
func isGenerated(fn *ssa.Function, in Invocation) bool {
	return in.Receiver != nil && strings.HasPrefix(in.Method, "DeepCopy") || isGeneratedBuilder(fn)
}

// external calls a function of another module.
func (m *Machine) external(in Invocation) Value {
	if v := m.library.Call(m, in); v != nil {
		return v
	}
	return m.UnknownCall(in)
}
