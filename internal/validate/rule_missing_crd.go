package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
)

// MissingCRD is an object that no CRD serves.
var MissingCRD = finding.Rule{
	ID: "missing-crd", Severity: finding.Error,
	Summary: "No CRD serves the object's kind and version.",
	Doc: "The object cannot be checked, and a cluster with only these CRDs answers \"no matches for kind\". " +
		"Objects of built-in kinds are skipped instead.\n\n" +
		"Correct apiVersion and kind, or add the CRD to --crds. To leave another project's kind unchecked, accept the finding " +
		"with Kind.group as its crd.",
}

// checkKnown reports whether a CRD serves the object.
func checkKnown(o *object, crds *Catalog) bool {
	if o.kind != nil && slices.Contains(o.kind.served, versionOf(o.doc)) {
		return true
	}
	path, group := ".apiVersion", groupOf(o.doc)
	message := fmt.Sprintf("no CRD defines kind %q in %q", o.doc.Kind, o.doc.APIVersion)
	help := "The object is not checked. Add its CRD to --crds."
	switch others := crds.byKind[o.doc.Kind]; {
	case o.kind != nil:
		message, help = fmt.Sprintf("%s does not serve version %q", o.kind.crdName, versionOf(o.doc)), "It serves no version."
		if len(o.kind.served) > 0 {
			help = "It serves " + strings.Join(o.kind.served, ", ") + "."
		}
	case crds.groups[group] != nil:
		path, help = ".kind", help+" "+suggest.Hint(o.doc.Kind, crds.groups[group])
	case len(others) == 1:
		help += fmt.Sprintf(" Did you mean the group %q?", others[0].group)
	default:
		help += " " + suggest.Hint(group, slices.Sorted(maps.Keys(crds.groups)))
	}
	f := MissingCRD.At(o.doc.Position(path), message, strings.TrimSpace(help))
	f.Path = path
	added := o.add(f)
	added.Fingerprint = finding.Fingerprint(added.Rule, added.CRD, added.Version)
	return false
}

// oncePerKind makes one finding of all the objects that lack the same CRD.
func oncePerKind(findings []finding.Finding) []finding.Finding {
	var out []finding.Finding
	firsts := map[string]int{}
	for _, f := range findings {
		if f.Rule == MissingCRD.ID {
			if first, ok := firsts[f.Fingerprint]; ok {
				out[first].Related = append(out[first].Related, finding.Place{Message: "another such object", Position: f.Position, Path: f.Path})
				continue
			}
			firsts[f.Fingerprint] = len(out)
		}
		out = append(out, f)
	}
	return out
}
