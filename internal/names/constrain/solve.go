package constrain

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/collision"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/solve"
)

// Solve is emit.CRDs, with warnings of the collisions that the constraints still allow.
func Solve(inputs []solve.Input, options solve.Options) emit.Result {
	result := emit.CRDs(inputs, options)
	if finding.HasErrors(result.Findings) {
		return result
	}
	constrained := slices.Clone(inputs)
	for i, out := range result.Outputs {
		constrained[i].CRD = out.CRD
	}
	result.Findings = append(result.Findings, collision.Check(constrained, options)...)
	return result
}
