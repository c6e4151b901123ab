// Package derive finds the names that a controller's code derives from custom resources, and says how sure it is of each.
//
// It runs package interp from each entry point, turns the strings that were used as names into templates, and joins the
// path conditions of each name into the condition under which it is derived (confidence.go). A string that passes
// through anything that is not modelled becomes an Unknown. The package must not know markers, schemas or CEL.
package derive

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/heuristics"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/scan/loss"
	"github.com/namesake/namesake/internal/scan/models"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

// Name is one place where the code uses a name that it derives from a resource.
type Name struct {
	Kind     *resource.Kind
	Template template.Template
	Target   string
	// PodSuffix is set for an indexed Job. It is what the hostnames of the Pods add to the name.
	PodSuffix template.Template
	// When holds for every resource from which the code derives this name for this target, here or elsewhere. The code
	// is sure to derive it for those that meet SureWhen. They differ only if there are Assumptions.
	When, SureWhen resource.Condition
	Assumptions    []Assumption
	// Shortened is set when the controller, or for generateName the server, cuts down a name that is too long.
	Shortened bool
	// Checked holds the paths of the fields that the code has found not to be empty, or may fill in itself.
	Checked  []schema.Path
	Position finding.Position
	// Origin is where the string is put together, if that is known and elsewhere.
	Origin finding.Position
	Trace  *Trace
}

// IsCertain reports whether the name's template, and the conditions on the way to it, are all known.
func (n Name) IsCertain() bool { return len(n.Assumptions) == 0 }

// Unknown is a place where the code uses a name that could not be followed.
type Unknown struct {
	// Target is empty if the child's kind is not known.
	Target string
	// Kind is the resource that the name owes something to, if that is known.
	Kind *resource.Kind
	// Reasons has one for each way in which the code gets here, the most telling first.
	Reasons []loss.Reason
	// Panic is the message that goes with the cause Crashed.
	Panic string
	// Func is the function that a Helper would have to describe, or empty if none would do.
	Func string
	// Template has a parameter for each part that was lost.
	Template template.Template
	// OutsideManager is set if only code that the manager never reaches uses the name.
	OutsideManager bool
	Position       finding.Position
	Trace          *Trace
}

// Constant is a fixed finalizer, label or annotation that the code writes.
type Constant struct {
	Value    string
	Target   string
	Position finding.Position
}

// Result is all that was found, each list in the order of the source.
type Result struct {
	Kinds     []*resource.Kind
	Names     []Name
	Unknowns  []Unknown
	Constants []Constant
}

// Options say how to look for names.
type Options struct {
	Helpers []models.Helper
	// Traces reports whether the names at a place should get a Trace. It may be nil.
	Traces func(finding.Position) bool
}

// A finder turns what the runs of one interpreter record into a Result.
type finder struct {
	*interp.Machine
	traces func(finding.Position) bool
}

// Find returns the names that the program's root packages derive. A helper that does not fit the code is a *HelperError.
func Find(ctx context.Context, program *load.Program, options Options) (*Result, error) {
	m := &finder{Machine: interp.NewMachine(program, models.New(options.Helpers), heuristics.All()), traces: options.Traces}
	for i, h := range options.Helpers {
		if problem := models.CheckHelper(m.Machine, h); problem != "" {
			return nil, &models.HelperError{Index: i, Message: problem}
		}
	}

	// The manager's code comes first, so that a function that it shares with a tool is run for the manager too.
	reach := heuristics.FindReach(m.Machine)
	functions := slices.Clone(m.Functions)
	slices.SortStableFunc(functions, func(a, b *ssa.Function) int { return cmp.Compare(reach.StandingOf(a), reach.StandingOf(b)) })
	var outcomes []outcome
	for _, fn := range functions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !m.isEntry(fn, reach) {
			continue
		}
		// A conversion derives nothing. It is run all the same, so that its helpers are not taken for entries.
		if o := m.outcomeOf(fn, reach); fn.Name() != "ConvertTo" && fn.Name() != "ConvertFrom" {
			outcomes = append(outcomes, o)
		}
	}

	// No run has seen what another one stored. Those that could have are repeated, all with the same knowledge.
	m.ShareStores()
	for i, o := range outcomes {
		if slices.ContainsFunc(o.missed, m.Known.Has) {
			outcomes[i] = m.outcomeOf(o.entry, reach)
		}
	}
	return m.summarize(outcomes), nil
}

// isEntry reports whether fn has to be run by itself, because it is a controller or no caller has led to it.
func (m *finder) isEntry(fn *ssa.Function, r *heuristics.Reach) bool {
	if m.Visited[fn] && !r.Roots[fn] || m.Effects[fn]&interp.NamesChild == 0 || !m.Own[fn.Pkg.Pkg].Root || gotypes.IsInitializer(fn) {
		return false
	}
	// Generated code only serves whoever calls it.
	return !m.IsInGeneratedFile(fn)
}

// Checks reports whether the code has found a field not to be empty before it derives the name.
func (n Name) Checks(field schema.Path) bool {
	return slices.ContainsFunc(n.Checked, func(checked schema.Path) bool { return slices.Equal(checked, field) })
}

// Move replaces every position in r, for a caller that has edited the source.
func (r *Result) Move(to func(finding.Position) finding.Position) {
	for _, kind := range r.Kinds {
		kind.Position = to(kind.Position)
	}
	for i, n := range r.Names {
		r.Names[i].Position, r.Names[i].Origin = to(n.Position), to(n.Origin)
		r.Names[i].Assumptions = slices.Clone(n.Assumptions)
		for j, a := range n.Assumptions {
			r.Names[i].Assumptions[j].Position = to(a.Position)
		}
	}
	for i, u := range r.Unknowns {
		r.Unknowns[i].Position = to(u.Position)
	}
	for i, c := range r.Constants {
		r.Constants[i].Position = to(c.Position)
	}
}
