package validate

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
)

// NoStoredObject is an --old that played no part.
var NoStoredObject = finding.Rule{
	ID: "no-stored-object", Severity: finding.Warning,
	Summary: "No object of --old is among those checked, so no update was checked.",
	Doc: "An object is checked as an update only if --old has one of the same group, kind, namespace and name. " +
		"Otherwise it is checked as a create, on which transition rules do not run.\n\n" +
		"Give both sides the same name and namespace. An object without a namespace is in \"default\".",
}

func checkMatched(outcomes []*outcome, stored *Store) []finding.Finding {
	if stored == nil || stored.Len() == 0 || len(outcomes) == 0 || slices.ContainsFunc(outcomes, func(o *outcome) bool { return o.updated }) {
		return nil
	}
	f := NoStoredObject.At(stored.first.Position(".metadata.name"), "no object of --old has the kind, namespace and name of one that is checked",
		"All were checked as creates, so no transition rule ran.")
	f.Path = ".metadata.name"
	return []finding.Finding{f}
}
