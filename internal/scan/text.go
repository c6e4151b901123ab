package scan

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/scan/derive"
)

// WriteNames prints the names by kind, one line for each template and target.
func (r *Result) WriteNames(w io.Writer) error {
	var kinds []*derive.Kind
	for _, n := range r.Names {
		if !slices.Contains(kinds, n.Kind) {
			kinds = append(kinds, n.Kind)
		}
	}
	slices.SortStableFunc(kinds, func(a, b *derive.Kind) int { return strings.Compare(a.Name, b.Name) })
	var out strings.Builder
	for _, kind := range kinds {
		fmt.Fprintf(&out, "%s (%s)\n", kind.Name, report.Printable(strings.TrimPrefix(kind.Group+"/"+kind.Version, "/")))
		table := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
		for _, p := range (&version{kind: kind, names: namesOf(r.Names, kind)}).gather() {
			place := finding.Position{File: p.Position.File, Line: p.Position.Line}.String()
			if more := len(p.sites) - 1; more > 0 {
				place += fmt.Sprintf(" +%d", more)
			}
			if _, err := fmt.Fprintf(table, "  %s\t%s\t%s\n", report.Printable(place), p.As[0], report.Printable(p.Template.String())); err != nil {
				return err
			}
		}
		if err := table.Flush(); err != nil {
			return err
		}
		out.WriteByte('\n')
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func namesOf(all []derive.Name, kind *derive.Kind) []derive.Name {
	return slices.DeleteFunc(slices.Clone(all), func(n derive.Name) bool { return n.Kind != kind })
}

// WriteAdditions prints the markers for each type, as they are to be pasted or as they were inserted.
func (r *Result) WriteAdditions(w io.Writer, inserted bool) error {
	var out strings.Builder
	for _, a := range r.Additions {
		heading := "Markers for %s, at %s:%d:"
		if inserted {
			heading = "Added to %s, at %s:%d:"
		}
		fmt.Fprintf(&out, "\n"+heading+"\n", a.Kind, report.Printable(a.Position.File), a.Position.Line)
		for _, line := range a.Lines {
			fmt.Fprintln(&out, report.Printable(line))
		}
		if slices.ContainsFunc(a.Lines, func(line string) bool { return strings.Contains(line, "{param ") }) {
			fmt.Fprintln(&out, paramAdvice)
		}
	}
	if len(r.Additions) > 0 && !inserted {
		out.WriteString("\nPaste each above its type, or run again with --write.\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
