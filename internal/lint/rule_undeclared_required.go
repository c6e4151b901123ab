package lint

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// UndeclaredRequired is a required field that pruning removes.
var UndeclaredRequired = finding.Rule{
	ID: "undeclared-required", Severity: finding.Warning,
	Summary: "A required field is not declared.",
	Doc: "The server prunes fields that the schema does not declare before it looks for required ones. So no object can have the field, " +
		"and every object that has its parent is refused.\n\n" +
		"Correct the name, declare the field, or take it off the list.",
}

func checkRequired(s *subject, v liveVersion, n *schema.Node) {
	if n.Type != "object" {
		return
	}
	checkRequiredList(s, v, n, n.Required, "", "The server prunes the field first, so %s can never be valid.")
	for keyword, branches := range map[string][]apiextensionsv1.JSONSchemaProps{".allOf": n.AllOf, ".anyOf": n.AnyOf, ".oneOf": n.OneOf} {
		for i := range branches {
			checkRequiredList(s, v, n, branches[i].Required, fmt.Sprintf("%s[%d]", keyword, i), "The server prunes the field first, so %s can never match this branch.")
		}
	}
}

// checkRequiredList reports the names in the list under n's branch. consequence has a verb for the node's field.
func checkRequiredList(s *subject, v liveVersion, n *schema.Node, required []string, branch, consequence string) {
	hints := 0
	for i, name := range required {
		if _, declared := n.Properties[name]; declared || keepsUndeclared(n) || isResource(n) && slices.Contains(resourceFields, name) {
			continue
		}
		hint := ""
		hints++
		if hints <= maxHints {
			hint = suggest.Hint(name, slices.Sorted(maps.Keys(n.Properties)))
		}
		s.report(UndeclaredRequired, fmt.Sprintf("%s%s.required[%d]", v.pathOf(n), branch, i),
			fmt.Sprintf("%s requires %q, but does not declare it", fieldName(n), name),
			finding.Lines(fmt.Sprintf(consequence, fieldName(n)), hint), "field", fieldName(n), name, branch)
	}
}

// maxHints keeps a long list of wrong names from costing its length times that of properties.
const maxHints = 20

// resourceFields are never pruned from a resource.
var resourceFields = []string{"apiVersion", "kind", "metadata"}
