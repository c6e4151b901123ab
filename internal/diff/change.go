package diff

import (
	"cmp"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// change is one difference in one place. A rule fills in the first group of fields, and record the second.
type change struct {
	rule finding.Rule
	// what completes a sentence that starts with the subject: "now has maximum: 9".
	what finding.Phrase
	// note stands for what in release notes, where that would not serve. detail follows it there.
	note   finding.Phrase
	detail string
	// cause is equal for changes that one edit of a shared type would make. It ends up in fingerprints,
	// so the causes that have been released must never be spelled differently.
	cause string
	// partCauses are the causes of the changes that were merged into this one.
	partCauses []string
	judgement
	// source is the place in the manifest. version is "" for a change to all of them.
	source, version string
	// subject is what the message starts with. It is the kind, and the field if there is one, unless the rule names another.
	subject string

	// field is the path in an object, or "" for a change to the CRD as a whole.
	field          string
	origin         manifest.Origin
	crd, kind      string
	servedVersions int
}

// path is the place that the finding shows.
func (c *change) path() string { return cmp.Or(c.field, c.source) }

// judgement is what a rule has concluded about a change. The zero value is unproven, so no change is safe by omission.
type judgement struct {
	conclusion finding.Verdict
	// why is the argument for a safe change, the consequence of a break, or what keeps a change from being judged.
	why string
	// fate is that of stored objects, for a break that no witness shows.
	fate finding.Fate
	// section is the heading of a safe change in release notes. Without one, users have no need to hear of it.
	section finding.Section
	// onlyWarns is set for an unproven change whose outcome depends on the cluster, so that no author could settle it.
	onlyWarns bool
	// claims wait for a witness. Any one of them makes the change breaking.
	claims []*claim
}

func (j judgement) verdict() finding.Verdict { return cmp.Or(j.conclusion, finding.Unproven) }

func (j judgement) isSafe() bool { return j.conclusion == finding.Safe }

// safe is the judgement of a change that users would not notice.
func safe(why string) judgement { return judgement{conclusion: finding.Safe, why: why} }

// safeIn is the judgement of a safe change that belongs in release notes.
func safeIn(section finding.Section, why string) judgement {
	return judgement{conclusion: finding.Safe, why: why, section: section}
}

func breaking(fate finding.Fate, why string) judgement {
	return judgement{conclusion: finding.Breaking, why: why, fate: fate}
}

func unproven(why string) judgement { return judgement{why: why} }

func dependsOnCluster(why string) judgement { return judgement{why: why, onlyWarns: true} }

// claim says how an object would show a change to be a break.
type claim struct {
	*versionPair
	prove.Claim
	// fix says how to make the change without the break.
	fix string
}

// record adds a change, at a place in the new manifest or, if the CRD is removed, in the old one.
func (p *pair) record(c change) {
	side := cmp.Or(p.next, p.old)
	c.origin, c.crd, c.kind = side.Origin, side.Def.Name, side.Def.Spec.Names.Kind
	c.servedVersions = servedVersions(side.Def)
	if c.field == "" {
		c.cause = c.crd + " " + c.cause
	}
	if c.subject == "" {
		c.subject = c.kind
		if c.field != "" && c.field != "." {
			c.subject += " " + c.field
		}
	}
	p.changes = append(p.changes, &c)
}
