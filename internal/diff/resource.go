package diff

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

type version = apiextensionsv1.CustomResourceDefinitionVersion

// compare returns the changes to one CRD. added holds the CRDs that only the new set has.
func (p *pair) compare(added []*manifest.Document) []*change {
	switch {
	case p.next == nil:
		p.removed(added)
	case p.old == nil:
		p.refusals()
		p.note(".metadata.name", "", "added", "is a new CRD", "Nothing uses it yet.")
	default:
		p.refusals()
		p.compareScope()
		p.compareNames()
		p.compareVersions()
		p.compareStorage()
	}
	return p.changes
}

func (p *pair) compareVersions() {
	for i := range p.old.Def.Spec.Versions {
		old := &p.old.Def.Spec.Versions[i]
		j, next := findVersion(p.next.Def, old.Name)
		if p.versionGone(old, next, j) {
			continue
		}
		if next.Deprecated && !old.Deprecated {
			p.note(versionPath(j)+".deprecated", old.Name, "deprecated", "deprecates version "+old.Name, "Requests still work, and get a warning.")
		}
		if !reflect.DeepEqual(columnsOf(old), columnsOf(next)) {
			p.note(versionPath(j)+".additionalPrinterColumns", old.Name, "columns", "has other printer columns", "Only the table that kubectl prints changes.")
		}
		p.compareSelectableFields(old, next, j)
		v := p.newVersions(old, next, j)
		if v != nil {
			v.compareSchemas()
			v.compareSubresources()
		}
	}
	for j, next := range p.next.Def.Spec.Versions {
		if _, old := findVersion(p.old.Def, next.Name); next.Served && (old == nil || !old.Served) {
			p.note(versionPath(j)+".name", next.Name, "serves "+next.Name, "now serves version "+next.Name, "No client uses it yet, but it may become the one that kubectl prefers.")
		}
	}
}

func findVersion(crd *apiextensionsv1.CustomResourceDefinition, name string) (int, *version) {
	return versionWhere(crd, func(v version) bool { return v.Name == name })
}

func versionWhere(crd *apiextensionsv1.CustomResourceDefinition, match func(version) bool) (int, *version) {
	i := slices.IndexFunc(crd.Spec.Versions, match)
	if i < 0 {
		return i, nil
	}
	return i, &crd.Spec.Versions[i]
}

// columnsOf leaves out descriptions, whose changes are silent.
func columnsOf(v *version) []apiextensionsv1.CustomResourceColumnDefinition {
	var columns []apiextensionsv1.CustomResourceColumnDefinition
	for _, column := range v.AdditionalPrinterColumns {
		column.Description = ""
		columns = append(columns, column)
	}
	return columns
}

// CompatibleChange is the rule of additions, which nothing that exists can depend on.
var CompatibleChange = finding.Rule{
	ID: "compatible-change", Severity: finding.Note,
	Summary: "Something is added or deprecated, and nothing that worked stops working.",
	Doc: "A new CRD, version, optional field, name or selectable field, a deprecation, or other printer columns. These are shown only with --all.\n\n" +
		"A new optional field with a default is one of them, although stored objects gain its value.",
}

func (p *pair) note(source, version, cause, what, why string) {
	p.add(CompatibleChange, finding.Safe, source, version, cause, what, why)
}
