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
		"without a word: a category first, then a plural or singular, then a short name, and among equals the group that sorts first. " +
		"With --installed, the CRDs of the cluster count too.\n\n" +
		"Choose another name, or give the CRD a short name of its own and accept the finding.",
}

func customClash(m *CRD, w word, winner *CRD, as kube.Meaning) finding.Finding {
	f := m.finding(AmbiguousName, w.path, w.text, fmt.Sprintf("%s is also %s %s", w.description, roleOf(as, w.text), winner.Name),
		finding.Lines(fmt.Sprintf("%q lists %s.", "kubectl get "+w.text, listed(as, w.text)), reachAdvice(m, w)))
	theirs := winningWord(winner, w, as)
	f.Related = []finding.Place{winner.place(theirs.path, fmt.Sprintf("%s has the %s", winner.Name, theirs.description))}
	return f
}

// takenFromInstalled is the clash from the winner's side, where the loser is not among the files.
func takenFromInstalled(m *CRD, w word, installed *CRD, theirs word) finding.Finding {
	f := m.finding(AmbiguousName, w.path, w.text+" "+installed.Name,
		fmt.Sprintf("%s is also the %s of the installed %s", w.description, theirs.description, installed.Name),
		finding.Lines(fmt.Sprintf("Once this CRD is installed, %q no longer lists %s.", "kubectl get "+w.text, installed.Name), "Choose another name."))
	f.Related = []finding.Place{installed.place(theirs.path, fmt.Sprintf("%s has the %s", installed.Name, theirs.description))}
	return f
}

// winningWord returns the winner's word that is spelt like the loser's.
func winningWord(winner *CRD, lost word, as kube.Meaning) word {
	for _, w := range wordsOf(winner) {
		if w.text == lost.text && w.role == as.Role {
			return w
		}
	}
	return word{text: lost.text, description: fmt.Sprintf("name %q", lost.text), path: ".spec.names"}
}
