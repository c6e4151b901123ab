// Package solve turns declarations and a schema into constraints.
package solve

import (
	"github.com/namesake/namesake/internal/check"
	"github.com/namesake/namesake/internal/naming"
)

// Rules lists the findings of this package.
var Rules = []check.Rule{naming.InvalidDeclaration}

// Solve amends each CRD with the constraints that its declarations call for.
func Solve(inputs []Input, _ Options) Result {
	var result Result
	for _, in := range inputs {
		result.Outputs = append(result.Outputs, Output{CRD: in.CRD})
		for _, version := range in.Versions {
			for _, d := range version.Declarations {
				result.Findings = append(result.Findings, naming.InvalidDeclaration.At(d.Position, "declarations cannot be solved yet", ""))
			}
		}
	}
	return result
}
