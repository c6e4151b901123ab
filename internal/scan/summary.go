package scan

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/scan/resource"
)

// A summary is what the markers of one kind come to, those that scan proposes included.
type summary struct {
	kind      *resource.Kind
	proposals []*proposal
	certain   int
	rows      []summaryRow
}

// A summaryRow is the limit that one marker sets.
type summaryRow struct {
	limit.Requirement
	warns bool
	// fingerprints are those of the findings that ask for the marker, if it is a new one.
	fingerprints []string
}

func (a *api) summarize() []summary {
	var all []summary
	for _, v := range a.versions {
		if len(v.proposals) == 0 {
			continue
		}
		s := summary{kind: v.kind, proposals: v.proposals}
		for _, p := range v.proposals {
			if p.IsCertain() {
				s.certain++
			}
		}
		if v.crd != nil {
			// A refusal that names another kind would else show the limits that this kind only warns of.
			refusals, _ := a.solveDownTo(names.EnforcePolicy, v, declarationsOf(v.chosen))
			all, _ := a.solve(v, declarationsOf(v.chosen)...)
			warns := func(r limit.Requirement) bool { return r.Name.Enforce == names.EnforceWarn }
			s.rows = a.rowsOf(v, slices.Concat(slices.DeleteFunc(refusals, warns), slices.DeleteFunc(all, func(r limit.Requirement) bool { return !warns(r) })))
		}
		all = append(all, s)
	}
	slices.SortStableFunc(all, func(x, y summary) int { return strings.Compare(x.kind.Name, y.kind.Name) })
	return all
}

// rowsOf returns one row for each marker. Those that limit metadata.name come first, and of them what always holds.
func (a *api) rowsOf(v *version, requirements []limit.Requirement) []summaryRow {
	// The solver has put "schema" in the place of the project's default.
	followsDefault := func(n *limit.Name) bool {
		return n.Enforce == names.EnforceSchema &&
			!slices.ContainsFunc(v.declared, func(d names.Declaration) bool { return d.Position == n.Position && d.Enforce != "" })
	}
	var rows []summaryRow
	for _, r := range requirements {
		if len(r.Fields) > 0 && r.Name.Enforced {
			rows = append(rows, summaryRow{r, r.Name.Enforce == names.EnforceWarn || a.warnsFirst && followsDefault(r.Name), v.fingerprintsBehind(r.Name)})
		}
	}
	slices.SortStableFunc(rows, func(x, y summaryRow) int { return slices.Compare(x.sortKey(), y.sortKey()) })
	seen := map[*limit.Name]bool{}
	return slices.DeleteFunc(rows, func(r summaryRow) bool {
		isRepeat := seen[r.Name]
		seen[r.Name] = true
		return isRepeat
	})
}

func (v *version) fingerprintsBehind(n *limit.Name) []string {
	var all []string
	for _, m := range v.chosen {
		if m.Position == n.Position && m.Template.String() == n.Template.String() && slices.Equal(m.As, n.As) {
			for _, p := range m.proposals {
				all = append(all, v.undeclared(p, "").Fingerprint)
			}
		}
	}
	return all
}

// LimitSetters returns the fingerprints of the findings whose markers set the limits in the summary, in its order.
func (r *Result) LimitSetters() []string {
	var all []string
	for _, s := range r.summaries {
		for _, row := range s.rows {
			all = append(all, row.fingerprints...)
		}
	}
	return all
}

func (r summaryRow) sortKey() []int {
	key := make([]int, 4)
	for i, comesLater := range []bool{!r.Fields[0].Path.IsName() || len(r.Fields) > 1, r.Name.Enforce == names.EnforceWarn, r.Name.When != ""} {
		if comesLater {
			key[i] = 1
		}
	}
	key[3] = cmp.Or(r.MaxLength, math.MaxInt)
	return key
}

// maxSummaryRows keeps the summary of one kind to a part of the screen.
const maxSummaryRows = 6

// WriteSummary prints, for each kind, the limits that result and the children that set them.
func (r *Result) WriteSummary(w io.Writer) error {
	var out strings.Builder
	for _, s := range r.summaries {
		fmt.Fprintf(&out, "%s: %d of %d derived names certain\n", heading(s.kind), s.certain, len(s.proposals))
		var rows [][]string
		for _, row := range s.rows[:min(len(s.rows), maxSummaryRows)] {
			rows = append(rows, row.cells())
		}
		writeTable(&out, rows)
		if more := len(s.rows) - len(rows); more > 0 {
			fmt.Fprintf(&out, "  and %d more, which namesake explain lists once the markers are in place\n", more)
		}
		out.WriteByte('\n')
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r summaryRow) cells() []string {
	var fields []string
	for _, field := range r.Fields {
		fields = append(fields, field.String())
	}
	length := "limited characters"
	if r.MaxLength > 0 {
		length = fmt.Sprintf("at most %d characters", r.MaxLength)
	}
	if r.Fields[0].Path.IsName() && r.Chars != nil && !r.Chars.Profile().First.Has('0') {
		length += ", a letter first"
	}
	if r.Fields[0].Path.IsName() && r.Chars != nil && !r.Chars.Profile().Any.Has('.') {
		length += ", no dots"
	}
	effect := "refuses"
	if r.warns {
		effect = "warns"
	}
	if r.Name.When != "" {
		effect += " in some cases"
	}
	return []string{strings.Join(fields, " + "), length, effect, strings.Join(r.Name.As, ", ") + " " + r.Name.Template.Short()}
}
