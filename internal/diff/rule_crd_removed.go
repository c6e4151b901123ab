package diff

import (
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// CRDRemoved is the rule of a CRD that the new set lacks.
var CRDRemoved = finding.Rule{
	ID: "crd-removed", Severity: finding.Error,
	Summary: "A CRD is removed or renamed.",
	Doc: "A new cluster no longer serves the kind. Where the upgrade deletes the CRD, all of its objects go with it. " +
		"A CRD with another plural or group is another CRD, and starts empty.\n\n" +
		"Keep the CRD until its objects are migrated. If its file has only moved, name the new place too.",
}

// removed looks among the CRDs that are added for one that takes the place of this one.
func (p *pair) removed(added []*manifest.Document) {
	old := p.old.Def
	what := phrase("is removed")
	for _, d := range added {
		plural, group, _ := strings.Cut(d.Name, ".")
		if plural != old.Spec.Names.Plural && group != old.Spec.Group {
			continue
		}
		if names, err := namesOf(d); err == nil && names.Spec.Names.Kind == old.Spec.Names.Kind {
			what = phrase("is renamed to %s, which is another CRD", d.Name)
			break
		}
	}
	p.record(change{
		rule: CRDRemoved, source: ".metadata.name", cause: "removed", subject: old.Spec.Names.Kind + " CRD " + old.Name, what: what,
		judgement: breaking(finding.Stranded,
			"On a new cluster, requests for it get 404. Stored objects are stranded: no other CRD takes them over, and deleting this one deletes them."),
	})
}
