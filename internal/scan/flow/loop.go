package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A Loop is a header and the blocks that run once per pass, early exits included.
type Loop struct {
	Header *ssa.BasicBlock
	Body   []*ssa.BasicBlock
	// Test decides between another pass and the end. It is nil in a loop that is not understood.
	Test *ssa.If
	// Next is set in a range over a map or string.
	Next *ssa.Next
	// A counting loop has Index run from start, by one, to below Bound, or with inclusive up to it.
	Index, Bound ssa.Value
	Start        int64
	Inclusive    bool
	// Cell is set when a closure captures the index, which then has a new variable in each pass.
	Cell *ssa.Phi
}

func (f *Graph) findLoop(header *ssa.BasicBlock) *Loop {
	l := &Loop{Header: header}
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
		if test, ok := Terminator(b).(*ssa.If); ok && l.Test == nil && cycle[b] && cycle[b.Succs[0]] && !cycle[b.Succs[1]] && l.understand(test) {
			l.Test = test
		}
	}
	after := map[*ssa.BasicBlock]bool{}
	if l.Test != nil {
		after[l.Test.Block().Succs[1]] = true
	}
	for _, b := range f.Order {
		switch {
		case b == header || !header.Dominates(b):
		case cycle[b]:
			l.Body = append(l.Body, b)
		case l.Test == nil || after[b] || slices.ContainsFunc(b.Preds, func(p *ssa.BasicBlock) bool { return after[p] }):
			after[b] = true
		default:
			l.Body = append(l.Body, b)
		}
	}
	return l
}

// TestsAtEnd reports whether the test follows the body, which it then jumps straight back to.
func (l *Loop) TestsAtEnd() bool { return l.Test != nil && l.Test.Block().Succs[0] == l.Header }

func (l *Loop) understand(test *ssa.If) bool {
	if ok, isExtract := test.Cond.(*ssa.Extract); isExtract {
		l.Next, _ = ok.Tuple.(*ssa.Next)
		return l.Next != nil
	}
	less, ok := test.Cond.(*ssa.BinOp)
	// A counter that grows by one meets its bound, so != says the same as <.
	if !ok || less.Op != token.LSS && less.Op != token.NEQ && less.Op != token.LEQ {
		return false
	}
	l.Inclusive = less.Op == token.LEQ
	for _, phi := range PhisOf(l.Header) {
		if load, ok := less.X.(*ssa.UnOp); ok && load.X == phi && load.Block() == l.Header && countsFromZero(phi) {
			l.Index, l.Bound, l.Cell = load, less.Y, phi
			return true
		}
		start, step, ok := induction(phi)
		switch {
		case !ok:
			continue
		case less.X == phi && test.Block() == l.Header, less.X == step && test.Block().Succs[0] == l.Header:
			l.Index, l.Start = phi, start
		case less.X == step && test.Block() == l.Header:
			l.Index, l.Start = step, start+1
		default:
			continue
		}
		l.Bound = less.Y
		return true
	}
	return false
}

// induction matches a variable that starts at a constant and grows by one in each pass.
func induction(phi *ssa.Phi) (start int64, step *ssa.BinOp, ok bool) {
	for i, e := range phi.Edges {
		if !phi.Block().Dominates(phi.Block().Preds[i]) {
			if start, ok = IntConstant(e); !ok {
				return 0, nil, false
			}
			continue
		}
		sum, isSum := e.(*ssa.BinOp)
		if !isSum || sum.Op != token.ADD || sum.X != phi {
			return 0, nil, false
		}
		if one, _ := IntConstant(sum.Y); one != 1 {
			return 0, nil, false
		}
		step = sum
	}
	return start, step, ok && step != nil
}

// CountsDown matches the variable of "for i := start; i >= 0; i--".
func CountsDown(phi *ssa.Phi) bool {
	test, ok := Terminator(phi.Block()).(*ssa.If)
	if !ok {
		return false
	}
	compare, ok := test.Cond.(*ssa.BinOp)
	if !ok || compare.X != phi || compare.Op != token.GEQ && compare.Op != token.GTR {
		return false
	}
	return slices.ContainsFunc(phi.Edges, func(e ssa.Value) bool {
		step, ok := e.(*ssa.BinOp)
		return ok && step.Op == token.SUB && step.X == phi
	})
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
				n, constant := IntConstant(store.Val)
				starts = starts || constant && n == 0
				if sum, ok := store.Val.(*ssa.BinOp); ok {
					n, _ = IntConstant(sum.Y)
					steps = sum.Op == token.ADD && n == 1
				}
			}
		}
	}
	return starts && steps
}

// FeedsItself reports whether a pass computes the variable's next value from its last one.
func FeedsItself(phi *ssa.Phi) bool {
	seen := map[ssa.Value]bool{}
	var reaches func(v ssa.Value, changed bool) bool
	reaches = func(v ssa.Value, changed bool) bool {
		if v == phi {
			return changed
		}
		instr, ok := v.(ssa.Instruction)
		if !ok || seen[v] || !phi.Block().Dominates(instr.Block()) {
			return false
		}
		seen[v] = true
		if _, isAlloc := v.(*ssa.Alloc); isAlloc {
			// The arguments of a variadic call pass through an array.
			return true
		}
		_, isPhi := v.(*ssa.Phi)
		return slices.ContainsFunc(instr.Operands(nil), func(op *ssa.Value) bool { return *op != nil && reaches(*op, changed || !isPhi) })
	}
	used := slices.ContainsFunc(*phi.Referrers(), func(r ssa.Instruction) bool { _, isPhi := r.(*ssa.Phi); return !isPhi })
	return used && slices.ContainsFunc(phi.Edges, func(e ssa.Value) bool { return reaches(e, false) })
}

// IndexesOnly reports whether the loop is a range over an array.
func IndexesOnly(l *Loop) bool { return l.Header.Comment == "rangeindex.loop" }

// PrintsIndex reports whether the loop counts from zero for the sake of the number, as an ordinal does.
func PrintsIndex(l *Loop) bool {
	return l.Cell != nil || l.Start == 0 && slices.ContainsFunc(*l.Index.Referrers(), func(r ssa.Instruction) bool {
		switch r.(type) {
		case *ssa.Call, *ssa.MakeInterface, *ssa.Convert, *ssa.Store:
			return true
		}
		return false
	})
}
