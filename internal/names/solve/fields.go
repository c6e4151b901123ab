package solve

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// fieldTree hands out the one limit.Field of each path that the templates of a version reach.
type fieldTree struct {
	root     *limit.Field
	children map[fieldStep]*limit.Field
}

type fieldStep struct {
	parent *limit.Field
	step   schema.Step
}

func newFieldTree(root *schema.Props) *fieldTree {
	return &fieldTree{root: &limit.Field{Node: schema.Root(root)}, children: map[fieldStep]*limit.Field{}}
}

func (t *fieldTree) at(path schema.Path) (*limit.Field, error) {
	if len(path) == 0 {
		return t.root, nil
	}
	parent, err := t.at(path[:len(path)-1])
	if err != nil {
		return nil, err
	}
	return t.child(parent, path[len(path)-1])
}

// leaf returns the string or integer at a path, with its domains.
func (t *fieldTree) leaf(path schema.Path) (*limit.Field, error) {
	field, err := t.at(path)
	if err != nil {
		return nil, err
	}
	if field.Type != "string" && !field.IsInteger() {
		help := "A name is made of strings, enums and integers."
		if schema.Elements(field.Props) != nil {
			help = fmt.Sprintf("Write %s[*] for each of its values.", field.Path)
		}
		return nil, invalid(help, "%s is %s, which cannot go into a name", field.Path, typeName(field.Props))
	}
	if field.Authored.Chars == nil {
		d := authoredDomain(field)
		if path.IsNamespace() {
			d = limit.Domain{Chars: limit.Language(target.Label.Pattern), MaxLength: validation.DNS1123LabelMaxLength}
		}
		field.Authored, field.Admitted = d, d
	}
	return field, nil
}

func (t *fieldTree) child(parent *limit.Field, step schema.Step) (*limit.Field, error) {
	if known := t.children[fieldStep{parent, step}]; known != nil {
		return known, nil
	}
	child := &limit.Field{Node: parent.Child(step), Parent: parent}
	// Every resource has metadata.name, whether or not the schema declares it.
	implicit := func(typ string) *schema.Node {
		props := parent.Properties[step.Name]
		props.Type = typ
		return &schema.Node{Props: &props, Path: parent.Path.Child(step), Parent: parent.Node}
	}
	switch {
	case parent == t.root && step.Name == "metadata":
		child.Node = implicit("object")
	case parent.Path.Child(step).IsName(), parent.Path.Child(step).IsNamespace():
		child.Node = implicit("string")
	case child.Node == nil:
		return nil, noSuchChild(parent, step)
	default:
		setAbsence(child)
	}
	t.children[fieldStep{parent, step}] = child
	return child, nil
}

// setAbsence says how a field can be without a value. Go decodes a null item of a list or map into
// the zero value of its type, so a null object is one whose fields are all absent, even the required ones.
func setAbsence(field *limit.Field) {
	isStruct := field.Type == "object" && !field.IsMap()
	switch {
	case isStruct && field.Step().IsEach() && field.Nullable:
		field.NullableItem = field
	case isStruct && !field.IsOptional():
		field.NullableItem = field.Parent.NullableItem
	default:
		field.Optional = field.IsOptional() || field.Parent.NullableItem != nil
	}
}

func noSuchChild(parent *limit.Field, step schema.Step) error {
	what := fmt.Sprintf("%s is %s", parent.Path, typeName(parent.Props))
	switch {
	case step.Kind == schema.Key:
		return invalid("", "%s, and only a map has keys", what)
	case step.Kind == schema.Each:
		return invalid("", "%s, and only a list or map has [*]", what)
	case schema.Elements(parent.Props) != nil:
		return invalid(fmt.Sprintf("Write %s[*] for each of its values.", parent.Path), "%s, which has no field %q", what, step.Name)
	}
	return unknownField(parent.Props, parent.Path.Child(step).String(), step.Name)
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
	case schema.MapValues(s) != nil:
		return "a map"
	case s.Type == "":
		return "of no fixed type"
	}
	return wording.Article(s.Type)
}
