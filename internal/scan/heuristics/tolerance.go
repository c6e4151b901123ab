package heuristics

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/flow"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

var (
	logFunctions   = newPattern(`^(Debug|Info|Warn|Warning|Error|Print)(f|ln|S|w)?$`)
	retryFunctions = newPattern(`^(AddRateLimited|AddAfter|Exit|Fatal\w*)$`)
)

// toleranceOf guesses, from what becomes of a call's error, whether the controller carries on in spite of it.
func toleranceOf(m *interp.Machine, call *ssa.Call) interp.Tolerance {
	if pkg := call.Parent().Package(); pkg != nil && pkg.Pkg.Name() == "main" {
		// An error in setting up keeps the operator from starting.
		return interp.ToleratesNone
	}
	fate := errorFate{m: m, seen: map[ssa.Value]bool{}}
	fate.follow(call)
	switch {
	case !fate.isReported:
		return interp.ToleratesAll
	case fate.isCompared:
		return interp.ToleratesSentinels
	}
	return interp.ToleratesNone
}

// An errorFate is what a function does with one error.
type errorFate struct {
	m    *interp.Machine
	seen map[ssa.Value]bool
	// isReported is set if the error is returned, kept or handed on, or has the work tried again.
	isReported bool
	// isCompared is set if the function looks for one of the project's own errors in it.
	isCompared bool
}

func (f *errorFate) follow(v ssa.Value) {
	if f.seen[v] {
		return
	}
	f.seen[v] = true
	for _, use := range *v.Referrers() {
		switch use := use.(type) {
		case *ssa.Extract:
			if gotypes.IsError(use.Type()) {
				f.follow(use)
			}
		case *ssa.Phi, *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.Slice, *ssa.UnOp:
			f.follow(use.(ssa.Value))
		case *ssa.IndexAddr:
		case *ssa.TypeAssert:
			f.isCompared = f.isCompared || f.m.IsOwnError(use.AssertedType)
		case *ssa.BinOp:
			f.isCompared = f.isCompared || (f.m.IsSentinel(use.X) || f.m.IsSentinel(use.Y)) && !meansNotYet(use)
			f.isReported = f.isReported || leadsToRetry(use)
		case *ssa.Store:
			f.followStore(use)
		case *ssa.Call:
			f.followCall(use)
		default:
			f.isReported = true
		}
	}
}

// followStore follows an error into a local variable, or into the arguments of a variadic call.
func (f *errorFate) followStore(store *ssa.Store) {
	address := store.Addr
	if item, ok := address.(*ssa.IndexAddr); ok {
		address = item.X
	}
	if variable, ok := address.(*ssa.Alloc); ok {
		f.follow(variable)
	} else {
		f.isReported = true
	}
}

func (f *errorFate) followCall(call *ssa.Call) {
	results := call.Call.Signature().Results()
	switch {
	case results.Len() == 0 && logFunctions.MatchString(methodOf(call)):
	case results.Len() != 1:
		f.isReported = true
	case gotypes.IsBasic(call.Type(), types.IsBoolean):
		callee := call.Call.StaticCallee()
		compares := callee != nil && callee.Syntax() != nil || slices.ContainsFunc(call.Call.Args, f.m.IsSentinel)
		f.isCompared = f.isCompared || compares && !meansNotYet(call)
	case gotypes.IsError(call.Type()) || methodOf(call) == "Error" || methodOf(call) == "Sprintf":
		f.follow(call)
	default:
		f.isReported = true
	}
}

func methodOf(call *ssa.Call) string {
	if call.Call.IsInvoke() {
		return call.Call.Method.Name()
	}
	if callee := call.Call.StaticCallee(); callee != nil {
		return callee.Name()
	}
	return ""
}

// meansNotYet reports whether a test for one of the project's errors only has the controller come back later.
func meansNotYet(test ssa.Value) bool {
	return slices.ContainsFunc(*test.Referrers(), func(use ssa.Instruction) bool {
		_, isBranch := use.(*ssa.If)
		return isBranch && slices.ContainsFunc(use.Block().Succs, func(b *ssa.BasicBlock) bool { return waits(b) && !flow.EndsInError(b) })
	})
}

// leadsToRetry reports whether a test for nil sends an error to a block that gives up on this round of work.
func leadsToRetry(test *ssa.BinOp) bool {
	return slices.ContainsFunc(*test.Referrers(), func(use ssa.Instruction) bool {
		if _, ok := use.(*ssa.If); !ok || !flow.IsNil(test.Y) {
			return false
		}
		failed := use.Block().Succs[0]
		if test.Op == token.EQL {
			failed = use.Block().Succs[1]
		}
		return waits(failed) || flow.EndsInError(failed)
	})
}

// waits reports whether a block asks for the work to be tried again later, or ends the program.
func waits(b *ssa.BasicBlock) bool {
	if ret, ok := flow.Terminator(b).(*ssa.Return); ok && len(b.Preds) == 1 && slices.ContainsFunc(ret.Results, func(v ssa.Value) bool {
		return gotypes.IsReconcileResult(v.Type()) && !flow.IsNil(flow.Returned(b, v))
	}) {
		return true
	}
	return slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
		call, ok := instr.(*ssa.Call)
		return ok && retryFunctions.MatchString(methodOf(call))
	})
}
