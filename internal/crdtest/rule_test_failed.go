package crdtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// TestFailed is a write that does not fare as its comments say.
var TestFailed = finding.Rule{
	ID: "test-failed", Severity: finding.Error,
	Summary: "The server does not answer a test case as its comments expect.",
	Doc: "A document without a comment must be accepted. With \"# want: TEXT\" it must be refused, and with \"# warn: TEXT\" it must be " +
		"accepted with a warning, in both cases with TEXT in a message.\n\n" +
		"Either the CRD does not say what you meant, or the test is out of date.",
}

// compare returns a finding for each expectation of the step that the answer does not meet.
func compare(s *step, a answer) []finding.Finding {
	var findings []finding.Finding
	fail := func(position finding.Position, message, help string) {
		findings = append(findings, a.finding(TestFailed, s, position, message, help))
	}
	switch isRefused := len(a.refusals) > 0; {
	case isRefused && len(s.wants) == 0:
		fail(s.doc.Position(cmp.Or(a.path, ".metadata.name")), "is refused, and the test expects it to be accepted", quote("The server says:", a.refusals))
	case !isRefused && len(s.wants) > 0:
		fail(s.wants[0].position, "is accepted, and the test expects a refusal", quote("The server only warns:", a.warnings))
	default:
		for _, want := range unmet(s.wants, a.refusals) {
			fail(want.position, fmt.Sprintf("is refused, but not with %q", want.text), quote("The server says:", a.refusals))
		}
		for _, warn := range unmet(s.warns, a.warnings) {
			fail(warn.position, fmt.Sprintf("is accepted without a warning that has %q", warn.text), quote("The server warns:", a.warnings))
		}
	}
	return findings
}

func unmet(expectations []expectation, messages []string) []expectation {
	return slices.DeleteFunc(slices.Clone(expectations), func(e expectation) bool {
		return slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(message, e.text) })
	})
}

// quote returns the messages under a heading, each on one line, or "" if there are none.
func quote(heading string, messages []string) string {
	if len(messages) == 0 {
		return ""
	}
	for _, message := range messages {
		heading += "\n  " + strings.ReplaceAll(message, "\n", `\n`)
	}
	return heading
}
