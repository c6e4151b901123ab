package validate

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
)

// DuplicateObject is an object that the input has twice.
var DuplicateObject = finding.Rule{
	ID: "duplicate-object", Severity: finding.Warning,
	Summary: "Two documents are the same object.",
	Doc: "They have the same group, kind, namespace and name. kubectl apply lets the later one overwrite the earlier, and " +
		"kubectl create fails on it.\n\n" +
		"Rename or remove one. If they are alternatives that are never applied together, check them in separate runs. " +
		"In a repository of several clusters, or where kustomize sets the namespaces, ignore this rule in .namesake.yaml.",
}

func checkDuplicates(outcomes []*outcome) []finding.Finding {
	var findings []finding.Finding
	firsts := make(map[Identity]*outcome, len(outcomes))
	for _, r := range outcomes {
		first, ok := firsts[r.id]
		if !ok || r.id.name == "" {
			firsts[r.id] = r
			continue
		}
		const path = ".metadata.name"
		id := r.id
		f := DuplicateObject.At(r.origin.Position(path), fmt.Sprintf("%s %q is defined twice", id.kind, id.name),
			"Applied together, the later overwrites the earlier. Rename or remove one.")
		f.CRD, f.Path, f.Fingerprint = r.crd, path, finding.Fingerprint(f.Rule, r.crd, id.namespace, id.name)
		f.Related = []finding.Place{{Message: "the first", Position: first.origin.Position(path), CRD: r.crd, Path: path}}
		findings = append(findings, f)
	}
	return findings
}
