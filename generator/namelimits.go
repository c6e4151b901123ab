package generator

import (
	"errors"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/helpergen"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
)

// nameLimits makes the run's CRDs in memory, to learn what each kind asks of metadata.name. Only a helper
// whose target is another kind pays for that. The findings are the errors that the crd generator would have.
func nameLimits(ctx *genall.GenerationContext, servers []kube.Version, projectDefault names.Enforce) (map[helpergen.KindAt]limit.Domain, []finding.Finding, error) {
	set, err := gocrd.BuildLeniently(ctx.Checker, ctx.Roots, new(0))
	if errors.Is(err, gocrd.ErrPackages) {
		return nil, nil, nil // The caller finds them in the packages.
	} else if err != nil {
		return nil, nil, err
	}

	limits := map[helpergen.KindAt]limit.Domain{}
	for _, server := range servers {
		// Limits that only warn count too. Otherwise a project that moves on to enforce them would rename its hashed names.
		options := solve.Options{KubeVersion: server, Enforce: projectDefault, Mildest: names.EnforceWarn}
		var findings []finding.Finding
		for i, kind := range solve.Solve(set.Inputs(), options) {
			findings = append(findings, kind.Findings...)
			for _, version := range kind.Versions {
				findings = append(findings, version.Findings...)
			}
			limits[helpergen.KindAt{Kind: constrain.KindOf(set.CRDs[i]).String(), Server: server}] = kind.NameDomain
		}
		if finding.HasErrors(findings) {
			return nil, slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity != finding.Error }), nil
		}
	}
	return limits, nil, nil
}
