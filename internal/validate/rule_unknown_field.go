package validate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
)

// UnknownField is a field that the schema does not declare.
var UnknownField = finding.Rule{
	ID: "unknown-field", Severity: finding.Error,
	Summary: "The object has a field that its CRD does not declare.",
	Doc: "With strict field validation, which is kubectl's default, the server refuses the object. For other clients it drops the field, " +
		"and the value is lost. A live object loses the field as soon as the CRD does.\n\n" +
		"Correct the name or the indentation, or declare the field.",
}

func reportUnknown(o *object, pruned []string) {
	for _, path := range pruned {
		help := "The server refuses it from kubectl, and drops it for most other clients."
		if hint := fieldHint(o, path); hint != "" {
			help += "\n" + hint
		}
		f := o.at(UnknownField, "."+path, fmt.Sprintf("unknown field %q", path), help)
		f.Position = o.doc.KeyPosition(path)
		o.add(o.withReleased(f, f.Path, fmt.Sprintf(releasedUnknownField, path)))
	}
}

var (
	pathStep       = regexp.MustCompile(`\[\d+\]|[^.\[]+`)
	metadataFields = []string{"name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences"}
)

func fieldHint(o *object, path string) string {
	if name, ok := strings.CutPrefix(path, "metadata."); ok {
		return suggest.Hint(name, metadataFields)
	}
	steps := pathStep.FindAllString(path, -1)
	if len(steps) == 0 {
		return ""
	}
	parent := o.schema()
	for _, step := range steps[:len(steps)-1] {
		parent = childByName(parent, step)
	}
	if parent == nil {
		return ""
	}
	return suggest.Hint(steps[len(steps)-1], slices.Sorted(maps.Keys(parent.Properties)))
}
