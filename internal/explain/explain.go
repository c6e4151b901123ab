// Package explain says where each limit of a project's CRDs comes from.
//
// It sets out the solver's arithmetic. It must not do any of its own.
package explain

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/report"
)

// Result is the explanation of some packages. Its JSON field names are a contract with scripts.
type Result struct {
	// Checked counts the CRDs, with declarations or without.
	Checked  int               `json:"checked"`
	Kinds    []Kind            `json:"kinds"`
	Findings []finding.Finding `json:"findings"`
}

// Kind is the limits of one version of a kind.
type Kind struct {
	CRD   string `json:"crd"`
	Group string `json:"group"`
	Kind  string `json:"kind"`
	wording.VersionLimits
}

// Packages explains the kinds of the packages that paths name. The error is for packages that do not load.
func Packages(load goload.Options, paths []string, options solve.Options) (*Result, error) {
	set, err := gocrd.Load(load, paths, nil)
	if err != nil {
		return nil, err
	}

	result := &Result{Checked: len(set.CRDs), Kinds: []Kind{}, Findings: set.Findings}
	if finding.HasErrors(result.Findings) {
		return result, nil
	}
	inputs := set.Inputs()
	result.Findings = slices.Concat(result.Findings, emit.CRDs(inputs, options).Findings, policy.Write(inputs, options).Findings)
	// The limits that policies hold are explained too, and the CRD's cost budget has no say in them.
	options.Mildest = names.EnforceWarn
	for i, kind := range solve.Solve(inputs, options) {
		def := set.CRDs[i]
		for _, version := range kind.Versions {
			limits, err := wording.Explain(version.Version, emit.DerivedByDefault)
			if err != nil {
				return nil, fmt.Errorf("the limits of %s: %w", def.Name, err)
			}
			if len(limits.Limits) > 0 {
				result.Kinds = append(result.Kinds, Kind{def.Name, def.Spec.Group, def.Spec.Names.Kind, limits})
			}
		}
	}
	result.Findings = solve.WithoutRepeats(result.Findings)
	return result, nil
}

// WriteText prints the limits, and leaves the findings to the caller.
func (r *Result) WriteText(w io.Writer) error {
	var out strings.Builder
	for i, k := range r.Kinds {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "%s (%s/%s)\n", k.Kind, k.Group, k.Version)
		for _, limit := range k.Limits {
			if err := writeLimit(&out, limit); err != nil {
				return err
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeLimit(out *strings.Builder, l wording.Limit) error {
	field := l.Field
	if field == "" {
		field = "(no field)"
	}
	out.WriteString(strings.TrimRight(report.Printable("  "+field+"   "+l.Summary), " ") + "\n")
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, reason := range l.Reasons {
		cells := []string{strings.Join(reason.Targets, ", "), reason.Short, reason.Arithmetic, finding.Position{File: reason.File, Line: reason.Line}.String()}
		var notes []string
		if reason.Enforce != "" {
			notes = append(notes, "enforce="+string(reason.Enforce))
		}
		if reason.When != "" {
			notes = append(notes, "while "+reason.When)
		}
		if len(notes) > 0 {
			cells = append(cells, strings.Join(notes, ", "))
		}
		for i, cell := range cells {
			cells[i] = report.Printable(strings.Join(strings.Fields(cell), " "))
		}
		if _, err := fmt.Fprintf(table, "    %s\n", strings.Join(cells, "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}
