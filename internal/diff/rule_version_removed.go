package diff

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
)

// VersionRemoved is the rule of a version that is no longer served, or no longer there.
var VersionRemoved = finding.Rule{
	ID: "version-removed", Severity: finding.Error,
	Summary: "A version is removed, or no longer served.",
	Doc: "Requests to the version get 404. If objects were ever stored in it, the server refuses the new CRD until they are rewritten " +
		"and the version is taken out of status.storedVersions.\n\n" +
		"Deprecate a version in one release, stop serving it in a later one, and remove it after storage is migrated. " +
		"That last step is a warning, because the files cannot tell what a cluster has stored.",
}

const notFound = "Requests to it get 404. "

func (p *pair) versionUnserved(old *version, index int) {
	j := breaking(finding.Forgiven, notFound+"Stored objects are forgiven: the other versions still serve them.")
	if servedVersions(p.next.Def) == 0 {
		j = breaking(finding.Stranded, notFound+"Stored objects are stranded: no version serves them any more.")
	}
	p.record(change{
		rule: VersionRemoved, source: versionPath(index) + ".served", version: old.Name, cause: "unserved " + old.Name,
		what: phrase("no longer serves version %s", old.Name), note: phrase("is no longer served as %s", old.Name), judgement: j,
	})
}

func (p *pair) versionRemoved(old *version) {
	name := old.Name
	migrate := "On a cluster that has ever stored it, first rewrite all objects, and take " + name + " out of the CRD's status.storedVersions."
	c := change{rule: VersionRemoved, source: ".spec.versions", version: name, cause: "removed " + name, note: phrase("loses version %s", name)}
	c.detail = upgradeSteps[VersionRemoved.ID] + " " + migrate
	switch {
	case old.Storage || slices.Contains(p.old.storedVersions, name):
		c.what = phrase("loses version %s, in which objects are stored", name)
		c.judgement = breaking(finding.Stranded, notFound+"A cluster that has the old CRD refuses the new one, because status.storedVersions lists "+name+".\n"+
			"Stored objects are stranded in it. Keep it with storage: false until all are rewritten.")
	case old.Served:
		c.what = c.note
		c.judgement = breaking(finding.Forgiven, notFound+"Stored objects are forgiven, but a cluster whose status.storedVersions still lists "+name+" refuses the new CRD.")
	case len(p.old.storedVersions) > 0:
		c.what = phrase("loses version %s, which was neither served nor stored", name)
		c.judgement = safe("No client can be using it, and the old CRD's status.storedVersions does not list it.")
	default:
		c.what, c.detail = phrase("loses version %s, which was no longer served", name), migrate
		c.judgement = dependsOnCluster("A cluster that stored it in any earlier release refuses the new CRD while status.storedVersions lists " + name + ".\n" +
			"Make sure that an earlier release has migrated storage, or say in the release notes how to do that.")
	}
	p.record(c)
}
