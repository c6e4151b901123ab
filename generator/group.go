package generator

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/lint/crdnames"
)

// checkGroups returns the conflicts between names that would keep a cluster from serving a CRD.
// Names that only confuse kubectl are left to lint: a released kind cannot be renamed, and a build should not nag.
func checkGroups(set *gocrd.Set) []finding.Finding {
	var findings []finding.Finding
	var written []*crdnames.CRD
	byName := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, def := range slices.Backward(set.CRDs) {
		switch later := byName[def.Name]; {
		case def.Spec.Group == "":
			// A package without +groupName gives a file that nobody installs.
		case later != nil:
			findings = append(findings, samePlural(set, def, later))
		default:
			byName[def.Name] = def
			written = append(written, crdnames.NewCRD(def, func(path string) finding.Position { return set.Locate(def, path) }))
		}
	}
	slices.Reverse(written)
	findings = append(findings, crdnames.Check(written, nil)...)
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
}

// samePlural is the conflict that lint cannot see, because the two CRDs end up as one file.
func samePlural(set *gocrd.Set, lost, kept *apiextensionsv1.CustomResourceDefinition) finding.Finding {
	const path = ".spec.names.plural"
	plural, lostKind, keptKind := kept.Spec.Names.Plural, lost.Spec.Names.Kind, kept.Spec.Names.Kind
	f := crdnames.NameConflict.At(set.Locate(kept, path), fmt.Sprintf("plural %q of %s is already the plural of %s", plural, keptKind, lostKind),
		fmt.Sprintf("Both CRDs are named %s and go to one file, so %s is lost.\nGive one of them another with +kubebuilder:resource:path.", kept.Name, lostKind))
	f.CRD, f.Path, f.Fingerprint = kept.Name, path, finding.Fingerprint(f.Rule, kept.Name, lostKind)
	f.Related = []finding.Place{{Message: fmt.Sprintf("%s has the plural %q", lostKind, plural), Position: set.Locate(lost, path), CRD: lost.Name, Path: path}}
	return f
}
