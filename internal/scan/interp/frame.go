package interp

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/flow"
	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A frame is one call of a function. Each block runs once, with the values of all the branches that reach it.
type frame struct {
	Fn     *ssa.Function
	Flow   *flow.Graph
	caller *frame
	depth  int
	calls  *callChain
	// isVisible is unset for code that the user did not write.
	isVisible bool
	// pos is the place of the last instruction that had one.
	pos  token.Pos
	done bool

	Values map[ssa.Value]Value
	// pinned holds what a loop dictates for its own index and test.
	pinned  map[ssa.Value]Value
	pending [][]edge
	returns []edge
	// branched holds the path condition on which each block last branched.
	branched []Guard
	// Shortens is set once the function has taken the branch for strings that are short enough.
	Shortens bool
	// tolerance is that of the callers for this call's error, and calling that for the call that it is making.
	tolerance, calling Tolerance
	// keepsErrors is set if a test that leads to an error is a condition like any other, and hasFailed once there has been one.
	keepsErrors, hasFailed bool
}

// An edge is one way into a block, with the values that it gives the block's phis; or one way out, with the results.
type edge struct {
	guard  Guard
	values []Value
}

// Here returns the place in the user's source that is being run.
func (m *Machine) Here() token.Pos {
	for f := m.Frame; f != nil; f = f.caller {
		if f.pos.IsValid() && (f.isVisible || f.caller == nil) {
			return f.pos
		}
	}
	return token.NoPos
}

// execute runs fn, and returns its results.
func (m *Machine) execute(fn *ssa.Function, args, bindings []Value) []Value {
	f := &frame{
		Fn: fn, Flow: m.flowOf(fn), caller: m.Frame,
		Values: map[ssa.Value]Value{}, pending: make([][]edge, len(fn.Blocks)), branched: make([]Guard, len(fn.Blocks)),
	}
	f.calls, f.isVisible = &callChain{Fn: fn, Pos: m.Here()}, fn.Syntax() != nil && !m.IsInGeneratedFile(fn)
	if f.caller != nil {
		f.depth, f.calls.Caller = f.caller.depth+1, f.caller.calls
		f.tolerance, f.keepsErrors = f.caller.calling, m.keepsErrors(fn)
	}
	for i, p := range fn.Params[:min(len(args), len(fn.Params))] {
		f.Values[p] = args[i]
	}
	for i, v := range bindings {
		f.Values[fn.FreeVars[i]] = v
	}
	m.Visited[gotypes.Declared(fn)] = true
	entry, objectsBefore, lookupsBefore := m.Path, len(m.Objects), len(m.lookups)
	m.Frame, f.pending[0] = f, []edge{{guard: entry}}
	m.runBlocks(f.Flow.Order)
	m.Path = entry
	results := m.merge(f.returns).values
	m.Frame, f.done, f.Values, f.pending, f.branched, f.returns = f.caller, true, nil, nil, nil, nil
	m.noteBuilder(f, results, m.Objects[objectsBefore:])

	for i, v := range results {
		switch typ := fn.Signature.Results().At(i).Type(); {
		case gotypes.IsError(typ):
			results[i] = m.returnedError(f, v, m.lookups[lookupsBefore:])
		case gotypes.IsNamed(typ, "k8s.io/apimachinery/pkg/util/validation/field", "ErrorList"):
			// Like an error, it only keeps the controller from a resource until that is corrected.
			results[i] = Only(m.Outside(typ, Unnamed).DependingOn(OnProgress))
		case f.Shortens && gotypes.IsString(typ):
			results[i] = m.EachText(v, (*Text).AsShortened)
		case len(v) > 1 && gotypes.IsString(typ):
			results[i] = m.heuristics.MarkRepaired(m, fn, args, v)
		}
	}
	return results
}

func (m *Machine) runBlocks(blocks []*ssa.BasicBlock) {
	f := m.Frame
	for _, b := range blocks {
		edges := f.pending[b.Index]
		if len(edges) == 0 {
			continue
		}
		f.pending[b.Index] = nil
		in := m.merge(edges)
		switch isCertain := !f.hasFailed && f.Flow.IsAlwaysReached(b); {
		case !isCertain && len(edges) > 1:
			in.guard = m.anyOf(guardsOf(edges))
		case isCertain && len(edges) < len(b.Preds) && f.Flow.Loops[b] == nil && len(b.Idom().Succs) > 1:
			// The ways that are missing have turned out to end in an error.
			m.Path = f.branched[b.Idom().Index]
			m.recordPrecondition(in.guard.Minus(m.Path))
		}
		if l := f.Flow.Loops[b]; l != nil {
			m.runLoop(l, in)
		} else {
			m.runBlock(b, in)
		}
	}
}

func guardsOf(edges []edge) []Guard {
	guards := make([]Guard, len(edges))
	for i, e := range edges {
		guards[i] = e.guard
	}
	return guards
}

// merge returns the edge that stands for all of edges.
func (m *Machine) merge(edges []edge) edge {
	if len(edges) == 0 {
		return edge{}
	}
	if len(edges) == 1 {
		return edges[0]
	}
	all := edge{guard: commonTo(guardsOf(edges)), values: make([]Value, len(edges[0].values))}
	for i := range all.values {
		var options Value
		for _, e := range edges {
			options = append(options, e.values[i].Under(m.exclusiveGuard(e, edges).Minus(all.guard))...)
		}
		all.values[i] = m.Join(options)
	}
	return all
}

// exclusiveGuard returns the guard of e, less the early exits from a loop that e comes after. The path condition after
// a loop is the one before it, so it would else allow "not found" together with each "found".
func (m *Machine) exclusiveGuard(e edge, edges []edge) Guard {
	g := e.guard
	for _, other := range edges {
		if len(other.guard) > len(e.guard) && other.guard.Implies(e.guard) {
			g = m.Assume(g, m.not(other.guard.Minus(e.guard)))
		}
	}
	return g
}

func (m *Machine) runBlock(b *ssa.BasicBlock, in edge) {
	m.runBody(b, in)
	f := m.Frame
	switch last := flow.Terminator(b).(type) {
	case *ssa.Jump:
		m.follow(b, b.Succs[0], m.Path)
	case *ssa.If:
		f.branched[b.Index] = m.Path
		m.branch(b, m.get(last.Cond))
	case *ssa.Return:
		f.returns = append(f.returns, edge{m.Path, m.getAll(last.Results)})
	}
}

// runBody runs all of a block but its last instruction.
func (m *Machine) runBody(b *ssa.BasicBlock, in edge) {
	f := m.Frame
	m.Path = in.guard
	for i, instr := range b.Instrs[:len(b.Instrs)-1] {
		m.steps++
		if pos := instr.Pos(); pos.IsValid() {
			f.pos = pos
		}
		v, isValue := instr.(ssa.Value)
		switch {
		case !isValue:
			m.perform(instr)
		case f.pinned[v] != nil:
			f.Values[v] = f.pinned[v]
		case i < len(in.values):
			f.Values[v] = in.values[i]
		default:
			f.Values[v] = m.evaluate(v)
		}
	}
}

func (m *Machine) follow(from, to *ssa.BasicBlock, g Guard) {
	f := m.Frame
	if f.Flow.Failing[to.Index] && !f.keepsErrors {
		return
	}
	e := edge{guard: g}
	saved := m.Path
	m.Path = g
	for _, phi := range flow.PhisOf(to) {
		e.values = append(e.values, m.get(phi.Edges[slices.Index(to.Preds, from)]))
	}
	m.Path = saved
	f.pending[to.Index] = append(f.pending[to.Index], e)
}

// get returns the value of an operand on the path being run. It is never empty.
func (m *Machine) get(v ssa.Value) Value {
	switch v := v.(type) {
	case *ssa.Const:
		return Only(m.constantTerm(v))
	case *ssa.Function:
		return Only(&closure{fn: v})
	case *ssa.Global:
		return Only(m.global(v))
	}
	known := m.Frame.Values[v]
	if len(known) == 0 {
		known = m.unknownResult(v.Type(), func(t types.Type) *Symbol { return m.Outside(t, Unnamed) })
		m.Frame.Values[v] = known
	}
	return m.feasible(known)
}

func (m *Machine) getAll(operands []ssa.Value) []Value {
	values := make([]Value, len(operands))
	for i, v := range operands {
		values[i] = m.get(v)
	}
	return values
}

func (m *Machine) constantTerm(c *ssa.Const) Term {
	if c.Value == nil {
		return Zero(c.Type())
	}
	if n, ok := flow.IntConstant(c); ok {
		return Number(n)
	}
	switch c.Value.Kind() {
	case constant.String:
		return ConstText(constant.StringVal(c.Value))
	case constant.Bool:
		return boolean(constant.BoolVal(c.Value))
	}
	return m.Outside(c.Type(), Unnamed)
}
