package report

import (
	"bytes"
	"encoding/json"

	"github.com/namesake/namesake/internal/finding"
)

func writeJSON(out *bytes.Buffer, r Report) error {
	return newEncoder(out).Encode(struct {
		Checked   int               `json:"checked"`
		Skipped   []Skipped         `json:"skipped,omitempty"`
		Undecided *int              `json:"undecided,omitempty"`
		Coverage  *Coverage         `json:"coverage,omitempty"`
		Findings  []finding.Finding `json:"findings"`
		Names     []Name            `json:"names,omitzero"`
		Failures  []string          `json:"failures,omitempty"`
		Revisions []Revision        `json:"revisions,omitempty"`
	}{r.Checked, r.Skipped, r.Undecided, r.Coverage, append([]finding.Finding{}, r.Findings...), r.Names, r.Failures, r.Revisions})
}

func newEncoder(out *bytes.Buffer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder
}
