package cli

import (
	"errors"
	"strings"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/diff/history"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gitrev"
)

var errNoReason = errors.New("--accept needs --reason TEXT, for whoever reads " + config.FileName + " later")

// updateAccepted keeps quiet about the entries whose changes the base already has. With --accept it removes those,
// and adds one for each finding that would fail the run. base is nil if the old side is not from git.
func (f *diffFlags) updateAccepted(run *checkRun, base *gitrev.Revision, findings []finding.Finding) error {
	baseConfig := configAt(run, base)
	merged := run.config.MarkMerged(baseConfig, findings, diff.Rules)
	if !f.accept {
		return nil
	}
	// What HEAD has may be the work of this branch, whose entries the comparison with the main branch still needs.
	if f.base == "" || f.base == "@" || strings.HasPrefix(f.base, "HEAD") {
		merged = nil
	}
	var entries []config.Accepted
	for _, left := range run.config.Filter(findings, nil) {
		if run.outcome([]finding.Finding{left}) != nil {
			entries = append(entries, config.Accept(left, f.reason))
		}
	}
	if len(entries) > 0 && strings.TrimSpace(f.reason) == "" {
		return errNoReason
	}
	added, removed, err := run.config.EditAccepted(entries, merged)
	if err != nil {
		return err
	}
	run.config.MarkMerged(baseConfig, findings, diff.Rules) // The edit has read the file again.
	run.progress.clear()
	run.cmd.PrintErrf("Accepted %d new %s in %s.\n", added, singularOrPlural(added, "finding", "findings"), run.config.Path)
	for _, entry := range entries {
		run.cmd.PrintErrln("  " + entry.Fingerprint + "  " + entry.Comment)
	}
	if removed > 0 {
		run.cmd.PrintErrf("Removed %d %s for changes that %s already has.\n", removed, singularOrPlural(removed, "entry", "entries"), f.base)
	}
	return nil
}

// configAt returns the configuration file as a revision has it. One that is missing there, or no longer valid, accepts nothing.
func configAt(run *checkRun, revision *gitrev.Revision) *config.Config {
	if revision == nil || len(run.config.Accept) == 0 {
		return &config.Config{}
	}
	text, err := history.ReadFile(run.cmd.Context(), revision, run.config.Path)
	if err != nil {
		return &config.Config{}
	}
	earlier, err := config.Parse(run.config.Path, text)
	if err != nil {
		return &config.Config{}
	}
	return earlier
}

func singularOrPlural(n int, singular, plural string) string {
	if n == 1 {
		return singular
	}
	return plural
}
