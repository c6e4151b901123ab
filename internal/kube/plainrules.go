package kube

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// withoutPlainRules returns the schema without its rules, if all of them are plain, and otherwise as it is.
//
// The library compiles every rule anew, for the whole type of its node. Of a plain rule it asks only that it
// compile and fit the budget, which expressionProblems finds out with a cache.
func withoutPlainRules(root *schema.Props) *schema.Props {
	for n := range schema.Root(root).WithRules() {
		if slices.ContainsFunc(n.XValidations, needsMoreThanCompiling) || root.Default != nil || slices.ContainsFunc(n.Lineage(), constrainsRules) {
			return root
		}
	}
	return schema.Rewritten(root, func(props *schema.Props) bool {
		props.XValidations = nil
		// Rules have no place in allOf and its like, and the library must see any that are there.
		return schema.HasRules(props) && props.AllOf == nil && props.AnyOf == nil && props.OneOf == nil && props.Not == nil
	})
}

// constrainsRules reports whether the library looks at the rules at or below a node for a further reason:
// it runs them on a default, and limits what a resource's own fields may have.
func constrainsRules(n *schema.Node) bool {
	return n.Default != nil || slices.Contains([]string{"metadata", "apiVersion", "kind"}, n.Step().Name)
}

func needsMoreThanCompiling(rule apiextensionsv1.ValidationRule) bool {
	isLine := func(text string) bool { return strings.TrimSpace(text) != "" && !strings.ContainsAny(text, "\r\n") }
	parsed, err := celexpr.Parse(rule.Rule)
	return err != nil || parsed.UsesOldSelf() || rule.OptionalOldSelf != nil || rule.Reason != nil || rule.FieldPath != "" ||
		!isLine(rule.Rule) || rule.Message != "" && !isLine(rule.Message) || rule.MessageExpression != "" && !isLine(rule.MessageExpression)
}
