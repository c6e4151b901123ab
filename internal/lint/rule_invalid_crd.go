package lint

import (
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint/refusal"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// InvalidCRD is a CRD that the server refuses.
var InvalidCRD = refusal.InvalidCRD

// decode returns nil, with findings, if the document does not decode as a CRD.
func decode(s *subject) *apiextensionsv1.CustomResourceDefinition {
	if want := apiextensionsv1.SchemeGroupVersion.String(); s.doc.APIVersion != want {
		s.report(InvalidCRD, ".apiVersion", fmt.Sprintf("apiVersion is %q, not %q", s.doc.APIVersion, want),
			"Since Kubernetes 1.22, servers take CRDs in no other version.", "api-version", s.doc.APIVersion)
		return nil
	}
	wrongType := false
	outline, faults := s.doc.Outline()
	for _, fault := range faults {
		switch fault.Kind {
		case manifest.WrongType:
			wrongType = true
			f := s.at(InvalidCRD, fault.Path, fault.Message, "The server cannot decode the CRD, so its other checks have not run.")
			s.addReleased(f, fault.Message, "wrong-type", withoutVersion(fault.Path))
		case manifest.UnknownField:
			reportUnknownField(s, InvalidCRD, fault, "With kubectl's default of strict validation, the server refuses the CRD. Otherwise it drops the field.")
		case manifest.DroppedField:
			reportIgnored(s, fault)
		}
	}
	if wrongType {
		return nil
	}
	s.abridged = len(s.doc.JSON) <= kube.MaxWorkingSize
	if !s.abridged {
		outline = s.doc // Its size depends on what the versions share, descriptions included.
	}
	crd, err := outline.CRD()
	if err != nil {
		message := errors.Unwrap(err).Error()
		s.addReleased(s.at(InvalidCRD, "", message, refusal.Refused), message, "undecodable")
		return nil
	}
	return crd.Def
}

func checkValidity(s *subject) {
	explainer := refusal.Explainer{Server: s.server}
	problems := kube.ValidateCRDUpdate(s.crd, s.installed, s.server)
	if len(problems) == 0 {
		checkVersionRange(s)
		return
	}
	olderAccepts := ""
	if older := kube.LastAccepting(s.crd, s.installed, s.server); older != 0 {
		olderAccepts = fmt.Sprintf("Kubernetes %s still accepts this CRD; the check is for %s.", older, s.server)
	}
	for _, p := range problems {
		path, message, help := explainer.Explain(p)
		help = finding.Lines(help, olderAccepts)
		var related []finding.Place
		if p.Kind == kube.OverTotalBudget {
			for _, e := range p.Expressions[1:] {
				related = append(related, finding.Place{
					Message: fmt.Sprintf("this takes %d%% of the budget", e.Cost*100/kube.SchemaBudget), Position: s.doc.Position(e.Path), CRD: s.doc.Name, Path: e.Path,
				})
			}
		}
		// The server reports what all versions share once.
		for i := 1; i < len(p.Versions); i++ {
			related = append(related, s.sameIn(p.Versions[i], versionPrefix.ReplaceAllLiteralString(path, fmt.Sprintf(".spec.versions[%d]", i))))
		}
		f := s.at(InvalidCRD, path, message, help)
		f.Related = related
		s.addReleased(f, releasedProblem(p), problemFacts(p)...)
	}
}

// problemFacts tells a problem with a CEL expression by its field and text, which stay when other rules are added.
func problemFacts(p kube.Problem) []string {
	switch p.Kind {
	case kube.DoesNotCompile:
		return []string{"compile", p.Expressions[0].Field, p.Expressions[0].Text}
	case kube.OverBudget:
		return []string{"cost", p.Expressions[0].Field, p.Expressions[0].Text}
	case kube.OverTotalBudget:
		return []string{"total-cost"}
	case kube.StoredVersionMissing:
		return []string{"stored-version", p.StoredVersion}
	default:
		return []string{"refused", withoutVersion(p.Path)}
	}
}

func checkStoredSize(s *subject) {
	size, limit, what := len(s.doc.JSON), kube.MaxRequestSize, "the server takes in a request"
	if size > kube.MaxStoredSize && size <= limit {
		size, limit, what = kube.StoredSize(s.crd, size), kube.MaxStoredSize, "etcd stores by default"
	}
	if size > limit {
		f := s.at(InvalidCRD, ".metadata.name", fmt.Sprintf("the CRD is %d bytes of JSON, more than the %d that %s", size, limit, what),
			finding.Lines("No form of kubectl create or apply can install it.", shrinkAdvice))
		s.addReleased(f, releasedTooLarge(size, limit), "size")
	}
}
