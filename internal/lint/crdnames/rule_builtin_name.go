package crdnames

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// BuiltinName is a word that kubectl knows for both a CRD and a built-in resource.
var BuiltinName = finding.Rule{
	ID: "builtin-name", Severity: finding.Warning,
	Summary: "kubectl gives a name to a built-in resource, or takes it from one.",
	Doc: "The server does not compare names across groups, but kubectl must pick one meaning for each word. A category beats a plural " +
		"or singular, which beats a short name, and ties go to built-in resources. So either the name does not reach the CRD, or " +
		"installing the CRD changes what a familiar command does for everyone in the cluster.\n\n" +
		"Choose another name. If the kind is released and cannot change, give it a short name of its own and accept the finding.",
}

func builtinClash(m *CRD, w word, rival kube.Meaning, wins bool) finding.Finding {
	command := fmt.Sprintf("%q", "kubectl get "+w.text)
	message := fmt.Sprintf("%s is also %s the built-in %s", w.description, roleOf(rival, w.text), rival.Resource)
	help := finding.Lines(fmt.Sprintf("%s lists %s, not this CRD.", command, listed(rival, w.text)), reachAdvice(m, w))
	if wins {
		help = finding.Lines(fmt.Sprintf("Once this CRD is installed, %s lists it instead of %s, for everyone in the cluster.", command, rival.Resource),
			"Choose another name.")
	}
	if since := rival.Resource.Since; since > kube.Oldest {
		help = finding.Lines(fmt.Sprintf("The clash starts with Kubernetes %s, which added %s.", since, rival.Resource), help)
	}
	return m.finding(BuiltinName, w.path, w.text, message, help)
}
