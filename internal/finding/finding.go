// Package finding defines what every command reports: a Finding, and the Rule that it belongs to.
//
// It knows neither Kubernetes nor any output format, so that everything else can import it.
package finding

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity says whether a finding fails the run.
type Severity string

// The severities, gravest first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Verdict is what diff concluded about a change.
type Verdict string

// The verdicts of diff.
const (
	Breaking Verdict = "breaking"
	Unproven Verdict = "unproven"
	Safe     Verdict = "safe"
)

// Fate is what a break does to the objects that a cluster holds already.
type Fate string

// The fates of stored objects.
const (
	// Forgiven objects can still be written, at least while the offending value stays as it is.
	Forgiven Fate = "forgiven"
	// Stranded objects cannot be written until they are mended, or cannot be carried over to the new CRD.
	Stranded Fate = "stranded"
	// Altered objects read back with other content: they lose a field, or gain a default.
	Altered Fate = "altered"
)

// Position is a place in a user's file. Line and Column count from 1, and are 0 where unknown.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns file:line:column, less the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Compare orders positions by file, line and column.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// Place is a further location of a finding: the other side of a conflict, or a repeat of its cause.
type Place struct {
	Message string `json:"message,omitempty"`
	Position
	CRD     string `json:"crd,omitempty"`
	Version string `json:"version,omitempty"`
	Path    string `json:"path,omitempty"`
	// Source is as in Finding.
	Source string `json:"-"`
}

// RepeatsCause reports whether the finding's cause occurs at this place too. Such a place names a version, or has no message.
func (p Place) RepeatsCause() bool { return p.Version != "" || p.Message == "" }

// Finding is one thing that a check has to say. Its JSON field names are a contract with scripts.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Message says in one line what is wrong, in the user's terms.
	Message string `json:"message"`
	// Help says what will happen and what to do. It may have several lines.
	Help string `json:"help"`
	Position
	CRD     string  `json:"crd"`
	Version string  `json:"version,omitempty"`
	Path    string  `json:"path"`
	Related []Place `json:"related,omitempty"`
	// Source leads to Position in the CRD's manifest. It is set only where Path does not, because it is a place in an object.
	Source string `json:"-"`
	// Fingerprint identifies the cause, and survives a move of the file or of its lines.
	Fingerprint string `json:"fingerprint"`
	// FormerFingerprints are those that earlier releases printed for the same cause. An accepted finding may name any of them.
	FormerFingerprints []string `json:"-"`

	Verdict Verdict `json:"verdict,omitempty"`
	// StoredObjects is set for each finding that is Breaking, and for no other.
	StoredObjects Fate `json:"storedObjects,omitempty"`
	// Witness is an object that shows a break. With OldWitness it is the update of that stored object.
	Witness    map[string]any `json:"witness,omitempty"`
	OldWitness map[string]any `json:"oldWitness,omitempty"`
	// Steps are the writes that show the finding, each confirmed by the server's code.
	Steps []Step `json:"steps,omitempty"`
	// ReleaseNotes are set by diff, on request.
	ReleaseNotes []ReleaseNote `json:"-"`
}

// Step is one write of an object. The first accepted write is a create, and later ones replace that object.
type Step struct {
	Object   map[string]any `json:"object"`
	Accepted bool           `json:"accepted"`
	// Subresource is "status" for a write to /status, and otherwise empty.
	Subresource string `json:"subresource,omitempty"`
	// Stored marks an object that the cluster holds from an earlier CRD, and that this one has not checked.
	Stored bool `json:"stored,omitempty"`
	// Message is what the server says when it refuses the write, or a part of that.
	Message string `json:"message,omitempty"`
}

// Sort puts findings in the order in which they are printed.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(a.Compare(b.Position), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
}

// HasErrors reports whether any of the findings is an error.
func HasErrors(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error })
}
