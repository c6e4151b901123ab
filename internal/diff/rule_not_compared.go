package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// NotCompared is the rule of a definition that is not a CRD.
var NotCompared = finding.Rule{
	ID: "not-compared", Severity: finding.Warning,
	Summary: "A Crossplane XRD has changed, and XRDs are not supported.",
	Doc: "Crossplane makes a CRD from each CompositeResourceDefinition (XRD), and adds fields of its own. Namesake compares only CRDs.\n\n" +
		"Install each side in a test cluster, save the CRD with kubectl get crd NAME -o yaml, and compare those two files.",
}

func isXRD(d *manifest.Document) bool {
	return d.Kind == "CompositeResourceDefinition" && strings.HasPrefix(d.APIVersion, "apiextensions.crossplane.io/")
}

func xrdAdvice(name string) string {
	return fmt.Sprintf(`Compare the CRDs that Crossplane makes from it: install each side in a test cluster, and save "kubectl get crd %s -o yaml".`, name)
}

// Unsupported returns an error if the set holds Crossplane XRDs and no CRD, and otherwise nil.
func (s *Set) Unsupported() error {
	if len(s.crds) > 0 || len(s.xrds) == 0 {
		return nil
	}
	d := s.xrds[slices.Min(slices.Collect(maps.Keys(s.xrds)))]
	return &manifest.Error{Position: d.Position(".kind"), Err: errors.New(d.Name + " is a Crossplane XRD, and XRDs are not supported. " + xrdAdvice(d.Name))}
}

// changedXRDs returns a warning for each XRD that is changed or removed, and whose CRD is not compared.
func changedXRDs(old, next *Set) []finding.Finding {
	var findings []finding.Finding
	for name, before := range old.xrds {
		after := next.xrds[name]
		if after != nil && bytes.Equal(before.Member("spec"), after.Member("spec")) || old.Has(name) {
			continue
		}
		what := "has changed"
		if after == nil {
			what = "is removed"
		}
		f := NotCompared.At(cmp.Or(after, before).Position(".kind"), fmt.Sprintf("the Crossplane XRD %s %s, and XRDs are not supported", name, what), xrdAdvice(name))
		f.CRD, f.Path = name, ".spec"
		findings = append(findings, f)
	}
	return findings
}
