package lint

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// PlaceholderCABundle is a caBundle that holds no certificate.
var PlaceholderCABundle = finding.Rule{
	ID: "placeholder-ca-bundle", Severity: finding.Warning,
	Summary: "A conversion webhook's caBundle is no certificate.",
	Doc: "Old scaffolding put Cg== there, for cert-manager or the operator to replace. From Kubernetes 1.31 on, the server does not " +
		"establish such a CRD until the real bundle is in place, and from then on refuses the manifest that still has the placeholder. " +
		"So upgrades fail, and so does an operator that waits for its CRDs before it injects the bundle.\n\n" +
		"Remove the caBundle field. Whatever injects the bundle adds it.",
}

func checkCABundle(s *subject) {
	const path = ".spec.conversion.webhook.clientConfig.caBundle"
	isRefusal := func(r reported) bool { return r.Path == path }
	if kube.HasInvalidCABundle(s.crd) && !slices.ContainsFunc(s.reported, isRefusal) {
		s.report(PlaceholderCABundle, path, "caBundle holds no certificate", finding.Lines(
			"From Kubernetes 1.31 on, the CRD is not served until a real bundle is injected, and after that, applying this file again is refused.",
			"Remove the field: whatever injects the bundle adds it."))
	}
}
