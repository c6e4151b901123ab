package diff

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// change is one difference in one place.
type change struct {
	rule finding.Rule
	// subject and what are the two halves of the message: ".spec.size" and "now has maximum: 9".
	subject, what string
	// cause is equal for changes that one edit of a shared type would make. It ends up in fingerprints,
	// so it is made of facts about the schemas, never of wording.
	cause string

	// verdict is Unproven while a claim waits for its witness.
	verdict finding.Verdict
	// why is the argument for a safe change, or the consequence of a break that no object can show.
	why string
	// fate is for a break that no object can show. It is Forgiven if left out.
	fate  finding.Fate
	claim *claim

	origin manifest.Origin
	// source is the place in the manifest. path is what the finding shows: that, or a place in an object.
	source, path string
	crd, version string
}

// claim says how an object would show a change to be a break.
type claim struct {
	*versions
	prove.Claim
	// fix says how to make the change without the break.
	fix string
}

// add records a change to the resource as a whole, at a place in the new manifest.
func (p *pair) add(rule finding.Rule, verdict finding.Verdict, source, version, cause, what, why string) *change {
	side := p.next
	if side == nil {
		side = p.old
	}
	c := &change{
		rule: rule, subject: side.Def.Spec.Names.Kind, what: what, cause: side.Def.Name + " " + cause, verdict: verdict, why: why,
		origin: side.Origin, source: source, path: source, crd: side.Def.Name, version: version,
	}
	p.changes = append(p.changes, c)
	return c
}
