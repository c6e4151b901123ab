package derive

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// This file recognizes code that shortens a string when it is too long.

// minLimit is the least length that is taken for a limit on a name, and not for a check of its form.
const minLimit = 5

// isLong decides a test of whether a string is longer than limit, where the code then shortens it.
//
// A plain cut does nothing to a short string, so its branch describes both. For anything else the short
// branch is taken, and the string is marked: the controller sees to its length itself.
// longIfTrue says which outcome of op means "too long".
func (m *machine) isLong(op *ssa.BinOp, l length, limit int64, known, longIfTrue bool) (long, decided bool) {
	if !measuresString(l) || known && limit < minLimit || len(*op.Referrers()) != 1 {
		return false, false
	}
	if _, ok := (*op.Referrers())[0].(*ssa.If); !ok {
		return false, false
	}
	short, branch := op.Block().Succs[0], op.Block().Succs[1]
	if longIfTrue {
		short, branch = branch, short
	}
	if len(branch.Preds) != 1 || m.frame.flow.failing[branch.Index] || !makesString(branch) {
		return false, false
	}
	if known && !m.asText(l.of).shortened && m.onlyCuts(branch, limit) && (len(short.Preds) > 1 || !makesString(short)) {
		return true, true
	}
	m.frame.shortens = true
	for _, side := range []ssa.Value{op.X, op.Y} {
		if call, ok := side.(*ssa.Call); ok && len(call.Call.Args) == 1 && isString(call.Call.Args[0].Type()) {
			if arg := call.Call.Args[0]; m.frame.values[arg] != nil {
				m.frame.values[arg] = m.eachText(m.frame.values[arg], (*text).asShortened)
			}
		}
	}
	return false, true
}

func (t *text) asShortened() *text {
	u := *t
	u.shortened = true
	return &u
}

// makesString reports whether b, or a block that only b leads to, slices a string or gets one from a call.
func makesString(b *ssa.BasicBlock) bool {
	return slices.ContainsFunc(b.Dominees(), makesString) || slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
		switch v := instr.(type) {
		case *ssa.Slice:
			return isString(v.Type())
		case *ssa.Call:
			return isString(v.Type())
		case *ssa.Convert:
			return isString(v.Type())
		}
		return false
	})
}

// onlyCuts reports whether all that b does is cut a string at limit, and perhaps trim it.
func (m *machine) onlyCuts(b *ssa.BasicBlock, limit int64) bool {
	cuts := false
	for _, instr := range b.Instrs {
		switch instr := instr.(type) {
		case *ssa.Slice:
			if start, ok := intConstant(instr.Low); instr.High == nil || instr.Low != nil && (!ok || start != 0) {
				return false
			}
			end, _ := intConstant(instr.High)
			if n, ok := sole[number](m.frame.values[instr.High]); ok {
				end = int64(n)
			}
			// With >=, the limit is one below the cut.
			cuts = end == limit || end == limit+1
		case *ssa.Call:
			if !strings.HasPrefix(calleeName(instr.Common()), "strings.Trim") {
				return false
			}
		case *ssa.BinOp, *ssa.If:
			return false
		}
	}
	return cuts && len(b.Dominees()) == 0
}
