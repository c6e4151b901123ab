package constrain

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/collision"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/names/solve"
)

// Solve is emit.CRDs, with warnings of what a CRD cannot prevent: collisions, and long namespaces. It also has the errors
// of the declarations that go into a policy, so that a fault in any marker keeps every file from being written.
func Solve(inputs []solve.Input, options solve.Options) emit.Result {
	result := emit.CRDs(inputs, options)
	for _, f := range policy.Write(inputs, options).Findings {
		if f.Severity == finding.Error {
			result.Findings = append(result.Findings, f)
		}
	}
	if !finding.HasErrors(result.Findings) {
		var versions []*limit.Version
		for _, out := range result.Outputs {
			versions = append(versions, out.Versions...)
		}
		for _, version := range versions {
			result.Findings = append(result.Findings, policy.UncheckedNamespaces(version)...)
		}
		result.Findings = append(result.Findings, collision.Check(inputs, versions, options.Server())...)
	}
	result.Findings = solve.WithoutRepeats(result.Findings)
	return result
}
