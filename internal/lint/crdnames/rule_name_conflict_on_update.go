package crdnames

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// NameConflictOnUpdate is a short name that only a fresh cluster accepts.
var NameConflictOnUpdate = finding.Rule{
	ID: "name-conflict-on-update", Severity: finding.Error,
	Summary: "A short name repeats its own CRD's singular or plural.",
	Doc: "A new CRD is not compared with itself, so this passes every test on a fresh cluster. A cluster that already has the CRD " +
		"without that short name refuses the whole list of short names, and sets NamesAccepted=False.\n\n" +
		"Remove the short name: kubectl takes the singular and the plural anyway. If --installed shows that the cluster holds " +
		"the short name already, this is only a warning.",
}

func checkOwnShortNames(set *nameSet) []finding.Finding {
	refused := map[kube.Claim]bool{}
	for _, c := range set.conflicts {
		refused[c.Wanted] = true
	}
	var findings []finding.Finding
	for _, m := range set.applied {
		names := m.Spec.Names
		for i, name := range names.ShortNames {
			if name != names.Singular && name != names.Plural || slices.Index(names.ShortNames, name) < i {
				continue
			}
			repeated := kube.Singular
			if name != names.Singular {
				repeated = kube.Plural
			}
			claim := kube.Claim{CRD: m.Name, Field: kube.ShortName, Index: i, Name: name}
			severity, outcome := finding.Error, "A fresh cluster accepts this. A cluster that has the CRD without this short name sets NamesAccepted=False."
			if old := set.installedByName[m.Name]; old != nil && !refused[claim] && slices.Contains(old.Spec.Names.ShortNames, name) {
				severity, outcome = finding.Warning, "This cluster holds the short name already. One that has the CRD without it would set NamesAccepted=False."
			}
			f := m.finding(NameConflictOnUpdate, m.pathOf(claim), name, fmt.Sprintf("short name %q is also this CRD's %s", name, fieldWords[repeated]),
				finding.Lines(outcome, fmt.Sprintf("Remove the short name: %q works without it.", "kubectl get "+name)))
			f.Severity = severity
			findings = append(findings, f)
		}
	}
	return findings
}
