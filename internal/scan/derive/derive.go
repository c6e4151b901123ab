// Package derive finds the names that a controller's code derives from custom resources.
//
// It runs the code, in SSA form, on resources whose fields are symbols. Every function that can name a
// child is run, from its outermost caller down, so each call site gets its own arguments, and closures,
// interfaces and builders need no special case. Both sides of a branch are run, and their values are kept
// as options under guards. A string that reaches a field where Kubernetes takes a name becomes a template.
// One that passes through anything that is not modelled becomes an Unknown, never a guess.
//
// The package knows Go and the types of Kubernetes. It knows neither markers nor schemas.
package derive

import (
	"context"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/schema"
)

// Name is one place where the code uses a name that it derives from a resource.
type Name struct {
	Kind     *Kind
	Template template.Template
	Target   string
	// When is a condition that holds wherever the code derives this name for this target.
	When Condition
	// Shortened is set when the controller, or for generateName the server, cuts down a name that is too long.
	Shortened bool
	// Repairer is a function that hands a part back unchanged, as Template has it, or else changes it in a way that was lost.
	Repairer string
	// Checked holds the paths of the fields that the code has found not to be empty.
	Checked  []schema.Path
	Position finding.Position
	// Origin is where the string is put together, if that is known and elsewhere.
	Origin finding.Position
}

// Unknown is a place where the code uses a name that could not be followed.
type Unknown struct {
	// Target is empty if the child's kind is not known.
	Target string
	// Kind is the resource that the name owes something to, if that is known.
	Kind *Kind
	// Reasons has one for each way in which the code gets here, the most telling first.
	Reasons []Reason
	// Panic is the message that goes with the cause Crashed.
	Panic string
	// Func is the function that a Helper would have to describe, or empty if none would do.
	Func     string
	Position finding.Position
}

// Constant is a fixed finalizer, label or annotation that the code writes.
type Constant struct {
	Value    string
	Target   string
	Position finding.Position
}

// Result is all that was found, each list in the order of the source.
type Result struct {
	Kinds     []*Kind
	Names     []Name
	Unknowns  []Unknown
	Constants []Constant
}

// Find returns the names that the program's root packages derive. A helper that does not fit the code is a *HelperError.
func Find(ctx context.Context, program *load.Program, helpers []Helper) (*Result, error) {
	m := newMachine(newProject(program))
	for i, h := range helpers {
		if problem := m.checkHelper(h); problem != "" {
			return nil, &HelperError{Index: i, Message: problem}
		}
	}
	for _, h := range slices.Concat(libraryHelpers, helpers) {
		m.helpers[h.Func] = &h
	}

	var outcomes []outcome
	for _, fn := range m.functions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !m.isEntry(fn) {
			continue
		}
		// A conversion derives nothing. It is run all the same, so that its helpers are not taken for entries.
		if o := m.outcomeOf(fn); fn.Name() != "ConvertTo" && fn.Name() != "ConvertFrom" {
			outcomes = append(outcomes, o)
		}
	}
	for i, o := range outcomes {
		if slices.ContainsFunc(o.missed, m.isCarried) {
			outcomes[i] = m.outcomeOf(o.entry)
		}
	}
	return m.summarize(outcomes), nil
}

// isEntry reports whether fn has to be run by itself, because no caller has led to it.
func (m *machine) isEntry(fn *ssa.Function) bool {
	if m.visited[fn] || m.effects[fn]&namesChild == 0 || !m.own[fn.Pkg.Pkg].Root || isInitializer(fn) {
		return false
	}
	// Generated code only serves whoever calls it.
	file := fileAt(m.own[fn.Pkg.Pkg], fn.Pos())
	return file == nil || !ast.IsGenerated(file)
}
