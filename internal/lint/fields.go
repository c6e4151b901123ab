package lint

import (
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// fieldName names a node as it appears in an object: "spec.pools[*].name".
func fieldName(n *schema.Node) string { return pathName(n.Path) }

func pathName(path schema.Path) string {
	if len(path) == 0 {
		return "the object"
	}
	return strings.TrimPrefix(path.Unquoted(), ".")
}

// isResource reports whether the node has an apiVersion, a kind and metadata, declared or not.
func isResource(n *schema.Node) bool { return n.Parent == nil || n.XEmbeddedResource }

// keepsUndeclared reports whether an object at this node keeps fields that properties does not list.
func keepsUndeclared(n *schema.Node) bool {
	return preservesUnknown(n.Props) || n.AdditionalProperties != nil ||
		n.Parent != nil && n.Parent.IsList() && keepsUndeclared(n.Parent) || inMetadata(n)
}

// inMetadata reports whether the node is a resource's metadata, or inside it.
func inMetadata(n *schema.Node) bool {
	return n.Parent != nil && (n.Step().Name == "metadata" && isResource(n.Parent) || inMetadata(n.Parent))
}

func preservesUnknown(s *schema.Props) bool {
	return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields
}
