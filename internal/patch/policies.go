package patch

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// PolicyResult is the outcome of Policies. If Findings holds an error, it has no Text.
type PolicyResult struct {
	// Checked counts the CRDs.
	Checked int
	// Text is a stream of YAML documents, and empty if no declaration needs a policy.
	Text     []byte
	Findings []finding.Finding
}

// Policies returns the admission policies for the CRDs in files. They are the same whether or not the CRDs have been patched.
func Policies(files []*manifest.File, source Source, options solve.Options) (PolicyResult, error) {
	set, err := readAll(files, source)
	result := PolicyResult{Checked: len(set.distinct), Findings: set.findings}
	if err != nil || finding.HasErrors(result.Findings) {
		return result, err
	}
	written := policy.Write(set.inputs, options)
	result.Findings = append(result.Findings, written.Findings...)
	if finding.HasErrors(result.Findings) {
		return result, nil
	}
	for _, policies := range written.Policies {
		text, err := constrain.PolicyFile(policies)
		if err != nil {
			return result, err
		}
		result.Text = append(result.Text, text...)
	}
	return result, nil
}
