package diff

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// compare returns the changes to one CRD. added holds the CRDs that only the new set has.
func (p *pair) compare(added []*manifest.Document) []*change {
	switch {
	case p.next == nil:
		p.removed(added)
	case p.old == nil:
		p.refusals()
		p.added()
	default:
		p.refusals()
		p.compareScope()
		p.compareNames()
		p.compareVersions()
		p.compareConversion()
		p.compareStorage()
		p.comparePruning()
		p.compareUnclaimed()
	}
	return p.changes
}

func (p *pair) compareVersions() {
	for i := range p.old.Def.Spec.Versions {
		old := &p.old.Def.Spec.Versions[i]
		j, next := findVersion(p.next.Def, old.Name)
		if next == nil {
			p.versionRemoved(old)
			continue
		}
		if old.Served && !next.Served {
			p.versionUnserved(old, j)
		}
		if !old.Served || !next.Served {
			continue
		}
		p.comparePresentation(old, next, j)
		p.compareSelectableFields(old, next, j)
		if v := p.newVersionPair(old, next, j); v != nil {
			v.compareSchemas()
			v.compareSubresources()
		}
	}
	for j, next := range p.next.Def.Spec.Versions {
		if _, old := findVersion(p.old.Def, next.Name); next.Served && (old == nil || !old.Served) {
			p.record(change{
				rule: CompatibleChange, source: versionPath(j) + ".name", version: next.Name, cause: "serves " + next.Name,
				what:      phrase("now serves version %s", next.Name),
				note:      phrase("is now served as %s", next.Name),
				judgement: safeIn(finding.SectionAdded, "No client uses it yet, but it may become the one that kubectl prefers."),
			})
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

func servedVersions(crd *apiextensionsv1.CustomResourceDefinition) (count int) {
	for _, v := range crd.Spec.Versions {
		if v.Served {
			count++
		}
	}
	return count
}

// CompatibleChange is the rule of additions, which nothing that exists can depend on.
var CompatibleChange = finding.Rule{
	ID: "compatible-change", Severity: finding.Note,
	Summary: "Something is added or deprecated, and nothing that worked stops working.",
	Doc: "A new CRD, version, optional field, name or selectable field, a deprecation, or other printer columns. Like all safe changes, these are shown only on request.\n\n" +
		"A new optional field with a default is one of them, although stored objects gain its value.",
}

func (p *pair) added() {
	c := change{
		rule: CompatibleChange, source: ".metadata.name", cause: "added", what: phrase("is a new CRD"),
		judgement: safeIn(finding.SectionAdded, "Nothing uses it yet."),
	}
	if _, v := versionWhere(p.next.Def, func(v version) bool { return v.Served && (v.Storage || servedVersions(p.next.Def) == 1) }); v != nil && schema.OfVersion(v) != nil {
		c.note, c.detail = phrase("is a new kind, in %s", p.next.Def.Spec.Group+"/"+v.Name), summary(schema.OfVersion(v).Description)
	}
	p.record(c)
}

// comparePresentation looks at what changes only the warnings and tables that clients show.
func (p *pair) comparePresentation(old, next *version, index int) {
	c := change{rule: CompatibleChange, source: versionPath(index) + ".deprecated", version: old.Name}
	switch {
	case next.Deprecated && !old.Deprecated:
		c.cause, c.what, c.note = "deprecated", phrase("deprecates version %s", old.Name), phrase("is deprecated in version %s", old.Name)
		c.detail, c.judgement = "Move manifests and clients to a newer version.", safeIn(finding.SectionDeprecated, "Requests still work, and get a warning.")
		if next.DeprecationWarning != nil {
			c.detail = asSentence(*next.DeprecationWarning)
		}
		p.record(c)
	case old.Deprecated && !next.Deprecated:
		c.cause, c.what, c.note = "undeprecated", phrase("no longer deprecates version %s", old.Name), phrase("is no longer deprecated in version %s", old.Name)
		c.judgement = safeIn(finding.SectionChanged, "Requests no longer get a warning.")
		p.record(c)
	}
	if !reflect.DeepEqual(columnsOf(old), columnsOf(next)) {
		p.record(change{
			rule: CompatibleChange, source: versionPath(index) + ".additionalPrinterColumns", version: old.Name, cause: "columns",
			what:      phrase("has other printer columns"),
			note:      phrase("shows other columns in %s", "kubectl get"),
			judgement: safeIn(finding.SectionChanged, "Only the table that kubectl prints changes."),
		})
	}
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
