package constrain

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/collision"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
)

// Solve is emit.CRDs, with warnings of the collisions that the constraints still allow.
func Solve(inputs []solve.Input, options solve.Options) emit.Result {
	result := emit.CRDs(inputs, options)
	if finding.HasErrors(result.Findings) {
		return result
	}
	var versions []*limit.Version
	for _, out := range result.Outputs {
		versions = append(versions, out.Versions...)
	}
	result.Findings = append(result.Findings, collision.Check(inputs, versions, options.Server())...)
	return result
}
