// Package report prints findings, in each of the formats that people and programs read.
//
// It knows the formats and their escaping. It does not know how findings come about, and reads no files:
// the caller supplies source text.
package report

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// Report is the outcome of one command.
type Report struct {
	// Checked counts what the command looked at, and Noun names one of them, such as "CRD".
	// Without a Noun, the text format has no closing summary.
	Checked int
	Noun    string
	// Skipped counts what the command has met and not checked.
	Skipped []Skipped
	// Undecided counts the questions on which the prover gave up. It is printed in JSON if it is not nil.
	Undecided *int
	// Findings are printed in this order.
	Findings []finding.Finding
	// Abridged lists the rules whose findings the text format shortens when there are many.
	Abridged []string
	// Foremost lists fingerprints, the most important first. An abridged rule shows these findings before its others.
	Foremost []string
	// Names is printed in JSON if it is not nil.
	Names []Name
	// Rules describes the rules that ran, for SARIF.
	Rules []finding.Rule
	// Failures are the errors that kept the command from doing its whole job. They go to standard error;
	// here they keep a report that is read by itself from looking like a pass.
	Failures []string
	// Coverage is nil unless test was asked for it.
	Coverage *Coverage
	// Revisions are the git commits that diff has read.
	Revisions []Revision
	// Changes are what a changelog tells of. Unlike Findings, they include the breaks that are accepted.
	Changes []finding.Finding
}

// Revision is the git commit that one side of a comparison was read from.
type Revision struct {
	// Side is "old" or "new".
	Side string `json:"side"`
	// Name is what the user wrote. Commit is "" in a repository that has no commit yet.
	Name   string `json:"name"`
	Commit string `json:"commit"`
	// MergeBase is set if the commit is not Name's own, but the one at which HEAD parted from Name.
	MergeBase bool `json:"mergeBase"`
}

// Coverage counts the CEL rules, and those that some test case has made fail.
type Coverage struct {
	Rules  int `json:"rules"`
	Tested int `json:"tested"`
}

// Skipped is a number of documents that were not checked, for one reason.
type Skipped struct {
	// Reason is a fixed word for scripts, and Description follows the count in the summary.
	Reason      string `json:"reason"`
	Count       int    `json:"count"`
	Description string `json:"-"`
}

// Name is a name that a controller derives, for one of its targets.
type Name struct {
	Kind     string `json:"kind"`
	Template string `json:"template"`
	As       string `json:"as"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// Confidence is "certain" or "guessed". A guessed name has Assumptions.
	Confidence string `json:"confidence"`
	// When is the condition under which the name is derived, in CEL.
	When        string          `json:"when,omitempty"`
	Assumptions []finding.Place `json:"assumptions,omitempty"`
}

// Format is a way to print a report.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	GitHub   Format = "github"
	SARIF    Format = "sarif"
	Markdown Format = "markdown"
	// Test has only the steps of findings, as a file for "namesake test".
	Test Format = "test"
	// Changelog is release notes. Only diff has it, so it is not among Formats.
	Changelog Format = "changelog"
)

// Formats lists the names of the formats that every command has.
var Formats = []string{string(Text), string(JSON), string(GitHub), string(SARIF), string(Markdown), string(Test)}

// ParseFormat returns the format of that name, which must be among Formats or a command's further ones.
func ParseFormat(name string, further ...string) (Format, error) {
	if known := slices.Concat(Formats, further); !slices.Contains(known, name) {
		return "", fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(known, ", "))
	}
	return Format(name), nil
}

// Options say how to print. The zero value prints text without colour or source lines.
type Options struct {
	Format Format
	Color  bool
	// Source returns the text of a file that findings name, for the text format to quote. It may be nil.
	Source func(file string) ([]byte, error)
	// Root is the directory that the GitHub and SARIF formats give files relative to, since their readers
	// resolve paths from the top of the repository. If it is "", paths stay as they are.
	Root string
	// OffDisk has the names of files that the readers of those formats cannot open, such as an earlier revision's.
	OffDisk map[string]bool
	// StandIn is a file of the repository. SARIF puts a finding there if its own file is not in the repository.
	StandIn string
	// ToolVersion appears in SARIF.
	ToolVersion string
}

// Write prints the report.
func Write(w io.Writer, r Report, opts Options) error {
	var out bytes.Buffer
	var err error
	switch opts.Format {
	case JSON:
		err = writeJSON(&out, r)
	case SARIF:
		err = writeSARIF(&out, r, opts)
	case GitHub:
		writeGitHub(&out, r, opts)
	case Markdown:
		writeMarkdown(&out, r)
	case Changelog:
		writeChangelog(&out, r)
	case Test:
		writeTestFile(&out, r)
	default:
		writeText(&out, r, opts)
	}
	if err == nil {
		_, err = out.WriteTo(w)
	}
	return err
}

// rooted returns the file's path from opts.Root, with slashes.
func (opts Options) rooted(file string) string {
	if relative, below := opts.fromRoot(file); below {
		file = relative
	}
	return filepath.ToSlash(file)
}

func (opts Options) fromRoot(file string) (relative string, below bool) {
	absolute, err := filepath.Abs(file)
	if err != nil || opts.Root == "" {
		return "", false
	}
	relative, err = filepath.Rel(opts.Root, absolute)
	return relative, err == nil && filepath.IsLocal(relative)
}

// inRepository is false for the likes of "<stdin>", and for a file outside Root: no reader of a report could open those.
func (opts Options) inRepository(name string) bool {
	onDisk := name != "" && !strings.HasPrefix(name, "<") && !opts.OffDisk[name]
	if !onDisk || opts.Root == "" {
		return onDisk
	}
	_, below := opts.fromRoot(name)
	return below
}
