package heuristics

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/flow"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

// This file recognizes code that shortens a string when it is too long.

// minLimit is the least length that is taken for a limit on a name, and not for a check of its form.
const minLimit = 5

// isLong decides a test of whether a string is longer than limit, where the code then shortens it.
//
// A plain cut does nothing to a short string, so its branch describes both. For anything else the short
// branch is taken, and the string is marked: the controller sees to its length itself.
// longIfTrue says which outcome of op means "too long".
func isLong(m *interp.Machine, op *ssa.BinOp, l interp.Length, limit int64, known, longIfTrue bool) (long, decided bool) {
	if op == nil || !interp.MeasuresString(l) || known && limit < minLimit || len(*op.Referrers()) != 1 {
		return false, false
	}
	if _, ok := (*op.Referrers())[0].(*ssa.If); !ok {
		return false, false
	}
	short, branch := op.Block().Succs[0], op.Block().Succs[1]
	if longIfTrue {
		short, branch = branch, short
	}
	if len(branch.Preds) != 1 || m.Frame.Flow.Failing[branch.Index] || !makesString(branch) {
		return false, false
	}
	if known && !m.AsText(l.Of).Shortened && onlyCuts(m, branch, limit) && (len(short.Preds) > 1 || !makesString(short)) {
		return true, true
	}
	m.Frame.Shortens = true
	for _, side := range []ssa.Value{op.X, op.Y} {
		if call, ok := side.(*ssa.Call); ok && len(call.Call.Args) == 1 && gotypes.IsString(call.Call.Args[0].Type()) {
			if arg := call.Call.Args[0]; m.Frame.Values[arg] != nil {
				m.Frame.Values[arg] = m.EachText(m.Frame.Values[arg], (*interp.Text).AsShortened)
			}
		}
	}
	return false, true
}

// makesString reports whether b, or a block that only b leads to, slices a string or gets one from a call.
func makesString(b *ssa.BasicBlock) bool {
	return slices.ContainsFunc(b.Dominees(), makesString) || slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
		switch v := instr.(type) {
		case *ssa.Slice:
			return gotypes.IsString(v.Type())
		case *ssa.Call:
			return gotypes.IsString(v.Type())
		case *ssa.Convert:
			return gotypes.IsString(v.Type())
		}
		return false
	})
}

// onlyCuts reports whether all that b does is cut a string at limit, and perhaps trim it.
func onlyCuts(m *interp.Machine, b *ssa.BasicBlock, limit int64) bool {
	cuts := false
	for _, instr := range b.Instrs {
		switch instr := instr.(type) {
		case *ssa.Slice:
			if start, ok := flow.IntConstant(instr.Low); instr.High == nil || instr.Low != nil && (!ok || start != 0) {
				return false
			}
			end, _ := flow.IntConstant(instr.High)
			if n, ok := interp.Sole[interp.Number](m.Frame.Values[instr.High]); ok {
				end = int64(n)
			}
			// With >=, the limit is one below the cut.
			cuts = end == limit || end == limit+1
		case *ssa.Call:
			if !strings.HasPrefix(gotypes.CalleeName(instr.Common()), "strings.Trim") {
				return false
			}
		case *ssa.BinOp, *ssa.If:
			return false
		}
	}
	return cuts && len(b.Dominees()) == 0
}
