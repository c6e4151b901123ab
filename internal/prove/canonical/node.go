// Package canonical gives a CRD schema the form in which two are easily compared.
//
// Descriptions, order and spelled-out defaults are gone. What allOf says of a field sits on that field.
// What the server demands without being asked, such as a valid name, is written down. Each remaining
// constraint is one Check, which remembers where in the manifest it came from.
//
// The package must not know what a change means.
package canonical

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/namesake/namesake/internal/schema"
)

// Node is the schema of one value.
type Node struct {
	// Source leads from openAPIV3Schema to the node, as in ".properties[spec].items".
	Source string
	// Type is the schema's, IntOrString, or "" for any.
	Type string
	// Format is as written, because it sets a string's type in CEL. A Check holds it if the server enforces it.
	Format   string
	Nullable bool
	// Default has had the defaults of its own fields filled in. It is nil if there is none.
	Default any
	// Written is the default as the schema gives it.
	Written any

	Fields map[string]*Node
	// Names are the keys of Fields, in order.
	Names []string
	// Element is the schema of a list's items or of a map's values.
	Element *Node
	// KeepsUnknown is set where fields that the schema does not declare are stored.
	KeepsUnknown bool
	// Embedded is set for a resource within the resource.
	Embedded bool
	// ListType is "atomic", "set" or "map" for a list, and Atomic says that apply replaces the value whole.
	ListType string
	Atomic   bool

	Checks []*Check
	// Implied marks a node that the server provides, and that the schema does not mention.
	Implied bool
	// Digest is equal for nodes that mean the same by their form alone.
	Digest uint64
}

// IntOrString is the Type of a node with x-kubernetes-int-or-string.
const IntOrString = "int-or-string"

// Anything is the schema of a field that is kept without being declared.
var Anything = &Node{Nullable: true, KeepsUnknown: true, Implied: true}

// New returns the normal form of a version's schema.
func New(props *apiextensionsv1.JSONSchemaProps) *Node {
	root := build(props, "", false)
	addRootMetadata(root)
	root.finish()
	return root
}

// OfValue returns the normal form of the schema of a value inside an object.
func OfValue(props *apiextensionsv1.JSONSchemaProps) *Node {
	n := build(props, "", false)
	n.finish()
	return n
}

// Rules returns the node's CEL rules, in the order of x-kubernetes-validations.
func (n *Node) Rules() []*Check {
	return slices.DeleteFunc(slices.Clone(n.Checks), func(c *Check) bool { return c.Keyword != Rule })
}

// Member returns the schema of an object's member, or nil if that would be pruned.
func (n *Node) Member(name string) *Node {
	if field := n.Fields[name]; field != nil {
		return field
	}
	return n.Other()
}

// Other returns the schema of a list's items, or of the members of an object other than its Fields.
// It is nil if those would be pruned.
func (n *Node) Other() *Node {
	if n.Element == nil && n.KeepsUnknown {
		return Anything
	}
	return n.Element
}

// Child returns the schema that a step leads to, or nil if values there would be pruned. n may be nil.
func (n *Node) Child(step schema.Step) *Node {
	switch {
	case n == nil:
		return nil
	case step.IsEach():
		return n.Other()
	}
	return n.Member(step.Name)
}

// At returns the schema that a path leads to, or nil if values there would be pruned.
func (n *Node) At(path schema.Path) *Node {
	for _, step := range path {
		n = n.Child(step)
	}
	return n
}

// Check returns the first of the node's checks with this keyword, or nil.
func (n *Node) Check(keyword Keyword) *Check {
	if i := slices.IndexFunc(n.Checks, func(c *Check) bool { return c.Keyword == keyword }); i >= 0 {
		return n.Checks[i]
	}
	return nil
}

// build reads a schema. The items of a list that keeps unknown fields do so too, which keep passes on.
func build(s *apiextensionsv1.JSONSchemaProps, source string, keep bool) *Node {
	n := &Node{
		Source: source, Type: s.Type, Format: s.Format, Nullable: s.Nullable, Embedded: s.XEmbeddedResource,
		KeepsUnknown: keep || s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields,
		Atomic:       s.XMapType != nil && *s.XMapType == "atomic",
	}
	if s.XIntOrString {
		n.Type = IntOrString
	}
	if s.Default != nil {
		n.Written = decode(s.Default)
	}
	for name, property := range s.Properties {
		n.setField(name, build(&property, source+".properties["+name+"]", false))
	}
	switch more := s.AdditionalProperties; {
	case s.Items != nil && s.Items.Schema != nil:
		n.Element = build(s.Items.Schema, source+".items", n.KeepsUnknown)
	case more != nil && more.Schema != nil:
		n.Element = build(more.Schema, source+".additionalProperties", false)
	case more != nil && more.Allows:
		// Any value is kept, but with none of its own fields.
		n.Element = &Node{Source: source + ".additionalProperties", Nullable: true}
	}
	if s.Type == "array" {
		n.ListType = "atomic"
		if s.XListType != nil {
			n.ListType = *s.XListType
		}
		n.Atomic = n.ListType == "atomic"
	}
	n.addChecks(s, source, false)
	if n.Embedded {
		addEmbeddedMetadata(n)
	}
	return n
}

func (n *Node) setField(name string, field *Node) {
	if n.Fields == nil {
		n.Fields = map[string]*Node{}
	}
	n.Fields[name] = field
}

func (n *Node) finish() {
	h := fnv.New64a()
	digest := func(parts ...any) { _, _ = fmt.Fprintln(h, parts...) } // A hash never fails.
	if len(n.Fields) > 0 {
		n.Names = slices.Sorted(maps.Keys(n.Fields))
	}
	for _, name := range n.Names {
		n.Fields[name].finish()
		digest(name, n.Fields[name].Digest)
	}
	if n.Element != nil {
		n.Element.finish()
		digest(n.Element.Digest)
	}
	if n.Written != nil {
		n.Default = n.Complete(n.Written)
		digest(JSON(n.Default))
	}
	ids := make([]string, len(n.Checks))
	for i, c := range n.Checks {
		c.finish()
		ids[i] = c.ID
	}
	slices.Sort(ids)
	digest(n.Type, n.Format, n.Nullable, n.KeepsUnknown, n.Embedded, n.Atomic, ids)
	n.Digest = h.Sum64()
}

// Complete returns a copy of a value as it is stored: with defaults, and without what is pruned.
func (n *Node) Complete(value any) any {
	switch v := value.(type) {
	case map[string]any:
		out := map[string]any{}
		for name, item := range v {
			if member := n.Member(name); member != nil && (item != nil || member.Nullable) {
				out[name] = member.Complete(item)
			}
		}
		for name, field := range n.Fields {
			if _, set := out[name]; !set && field.Default != nil {
				out[name] = runtime.DeepCopyJSONValue(field.Default)
			}
		}
		return out
	case []any:
		out := slices.Clone(v)
		for i := range out {
			if item := n.Other(); item != nil {
				out[i] = item.Complete(out[i])
			}
		}
		return out
	}
	return value
}

// Kept returns a copy of a value without the members that the schema would prune.
func (n *Node) Kept(value any) any {
	switch v := value.(type) {
	case map[string]any:
		out := map[string]any{}
		for name, item := range v {
			if member := n.Member(name); member != nil {
				out[name] = member.Kept(item)
			}
		}
		return out
	case []any:
		out := slices.Clone(v)
		for i := range out {
			if item := n.Other(); item != nil {
				out[i] = item.Kept(out[i])
			}
		}
		return out
	}
	return value
}

func decode(raw *apiextensionsv1.JSON) any {
	var value any
	// The bytes came from a decoder, and none at all stand for null.
	_ = json.Unmarshal(raw.Raw, &value)
	return value
}
