package report

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
)

const (
	// maxUnabridged is how many findings a report may have before it is abridged.
	maxUnabridged = 4
	// maxPerRule is how many findings of one rule and severity an abridged report shows.
	maxPerRule = 3
)

// A textEntry is a finding as the text format shows it.
type textEntry struct {
	finding.Finding
	// isHeadline leaves out all but the first line.
	isHeadline bool
}

// selectEntries returns the findings to print, and a sentence on the rest. Of each rule in r.Abridged it keeps
// one finding in full and the headlines of a few more, for each severity.
func selectEntries(r Report) (entries []textEntry, omitted string) {
	type group struct {
		rule     string
		severity finding.Severity
	}
	var order []group
	groups := map[group][]finding.Finding{}
	for _, f := range r.Findings {
		if len(r.Findings) <= maxUnabridged || !slices.Contains(r.Abridged, f.Rule) {
			entries = append(entries, textEntry{Finding: f})
			continue
		}
		g := group{f.Rule, f.Severity}
		if groups[g] == nil {
			order = append(order, g)
		}
		groups[g] = append(groups[g], f)
	}
	hidden := 0
	rank := func(f finding.Finding) int {
		if i := slices.Index(r.Foremost, f.Fingerprint); i >= 0 {
			return i
		}
		return len(r.Foremost)
	}
	for _, g := range order {
		slices.SortStableFunc(groups[g], func(a, b finding.Finding) int { return rank(a) - rank(b) })
		for i, f := range groups[g] {
			if i < maxPerRule {
				entries = append(entries, textEntry{f, i > 0})
			} else {
				hidden++
			}
		}
	}
	if hidden > 0 {
		omitted = fmt.Sprintf("And %d more of the same rules. Run with --verbose to see all.", hidden)
	}
	return entries, omitted
}
