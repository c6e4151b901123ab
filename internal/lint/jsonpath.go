package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/util/jsonpath"

	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// columnPaths holds a function that returns the result for each path. Parsing is slow, and generated CRDs all have the same columns.
var columnPaths sync.Map

// parseColumnPath returns a tree that is shared, and must not be changed.
func parseColumnPath(path string) (*jsonpath.Parser, error) {
	parse, _ := columnPaths.LoadOrStore(path, sync.OnceValues(func() (*jsonpath.Parser, error) { return jsonpath.Parse("column", "{"+path+"}") }))
	return parse.(func() (*jsonpath.Parser, error))()
}

// deadEnd is why a JSONPath yields no value in any object.
type deadEnd struct {
	// kind and facts go into the fingerprint.
	kind         string
	facts        []string
	reason, hint string
}

// follow returns nil if the path can lead to a value of one of the types. With no types, any will do.
func follow(root *schema.Node, steps []jsonpath.Node, types []string) *deadEnd {
	n, end := descend(root, steps)
	if n == nil || n.Type == "" || len(types) == 0 || slices.Contains(types, n.Type) {
		return end
	}
	return &deadEnd{
		kind: "wrong-type", facts: []string{fieldName(n), n.Type, types[0]},
		reason: fmt.Sprintf("%s has type %s, not %s", fieldName(n), n.Type, types[0]),
	}
}

// descend returns neither a node nor a dead end if the path leads to where the schema says nothing.
func descend(n *schema.Node, steps []jsonpath.Node) (_ *schema.Node, end *deadEnd) {
	for _, step := range steps {
		switch step := step.(type) {
		case *jsonpath.ListNode:
			n, end = descend(n, step.Nodes)
		case *jsonpath.FieldNode:
			n, end = selectField(n, step.Value)
		case *jsonpath.ArrayNode:
			n, end = selectItems(n)
		case *jsonpath.FilterNode:
			n, end = selectItems(n)
			if n != nil {
				_, end = descend(n, step.Left.Nodes)
			}
		default:
			return nil, nil
		}
		if n == nil || end != nil {
			return nil, end
		}
	}
	return n, nil
}

func selectField(n *schema.Node, name string) (*schema.Node, *deadEnd) {
	path := n.Path.Field(name)
	switch declared := n.Field(name); {
	case name == "":
		return n, nil
	case isResource(n) && name == "metadata":
		return &schema.Node{Props: objectMeta, Path: path, Parent: n}, nil
	case declared != nil:
		return declared, nil
	case n.IsMap():
		return &schema.Node{Props: schema.MapValues(n.Props), Path: path, Parent: n}, nil
	case n.AdditionalProperties != nil, preservesUnknown(n.Props) && !n.IsList(), isResource(n) && slices.Contains(resourceFields, name):
		return nil, nil
	case n.IsList():
		return nil, &deadEnd{kind: "in-list", facts: []string{fieldName(n), name}, reason: fmt.Sprintf("%s is a list, and has no field %q", fieldName(n), name)}
	}
	return nil, &deadEnd{
		kind: "no-field", facts: []string{pathName(path)},
		reason: "the schema has no field " + pathName(path), hint: suggest.Hint(name, slices.Sorted(maps.Keys(n.Properties))),
	}
}

func selectItems(n *schema.Node) (*schema.Node, *deadEnd) {
	switch {
	case !n.IsList() && n.Type != "":
		return nil, &deadEnd{kind: "not-list", facts: []string{fieldName(n)}, reason: fieldName(n) + " is not a list"}
	case preservesUnknown(n.Props):
		return nil, nil
	}
	return n.Child(schema.Step{Kind: schema.Each}), nil
}

// objectMeta is the schema that metadata has, whatever a CRD says.
var objectMeta = func() *schema.Props {
	meta := &schema.Props{Type: "object", Properties: map[string]schema.Props{}}
	for fieldType, names := range map[string]string{
		"string":  "name generateName namespace selfLink uid resourceVersion creationTimestamp deletionTimestamp",
		"integer": "generation deletionGracePeriodSeconds",
		"object":  "labels annotations",
		"array":   "ownerReferences finalizers managedFields",
	} {
		for name := range strings.FieldsSeq(names) {
			meta.Properties[name] = schema.Props{Type: fieldType, XPreserveUnknownFields: new(fieldType == "object")}
		}
	}
	return meta
}()
