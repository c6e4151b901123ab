package derive

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A frame is one call of a function. Each block runs once, with the values of all the branches that reach it.
type frame struct {
	fn     *ssa.Function
	flow   *flow
	caller *frame
	depth  int
	// pos is the place of the last instruction that had one.
	pos  token.Pos
	done bool

	values map[ssa.Value]value
	// pinned holds what a loop dictates for its own index and test.
	pinned  map[ssa.Value]value
	pending [][]edge
	returns []edge
	// shortens is set once the function has taken the branch for strings that are short enough.
	shortens bool
}

// An edge is one way into a block, with the values that it gives the block's phis; or one way out, with the results.
type edge struct {
	guard  guard
	values []value
}

// here returns the place in the user's source that is being run.
func (m *machine) here() token.Pos {
	for f := m.frame; f != nil; f = f.caller {
		if f.pos.IsValid() && f.fn.Syntax() != nil {
			return f.pos
		}
	}
	return token.NoPos
}

// execute runs fn, and returns its results.
func (m *machine) execute(fn *ssa.Function, args, bindings []value) []value {
	f := &frame{
		fn: fn, flow: m.flowOf(fn), caller: m.frame,
		values: map[ssa.Value]value{}, pending: make([][]edge, len(fn.Blocks)),
	}
	if f.caller != nil {
		f.depth = f.caller.depth + 1
	}
	for i, p := range fn.Params[:min(len(args), len(fn.Params))] {
		f.values[p] = args[i]
	}
	for i, v := range bindings {
		f.values[fn.FreeVars[i]] = v
	}
	m.visited[declared(fn)] = true
	entry := m.path
	m.frame, f.pending[0] = f, []edge{{guard: entry}}
	m.runBlocks(f.flow.order)
	m.path = entry
	results := m.merge(f.returns).values
	m.frame, f.done, f.values, f.pending, f.returns = f.caller, true, nil, nil, nil

	for i, v := range results {
		switch typ := fn.Signature.Results().At(i).Type(); {
		case isError(typ):
			// The branches that fail were not run, so nil proves nothing.
			results[i] = only(&symbol{typ: typ})
		case f.shortens && isString(typ):
			results[i] = m.eachText(v, (*text).asShortened)
		case len(v) > 1 && isString(typ):
			results[i] = m.noteRepair(fn, args, v)
		}
	}
	return results
}

func (m *machine) runBlocks(blocks []*ssa.BasicBlock) {
	f := m.frame
	for _, b := range blocks {
		edges := f.pending[b.Index]
		if len(edges) == 0 {
			continue
		}
		f.pending[b.Index] = nil
		in := m.merge(edges)
		if len(edges) > 1 && !f.flow.isAlwaysReached(b) {
			ways := make([]guard, len(edges))
			for i, e := range edges {
				ways[i] = e.guard.minus(in.guard)
			}
			in.guard = m.assume(in.guard, m.either(ways))
		}
		if l := f.flow.loops[b]; l != nil {
			m.runLoop(l, in)
		} else {
			m.runBlock(b, in)
		}
	}
}

// merge returns the edge that stands for all of edges.
func (m *machine) merge(edges []edge) edge {
	if len(edges) == 0 {
		return edge{}
	}
	if len(edges) == 1 {
		return edges[0]
	}
	all := edge{guard: edges[0].guard, values: make([]value, len(edges[0].values))}
	for _, e := range edges[1:] {
		all.guard = all.guard.common(e.guard)
	}
	for i := range all.values {
		var options value
		for _, e := range edges {
			options = append(options, e.values[i].under(e.guard.minus(all.guard))...)
		}
		all.values[i] = m.join(options)
	}
	return all
}

func (m *machine) runBlock(b *ssa.BasicBlock, in edge) {
	m.runBody(b, in)
	f := m.frame
	switch last := terminator(b).(type) {
	case *ssa.Jump:
		m.follow(b, b.Succs[0], m.path)
	case *ssa.If:
		m.branch(b, m.get(last.Cond))
	case *ssa.Return:
		f.returns = append(f.returns, edge{m.path, m.getAll(last.Results)})
	}
}

// runBody runs all of a block but its last instruction.
func (m *machine) runBody(b *ssa.BasicBlock, in edge) {
	f := m.frame
	m.path = in.guard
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
			f.values[v] = f.pinned[v]
		case i < len(in.values):
			f.values[v] = in.values[i]
		default:
			f.values[v] = m.evaluate(v)
		}
	}
}

func (m *machine) follow(from, to *ssa.BasicBlock, g guard) {
	f := m.frame
	if f.flow.failing[to.Index] {
		return
	}
	e := edge{guard: g}
	saved := m.path
	m.path = g
	for _, phi := range phisOf(to) {
		e.values = append(e.values, m.get(phi.Edges[slices.Index(to.Preds, from)]))
	}
	m.path = saved
	f.pending[to.Index] = append(f.pending[to.Index], e)
}

func (m *machine) branch(b *ssa.BasicBlock, condition value) {
	var ways [2][]guard
	for _, o := range condition {
		l, known := m.truth(o.term)
		for side, holds := range []bool{true, false} {
			g := o.guard
			switch {
			case l != 0 && holds:
				g = m.assume(g, l)
			case l != 0:
				g = m.assume(g, -l)
			case known != holds:
				continue
			}
			if !m.conflict(m.path, g) {
				ways[side] = append(ways[side], g.minus(m.path))
			}
		}
	}
	if len(ways[0]) == 0 && len(ways[1]) == 0 {
		// No option can occur, so neither can this path.
		return
	}
	var either literal
	for side, to := range b.Succs {
		mine, other := ways[side], ways[1-side]
		if len(mine) == 0 {
			continue
		}
		g := mine[0]
		for _, h := range mine[1:] {
			g = g.common(h)
		}
		switch {
		case len(other) == 0:
			g = nil
		case m.frame.flow.failing[b.Succs[1-side].Index]:
			// Only an error lies the other way. What that says about the resource is no condition of
			// the names that follow, but it does choose among the options of other results.
			if len(condition) == 1 {
				g = nil
			}
		case len(mine) == 1 && len(g) > 0:
		case len(other) == 1 && len(other[0]) > 0:
			g = m.assume(g, m.not(other[0]))
		case either == 0:
			either = m.fresh()
			g = g.and(either)
		default:
			g = g.and(-either)
		}
		m.follow(b, to, m.path.and(g...))
	}
}

// truth returns the literal for a boolean term or, with the literal 0, its constant value.
func (m *machine) truth(t term) (literal, bool) {
	switch t := t.(type) {
	case boolean:
		return 0, bool(t)
	case literal:
		return t, false
	case *symbol:
		return m.literalFor(fact{field: t, test: IsTrue}), false
	}
	return m.fresh(), false
}

// get returns the value of an operand on the path being run. It is never empty.
func (m *machine) get(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Const:
		return only(m.constantTerm(v))
	case *ssa.Function:
		return only(&closure{fn: v})
	case *ssa.Global:
		return only(m.global(v))
	}
	known := m.frame.values[v]
	if len(known) == 0 {
		known = m.unknownResult(v.Type(), func(t types.Type) *symbol { return m.outside(t, unnamed) })
		m.frame.values[v] = known
	}
	return m.feasible(known)
}

func (m *machine) getAll(operands []ssa.Value) []value {
	values := make([]value, len(operands))
	for i, v := range operands {
		values[i] = m.get(v)
	}
	return values
}

func (m *machine) constantTerm(c *ssa.Const) term {
	if c.Value == nil {
		return zero(c.Type())
	}
	if n, ok := intConstant(c); ok {
		return number(n)
	}
	switch c.Value.Kind() {
	case constant.String:
		return constText(constant.StringVal(c.Value))
	case constant.Bool:
		return boolean(constant.BoolVal(c.Value))
	}
	return m.outside(c.Type(), unnamed)
}
