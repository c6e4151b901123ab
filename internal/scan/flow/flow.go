// Package flow analyzes the control flow of one SSA function before it is run: the order of its blocks, its loops
// and what they count, and the blocks that only lead to an error. It must not know values, or Kubernetes.
package flow

import (
	"go/constant"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A Graph is what is known of a function's control flow before it runs.
type Graph struct {
	// Order has every block after all that lead to it, loops aside.
	Order []*ssa.BasicBlock
	Loops map[*ssa.BasicBlock]*Loop
	// Failing blocks can only end in an error or a panic, and name nothing on the way. They are not run,
	// so that error checks add no conditions to what follows them.
	Failing []bool
	// alwaysReached blocks are reached whenever their immediate dominator is.
	alwaysReached map[*ssa.BasicBlock]bool
}

// Analyze returns the control flow of fn. A block that matters is never taken to be failing.
func Analyze(fn *ssa.Function, matters func(*ssa.BasicBlock) bool) *Graph {
	f := &Graph{Loops: map[*ssa.BasicBlock]*Loop{}, Failing: make([]bool, len(fn.Blocks)), alwaysReached: map[*ssa.BasicBlock]bool{}}
	seen := make([]bool, len(fn.Blocks))
	var walk func(b *ssa.BasicBlock)
	walk = func(b *ssa.BasicBlock) {
		seen[b.Index] = true
		for _, s := range slices.Backward(b.Succs) {
			if !seen[s.Index] {
				walk(s)
			}
		}
		f.Order = append(f.Order, b)
		fails := len(b.Succs) > 0 && !slices.ContainsFunc(b.Succs, func(s *ssa.BasicBlock) bool { return !f.Failing[s.Index] })
		f.Failing[b.Index] = (fails || endsInError(b)) && !matters(b)
	}
	walk(fn.Blocks[0])
	slices.Reverse(f.Order)
	if f.Failing[0] {
		clear(f.Failing)
	}
	for _, b := range f.Order {
		if slices.ContainsFunc(b.Preds, b.Dominates) {
			f.Loops[b] = f.findLoop(b)
		}
	}
	return f
}

func Terminator(b *ssa.BasicBlock) ssa.Instruction { return b.Instrs[len(b.Instrs)-1] }

func endsInError(b *ssa.BasicBlock) bool {
	ret, ok := Terminator(b).(*ssa.Return)
	if !ok {
		_, panics := Terminator(b).(*ssa.Panic)
		return panics
	}
	if len(ret.Results) == 0 || !gotypes.IsError(ret.Results[len(ret.Results)-1].Type()) {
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
		if name := gotypes.CalleeName(err.Common()); name == "fmt.Errorf" || strings.HasSuffix(name, "errors.New") || strings.HasSuffix(name, "errors.Errorf") {
			return true
		}
	}
	if len(b.Preds) != 1 {
		return false
	}
	branch, ok := Terminator(b.Preds[0]).(*ssa.If)
	if !ok {
		return false
	}
	check, ok := branch.Cond.(*ssa.BinOp)
	return ok && gotypes.IsError(check.X.Type()) && (check.Op == token.NEQ) == (b == b.Preds[0].Succs[0])
}

// IsAlwaysReached reports whether every way on from b's immediate dominator, bar the failing ones, leads to b.
func (f *Graph) IsAlwaysReached(b *ssa.BasicBlock) bool {
	certain, ok := f.alwaysReached[b]
	if ok {
		return certain
	}
	top := b.Idom()
	seen := map[*ssa.BasicBlock]bool{b: true}
	var escapes func(x *ssa.BasicBlock) bool
	escapes = func(x *ssa.BasicBlock) bool {
		if seen[x] || f.Failing[x.Index] {
			return false
		}
		seen[x] = true
		return len(x.Succs) == 0 || !top.Dominates(x) || slices.ContainsFunc(x.Succs, escapes)
	}
	certain = top == nil || !escapes(top)
	f.alwaysReached[b] = certain
	return certain
}

func IntConstant(v ssa.Value) (int64, bool) {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		return constant.Int64Val(c.Value)
	}
	return 0, false
}

func PhisOf(b *ssa.BasicBlock) []*ssa.Phi {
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
