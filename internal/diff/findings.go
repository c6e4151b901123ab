package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
)

// group is the changes that have one cause, and make one finding.
type group []*change

type groupKey struct {
	rule, cause string
	verdict     finding.Verdict
}

func (c *change) groupKey() groupKey { return groupKey{c.rule.ID, c.cause, c.verdict()} }

func groupByCause(changes []*change) []group {
	var groups []group
	index := map[groupKey]int{}
	for _, c := range changes {
		k := c.groupKey()
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], c)
	}
	return groups
}

// evidence is a change whose claim the server's code has confirmed.
type evidence struct {
	change  *change
	claim   *claim
	witness *prove.Difference
}

// search returns nil if it finds no witness. The error says why a server could not work with one of the CRDs.
func (g group) search() (*evidence, error) {
	claimed := slices.DeleteFunc(slices.Clone(g), func(c *change) bool { return len(c.claims) == 0 })
	// The shallowest place has the smallest witness.
	slices.SortStableFunc(claimed, func(a, b *change) int { return a.depth() - b.depth() })
	var firstErr error
	for _, c := range claimed {
		for _, claim := range c.claims {
			witness, err := claim.Witness(claim.Claim)
			if witness != nil {
				return &evidence{c, claim, witness}, nil
			}
			firstErr = cmp.Or(firstErr, err)
		}
	}
	if firstErr == nil && len(claimed) > 0 {
		firstErr = claimed[0].claims[0].pair.compileError()
	}
	return nil, firstErr
}

func (g group) finding(withNotes bool) finding.Finding {
	shown, err := g.search()
	first := g[0]
	if shown != nil {
		first = shown.change
	}
	f := first.rule.At(first.origin.Position(first.source), first.subject+" "+plain(first.what), first.why)
	f.Source = first.source
	f.Verdict, f.StoredObjects, f.CRD, f.Version, f.Path = first.verdict(), first.fate, first.crd, first.version, first.path()
	var stored storedObjects
	switch {
	case shown != nil:
		stored = shown.storedObjects()
		f.Verdict, f.StoredObjects, f.Help = finding.Breaking, stored.fate, shown.outcome()+"\n"+stored.forAuthors+"\n"+shown.claim.fix
		f.Witness, f.OldWitness, f.Steps = shown.witness.Object, shown.witness.Replaced(), shown.witness.Steps
	case f.Verdict == finding.Safe:
		f.Severity = finding.Note
	case first.onlyWarns:
		f.Severity = finding.Warning
	case f.Verdict == finding.Unproven && err != nil:
		f.Help = "This change could not be judged, because a CRD does not compile:\n  " + err.Error()
	case f.Verdict == finding.Unproven:
		f.Help = cmp.Or(f.Help, "There is no proof that every old object still passes, and the search found none that fails.") +
			"\nJudge it by hand, and accept this finding if the change is safe."
	}

	// The places are part of the fingerprint, or accepting a break would hide the same one made elsewhere later.
	var places []string
	seen := map[string]bool{}
	for _, c := range slices.Concat(group{first}, g) {
		place := fmt.Sprint(c.crd, " ", c.version)
		if c.field != "" {
			place += " " + c.field
		}
		if seen[place] {
			continue
		}
		seen[place] = true
		places = append(places, place)
		if c != first {
			f.Related = append(f.Related, finding.Place{Position: c.origin.Position(c.source), CRD: c.crd, Version: c.version, Path: c.path(), Source: c.source})
		}
		if withNotes {
			f.ReleaseNotes = append(f.ReleaseNotes, c.releaseNotes(f.Verdict, stored)...)
		}
	}
	slices.Sort(places)
	fingerprint := func(cause string) string { return finding.Fingerprint(append([]string{f.Rule, cause}, places...)...) }
	f.Fingerprint = fingerprint(first.cause)
	for _, cause := range first.partCauses {
		f.FormerFingerprints = append(f.FormerFingerprints, fingerprint(cause))
	}
	return f
}
