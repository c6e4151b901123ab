package explain

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/report"
)

// WriteMarkdown prints a table of limits for each kind, for a project's documentation or release notes.
// It is for the project's users, so it has no templates and no places in Go files.
func (r *Result) WriteMarkdown(w io.Writer) error {
	var sections []string
	for _, k := range r.Kinds {
		table := "No limits.\n"
		if header, rows := limitTable(k.Limits); len(rows) > 0 {
			table = report.MarkdownTable(header, rows)
		}
		sections = append(sections, fmt.Sprintf("### %s (%s/%s)\n\n%s", k.Kind, k.Group, k.Version, table))
	}
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

// limitTable has a row for each name that limits a field.
func limitTable(limits []wording.Limit) (header []string, rows [][]report.Cell) {
	header = []string{"Field", "Limit", "When", "Used for", "As"}
	someWarn := slices.ContainsFunc(limits, func(l wording.Limit) bool {
		return slices.ContainsFunc(l.Reasons, func(r wording.Reason) bool { return r.Enforce == names.EnforceWarn })
	})
	if someWarn {
		header = append(header, "Otherwise")
	}
	for _, l := range limits {
		for _, reason := range slices.SortedStableFunc(slices.Values(l.Reasons), mostFeltFirst) {
			row := []report.Cell{
				{Text: l.Field, IsCode: true}, {Text: reason.ForUsers.Limit}, whenCell(reason),
				{Text: strings.Join(reason.Targets, ", ")}, {Text: reason.ForUsers.Name, IsCode: true},
			}
			switch {
			case reason.Enforce == names.EnforceWarn:
				row = append(row, report.Cell{Text: "a warning"})
			case someWarn:
				row = append(row, report.Cell{Text: "refused"})
			}
			if reason.ForUsers.Limit != "" && !slices.ContainsFunc(rows, func(known []report.Cell) bool { return slices.Equal(known, row) }) {
				rows = append(rows, row)
			}
		}
	}
	return header, rows
}

// mostFeltFirst puts the limits that a resource with default values meets before the others, and of each the shortest first.
func mostFeltFirst(a, b wording.Reason) int {
	rank := func(r wording.Reason) int {
		if r.When == "" || r.ByDefault {
			return 0
		}
		return 1
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(cmp.Or(a.MaxLength, math.MaxInt), cmp.Or(b.MaxLength, math.MaxInt)))
}

func whenCell(reason wording.Reason) report.Cell {
	switch {
	case reason.ForUsers.Intricate:
		return report.Cell{Text: reason.When, IsCode: true}
	case reason.ForUsers.When == "":
		return report.Cell{Text: "always"}
	case reason.ByDefault:
		return report.Cell{Text: reason.ForUsers.When + " (the default)"}
	}
	return report.Cell{Text: reason.ForUsers.When}
}
