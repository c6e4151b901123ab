package derive

import (
	"go/types"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// The limits of one run. Beyond them a call counts as unknown.
const (
	maxDepth = 32
	// maxHelperSteps is the work allowed for a call that cannot name anything itself, callees included.
	maxHelperSteps = 20_000
	// A run may take half of the work that is left of maxSteps, and always minRunSteps. After that it
	// no longer repeats costly calls.
	maxSteps    = 50_000_000
	minRunSteps = 1_000_000
	// maxOverruns is how often a function may exceed maxHelperSteps before it is no longer tried.
	maxOverruns = 3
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
		return m.spread(m.concrete(m.get(c.Value)), func(t term) value { return m.invoke(t, c.Method, args, unused) })
	}
	return m.spread(m.get(c.Value), func(t term) value { return m.apply(t, c.Signature(), args, unused) })
}

// spread is each for calls. It joins results one by one, so that a tuple has no options of its own.
func (m *machine) spread(callees value, do func(term) value) value {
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

func (m *machine) callFunction(fn *ssa.Function, args, bindings []value, unused bool) value {
	if isInitializer(fn) {
		// Each package is initialized when one of its variables is first read.
		return nil
	}
	in := invocation{name: m.nameOfFunction(fn), signature: fn.Signature, args: args, result: resultType(fn.Signature)}
	in.method = in.name[strings.LastIndexByte(in.name, '.')+1:]
	if recv := fn.Signature.Recv(); recv != nil {
		in.receiver = recv.Type()
	}
	// A wrapper only finds the receiver, and passes the call on.
	isWrapper := fn.Syntax() == nil && len(fn.Blocks) > 0 && fn.Origin() == nil
	if !isWrapper {
		if helper := m.helpers[in.name]; helper != nil {
			return m.callHelper(helper, in)
		}
		if v := m.ownHelper(in); v != nil {
			return v
		}
		if fn.Syntax() == nil || len(fn.Blocks) == 0 || isGenerated(fn, in) {
			return m.external(in)
		}
	}
	effects := m.effectsOf(fn)
	names := effects&namesChild != 0 || isWrapper || effects&callsValue != 0 && m.passesNamer(args)
	if !names && effects == 0 && (unused || in.result == errorType || fn.Signature.Results().Len() == 0) {
		return nil
	}
	if m.frame != nil && m.frame.depth >= maxDepth || m.isRecursive(fn) ||
		m.spent() > m.allowance && !names || m.overruns[fn] >= maxOverruns && !names {
		return m.unknownCall(in)
	}
	if names && m.repeats(fn, slices.Concat(args, bindings)) {
		return nil
	}
	if names && m.spent() > m.budget && m.heavy[fn] && !isWrapper {
		m.cutShort = true
		return m.unknownCall(in)
	}
	saved, start := m.allowance, m.spent()
	if names {
		m.allowance = math.MaxInt
	} else {
		m.allowance = min(saved, start+maxHelperSteps)
	}
	results := m.execute(fn, args, bindings)
	if !names && m.spent() > start+maxHelperSteps {
		m.overruns[fn]++
	}
	if m.spent() > start+heavySteps {
		m.heavy[fn] = true
	}
	m.allowance = saved
	switch len(results) {
	case 0:
		if fn.Signature.Results().Len() == 1 {
			return m.opaque(in.result, "it is the result of "+in.name, args...)
		}
		return nil
	case 1:
		return results[0]
	}
	return only(&tuple{results})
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

// isRecursive allows a function on the stack twice, as wrappers of options and retries need.
func (m *machine) isRecursive(fn *ssa.Function) bool {
	count := 0
	for f := m.frame; f != nil; f = f.caller {
		if f.fn == fn {
			count++
		}
	}
	return count >= 2
}

// isGenerated matches the generated functions that are quicker to model than to run.
func isGenerated(fn *ssa.Function, in invocation) bool {
	return in.receiver != nil && strings.HasPrefix(in.method, "DeepCopy") || isGeneratedBuilder(fn)
}

// callBack calls the functions in v. Parameters beyond args are unknown.
func (m *machine) callBack(v value, args ...value) value {
	return m.spread(v, func(t term) value {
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
			return m.lost(t, "it is the result of "+in.name)
		}
		return m.outside(t, in.hint())
	}
	filled := func(t types.Type) *symbol { return m.outside(t, "value") }
	if slices.ContainsFunc(converters, func(word string) bool { return strings.Contains(in.method, word) }) {
		filled = unknown
	}
	for _, arg := range in.args {
		m.visit(arg, func(t term) {
			switch t := unbox(t).(type) {
			case pointer:
				m.handOver(t, in.method)
				m.forget(t, filled)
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

func (m *machine) builtin(name string, args []value) value {
	switch name {
	case "len":
		return m.each(args[0], func(t term) value { return only(m.lengthOf(t)) })
	case "append":
		return m.appendLists(args...)
	case "copy":
		for _, to := range m.listOf(args[0]).items {
			m.write(to.at, m.load(m.itemAt(m.listOf(args[1]), nil)))
		}
	case "delete":
		m.eachTable(args[0], func(t *table) {
			if _, ok := constString(args[1]); ok {
				m.put(t, args[1], only(absent{}))
			}
		})
	case "min", "max":
		return m.extreme(name, args)
	case "ssa:wrapnilchk":
		return args[0]
	}
	return nil
}

// extreme serves two idioms: s[:min(len(s), 63)], which is a cut, and max(replicas, 1) as a loop's bound.
func (m *machine) extreme(name string, args []value) value {
	if len(args) != 2 {
		return nil
	}
	a, b := args[0], args[1]
	if _, ok := sole[number](a); ok {
		a, b = b, a
	}
	limit, ok := sole[number](b)
	n, known := sole[number](a)
	_, isLength := sole[length](a)
	switch {
	case ok && known && name == "min":
		return only(min(n, limit))
	case ok && known:
		return only(max(n, limit))
	case ok && isLength && name == "min":
		return b
	case ok && limit <= 1 && name == "max":
		return a
	}
	return nil
}
