package scan

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/scan/derive"
)

// WriteTraces prints how each name that has a trace was derived, and returns their number.
func (r *Result) WriteTraces(w io.Writer) (int, error) {
	var out strings.Builder
	count := 0
	for _, n := range r.Names {
		if n.Trace == nil {
			continue
		}
		count++
		fmt.Fprintln(&out, report.Printable(fmt.Sprintf("%s: %s derives the %s %s", lineOf(n.Position), n.Kind.Name, nounFor(n.Target), n.Template)))
		rows := append(traceRows(n.Trace), []string{"when", "", cmp.Or(whenOf(n.When), "always")}, []string{"confidence", "", Confidence(n)})
		for _, a := range n.Assumptions {
			rows = append(rows, []string{"because", lineOf(a.Position), assumptionText(a)})
		}
		writeTable(&out, rows)
		out.WriteByte('\n')
	}
	for _, u := range r.unknowns {
		if u.Trace == nil {
			continue
		}
		count++
		fmt.Fprintln(&out, report.Printable(fmt.Sprintf("%s: unknown %s %s", lineOf(u.Position), nounFor(cmp.Or(u.Target, "child")), u.Template)))
		rows := traceRows(u.Trace)
		for _, reason := range u.Reasons {
			rows = append(rows, []string{"because", "", sentenceOf(reasons[reason.Cause], reason.Subject)})
		}
		writeTable(&out, rows)
		out.WriteByte('\n')
	}
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return count, err
}

func traceRows(trace *derive.Trace) [][]string {
	var rows [][]string
	for i, call := range trace.Calls {
		verb := "calls"
		if i == 0 {
			verb = "starts in"
		}
		rows = append(rows, []string{verb, lineOf(call.Position), path.Base(call.What)})
	}
	for _, step := range trace.Strings {
		rows = append(rows, []string{"builds", lineOf(step.Position), step.What})
	}
	for _, branch := range trace.Branches {
		what := "something that a marker cannot state"
		if branch.Test.Kind != 0 {
			what = expressionOf(branch.Test).Text
		} else if branch.Doubt == derive.SettingCondition {
			what = "a setting"
		}
		rows = append(rows, []string{"tests", lineOf(branch.Position), what})
	}
	return slices.CompactFunc(rows, slices.Equal)
}
