package crdnames

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// CRD is the little that these rules need of a CRD, so that thousands of them take little memory.
type CRD struct {
	// CustomResourceDefinition has only the name, the group, the defaulted names and the status.
	*apiextensionsv1.CustomResourceDefinition
	// written is spec.names without defaults.
	written apiextensionsv1.CustomResourceDefinitionNames
	locate  func(path string) finding.Position
}

// NewCRD keeps the names of crd. locate returns the place that stands for a path in it, such as ".spec.names.shortNames[0]".
func NewCRD(crd *apiextensionsv1.CustomResourceDefinition, locate func(path string) finding.Position) *CRD {
	return &CRD{
		CustomResourceDefinition: kube.DefaultedCRD(&apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: crd.Name},
			Spec:       apiextensionsv1.CustomResourceDefinitionSpec{Group: crd.Spec.Group, Names: crd.Spec.Names},
			Status:     crd.Status,
		}),
		written: crd.Spec.Names, locate: locate,
	}
}

// pathOf leads to a name, or to the kind if the name is derived from that.
func (m *CRD) pathOf(c kube.Claim) string {
	switch {
	case c.Field == kube.ShortName:
		return fmt.Sprintf(".spec.names.shortNames[%d]", c.Index)
	case m.isDerived(c):
		return ".spec.names.kind"
	}
	return ".spec.names." + string(c.Field)
}

func (m *CRD) isDerived(c kube.Claim) bool {
	return c.Field == kube.Singular && m.written.Singular == "" || c.Field == kube.ListKind && m.written.ListKind == ""
}

// finding is about the name at path. identity tells it from the CRD's other findings of the rule.
func (m *CRD) finding(rule finding.Rule, path, identity, message, help string) finding.Finding {
	f := rule.At(m.locate(path), message, help)
	f.CRD, f.Path, f.Fingerprint = m.Name, path, finding.Fingerprint(rule.ID, m.Name, identity)
	return f
}

func (m *CRD) place(path, message string) finding.Place {
	return finding.Place{Message: message, Position: m.locate(path), CRD: m.Name, Path: path}
}

var fieldWords = map[kube.NameField]string{
	kube.Plural: "plural", kube.Singular: "singular", kube.ShortName: "short name", kube.Kind: "kind", kube.ListKind: "list kind",
}

// describe words a claim as `short name "wd"`.
func (m *CRD) describe(c kube.Claim) string {
	if m.isDerived(c) {
		return fmt.Sprintf("default %s %q", fieldWords[c.Field], c.Name)
	}
	return fmt.Sprintf("%s %q", fieldWords[c.Field], c.Name)
}
