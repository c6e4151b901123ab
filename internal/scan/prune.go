package scan

import (
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// prune cuts each CRD down to what its markers and proposals can touch. Choosing markers solves a CRD hundreds of
// times, the solver has the server's code check it each time, and most of a large one is embedded Pod types.
func (a *api) prune() {
	for _, v := range a.versions {
		if v.crd == nil {
			continue
		}
		var mentions strings.Builder
		for _, s := range append(a.siblings(v), v) {
			for _, d := range s.declared {
				mentions.WriteString(d.Template.String() + d.When)
			}
			for _, p := range s.proposals {
				mentions.WriteString(p.Template.String() + p.When)
			}
		}
		crd, only := *v.crd, v.crd.Spec.Versions[0]
		only.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: pruned(v.schema, mentions.String())}
		only.SelectableFields = nil
		crd.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{only}
		v.crd = &crd
	}
}

// pruned returns a copy of s without the properties that nothing mentions. Rules stay, for they share one cost budget,
// and so do required properties, from which the server works out how many items a list can have.
func pruned(s *apiextensionsv1.JSONSchemaProps, mentions string) *apiextensionsv1.JSONSchemaProps {
	if s == nil || s.Default != nil || s.Not != nil || len(s.Enum)+len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) > 0 {
		return s
	}
	for _, r := range s.XValidations {
		mentions += r.Rule + r.MessageExpression + r.FieldPath
	}
	mentions += strings.Join(s.XListMapKeys, " ")
	out := *s
	if s.Items != nil {
		out.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: pruned(s.Items.Schema, mentions)}
	}
	if values := s.AdditionalProperties; values != nil {
		out.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: values.Allows, Schema: pruned(values.Schema, mentions)}
	}
	out.Properties = maps.Clone(s.Properties)
	for name, property := range s.Properties {
		// CEL spells a name that has punctuation with escapes.
		if name == "metadata" || strings.Contains(mentions, name) || strings.ContainsAny(name, "-./_") || slices.Contains(s.Required, name) || hasRules(&property) {
			out.Properties[name] = *pruned(&property, mentions)
		} else {
			delete(out.Properties, name)
		}
	}
	return &out
}

func hasRules(s *apiextensionsv1.JSONSchemaProps) bool {
	if s == nil {
		return false
	}
	for _, property := range s.Properties {
		if hasRules(&property) {
			return true
		}
	}
	return len(s.XValidations) > 0 || s.Items != nil && hasRules(s.Items.Schema) || s.AdditionalProperties != nil && hasRules(s.AdditionalProperties.Schema)
}
