package crdnames

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// AmbiguousName is a word that kubectl gives to another CRD.
var AmbiguousName = finding.Rule{
	ID: "ambiguous-name", Severity: finding.Warning,
	Summary: "kubectl gives a name to a CRD of another group, or to a category.",
	Doc: "The server accepts equal names in different groups, and never checks categories. kubectl picks one meaning, mostly " +
		"without a word: a category first, then a plural or singular, then a short name, and among equals the group that sorts first.\n\n" +
		"Choose another name, or give the CRD a short name of its own and accept the finding.",
}

func customClash(m *CRD, w word, winner *CRD, as kube.Meaning) finding.Finding {
	f := m.finding(AmbiguousName, w.path, w.text, fmt.Sprintf("%s is also %s %s", w.description, roleOf(as, w.text), winner.Name),
		finding.Lines(fmt.Sprintf("%q lists %s.", "kubectl get "+w.text, listed(as, w.text)), reachAdvice(m, w)))
	for _, theirs := range wordsOf(winner) {
		if theirs.text == w.text && theirs.role == as.Role {
			f.Related = []finding.Place{winner.place(theirs.path, fmt.Sprintf("%s has the %s", winner.Name, theirs.description))}
			break
		}
	}
	return f
}
