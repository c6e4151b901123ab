package interp

import (
	"math"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// The limits of one run. Work is counted in steps of about one instruction. A call that is past a limit counts as unknown.
const (
	maxDepth = 32
	// maxHelperSteps is the work allowed for a call that cannot name anything itself, callees included.
	maxHelperSteps = 20_000
	// maxOverruns is how often a function may exceed maxHelperSteps before it is no longer tried.
	maxOverruns = 3
	// heavySteps is the work from which a call counts as costly.
	heavySteps = 10_000
	// MaxSteps is shared out equally among the controllers. Every entry point gets at least minRunSteps.
	MaxSteps    = 50_000_000
	minRunSteps = 1_000_000
)

// spent is the work of this run so far.
func (m *Machine) spent() int { return m.steps + m.work/4 }

// isTooDeep allows a function on the stack twice, as wrappers of options and retries need.
func (m *Machine) isTooDeep(fn *ssa.Function) bool {
	count := 0
	for f := m.Frame; f != nil; f = f.caller {
		if f.Fn == fn {
			count++
		}
	}
	return count >= 2 || m.Frame != nil && m.Frame.depth >= maxDepth
}

// canAfford reports whether fn may be entered. Once a run has spent its budget it repeats no costly call, and
// after twice that it enters no function at all. Either marks the run as cut short.
func (m *Machine) canAfford(fn *ssa.Function, canName bool) bool {
	if !canName && (m.spent() > m.allowance || m.overruns[fn] >= maxOverruns) {
		return false
	}
	isCostly := canName && m.heavy[fn] && !gotypes.IsWrapper(fn)
	if m.spent() > 2*m.budget || isCostly && m.spent() > m.budget {
		m.CutShort = true
		return false
	}
	return true
}

// charge runs a call of fn within its allowance, and remembers what it cost.
func (m *Machine) charge(fn *ssa.Function, canName bool, call func()) {
	saved, start := m.allowance, m.spent()
	m.allowance = math.MaxInt
	if !canName {
		m.allowance = min(saved, start+maxHelperSteps)
	}
	call()
	m.allowance = saved
	cost := m.spent() - start
	if !canName && cost > maxHelperSteps {
		m.overruns[fn]++
	}
	if cost > heavySteps {
		m.heavy[fn] = true
	}
}
