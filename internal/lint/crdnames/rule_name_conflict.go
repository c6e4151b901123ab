package crdnames

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// NameConflict is a name that the naming controller would not grant.
var NameConflict = finding.Rule{
	ID: "name-conflict", Severity: finding.Error,
	Summary: "Two CRDs of one group need the same name.",
	Doc: "Within a group, plurals, singulars and short names must all differ, and so must kinds and list kinds. Defaults count. " +
		"kubectl apply exits 0 on a conflict, but the loser gets NamesAccepted=False: a new CRD is never served, and an " +
		"established one keeps its old names.\n\n" +
		"With --installed, the upgrade is simulated. That also finds a name that is never released, because its CRD is no longer " +
		"in the manifests or two CRDs swap names, and a refusal that the server never clears.",
}

func checkConflicts(set *nameSet) []finding.Finding {
	// Two CRDs of one kind clash in the singular and the list kind as well. That is one cause.
	sameKind := map[[2]string]bool{}
	for _, c := range set.conflicts {
		if c.Wanted.Field == kube.Kind && c.Holder.Field == kube.Kind {
			sameKind[[2]string{c.Wanted.CRD, c.Holder.CRD}] = true
		}
	}
	var findings []finding.Finding
	for _, c := range set.conflicts {
		loser := set.appliedByName[c.Wanted.CRD]
		echo := c.Wanted.Field == c.Holder.Field && (c.Wanted.Field == kube.Singular || c.Wanted.Field == kube.ListKind)
		switch {
		case echo && sameKind[[2]string{c.Wanted.CRD, c.Holder.CRD}]:
		case loser == nil:
			findings = append(findings, set.installedLoser(c)...)
		case c.Stale:
			findings = append(findings, staleRefusal(loser, c))
		case c.Wanted.CRD == c.Holder.CRD && c.Wanted.Field == kube.ShortName && !c.Lingering:
			// That is NameConflictOnUpdate.
		default:
			findings = append(findings, set.conflict(loser, c))
		}
	}
	return findings
}

func (set *nameSet) conflict(loser *CRD, c kube.NameConflict) finding.Finding {
	holder := cmp.Or(set.appliedByName[c.Holder.CRD], set.installedByName[c.Holder.CRD])
	owner := c.Holder.CRD
	if holder == loser {
		owner = "this same CRD"
	}
	message := fmt.Sprintf("%s is already %s of %s", loser.describe(c.Wanted), withArticle(c.Holder.Field), owner)
	fix := "Change one of the two names."
	switch {
	case c.Lingering:
		holder = cmp.Or(set.installedByName[c.Holder.CRD], holder)
		message = fmt.Sprintf("%s is still %s of %s in the cluster", loser.describe(c.Wanted), withArticle(c.Holder.Field), owner)
		fix = "A name is released only when its replacement is accepted, so a swap never completes. Free the name in one release, and take it in the next."
	case set.appliedByName[c.Holder.CRD] == nil:
		fix = fmt.Sprintf("%s is installed and not among these files, and applying them does not delete it. Delete it first, or choose another name.", c.Holder.CRD)
	case holder == loser:
		fix = "A fresh cluster accepts this, but an update cannot repeat a name that the CRD holds in another field. Choose another name."
	case loser.isDerived(c.Wanted):
		fix = fmt.Sprintf("Set spec.names.%s to another name, or change the other CRD's.", c.Wanted.Field)
	}
	f := loser.finding(NameConflict, loser.pathOf(c.Wanted), c.Wanted.Name+" "+c.Holder.CRD, message, finding.Lines(consequence(c), racy(c), fix))
	f.Related = []finding.Place{holder.place(holder.pathOf(c.Holder), fmt.Sprintf("%s has the %s", c.Holder.CRD, holder.describe(c.Holder)))}
	return f
}

// installedLoser reports a CRD that is not in the input, and waits for a name that one in the input has.
// The cluster is no worse off for the upgrade.
func (set *nameSet) installedLoser(c kube.NameConflict) []finding.Finding {
	holder, loser := set.appliedByName[c.Holder.CRD], set.installedByName[c.Wanted.CRD]
	if holder == nil || !slices.Contains(kube.Claims(holder.Name, holder.Spec.Names), c.Holder) {
		return nil
	}
	f := holder.finding(NameConflict, holder.pathOf(c.Holder), c.Holder.Name+" "+loser.Name,
		fmt.Sprintf("%s is also %s of the installed %s", holder.describe(c.Holder), withArticle(c.Wanted.Field), loser.Name),
		finding.Lines(loser.Name+" has NamesAccepted=False, and keeps it after this upgrade.", "Change one of the two names, or delete that CRD."))
	f.Severity = finding.Warning
	f.Related = []finding.Place{loser.place(loser.pathOf(c.Wanted), fmt.Sprintf("%s asks for the %s", loser.Name, loser.describe(c.Wanted)))}
	return []finding.Finding{f}
}

func staleRefusal(m *CRD, c kube.NameConflict) finding.Finding {
	return m.finding(NameConflict, ".spec.names", "", "the installed CRD has NamesAccepted=False, and these names do not clear it", finding.Lines(
		consequence(c), racy(c),
		"The server skips a CRD whose spec.names equal its accepted names. Make one more change to them, such as adding a category."))
}

func consequence(c kube.NameConflict) string {
	if c.Served {
		return fmt.Sprintf("kubectl apply succeeds, but %s is left with NamesAccepted=False, and is served under its old names.", c.Wanted.CRD)
	}
	return fmt.Sprintf("kubectl apply succeeds, but %s is left with NamesAccepted=False, and is never served.", c.Wanted.CRD)
}

func racy(c kube.NameConflict) string {
	if c.Racy {
		return "Whether this happens depends on the order in which the server handles the CRDs."
	}
	return ""
}

func withArticle(field kube.NameField) string {
	if field == kube.ShortName {
		return "a " + fieldWords[field]
	}
	return "the " + fieldWords[field]
}
