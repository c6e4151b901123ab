package derive

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// An invocation is a call whose callee is settled.
type invocation struct {
	// name is the callee's full name, and method its last word.
	name, method string
	signature    *types.Signature
	// args start with the receiver, if there is one.
	args []value
	// receiver is the type that the method was called on, or nil.
	receiver types.Type
	result   types.Type
}

// hint returns a name for the result: that of the string that the function works on, or else its own.
func (in invocation) hint() string {
	if in.receiver == nil && len(in.args) > 0 {
		if s, ok := sole[*symbol](in.args[0]); ok && isString(s.typ) {
			return s.name
		}
		if variable, ok := constString(in.args[0]); ok && strings.HasPrefix(in.name, "os.") {
			return strings.ToLower(variable)
		}
	}
	return strings.TrimPrefix(in.method, "Get")
}

// declared returns the function as it stands in the source, for an instance of a generic one.
func declared(fn *ssa.Function) *ssa.Function {
	if origin := fn.Origin(); origin != nil {
		return origin
	}
	return fn
}

// isWrapper reports whether fn only finds the receiver, as for a promoted method, and passes the call on.
func isWrapper(fn *ssa.Function) bool {
	return fn.Syntax() == nil && len(fn.Blocks) > 0 && fn.Origin() == nil
}

func calleeName(c *ssa.CallCommon) string {
	if fn := c.StaticCallee(); fn != nil {
		return fullName(fn)
	}
	return ""
}

// fullName returns path.Function or path.Type.Method.
func fullName(fn *ssa.Function) string {
	obj, ok := declared(fn).Object().(*types.Func)
	if !ok || obj.Pkg() == nil {
		return fn.String()
	}
	if recv := obj.Signature().Recv(); recv != nil {
		_, typ := nameOf(recv.Type())
		return obj.Pkg().Path() + "." + typ + "." + obj.Name()
	}
	return obj.Pkg().Path() + "." + obj.Name()
}

func displayName(fn *ssa.Function) string {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	return fullName(fn)
}

func resultType(signature *types.Signature) types.Type {
	if results := signature.Results(); results.Len() == 1 {
		return results.At(0).Type()
	}
	return signature.Results()
}

func (m *machine) call(site ssa.CallInstruction) value {
	c := site.Common()
	args := m.getAll(c.Args)
	if builtin, ok := c.Value.(*ssa.Builtin); ok {
		return m.builtin(builtin.Name(), args)
	}
	unused := site.Value() == nil || len(*site.Value().Referrers()) == 0
	if c.IsInvoke() {
		return m.eachCallee(m.concrete(m.get(c.Value)), func(t term) value { return m.invoke(t, c.Method, args, unused) })
	}
	return m.eachCallee(m.get(c.Value), func(t term) value { return m.apply(t, c.Signature(), args, unused) })
}

// eachCallee calls do for each function that callees can be. Several results are joined one by one, so that a tuple has no options of its own.
func (m *machine) eachCallee(callees value, do func(term) value) value {
	v := m.each(callees, do)
	first, ok := sole[*tuple](v[:min(len(v), 1)])
	if len(v) < 2 || !ok {
		return v
	}
	var edges []edge
	for _, o := range v {
		if t, ok := o.term.(*tuple); ok && len(t.values) == len(first.values) {
			edges = append(edges, edge{o.guard, t.values})
		}
	}
	return only(&tuple{m.merge(edges).values})
}

func (m *machine) invoke(receiver term, method *types.Func, args []value, unused bool) value {
	switch r := receiver.(type) {
	case boxed:
		if selection := m.program.SSA.MethodSets.MethodSet(r.typ).Lookup(method.Pkg(), method.Name()); selection != nil {
			if fn := m.program.SSA.MethodValue(selection); fn != nil {
				return m.callFunction(fn, append([]value{only(r.inner)}, args...), nil, unused)
			}
		}
	case null:
		return nil
	}
	signature := method.Signature()
	pkg, typ := nameOf(signature.Recv().Type())
	return m.external(invocation{
		name: pkg + "." + typ + "." + method.Name(), method: method.Name(), signature: signature,
		args: append([]value{only(receiver)}, args...), receiver: signature.Recv().Type(), result: resultType(signature),
	})
}

// apply calls a function value.
func (m *machine) apply(callee term, signature *types.Signature, args []value, unused bool) value {
	switch fn := callee.(type) {
	case *closure:
		return m.callFunction(fn.fn, args, fn.bindings, unused)
	case *list:
		// An iterator is held as the list of what it yields.
		for _, i := range fn.items {
			m.within(i.guard, func() { m.callBack(args[0], m.read(i.at)) })
		}
		return nil
	case null:
		return nil
	}
	return m.unknownCall(invocation{name: "a function value", signature: signature, args: args, result: resultType(signature)})
}

// callFunction calls fn: by its model if it has one, and otherwise by running its body, as far as the budget allows.
// resultUnused says that the caller drops the result.
func (m *machine) callFunction(fn *ssa.Function, args, bindings []value, resultUnused bool) value {
	if isInitializer(fn) {
		// Each package is initialized when one of its variables is first read.
		return nil
	}
	in := m.invocationOf(fn, args)
	if result, modelled := m.callModel(fn, in); modelled {
		return result
	}
	effects := m.effectsOf(fn)
	canName := effects&namesChild != 0 || effects&callsValue != 0 && m.passesNamer(args)
	resultMatters := !resultUnused && in.result != errorType && fn.Signature.Results().Len() > 0
	switch {
	case effects == 0 && !resultMatters:
		return nil
	case m.isTooDeep(fn):
		return m.unknownCall(in)
	case canName && m.isRedundant(fn, slices.Concat(args, bindings)):
		return nil
	case !m.canAfford(fn, canName):
		return m.unknownCall(in)
	}
	var results []value
	m.charge(fn, canName, func() { results = m.execute(fn, args, bindings) })
	switch {
	case len(results) > 1:
		return only(&tuple{results})
	case len(results) == 1:
		return results[0]
	case fn.Signature.Results().Len() == 1:
		// No path through the body returned.
		return m.opaque(in.result, ResultOfCall.About(in.name), args...)
	}
	return nil
}

func (m *machine) invocationOf(fn *ssa.Function, args []value) invocation {
	in := invocation{name: m.nameOfFunction(fn), signature: fn.Signature, args: args, result: resultType(fn.Signature)}
	in.method = in.name[strings.LastIndexByte(in.name, '.')+1:]
	if recv := fn.Signature.Recv(); recv != nil {
		in.receiver = recv.Type()
	}
	return in
}

// callModel returns the result of a call whose body is not to be run, or is not loaded.
func (m *machine) callModel(fn *ssa.Function, in invocation) (result value, modelled bool) {
	if isWrapper(fn) {
		return nil, false
	}
	if helper := m.helpers[in.name]; helper != nil {
		return m.callHelper(helper, in), true
	}
	if v := m.generatedHelper(in); v != nil {
		return v, true
	}
	if fn.Syntax() == nil || len(fn.Blocks) == 0 || isGenerated(fn, in) {
		return m.external(in), true
	}
	return nil, false
}

// passesNamer reports whether a function among the arguments, or in a list of options, can name a child.
func (m *machine) passesNamer(args []value) bool {
	return slices.ContainsFunc(slices.Concat(args...), func(o option) bool {
		switch t := unbox(o.term).(type) {
		case *closure:
			return m.effectsOf(t.fn)&namesChild != 0
		case *list:
			return slices.ContainsFunc(t.items, func(i item) bool {
				_, isFunc := i.at.elemType().Underlying().(*types.Signature)
				return isFunc && m.passesNamer([]value{m.read(i.at)})
			})
		}
		return false
	})
}

// isGenerated matches the generated functions that are quicker to model than to run.
func isGenerated(fn *ssa.Function, in invocation) bool {
	return in.receiver != nil && strings.HasPrefix(in.method, "DeepCopy") || isGeneratedBuilder(fn)
}
