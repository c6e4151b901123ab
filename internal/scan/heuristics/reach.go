package heuristics

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

// A Standing says how an entry point relates to the program that runs the controllers, which is called the manager.
type Standing int

const (
	// IsController is a function that a framework calls for each resource, or a main function that leads to such work.
	IsController Standing = iota
	// isUncalled has no caller in a project that shows no manager, such as a library.
	isUncalled
	// IsCutOff has callers, but no run has followed them to it. What they ask before they call it is not known.
	IsCutOff
	// IsOutsideManager is not reached from the manager. It may be part of a command-line tool, or dead.
	IsOutsideManager
)

// toolDirectory matches the directories of programs that are not the manager.
var toolDirectory = regexp.MustCompile(`(^|/)(kubectl[-_][^/]*|[^/]*(plugins?|ctl)|([^/]*-)?cli|hack|tools?|examples?|scripts)(/|$)`)

// Reach holds which functions the manager can get to.
type Reach struct {
	// Roots are the functions that the manager starts from, or that its framework calls.
	Roots   map[*ssa.Function]bool
	reached map[*ssa.Function]bool
	called  map[*ssa.Function]bool
	inTool  map[*ssa.Function]bool
}

func FindReach(m *interp.Machine) *Reach {
	r := &Reach{Roots: map[*ssa.Function]bool{}, called: map[*ssa.Function]bool{}}
	var reconcilers, setups, mains, tools []*ssa.Function
	for _, fn := range m.Functions {
		for _, callee := range m.Callees[fn] {
			r.called[callee] = r.called[callee] || callee != fn
		}
		switch {
		case isInTool(m, fn):
			tools = append(tools, fn)
		case isReconciler(fn):
			reconcilers = append(reconcilers, fn)
		case slices.ContainsFunc(m.Callees[fn], startsControllers):
			setups = append(setups, fn)
		}
		if fn.Name() == "main" && fn.Pkg.Pkg.Name() == "main" && !isInTool(m, fn) {
			mains = append(mains, fn)
		}
	}
	// A Reconcile that another one calls is only one of its steps.
	var steps []*ssa.Function
	for _, fn := range reconcilers {
		steps = append(steps, slices.DeleteFunc(slices.Clone(m.Callees[fn]), func(callee *ssa.Function) bool { return callee == fn })...)
	}
	isStep := reachableFrom(m, steps)
	for _, fn := range reconcilers {
		if !isStep[fn] || takesRequest(fn) {
			r.Roots[fn] = true
		}
	}
	if len(reconcilers) == 0 {
		for _, fn := range mains {
			r.Roots[fn] = true
		}
	}
	starts := slices.Concat(reconcilers, setups)
	if len(reconcilers) == 0 && len(mains) > 0 {
		// Commands are often declared in package-level variables.
		starts = slices.Concat(starts, mains, slices.DeleteFunc(slices.Clone(m.Functions), func(fn *ssa.Function) bool { return !gotypes.IsInitializer(fn) || isInTool(m, fn) }))
	}
	if len(reconcilers)+len(mains) > 0 {
		r.reached = reachableFrom(m, starts)
	}
	r.inTool = reachableFrom(m, tools)
	return r
}

func (r *Reach) StandingOf(fn *ssa.Function) Standing {
	switch {
	case r.Roots[fn]:
		return IsController
	case !r.reached[fn] && (r.reached != nil || r.inTool[fn]):
		return IsOutsideManager
	case r.called[fn]:
		return IsCutOff
	}
	return isUncalled
}

func reachableFrom(m *interp.Machine, starts []*ssa.Function) map[*ssa.Function]bool {
	reached := map[*ssa.Function]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if fn := queue[0]; !reached[fn] {
			reached[fn] = true
			queue = append(queue, m.Callees[fn]...)
		}
	}
	return reached
}

func isInTool(m *interp.Machine, fn *ssa.Function) bool {
	pkg := m.Own[fn.Pkg.Pkg]
	isProgram := fn.Pkg.Pkg.Name() == "main" || strings.Contains(pkg.Dir, "kubectl")
	return isProgram && toolDirectory.MatchString(pkg.Dir)
}

// isReconciler matches the methods that controller-runtime and Knative call.
func isReconciler(fn *ssa.Function) bool {
	return fn.Signature.Recv() != nil && (fn.Name() == "Reconcile" || fn.Name() == "ReconcileKind")
}

func takesRequest(fn *ssa.Function) bool {
	_, name := gotypes.NameOf(fn.Params[len(fn.Params)-1].Type())
	return name == "Request" && len(fn.Params) == 3
}

var controllerStarts = regexp.MustCompile(`controller-runtime.*\.(NewManager|New|Complete|Build)$|/workqueue\.New`)

// startsControllers matches the library functions that only a manager calls.
func startsControllers(fn *ssa.Function) bool {
	return fn.Syntax() == nil && controllerStarts.MatchString(gotypes.FullName(fn)) && !strings.Contains(gotypes.FullName(fn), "/client.")
}
