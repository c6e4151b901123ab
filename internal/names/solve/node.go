package solve

import (
	"fmt"
	"maps"
	"slices"

	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// node is a place in the schema that some template reaches. There is one for each path, so nodes compare by identity.
type node struct {
	path     schema.Path
	parent   *node
	schema   *schema.Props
	children map[schema.Step]*node
	// required is the schema's word. optional says that the value can really be absent, which a default prevents.
	required, optional bool

	// The rest is set on a field: a node that goes into a name.

	// authored is what the author's own constraints admit.
	authored domain
	// admitted is what is left of that once the shares are enforced.
	admitted domain
	shares   []share
}

func (n *node) step() schema.Step { return n.path[len(n.path)-1] }

func (n *node) isList() bool { return n.schema.Type == "array" }

func (n *node) isMap() bool { return valuesOf(n.schema) != nil }

func (n *node) isInteger() bool { return n.schema.Type == "integer" }

// isKeyed reports whether the server can tell which old item of a list a new one replaces.
func (n *node) isKeyed() bool {
	return n.isMap() || n.schema.XListType != nil && *n.schema.XListType == "map"
}

// lineage returns the nodes from below the root down to n.
func (n *node) lineage() []*node {
	if n.parent == nil {
		return nil
	}
	return append(n.parent.lineage(), n)
}

// holds reports whether other is n or lies below it.
func (n *node) holds(other *node) bool { return other.path.HasPrefix(n.path) }

// collections returns the lists and maps that the path to n goes into, outermost first.
func (n *node) collections() []*node {
	var found []*node
	for _, at := range n.lineage() {
		if at.step().Kind != schema.Property {
			found = append(found, at.parent)
		}
	}
	return found
}

func (n *node) String() string { return n.path.Dotless() }

// serverPath is the path as kube reports it, which quotes no name.
func (n *node) serverPath() string {
	path := ""
	for _, step := range n.path {
		if step.Kind == schema.Property {
			path += "." + step.Name
		} else {
			path += "[*]"
		}
	}
	return path
}

func valuesOf(s *schema.Props) *schema.Props {
	if s.AdditionalProperties == nil {
		return nil
	}
	return s.AdditionalProperties.Schema
}

func itemsOf(s *schema.Props) *schema.Props {
	if s.Items == nil {
		return valuesOf(s)
	}
	return s.Items.Schema
}

// field returns the node of a string or integer below the root n.
func (n *node) field(path schema.Path) (*node, error) {
	at := n
	for _, step := range path {
		child, err := at.child(step)
		if err != nil {
			return nil, err
		}
		at = child
	}
	if at.schema.Type != "string" && !at.isInteger() {
		help := "A name is made of strings, enums and integers."
		if itemsOf(at.schema) != nil {
			help = fmt.Sprintf("Write %s[*] for each of its values.", at.path)
		}
		return nil, invalid(help, "%s is %s, which cannot go into a name", at.path, typeName(at.schema))
	}
	if at.authored.chars == nil {
		at.authored = domainOf(at.schema)
		if path.IsName() {
			at.authored = at.authored.and(domain{language(target.Subdomain.Pattern), target.MaxPrefix}).and(nameLimitsIn(n.schema))
		}
		at.admitted = at.authored
	}
	return at, nil
}

func (n *node) child(step schema.Step) (*node, error) {
	if known := n.children[step]; known != nil {
		return known, nil
	}
	child := &node{path: n.path.Child(step), parent: n, required: true}
	property, declared := n.schema.Properties[step.Name]
	switch {
	case step.Kind == schema.Key && n.isMap():
		child.schema = &schema.Props{Type: "string"}
	case step.Kind == schema.Key:
		return nil, invalid("", "%s is %s, and only a map has keys", n.path, typeName(n.schema))
	case step.Kind == schema.Each:
		if child.schema = itemsOf(n.schema); child.schema == nil {
			return nil, invalid("", "%s is %s, and only a list or map has [*]", n.path, typeName(n.schema))
		}
	case len(child.path) == 1 && step.Name == "metadata":
		property.Type, child.schema = "object", &property
	case child.path.IsName():
		property.Type, child.schema = "string", &property
	case declared:
		child.schema, child.required = &property, slices.Contains(n.schema.Required, step.Name)
		child.optional = !child.required && property.Default == nil || property.Nullable
	case itemsOf(n.schema) != nil:
		return nil, invalid(fmt.Sprintf("Write %s[*] for each of its values.", n.path), "%s is %s, which has no field %q", n.path, typeName(n.schema), step.Name)
	default:
		return nil, unknownField(n.schema, child.path.String(), step.Name)
	}
	if n.children == nil {
		n.children = map[schema.Step]*node{}
	}
	n.children[step] = child
	return child, nil
}

func unknownField(parent *schema.Props, path, name string) error {
	help := suggest.Hint(name, slices.Sorted(maps.Keys(parent.Properties)))
	if help == "" {
		help = "Paths use the JSON names of the fields that the schema declares."
	}
	return invalid(help, "unknown field %s", path)
}

func typeName(s *schema.Props) string {
	switch {
	case s.XIntOrString:
		return "an integer or string"
	case s.Type == "array":
		return "a list"
	case valuesOf(s) != nil:
		return "a map"
	case s.Type == "":
		return "of no fixed type"
	}
	return article(s.Type)
}

// edit changes the schema at path below root, and declares the properties on the way if they are missing.
func edit(root *schema.Props, path schema.Path, change func(*schema.Props)) {
	switch {
	case len(path) == 0:
		change(root)
	case path[0].Kind != schema.Property:
		edit(itemsOf(root), path[1:], change)
	default:
		child := root.Properties[path[0].Name]
		edit(&child, path[1:], change)
		if root.Properties == nil {
			root.Properties = map[string]schema.Props{}
		}
		root.Properties[path[0].Name] = child
	}
}
