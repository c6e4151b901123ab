// Package schema is the one way to name, find, walk and edit the places in a CRD's schema.
//
// A Path leads to values in an object, and a Node is the schema that describes them. The package holds the
// one meaning of "optional". It knows the layout of a structural schema, and must not know CEL, or what
// makes a schema valid.
package schema

import (
	"iter"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Props is a schema as a CRD holds it.
type Props = apiextensionsv1.JSONSchemaProps

// Node is a place in a schema. Its Props may be a copy, so change a schema with Edit.
type Node struct {
	*Props
	Path Path
	// Parent is nil for the root.
	Parent *Node
}

// Root returns the node of a whole schema, or nil if there is none.
func Root(props *Props) *Node {
	if props == nil {
		return nil
	}
	return &Node{Props: props}
}

// OfVersion returns the schema of a version of a CRD, or nil if it has none.
func OfVersion(version *apiextensionsv1.CustomResourceDefinitionVersion) *Props {
	if version.Schema == nil {
		return nil
	}
	return version.Schema.OpenAPIV3Schema
}

// MapValues returns the schema of a map's values, or nil if props is not that of a map.
func MapValues(props *Props) *Props {
	if props.AdditionalProperties == nil {
		return nil
	}
	return props.AdditionalProperties.Schema
}

// Elements returns the schema of a list's items or of a map's values, or nil if props is neither.
func Elements(props *Props) *Props {
	if props.Items == nil {
		return MapValues(props)
	}
	return props.Items.Schema
}

// IsList reports whether the value is a list.
func (n *Node) IsList() bool { return n.Type == "array" }

// IsMap reports whether the value is an object with free keys and one schema for all its values.
func (n *Node) IsMap() bool { return MapValues(n.Props) != nil }

// IsSet reports whether the value is a list of type set.
func (n *Node) IsSet() bool { return n.XListType != nil && *n.XListType == "set" }

// IsKeyed reports whether the server can tell which stored element a new one replaces: in a map, or a list of type map.
func (n *Node) IsKeyed() bool { return n.IsMap() || n.XListType != nil && *n.XListType == "map" }

// Step returns the step from the parent to n, which must not be the root.
func (n *Node) Step() Step { return n.Path[len(n.Path)-1] }

// IsRequired reports whether the parent lists the field as required.
func (n *Node) IsRequired() bool {
	return n.Parent != nil && n.Step().Kind == Property && slices.Contains(n.Parent.Required, n.Step().Name)
}

// CanBeAbsent reports whether a stored parent can lack the field: it is not required, and no default fills it in.
func (n *Node) CanBeAbsent() bool {
	return n.Parent != nil && n.Step().Kind == Property && !n.IsRequired() && n.Default == nil
}

// IsOptional reports whether a stored parent can be without a value here, because the field is absent or
// because it is null. Rules and Go programs read both alike.
func (n *Node) IsOptional() bool { return n.CanBeAbsent() || n.Nullable }

// Child returns the node that a step leads to, or nil if the schema does not declare it. n may be nil.
func (n *Node) Child(step Step) *Node {
	if n == nil {
		return nil
	}
	var props *Props
	switch step.Kind {
	case Property:
		if property, declared := n.Properties[step.Name]; declared {
			props = &property
		}
	case Each:
		props = Elements(n.Props)
	case Key:
		if n.IsMap() {
			props = &Props{Type: "string"}
		}
	}
	if props == nil {
		return nil
	}
	return &Node{Props: props, Path: n.Path.Child(step), Parent: n}
}

// Field returns the node of a declared property, or nil. n may be nil.
func (n *Node) Field(name string) *Node { return n.Child(Step{Name: name}) }

// At returns the node that a path leads to from n, or nil if the schema does not declare it. n may be nil.
func (n *Node) At(path Path) *Node {
	for _, step := range path {
		n = n.Child(step)
	}
	return n
}

// Children returns the properties in the order of their names, and then the list items or map values.
func (n *Node) Children() []*Node {
	var children []*Node
	if count := len(n.Properties); count > 0 {
		names := slices.AppendSeq(make([]string, 0, count), maps.Keys(n.Properties))
		slices.Sort(names)
		// Siblings share their allocations, which are most of the cost of a walk.
		depth := len(n.Path) + 1
		nodes, props, steps := make([]Node, count), make([]Props, count), make(Path, 0, count*depth)
		children = make([]*Node, count, count+1)
		for i, name := range names {
			props[i], steps = n.Properties[name], append(append(steps, n.Path...), Step{Name: name})
			nodes[i] = Node{Props: &props[i], Path: slices.Clip(steps[i*depth:]), Parent: n}
			children[i] = &nodes[i]
		}
	}
	if elements := n.Child(Step{Kind: Each}); elements != nil {
		children = append(children, elements)
	}
	return children
}

// Walk calls visit for n and then, if that returns true, walks each of its children. n may be nil.
func (n *Node) Walk(visit func(*Node) (descend bool)) {
	if n != nil && visit(n) {
		for _, child := range n.Children() {
			child.Walk(visit)
		}
	}
}

// WithRules yields the nodes at and below n that have CEL rules, parents first. n may be nil.
func (n *Node) WithRules() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		more := true
		n.Walk(func(at *Node) bool {
			more = more && (len(at.XValidations) == 0 || yield(at))
			return more && HasRules(at.Props)
		})
	}
}

// Lineage returns the nodes from below the root down to n.
func (n *Node) Lineage() []*Node {
	if n.Parent == nil {
		return nil
	}
	return append(n.Parent.Lineage(), n)
}

// Source spells the way from openAPIV3Schema to the node as the API server does: ".properties[spec].items".
func (n *Node) Source() string {
	switch {
	case n.Parent == nil:
		return ""
	case n.Step().Kind == Property:
		return n.Parent.Source() + ".properties[" + n.Step().Name + "]"
	case n.Parent.Items != nil:
		return n.Parent.Source() + ".items"
	}
	return n.Parent.Source() + ".additionalProperties"
}

// AtSource follows a path as Source spells it, as far as it leads through the schema. The rest begins with the keyword,
// as in "x-kubernetes-validations[0].rule", and is empty for the node itself. The server's errors name places in this way.
func (n *Node) AtSource(source string) (at *Node, rest string) {
	for _, child := range n.Children() {
		below, ok := strings.CutPrefix(source, strings.TrimPrefix(child.Source(), n.Source()))
		if ok && (below == "" || below[0] == '.') {
			return child.AtSource(below)
		}
	}
	return n, strings.TrimPrefix(source, ".")
}

// HasRules reports whether a schema has a CEL rule, at its root or below. props may be nil.
func HasRules(props *Props) bool { return props != nil && hasRules(*props) }

// hasRules takes a copy, which stays on the stack: the address of a map's value would be allocated.
func hasRules(props Props) bool {
	if len(props.XValidations) > 0 {
		return true
	}
	for _, property := range props.Properties {
		if hasRules(property) {
			return true
		}
	}
	elements := Elements(&props)
	return elements != nil && hasRules(*elements)
}
