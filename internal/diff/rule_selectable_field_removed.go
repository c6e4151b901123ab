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
			p.add(SelectableFieldRemoved, finding.Breaking, source, old.Name, field.JSONPath, "can no longer be selected by "+field.JSONPath,
				fmt.Sprintf("Lists and watches with that selector get \"field label not supported: %s\". Stored objects are forgiven.", strings.TrimPrefix(field.JSONPath, ".")))
		}
	}
	for _, field := range next.SelectableFields {
		if !slices.Contains(old.SelectableFields, field) {
			p.note(source, old.Name, "selectable "+field.JSONPath, "can now be selected by "+field.JSONPath, "Other requests are not affected.")
		}
	}
}
