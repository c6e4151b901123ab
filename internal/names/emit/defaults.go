package emit

import (
	"slices"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// DerivedByDefault reports whether a requirement applies to a resource that has its fields and a spec, and leaves all
// else to the schema's defaults. It is false if that depends on a required field that has no default.
func DerivedByDefault(v *limit.Version, r limit.Requirement) bool {
	in := newScope(limit.Side{Name: r.Name, Variant: r.Variant}, v.Root, condition.Policy)
	in.self = celexpr.Atom("x0")
	calculation, err := kube.NewCalculation(in.forSome(in.loops, in.isDerived()).Text)
	if err != nil {
		return false
	}
	given := []schema.Path{schema.Properties("spec")}
	for _, field := range r.Fields {
		given = append(given, field.Path)
	}
	derived, err := calculation.Run(map[string]any{"x0": defaultValue(v.Root.Node, nil, given)})
	return err == nil && derived == true
}

// defaultValue returns the JSON value at a node once defaults are filled in, or nil if there is none.
// It makes up a value where one of the given paths needs it.
func defaultValue(node *schema.Node, value any, given []schema.Path) any {
	if value == nil && node.Default != nil && utiljson.Unmarshal(node.Default.Raw, &value) != nil {
		return nil
	}
	isGiven := slices.ContainsFunc(given, func(path schema.Path) bool { return path.HasPrefix(node.Path) })
	if value == nil && (isGiven || node.IsRequired() && node.Type == "object") {
		value = map[string]any{"string": "a", "integer": int64(1), "array": []any{nil}, "object": map[string]any{}}[node.Type]
		if node.IsMap() {
			value = map[string]any{"a": nil}
		}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = defaultElement(node, item, given)
		}
	case map[string]any:
		for key, element := range value {
			if node.IsMap() {
				value[key] = defaultElement(node, element, given)
			}
		}
		for name := range node.Properties {
			if member := defaultValue(node.Field(name), value[name], given); member != nil {
				value[name] = member
			}
		}
	}
	return value
}

func defaultElement(collection *schema.Node, value any, given []schema.Path) any {
	element := collection.Child(schema.Step{Kind: schema.Each})
	if element == nil {
		return value
	}
	return defaultValue(element, value, append(slices.Clip(given), element.Path))
}
