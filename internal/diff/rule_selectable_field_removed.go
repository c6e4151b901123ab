package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// SelectableFieldRemoved is the rule of selectableFields.
var SelectableFieldRemoved = finding.Rule{
	ID: "selectable-field-removed", Severity: finding.Error,
	Summary: "A field can no longer be used in a field selector.",
	Doc:     "Lists and watches that select by it are refused.\n\nKeep it in selectableFields.",
}

func (p *pair) compareSelectableFields(old, next *version, index int) {
	source := versionPath(index) + ".selectableFields"
	for _, field := range old.SelectableFields {
		if !slices.Contains(next.SelectableFields, field) {
			p.record(change{
				rule: SelectableFieldRemoved, source: source, version: old.Name, cause: field.JSONPath,
				what: phrase("can no longer be selected by %s", field.JSONPath),
				judgement: breaking(finding.Forgiven,
					fmt.Sprintf(`Lists and watches with that selector get "field label not supported: %s".`, strings.TrimPrefix(field.JSONPath, "."))+untouched),
			})
		}
	}
	for _, field := range next.SelectableFields {
		if !slices.Contains(old.SelectableFields, field) {
			p.record(change{
				rule: CompatibleChange, source: source, version: old.Name, cause: "selectable " + field.JSONPath,
				what:      phrase("can now be selected by %s", field.JSONPath),
				judgement: safeIn(finding.SectionAdded, "Other requests are not affected."),
			})
		}
	}
}
