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
	// DeadEnd blocks create no child, and can only end in an error or in a fresh start of the controller's work. The failing
	// blocks are among them. The others are run, but a test that only steers past them is no condition for a name.
	DeadEnd []bool
	// Waits blocks create no child, and have the work tried again later.
	Waits []bool
	// alwaysReached blocks are reached whenever their immediate dominator is.
	alwaysReached map[*ssa.BasicBlock]bool
}

// Actions is what a block may do, itself or through calls.
type Actions struct {
	NamesChild, CreatesChild bool
	// Restarts is set for a block that has the controller start over, if the function then returns.
	Restarts bool
	// Waits is set for a block that asks for the work to be tried again later.
	Waits bool
}

// Analyze returns the control flow of fn.
func Analyze(fn *ssa.Function, actionsOf func(*ssa.BasicBlock) Actions) *Graph {
	f := &Graph{
		Loops: map[*ssa.BasicBlock]*Loop{}, alwaysReached: map[*ssa.BasicBlock]bool{},
		Failing: make([]bool, len(fn.Blocks)), DeadEnd: make([]bool, len(fn.Blocks)), Waits: make([]bool, len(fn.Blocks)),
	}
	// onlyReturns marks the blocks from which the function returns without a word about a child.
	onlyReturns := make([]bool, len(fn.Blocks))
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
		leadsOnlyTo := func(marked []bool) bool {
			return len(b.Succs) > 0 && !slices.ContainsFunc(b.Succs, func(s *ssa.BasicBlock) bool { return !marked[s.Index] })
		}
		does, fails := actionsOf(b), EndsInError(b)
		isIdle := !does.NamesChild && !does.CreatesChild
		onlyReturns[b.Index] = isIdle && (len(b.Succs) == 0 || leadsOnlyTo(onlyReturns))
		restarts := does.Restarts && (len(b.Succs) == 0 || leadsOnlyTo(onlyReturns))
		f.Failing[b.Index] = isIdle && (fails || leadsOnlyTo(f.Failing))
		f.DeadEnd[b.Index] = !does.CreatesChild && (fails || restarts || leadsOnlyTo(f.DeadEnd))
		f.Waits[b.Index] = !does.CreatesChild && (does.Waits || leadsOnlyTo(f.Waits))
	}
	walk(fn.Blocks[0])
	slices.Reverse(f.Order)
	if f.Failing[0] {
		clear(f.Failing)
	}
	if f.DeadEnd[0] {
		copy(f.DeadEnd, f.Failing)
	}
	for _, b := range f.Order {
		if slices.ContainsFunc(b.Preds, b.Dominates) {
			f.Loops[b] = f.findLoop(b)
		}
	}
	return f
}

func Terminator(b *ssa.BasicBlock) ssa.Instruction { return b.Instrs[len(b.Instrs)-1] }

// EndsInError reports whether b panics, or returns an error that is not nil.
func EndsInError(b *ssa.BasicBlock) bool {
	ret, ok := Terminator(b).(*ssa.Return)
	if !ok {
		_, panics := Terminator(b).(*ssa.Panic)
		return panics
	}
	if len(ret.Results) == 0 || !gotypes.IsError(ret.Results[len(ret.Results)-1].Type()) {
		return false
	}
	err := Returned(b, ret.Results[len(ret.Results)-1])
	if IsNil(err) {
		return false
	}
	if isNewError(err) {
		return true
	}
	// The test just before may be of any error, since the result can be made from it. One further up must be of the result itself.
	for at := b; len(at.Preds) == 1; at = at.Preds[0] {
		branch, ok := Terminator(at.Preds[0]).(*ssa.If)
		if !ok {
			continue
		}
		check, ok := branch.Cond.(*ssa.BinOp)
		if ok && gotypes.IsError(check.X.Type()) && IsNil(check.Y) && (at == b || check.X == err) {
			return (check.Op == token.NEQ) == (at == at.Preds[0].Succs[0])
		}
	}
	return false
}

// IsNil reports whether v is the constant nil, or a struct's zero value.
func IsNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.Value == nil
}

// Returned returns the value behind a result of b. A function that defers returns its results through variables.
func Returned(b *ssa.BasicBlock, result ssa.Value) ssa.Value {
	if load, ok := result.(*ssa.UnOp); ok {
		for _, instr := range b.Instrs {
			if store, ok := instr.(*ssa.Store); ok && store.Addr == load.X {
				result = store.Val
			}
		}
	}
	return result
}

// isNewError matches an error that the code makes, and what a function returns that is handed one to wrap or to report.
func isNewError(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.MakeInterface:
		return true
	case *ssa.Extract:
		return isNewError(v.Tuple)
	case *ssa.Call:
		name := gotypes.CalleeName(v.Common())
		return name == "fmt.Errorf" || strings.HasSuffix(name, "errors.New") || strings.HasSuffix(name, "errors.Errorf") ||
			slices.ContainsFunc(v.Call.Args, func(arg ssa.Value) bool { return gotypes.IsError(arg.Type()) && isNewError(arg) })
	}
	return false
}

// IsAlwaysReached reports whether every way on from b's immediate dominator, bar the dead ends, leads to b.
func (f *Graph) IsAlwaysReached(b *ssa.BasicBlock) bool {
	certain, ok := f.alwaysReached[b]
	if ok {
		return certain
	}
	top := b.Idom()
	seen := map[*ssa.BasicBlock]bool{b: true}
	var escapes func(x *ssa.BasicBlock) bool
	escapes = func(x *ssa.BasicBlock) bool {
		// A dead end that is run has conditions of its own.
		if seen[x] || f.Failing[x.Index] || f.DeadEnd[x.Index] && !f.DeadEnd[b.Index] {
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
