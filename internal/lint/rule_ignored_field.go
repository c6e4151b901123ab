package lint

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// IgnoredField is an unknown keyword in a place that strict decoding does not reach.
var IgnoredField = finding.Rule{
	ID: "ignored-field", Severity: finding.Warning,
	Summary: "The server drops an unknown schema keyword without a word.",
	Doc: "Strict validation does not reach the schemas under items and additionalProperties. A misspelt keyword there is dropped, " +
		"and the constraint that it was meant to be is never enforced.\n\n" +
		"Correct the keyword, or remove it.",
}

func reportIgnored(s *subject, fault manifest.Fault) {
	reportUnknownField(s, IgnoredField, fault, "The server drops it without a warning, so it has no effect.")
}

func reportUnknownField(s *subject, rule finding.Rule, fault manifest.Fault, consequence string) {
	f := s.at(rule, fault.Path, fault.Message, finding.Lines(consequence, suggest.Hint(fault.Key, fault.Known)))
	f.Position = s.doc.KeyPosition(fault.Path)
	s.add(f, "unknown-field", fault.Key, withoutVersion(fault.Path))
}
