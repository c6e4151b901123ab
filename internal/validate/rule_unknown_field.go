package validate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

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
		o.report(UnknownField, "."+path, fmt.Sprintf("unknown field %q", path), help).Position = o.doc.KeyPosition(path)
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
	crd, err := o.kind.definition()
	if err != nil || len(steps) == 0 {
		return ""
	}
	version := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == versionOf(o.doc) })
	schema := crd.Spec.Versions[version].Schema.OpenAPIV3Schema
	for _, step := range steps[:len(steps)-1] {
		switch property, declared := schema.Properties[step]; {
		case declared:
			schema = &property
		case schema.Items != nil && schema.Items.Schema != nil:
			schema = schema.Items.Schema
		case schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil:
			schema = schema.AdditionalProperties.Schema
		default:
			return ""
		}
	}
	return suggest.Hint(steps[len(steps)-1], slices.Sorted(maps.Keys(schema.Properties)))
}
