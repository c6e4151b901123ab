package generator

import (
	"errors"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/helpergen"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/solve"
)

// nameLimits makes the run's CRDs in memory, to learn what each kind asks of metadata.name. Only a helper
// whose target is another kind pays for that. The findings are the errors that the crd generator would have.
func nameLimits(ctx *genall.GenerationContext, minors []int) (map[helpergen.KindAt]helpergen.NameLimits, []finding.Finding, error) {
	set, err := gocrd.BuildLeniently(ctx.Checker, ctx.Roots, new(0))
	if errors.Is(err, gocrd.ErrPackages) {
		return nil, nil, nil // The caller finds them in the packages.
	} else if err != nil {
		return nil, nil, err
	}

	limits := map[helpergen.KindAt]helpergen.NameLimits{}
	for _, minor := range minors {
		solved := emit.CRDs(set.Inputs(), solve.Options{KubeVersion: kube.Version(minor), NameSchema: true})
		if finding.HasErrors(solved.Findings) {
			return nil, slices.DeleteFunc(solved.Findings, func(f finding.Finding) bool { return f.Severity != finding.Error }), nil
		}
		for _, out := range solved.Outputs {
			var all helpergen.NameLimits
			for _, version := range out.CRD.Spec.Versions {
				if !version.Served || version.Schema == nil {
					continue
				}
				name := version.Schema.OpenAPIV3Schema.Properties["metadata"].Properties["name"]
				for _, s := range append(slices.Clip(name.AllOf), name) {
					if s.MaxLength != nil && (all.Max == 0 || int(*s.MaxLength) < all.Max) {
						all.Max = int(*s.MaxLength)
					}
					if s.Pattern != "" && !slices.Contains(all.Patterns, s.Pattern) {
						all.Patterns = append(all.Patterns, s.Pattern)
					}
				}
			}
			limits[helpergen.KindAt{Kind: constrain.KindOf(out.CRD).String(), KubeMinor: minor}] = all
		}
	}
	return limits, nil, nil
}
