package crdtest

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
)

// AccidentalRefusal is a case that expects any refusal, and gets one that says nothing about the CRD's validation.
var AccidentalRefusal = finding.Rule{
	ID: "accidental-refusal", Severity: finding.Warning,
	Summary: "A test case with an empty \"# want:\" is refused only because it has an unknown field.",
	Doc: "An unknown field ends the request before any validation, so the case would still pass without the rule that it is meant to test.\n\n" +
		"Correct the field's name. If the unknown field is the point of the case, write \"# want: unknown field\".",
}

func checkAccidentalRefusal(s *step, a answer) []finding.Finding {
	if !a.hasUnknownField || len(s.wants) == 0 || slices.ContainsFunc(s.wants, func(want expectation) bool { return want.text != "" }) {
		return nil
	}
	return []finding.Finding{a.finding(AccidentalRefusal, s, s.doc.Position(a.path), "is refused before any validation, so this case tests no rule",
		finding.Lines(quote("The server says:", a.refusals), `Correct the name, or write "# want: unknown field".`))}
}
