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
	"github.com/namesake/namesake/internal/scan/resource"
)

func heading(kind *resource.Kind) string {
	return fmt.Sprintf("%s (%s)", kind.Name, report.Printable(strings.TrimPrefix(kind.Group+"/"+kind.Version, "/")))
}

// writeTable prints indented rows with aligned cells.
func writeTable(out *strings.Builder, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = report.Printable(cell)
		}
		// A strings.Builder takes every write.
		_, _ = fmt.Fprintln(table, "  "+strings.Join(cells, "\t"))
	}
	_ = table.Flush()
}

func lineOf(p finding.Position) string { return finding.Position{File: p.File, Line: p.Line}.String() }

// Confidence returns "certain" or "guessed".
func Confidence(n derive.Name) string {
	if n.IsCertain() {
		return "certain"
	}
	return "guessed"
}

// When returns the condition under which the code may derive a name, as a marker states it. It is empty for "always".
func When(n derive.Name) string { return whenOf(n.When) }

// WriteNames prints the names by kind, one line for each template and target.
func (r *Result) WriteNames(w io.Writer) error {
	var out strings.Builder
	for _, s := range r.summaries {
		fmt.Fprintf(&out, "Names of %s\n", heading(s.kind))
		var rows [][]string
		for _, p := range s.proposals {
			place := lineOf(p.Position)
			if more := len(p.sites) - 1; more > 0 {
				place += fmt.Sprintf(" +%d", more)
			}
			name := p.Template.String()
			if !p.When.IsAlways() {
				name += " when " + whenOf(p.When)
			}
			rows = append(rows, []string{place, Confidence(p.Name), p.Target, name})
		}
		writeTable(&out, rows)
		out.WriteByte('\n')
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func namesOf(all []derive.Name, kind *resource.Kind) []derive.Name {
	return slices.DeleteFunc(slices.Clone(all), func(n derive.Name) bool { return n.Kind != kind })
}

// WriteAdditions prints the markers for each type and field, as they are to be pasted or as they were inserted.
func (r *Result) WriteAdditions(w io.Writer, inserted bool) error {
	var out strings.Builder
	for _, a := range r.Additions {
		verb := "Markers for"
		if inserted {
			verb = "Added to"
		}
		fmt.Fprintf(&out, "\n%s %s, at %s:\n", verb, strings.TrimSuffix(a.Type+"."+a.Field, "."), report.Printable(lineOf(a.Position)))
		for _, line := range a.Lines() {
			fmt.Fprintln(&out, report.Printable(line))
		}
	}
	if len(r.Additions) > 0 && !inserted {
		out.WriteString("\nRun again with --write to insert them.\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
