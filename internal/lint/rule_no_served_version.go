package lint

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
)

// NoServedVersion is a CRD that no request can reach.
var NoServedVersion = finding.Rule{
	ID: "no-served-version", Severity: finding.Warning,
	Summary: "No version of the CRD is served.",
	Doc: "The CRD becomes Established, so a script that waits for it passes, but every request for its objects gets 404.\n\n" +
		"Set served: true on a version.",
}

func checkServed(s *subject) {
	versions := s.crd.Spec.Versions
	if len(versions) > 0 && !slices.ContainsFunc(versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Served }) {
		s.report(NoServedVersion, ".spec.versions[0].served", "no version is served",
			"The CRD becomes Established, but every request for its objects gets 404. Set served: true on a version.", "none")
	}
}
