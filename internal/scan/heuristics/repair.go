package heuristics

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/interp"
)

// noteRepair recognizes a function that returns its argument if that is valid, and otherwise mends it.
// The argument is a true template, but what is invalid as it stands does not break the child.
func noteRepair(m *interp.Machine, fn *ssa.Function, args []interp.Value, result interp.Value) interp.Value {
	name := m.NameOfFunction(fn)
	mended := slices.DeleteFunc(slices.Clone(result), func(o interp.Option) bool {
		s := m.AsText(o.Term).FirstLost()
		return s == nil || s.LostIn != name
	})
	if len(mended) == 0 {
		return result
	}
	result = slices.Clone(result)
	for i, o := range result {
		if slices.ContainsFunc(slices.Concat(args...), func(arg interp.Option) bool {
			// What became of another option of the argument says nothing about this one.
			return arg.Term == o.Term && slices.ContainsFunc(mended, func(lost interp.Option) bool { return !m.Conflict(arg.Guard, lost.Guard) })
		}) {
			t := *m.AsText(o.Term)
			t.Repairer = name
			result[i].Term = &t
		}
	}
	return result
}
