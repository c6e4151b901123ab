package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/scan"
	"github.com/namesake/namesake/internal/validate"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// checkSamples returns what the server would say of the samples with the new markers, and does not say without them.
// It also counts the custom resources among them.
func checkSamples(result *scan.Result, samples []*manifest.File, options solve.Options) ([]finding.Finding, int, error) {
	before, err := validateUnder(result.Before, samples, options)
	if err != nil {
		return nil, 0, fmt.Errorf("--samples: %w", err)
	}
	if before.Checked == 0 {
		return nil, 0, errors.New("--samples: found no custom resource of the scanned kinds")
	}
	after, err := validateUnder(result.After, samples, options)
	if err != nil {
		return nil, 0, fmt.Errorf("--samples: %w", err)
	}
	var affected []finding.Finding
	for _, f := range after.Findings {
		isNew := !slices.ContainsFunc(before.Findings, func(old finding.Finding) bool { return old.Position == f.Position && old.Message == f.Message })
		if isNew && (f.Rule == validate.InvalidObject.ID || f.Rule == validate.ServerWarning.ID) {
			affected = append(affected, scan.AboutSample(f, f.Rule == validate.InvalidObject.ID))
		}
	}
	return affected, after.Checked, nil
}

// validateUnder checks files against the CRDs and policies that the inputs generate.
func validateUnder(inputs []solve.Input, files []*manifest.File, options solve.Options) (*validate.Result, error) {
	crds, policies := emit.CRDs(inputs, options), policy.Write(inputs, options)
	if finding.HasErrors(crds.Findings) || finding.HasErrors(policies.Findings) {
		return nil, errors.New("the markers have errors, so there are no CRDs to check against")
	}
	var generated []*manifest.File
	for i, out := range crds.Outputs {
		definition, err := json.Marshal(out.CRD)
		if err != nil {
			return nil, err
		}
		policyText, err := constrain.PolicyFile(policies.Policies[i])
		if err != nil {
			return nil, err
		}
		generated = append(generated, manifest.FromBytes(out.CRD.Name+".json", definition), manifest.FromBytes(out.CRD.Name+".policies.yaml", policyText))
	}
	// The project's own rules may need a later server than the oldest that the markers allow for.
	catalog, err := validate.ReadCatalog(generated, max(options.Server(), kube.Newest), nil)
	if err != nil {
		return nil, err
	}
	return validate.Files(files, validate.Options{CRDs: catalog})
}
