package emit

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
)

// Result is the outcome of a run. If Findings holds an error, Outputs must not be written.
type Result struct {
	// Outputs has one entry for each input, in the same order.
	Outputs  []Output
	Findings []finding.Finding
}

// Output is one CRD with its limits.
type Output struct {
	// CRD is an amended copy if Changed, and otherwise the input's own.
	CRD     *apiextensionsv1.CustomResourceDefinition
	Changed bool
	// Versions has the limits of each version that has declarations, in the CRD's order.
	Versions []*limit.Version
}

// Position returns that of the CRD's first declaration. The output must be Changed.
func (o Output) Position() finding.Position { return o.Versions[0].Names[0].Position }

// CRDs solves the declarations, and adds their limits to the CRDs.
func CRDs(inputs []solve.Input, options solve.Options) Result {
	return CRDsInCoarserForm(inputs, options, 0)
}

// CRDsInCoarserForm is CRDs as it would be if the first few forms of each update rule exceeded the cost budget.
// It lets tests reach every form with small schemas.
func CRDsInCoarserForm(inputs []solve.Input, options solve.Options, skippedForms int) Result {
	var result Result
	for i, kind := range solve.Solve(inputs, options) {
		out := Output{CRD: inputs[i].CRD}
		result.Findings = append(result.Findings, kind.Findings...)
		for _, solution := range kind.Versions {
			w := writeVersion(solution, style{Options: options, skippedForms: skippedForms})
			result.Findings = append(result.Findings, w.findings...)
			out.Versions = append(out.Versions, w.version)
			if w.schema == nil {
				continue
			}
			if !out.Changed {
				out.CRD, out.Changed = out.CRD.DeepCopy(), true
			}
			out.CRD.Spec.Versions[w.version.Index].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: w.schema}
		}
		result.Outputs = append(result.Outputs, out)
	}
	result.Findings = solve.WithoutRepeats(result.Findings)
	return result
}
