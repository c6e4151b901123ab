package kube

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/schema"
)

// unsupportedProblems reports the fields and patterns that the server lacks or drops, and the libraries have.
func unsupportedProblems(crd *apiextensionsv1.CustomResourceDefinition, server Version) []Problem {
	var problems []Problem
	if server < keepsSelectableFields {
		message := "the server drops selectableFields without a warning, so field selectors on them fail"
		if server < knowsSelectableFields {
			message = `unknown field "selectableFields"`
		}
		for i, v := range crd.Spec.Versions {
			if len(v.SelectableFields) > 0 {
				problems = append(problems, Problem{
					Kind: Unsupported, Path: fmt.Sprintf(".spec.versions[%d].selectableFields", i),
					Versions: []string{v.Name}, Message: message, Since: keepsSelectableFields,
				})
			}
		}
	}
	if server < knowsUnicodeAliases {
		problems = append(problems, inEachSchema(crd, func(i int) []Problem {
			if root := schema.OfVersion(&crd.Spec.Versions[i]); root != nil {
				return server.patternProblems(*root)
			}
			return nil
		})...)
	}
	if server < keepsOptionalOldSelf {
		problems = append(problems, inEachSchema(crd, func(i int) []Problem { return droppedOptionalOldSelf(schema.OfVersion(&crd.Spec.Versions[i])) })...)
	}
	return problems
}

func droppedOptionalOldSelf(root *schema.Props) []Problem {
	var problems []Problem
	for n := range schema.Root(root).WithRules() {
		for i, rule := range n.XValidations {
			if rule.OptionalOldSelf != nil && *rule.OptionalOldSelf {
				problems = append(problems, Problem{
					Kind: Unsupported, Path: rulePath(n, i, "optionalOldSelf"), Since: keepsOptionalOldSelf,
					Message: "the server drops optionalOldSelf without a warning, so the rule is refused or changes its meaning",
				})
			}
		}
	}
	return problems
}
