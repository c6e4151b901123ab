package scan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/derive"
)

// UnknownName is the rule for a name that scan cannot follow.
var UnknownName = finding.Rule{
	ID: "unknown-name", Severity: finding.Note,
	Summary: "The code uses a name that scan cannot turn into a template.",
	Doc: "Scan lists the place and does not guess. No limit follows from the name unless you declare it.\n\n" +
		"If it comes from a resource, write its marker by hand. If a function of yours builds many such names, " +
		"describe the function once under scan.helpers in .namesake.yaml.",
}

func checkUnknowns(unknowns []derive.Unknown) []finding.Finding {
	var findings []finding.Finding
	for _, u := range unknowns {
		help := "If it comes from a resource, write its marker by hand."
		if u.Func != "" {
			help = "Write its marker by hand, or describe the function under scan.helpers in .namesake.yaml, with template, join or sprintf:\n- func: " + u.Func
		}
		f := UnknownName.At(u.Position, fmt.Sprintf("unknown %s: %s", nounFor(cmp.Or(u.Target, "child")), u.Reason), help)
		f.Fingerprint = finding.Fingerprint(f.Rule, u.Target, u.Reason)
		findings = append(findings, f)
	}
	return findings
}

var nouns = map[string]string{
	"LabelValue": "label value", "LabelKey": "label key", "AnnotationKey": "annotation key", "Finalizer": "finalizer",
	"ContainerName": "container name", "VolumeName": "volume name", "PortName": "port name", "ServicePortName": "Service port name",
	"Hostname": "hostname", "EnvVarName": "variable name", "ConfigMapKey": "data key", "Subdomain": "object name", "IndexedJob": "Job name",
}

// nounFor returns what to call a name for a target in a sentence.
func nounFor(as string) string {
	kind, _, _ := strings.Cut(as, ".")
	return cmp.Or(nouns[as], kind+" name")
}
