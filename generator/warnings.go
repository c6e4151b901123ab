package generator

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint/gochecks"
	"github.com/namesake/namesake/internal/lint/refusal"
)

// sourceWarnings returns what is wrong with the author's own markers and types. None of it is an error, because
// controller-gen succeeds on the same source, and some projects repair their CRDs in a later step.
// kubeVersion is the cluster that the project has named, or empty.
func sourceWarnings(set *gocrd.Set, registry *ctmarkers.Registry, kubeVersion string) ([]finding.Finding, error) {
	server := kube.Newest
	if kubeVersion != "" {
		var err error
		if server, err = kube.ParseVersion(kubeVersion); err != nil {
			return nil, err
		}
	}
	findings, err := gochecks.All(set, registry)
	return append(findings, refusals(set, server)...), err
}

func refusals(set *gocrd.Set, server kube.Version) []finding.Finding {
	problems := make([][]kube.Problem, len(set.CRDs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, def := range set.CRDs {
		// A package without +groupName gives a file that nobody installs.
		if def.Spec.Group != "" {
			group.Go(func() error {
				problems[i] = kube.ValidateCRD(def, server)
				return nil
			})
		}
	}
	_ = group.Wait() // No function above fails.

	var findings []finding.Finding
	for i, def := range set.CRDs {
		explainer := refusal.Explainer{Server: server}
		for _, problem := range problems[i] {
			path, message, help := explainer.Explain(problem)
			f := refusal.InvalidCRD.At(set.Locate(def, path), message, help)
			f.Severity, f.CRD, f.Path = finding.Warning, def.Name, path
			// A marker on a shared type is at fault in each place that has the type.
			if !slices.ContainsFunc(findings, func(earlier finding.Finding) bool { return earlier.Position == f.Position }) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}
