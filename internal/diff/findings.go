package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
)

// cause is the changes that make one finding.
type cause []*change

func groupByCause(changes []*change) []cause {
	type key struct {
		rule, cause string
		verdict     finding.Verdict
	}
	var causes []cause
	index := map[key]int{}
	for _, c := range changes {
		k := key{c.rule.ID, c.cause, c.verdict}
		i, seen := index[k]
		if !seen {
			i, index[k], causes = len(causes), len(causes), append(causes, nil)
		}
		causes[i] = append(causes[i], c)
	}
	return causes
}

// maxSearches is how many places of one cause are searched for a witness.
const maxSearches = 4

const unproven = "No argument shows that every old object still passes, and the search found none that fails.\n" +
	"Judge it by hand. Then accept it, or let all such findings pass with --fail-on=breaking."

func (places cause) finding() finding.Finding {
	first, verdict, help := places[0], places[0].verdict, places[0].why
	fate := cmp.Or(first.fate, finding.Forgiven)
	var shown *prove.Difference
	if first.claim != nil {
		help = unproven
		// The shallowest place has the smallest witness.
		candidates := slices.SortedStableFunc(slices.Values(places), func(a, b *change) int { return len(a.claim.At) - len(b.claim.At) })
		for _, c := range candidates[:min(len(candidates), maxSearches)] {
			// A CRD that no server can work with has a finding of its own.
			shown, _ = c.claim.Witness(c.claim.Claim)
			if shown != nil {
				first, verdict = c, finding.Breaking
				fate, help = c.claim.explain(shown)
				break
			}
		}
	}
	f := first.rule.At(first.origin.Position(first.source), first.subject+" "+first.what, help)
	f.Verdict, f.CRD, f.Version, f.Path = verdict, first.crd, first.version, first.path
	switch verdict {
	case finding.Safe:
		f.Severity = finding.Note
	case finding.Breaking:
		f.StoredObjects = fate
	}
	if shown != nil {
		f.Witness, f.OldWitness = shown.Object, shown.Before
		if f.OldWitness == nil && first.claim.InStatus(first.claim.Claim) && !first.claim.SkipStatus && f.Witness["status"] != nil {
			f.OldWitness = maps.Clone(f.Witness)
			delete(f.OldWitness, "status")
		}
	}
	// The places are part of the fingerprint, or accepting a break would hide the same one made elsewhere later.
	var identities []string
	seen := map[string]bool{}
	for _, c := range slices.Concat(cause{first}, places) {
		identity := fmt.Sprint(c.crd, " ", c.version)
		if c.path != c.source {
			identity += " " + c.path
		}
		if seen[identity] {
			continue
		}
		seen[identity], identities = true, append(identities, identity)
		if c != first {
			f.Related = append(f.Related, finding.Place{Position: c.origin.Position(c.source), CRD: c.crd, Version: c.version, Path: c.path})
		}
	}
	slices.Sort(identities)
	f.Fingerprint = finding.Fingerprint(append([]string{f.Rule, first.cause}, identities...)...)
	return f
}
