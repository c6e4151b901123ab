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
		"All objects of unknown API groups are one finding. A kind, version or group that looks misspelt has its own.\n\n" +
		"Correct apiVersion and kind, or add the CRD to --crds. To leave other projects' kinds unchecked, ignore this rule in " +
		".namesake.yaml. There, a missing CRD goes by the name Kind.group.",
}

// checkKnown reports whether a CRD serves the object.
func checkKnown(o *object, crds *Catalog) bool {
	if o.kind != nil && slices.Contains(o.kind.served, versionOf(o.doc)) {
		return true
	}
	path, group := ".apiVersion", groupOf(o.doc)
	message := fmt.Sprintf("no CRD defines kind %q in %q", o.doc.Kind, o.doc.APIVersion)
	help := "The object is not checked. Add its CRD to --crds."
	looksMisspelt := true
	switch others := crds.byKind[o.doc.Kind]; {
	case o.kind != nil:
		message, help = fmt.Sprintf("%s does not serve version %q", o.kind.crdName, versionOf(o.doc)), "It serves no version."
		if len(o.kind.served) > 0 {
			help = "It serves " + strings.Join(o.kind.served, ", ") + "."
		}
	case crds.groups[group] != nil:
		path, help = ".kind", help+" "+suggest.Hint(o.doc.Kind, crds.groups[group])
	case len(others) == 1 && !strings.Contains(group, "."):
		help += fmt.Sprintf(" Did you mean the group %q?", others[0].group)
	default:
		hint := suggest.Hint(group, slices.Sorted(maps.Keys(crds.groups)))
		looksMisspelt = hint != ""
		if hint == "" && len(others) == 1 {
			hint = fmt.Sprintf("The group %q has a kind of that name.", others[0].group)
		}
		help += " " + hint
	}
	f := MissingCRD.At(o.doc.Position(path), message, strings.TrimSpace(help))
	f.Path = path
	if fingerprint := o.addForKind(f); looksMisspelt {
		o.aboutKind = fingerprint
	}
	return false
}
