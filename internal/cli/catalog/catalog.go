// Package catalog is the catalogue of the rules of all commands, with an example for each.
//
// To add a package of rules, add a line to groups. To give a rule its example, add examples/ID.txtar: a command
// line, then the files that it reads. A test of package cli runs the command and, with -update, records what it
// prints as the file "output" and rewrites docs/rules.md. Files whose names are in hiddenFiles are not shown.
//
// The package knows what rules say about themselves, and not how they work.
package catalog

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/crdtest"
	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/lint/gochecks"
	"github.com/namesake/namesake/internal/names/collision"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/patch"
	"github.com/namesake/namesake/internal/scan"
	"github.com/namesake/namesake/internal/suggest"
	"github.com/namesake/namesake/internal/validate"
)

// groups lists each package's rules under the commands that report them, one package to a line.
var groups = []struct {
	commands string
	rules    []finding.Rule
}{
	{"lint", lint.Rules},
	{"lint --from, namesake-gen", gochecks.Rules},
	{"diff", diff.Rules},
	{"validate", validate.Rules},
	{"test", crdtest.Rules},
	{"namesake-gen, explain, patch", slices.Concat([]finding.Rule{gomarkers.InvalidMarker}, solve.Rules, emit.Rules)},
	{"namesake-gen, patch", collision.Rules},
	{"namesake-gen, patch, policy", policy.Rules},
	{"patch", patch.Rules},
	{"scan", scan.Rules},
	{"all commands", config.Rules},
}

// Entry is a rule in the catalogue. Its JSON field names are a contract with scripts.
type Entry struct {
	ID       string           `json:"id"`
	Severity finding.Severity `json:"severity"`
	// Commands names what reports the rule.
	Commands string `json:"commands"`
	Summary  string `json:"summary"`
	Doc      string `json:"doc"`
}

// All returns every rule once, under the first group that has it.
func All() []Entry {
	var entries []Entry
	for _, group := range groups {
		for _, r := range group.rules {
			if !slices.ContainsFunc(entries, func(e Entry) bool { return e.ID == r.ID }) {
				entries = append(entries, Entry{r.ID, r.Severity, group.commands, r.Summary, r.Doc})
			}
		}
	}
	return entries
}

// Lookup returns the rule with this id.
func Lookup(id string) (Entry, error) {
	var ids []string
	for _, entry := range All() {
		if entry.ID == id {
			return entry, nil
		}
		ids = append(ids, entry.ID)
	}
	if closest, ok := suggest.Closest(id, ids); ok {
		return Entry{}, fmt.Errorf("unknown rule %q: did you mean %q?", id, closest)
	}
	return Entry{}, fmt.Errorf(`unknown rule %q: "namesake rules" lists them`, id)
}
