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
		"Deprecate a version in one release, stop serving it in a later one, and remove it after storage is migrated.",
}

// versionGone reports whether there is nothing to compare for a version, and why if that is news.
func (p *pair) versionGone(old, next *version, index int) bool {
	const notFound = "Requests to it get 404. "
	switch stored := slices.Contains(p.old.Def.Status.StoredVersions, old.Name) || old.Storage; {
	case next != nil && old.Served && !next.Served:
		c := p.add(VersionRemoved, finding.Breaking, versionPath(index)+".served", old.Name, "unserved "+old.Name, "no longer serves version "+old.Name,
			notFound+"Stored objects are forgiven: the other versions still serve them.")
		if !slices.ContainsFunc(p.next.Def.Spec.Versions, func(v version) bool { return v.Served }) {
			c.fate, c.why = finding.Stranded, notFound+"Stored objects are stranded: no version serves them any more."
		}
	case next != nil:
		return !old.Served
	case stored:
		p.add(VersionRemoved, finding.Breaking, ".spec.versions", old.Name, "removed "+old.Name, "loses version "+old.Name+", in which objects are stored",
			notFound+"A cluster that has the old CRD refuses the new one, because status.storedVersions lists "+old.Name+".\n"+
				"Stored objects are stranded in it. Keep it with storage: false until all are rewritten.").fate = finding.Stranded
	case old.Served:
		p.add(VersionRemoved, finding.Breaking, ".spec.versions", old.Name, "removed "+old.Name, "loses version "+old.Name,
			notFound+"Stored objects are forgiven, but a cluster whose status.storedVersions still lists "+old.Name+" refuses the new CRD.")
	default:
		p.add(VersionRemoved, finding.Safe, ".spec.versions", old.Name, "removed "+old.Name, "loses version "+old.Name+", which was neither served nor stored",
			"No client can be using it. A cluster that stored it in an earlier release must have taken it out of status.storedVersions.")
	}
	return true
}
