package kube

import (
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// dropUnsupported reports the fields that the server lacks or drops, and removes from next those that
// the server would therefore not validate.
func dropUnsupported(crd *apiextensionsv1.CustomResourceDefinition, next *apiextensions.CustomResourceDefinition, server Version) []Problem {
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
		next.Spec.SelectableFields = nil
		next.Spec.Versions = slices.Clone(next.Spec.Versions)
		for i := range next.Spec.Versions {
			next.Spec.Versions[i].SelectableFields = nil
		}
	}
	if server < keepsOptionalOldSelf {
		for _, s := range schemasOf(next) {
			for _, node := range nodesWithRules(s.root) {
				for i, rule := range node.schema.XValidations {
					if rule.OptionalOldSelf == nil || !*rule.OptionalOldSelf {
						continue
					}
					p := Problem{
						Kind: Unsupported, Since: keepsOptionalOldSelf,
						Message: "the server drops optionalOldSelf without a warning, so the rule is refused or changes its meaning",
					}
					p.Path, p.Versions = manifestPath(crd, s.path+node.at.rulePath(i, "optionalOldSelf"))
					problems = append(problems, p)
				}
			}
		}
	}
	return problems
}
