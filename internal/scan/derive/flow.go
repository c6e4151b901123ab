package derive

import (
	"go/constant"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A flow is what is known of a function's control flow before it runs.
type flow struct {
	// order has every block after all that lead to it, loops aside.
	order []*ssa.BasicBlock
	loops map[*ssa.BasicBlock]*loop
	// failing blocks can only end in an error or a panic, and name nothing on the way. They are not run,
	// so that error checks add no conditions to what follows them.
	failing []bool
	// certain blocks are reached whenever their immediate dominator is.
	certain map[*ssa.BasicBlock]bool
}

// A loop is a header and the blocks that run once per pass, early exits included.
type loop struct {
	header *ssa.BasicBlock
	body   []*ssa.BasicBlock
	// test decides between another pass and the end. It is nil in a loop that is not understood.
	test *ssa.If
	// next is set in a range over a map or string.
	next *ssa.Next
	// A counting loop has index run from start, by one, to below bound.
	index, bound ssa.Value
	start        int64
	// cell is set when a closure captures the index, which then has a new variable in each pass.
	cell *ssa.Phi
}

func (p *project) flowOf(fn *ssa.Function) *flow {
	if f := p.flows[fn]; f != nil {
		return f
	}
	f := &flow{loops: map[*ssa.BasicBlock]*loop{}, failing: make([]bool, len(fn.Blocks)), certain: map[*ssa.BasicBlock]bool{}}
	p.flows[fn] = f
	seen := make([]bool, len(fn.Blocks))
	var walk func(b *ssa.BasicBlock)
	walk = func(b *ssa.BasicBlock) {
		seen[b.Index] = true
		for _, s := range slices.Backward(b.Succs) {
			if !seen[s.Index] {
				walk(s)
			}
		}
		f.order = append(f.order, b)
		fails := len(b.Succs) > 0 && !slices.ContainsFunc(b.Succs, func(s *ssa.BasicBlock) bool { return !f.failing[s.Index] })
		f.failing[b.Index] = (fails || endsInError(b)) && !p.matters(b)
	}
	walk(fn.Blocks[0])
	slices.Reverse(f.order)
	if f.failing[0] {
		clear(f.failing)
	}
	for _, b := range f.order {
		if slices.ContainsFunc(b.Preds, b.Dominates) {
			f.loops[b] = f.findLoop(b)
		}
	}
	return f
}

func terminator(b *ssa.BasicBlock) ssa.Instruction { return b.Instrs[len(b.Instrs)-1] }

func endsInError(b *ssa.BasicBlock) bool {
	ret, ok := terminator(b).(*ssa.Return)
	if !ok {
		_, panics := terminator(b).(*ssa.Panic)
		return panics
	}
	if len(ret.Results) == 0 || !isError(ret.Results[len(ret.Results)-1].Type()) {
		return false
	}
	err := ret.Results[len(ret.Results)-1]
	if load, ok := err.(*ssa.UnOp); ok {
		// A function that defers returns its results through variables.
		for _, instr := range b.Instrs {
			if store, ok := instr.(*ssa.Store); ok && store.Addr == load.X {
				err = store.Val
			}
		}
	}
	switch err := err.(type) {
	case *ssa.Const:
		return false
	case *ssa.MakeInterface:
		return true
	case *ssa.Call:
		if name := calleeName(err.Common()); name == "fmt.Errorf" || strings.HasSuffix(name, "errors.New") || strings.HasSuffix(name, "errors.Errorf") {
			return true
		}
	}
	if len(b.Preds) != 1 {
		return false
	}
	branch, ok := terminator(b.Preds[0]).(*ssa.If)
	if !ok {
		return false
	}
	check, ok := branch.Cond.(*ssa.BinOp)
	return ok && isError(check.X.Type()) && (check.Op == token.NEQ) == (b == b.Preds[0].Succs[0])
}

// isAlwaysReached reports whether every way on from b's immediate dominator, bar the failing ones, leads to b.
func (f *flow) isAlwaysReached(b *ssa.BasicBlock) bool {
	certain, ok := f.certain[b]
	if ok {
		return certain
	}
	top := b.Idom()
	seen := map[*ssa.BasicBlock]bool{b: true}
	var escapes func(x *ssa.BasicBlock) bool
	escapes = func(x *ssa.BasicBlock) bool {
		if seen[x] || f.failing[x.Index] {
			return false
		}
		seen[x] = true
		return len(x.Succs) == 0 || !top.Dominates(x) || slices.ContainsFunc(x.Succs, escapes)
	}
	certain = top == nil || !escapes(top)
	f.certain[b] = certain
	return certain
}

func (f *flow) findLoop(header *ssa.BasicBlock) *loop {
	l := &loop{header: header}
	cycle := map[*ssa.BasicBlock]bool{header: true}
	var climb func(b *ssa.BasicBlock)
	climb = func(b *ssa.BasicBlock) {
		if !cycle[b] && header.Dominates(b) {
			cycle[b] = true
			for _, p := range b.Preds {
				climb(p)
			}
		}
	}
	for _, p := range header.Preds {
		climb(p)
	}
	// A range over an integer is tested at its end, and every other loop at its start.
	for _, b := range append([]*ssa.BasicBlock{header}, header.Preds...) {
		if test, ok := terminator(b).(*ssa.If); ok && l.test == nil && cycle[b] && cycle[b.Succs[0]] && !cycle[b.Succs[1]] && l.understand(test) {
			l.test = test
		}
	}
	after := map[*ssa.BasicBlock]bool{}
	if l.test != nil {
		after[l.test.Block().Succs[1]] = true
	}
	for _, b := range f.order {
		switch {
		case b == header || !header.Dominates(b):
		case cycle[b]:
			l.body = append(l.body, b)
		case l.test == nil || after[b] || slices.ContainsFunc(b.Preds, func(p *ssa.BasicBlock) bool { return after[p] }):
			after[b] = true
		default:
			l.body = append(l.body, b)
		}
	}
	return l
}

// testsAtEnd reports whether the test follows the body, which it then jumps straight back to.
func (l *loop) testsAtEnd() bool { return l.test != nil && l.test.Block().Succs[0] == l.header }

func (l *loop) understand(test *ssa.If) bool {
	if ok, isExtract := test.Cond.(*ssa.Extract); isExtract {
		l.next, _ = ok.Tuple.(*ssa.Next)
		return l.next != nil
	}
	less, ok := test.Cond.(*ssa.BinOp)
	// A counter that grows by one meets its bound, so != says the same as <.
	if !ok || less.Op != token.LSS && less.Op != token.NEQ {
		return false
	}
	for _, phi := range phisOf(l.header) {
		if load, ok := less.X.(*ssa.UnOp); ok && load.X == phi && load.Block() == l.header && countsFromZero(phi) {
			l.index, l.bound, l.cell = load, less.Y, phi
			return true
		}
		start, step, ok := induction(phi)
		switch {
		case !ok:
			continue
		case less.X == phi && test.Block() == l.header, less.X == step && test.Block().Succs[0] == l.header:
			l.index, l.start = phi, start
		case less.X == step && test.Block() == l.header:
			l.index, l.start = step, start+1
		default:
			continue
		}
		l.bound = less.Y
		return true
	}
	return false
}

// induction matches a variable that starts at a constant and grows by one in each pass.
func induction(phi *ssa.Phi) (start int64, step *ssa.BinOp, ok bool) {
	for i, e := range phi.Edges {
		if !phi.Block().Dominates(phi.Block().Preds[i]) {
			if start, ok = intConstant(e); !ok {
				return 0, nil, false
			}
			continue
		}
		sum, isSum := e.(*ssa.BinOp)
		if !isSum || sum.Op != token.ADD || sum.X != phi {
			return 0, nil, false
		}
		if one, _ := intConstant(sum.Y); one != 1 {
			return 0, nil, false
		}
		step = sum
	}
	return start, step, ok && step != nil
}

// countsFromZero is induction, from zero, for a counter that is held in variables.
func countsFromZero(cell *ssa.Phi) bool {
	starts, steps := false, false
	for _, variable := range cell.Edges {
		if _, ok := variable.(*ssa.Alloc); !ok {
			return false
		}
		for _, use := range *variable.Referrers() {
			if store, ok := use.(*ssa.Store); ok {
				n, constant := intConstant(store.Val)
				starts = starts || constant && n == 0
				if sum, ok := store.Val.(*ssa.BinOp); ok {
					n, _ = intConstant(sum.Y)
					steps = sum.Op == token.ADD && n == 1
				}
			}
		}
	}
	return starts && steps
}

func intConstant(v ssa.Value) (int64, bool) {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		return constant.Int64Val(c.Value)
	}
	return 0, false
}

func phisOf(b *ssa.BasicBlock) []*ssa.Phi {
	var phis []*ssa.Phi
	for _, instr := range b.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			break
		}
		phis = append(phis, phi)
	}
	return phis
}
