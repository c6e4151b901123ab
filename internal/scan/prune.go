package scan

import (
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// prune cuts each CRD down to what its markers and proposals can touch. Choosing markers solves a CRD many
// times, the solver has the server's code check it each time, and most of a large one is embedded Pod types.
func (a *api) prune() {
	for _, v := range a.versions {
		if v.crd == nil {
			continue
		}
		var used []schema.Path
		for _, s := range append(a.siblings(v), v) {
			for _, d := range s.declared {
				used = append(used, pathsRead(d, schema.Root(v.schema))...)
			}
			for _, p := range s.proposals {
				used = append(used, pathsRead(p.main().Declaration, schema.Root(v.schema))...)
				if p.refusal != nil {
					used = append(used, pathsRead(p.refusal.Declaration, schema.Root(v.schema))...)
				}
			}
		}
		crd, only := *v.crd, v.crd.Spec.Versions[0]
		only.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: pruned(v.schema, used)}
		only.SelectableFields = nil
		crd.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{only}
		v.crd = &crd
	}
}

// pathsRead returns the fields in a declaration's template and condition.
func pathsRead(d names.Declaration, root *schema.Node) []schema.Path {
	var paths []schema.Path
	for part := range d.Template.All() {
		switch p := part.(type) {
		case template.Field:
			paths = append(paths, p.Path)
		case template.Ordinal:
			paths = append(paths, p.Path)
		}
	}
	if when, err := condition.Parse(d.When, root); err == nil {
		paths = append(paths, when.Reads()...)
	}
	return paths
}

// readsOf returns the fields that a rule on the node at path reads. The solver reports a rule that does not parse.
func readsOf(path schema.Path, rule string) []schema.Path {
	parsed, err := celexpr.Parse(rule)
	if err != nil {
		return nil
	}
	var paths []schema.Path
	for _, read := range parsed.Reads {
		paths = append(paths, slices.Concat(path, read.Path))
	}
	return paths
}

// pruned returns a copy of root without the properties that lead to none of the used paths. Rules stay, for they
// share one cost budget, and so do required properties, from which the server works out how many items a list can have.
func pruned(root *schema.Props, used []schema.Path) *schema.Props {
	for node := range schema.Root(root).WithRules() {
		used = append(used, node.Path)
		for _, r := range node.XValidations {
			used = slices.Concat(used, readsOf(node.Path, r.Rule), readsOf(node.Path, r.MessageExpression))
		}
	}
	out := root
	schema.Root(root).Walk(func(node *schema.Node) bool {
		if refersToProperties(node) {
			return false
		}
		if node.Parent == nil || node.Step().Kind != schema.Property || isNeeded(node, used) {
			return true
		}
		out = schema.Edited(out, node.Parent.Path, func(parent *schema.Props) {
			parent.Properties = maps.Clone(parent.Properties)
			delete(parent.Properties, node.Step().Name)
		})
		return false
	})
	return out
}

// refersToProperties reports whether a keyword of the node would be invalid without the properties below it.
func refersToProperties(node *schema.Node) bool {
	return node.Default != nil || node.Not != nil || len(node.Enum)+len(node.AllOf)+len(node.AnyOf)+len(node.OneOf) > 0 ||
		slices.ContainsFunc(node.XValidations, func(r apiextensionsv1.ValidationRule) bool { return r.FieldPath != "" })
}

func isNeeded(property *schema.Node, used []schema.Path) bool {
	name, list := property.Step().Name, property.Parent.Parent
	return name == "metadata" || property.IsRequired() || list != nil && slices.Contains(list.XListMapKeys, name) ||
		slices.ContainsFunc(used, func(path schema.Path) bool { return path.HasPrefix(property.Path) })
}
