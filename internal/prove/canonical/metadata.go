package canonical

import "github.com/namesake/namesake/internal/schema"

const subdomain = "^" + schema.SubdomainPattern

// addRootMetadata writes down what the server demands of every custom resource.
func addRootMetadata(root *Node) {
	root.Embedded = false
	root.imply("apiVersion", "string")
	root.imply("kind", "string")
	metadata := root.imply("metadata", "object")
	metadata.KeepsUnknown = false
	metadata.imply("name", "string").demand(Check{Keyword: Pattern, Text: subdomain + "$"}, Check{Keyword: MaxLength, Number: 253})
	metadata.imply("generateName", "string").demand(Check{Keyword: Pattern, Text: subdomain + `(\.?-+)?$`}, Check{Keyword: MaxLength, Number: 253})
	metadata.demand(Check{Keyword: Required, Text: "name"})
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		root.demand(Check{Keyword: Required, Text: name})
	}
}

// addEmbeddedMetadata does the same for x-kubernetes-embedded-resource.
func addEmbeddedMetadata(n *Node) {
	n.imply("apiVersion", "string").demand(Check{Keyword: Pattern, Text: `^([^/]+|[^/]*/[^/]*)$`})
	n.imply("kind", "string").demand(Check{Keyword: Pattern, Text: `^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$`}, Check{Keyword: MaxLength, Number: 63})
	n.demand(Check{Keyword: Required, Text: "apiVersion"}, Check{Keyword: Required, Text: "kind"})
	// Whatever the schema declares, all of ObjectMeta is kept, and has its own types.
	metadata := n.imply("metadata", "object")
	metadata.KeepsUnknown = true
	for _, name := range []string{"name", "generateName", "namespace"} {
		metadata.imply(name, "string")
	}
	for name, kind := range map[string]string{"labels": "object", "annotations": "object", "finalizers": "array"} {
		field := metadata.imply(name, kind)
		if field.Element == nil && field.Fields == nil {
			field.Element = &Node{Source: field.Source, Type: "string", Implied: true}
			field.Element.demand(Check{Keyword: Type, Text: "string"})
		}
	}
}

// imply returns a field, which it adds if the schema does not declare it.
func (n *Node) imply(name, kind string) *Node {
	if n.Fields[name] == nil {
		field := &Node{Source: n.Source, Type: kind, Implied: true}
		if kind == "array" {
			field.ListType, field.Atomic = "atomic", true
		}
		field.demand(Check{Keyword: Type, Text: kind})
		n.setField(name, field)
	}
	return n.Fields[name]
}

func (n *Node) demand(checks ...Check) {
	for _, c := range checks {
		c.Implied, c.Source = true, n.Source
		n.Checks = append(n.Checks, &c)
	}
}
