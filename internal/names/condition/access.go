package condition

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// unbound stands for a value that the scope cannot reach. No server compiles it, so that mistake cannot pass unseen.
var unbound = celexpr.Atom("outside_the_scope")

// resourceFields is what a rule sees of any resource, whatever its schema declares.
var resourceFields = map[string]schema.Props{
	"apiVersion": {Type: "string"},
	"kind":       {Type: "string"},
	"metadata":   {Type: "object", Properties: map[string]schema.Props{"name": {Type: "string"}, "generateName": {Type: "string"}}},
}

func (t *translator) recordRead(v value) {
	if !v.isPlace {
		return
	}
	if len(v.node.Path) == 0 {
		t.fail("Name a field, as in self.spec.backup.", "when cannot read the whole resource")
	}
	if !slices.ContainsFunc(t.reads, func(path schema.Path) bool { return slices.Equal(path, v.node.Path) }) {
		t.reads = append(t.reads, v.node.Path)
	}
}

// exists reports whether the scope binds the value at a path, or one inside it.
func (t *translator) exists(path schema.Path) bool {
	return slices.ContainsFunc(t.scope.Bindings, func(b Binding) bool { return b.Path.HasPrefix(path) })
}

// inScope returns the value at a place with what the scope knows of it.
func (t *translator) inScope(v value) value {
	if !v.isPlace {
		return v
	}
	if t.exists(v.node.Path) {
		v.guards = nil
	}
	for _, b := range t.scope.Bindings {
		if slices.Equal(b.Path, v.node.Path) {
			v.expr = b.Expr
		} else if b.Path.HasPrefix(v.node.Path) {
			v.nullable = false
		}
	}
	return v
}

// valueAt returns the value of a node, for the current items.
func (t *translator) valueAt(node *schema.Node) value {
	if node.Parent == nil {
		return t.inScope(value{valueType: typeOf(node), expr: unbound, isPlace: true})
	}
	parent := t.valueAt(node.Parent)
	if step := node.Step(); step.Kind != schema.Property {
		return t.currentItem(parent, step)
	}
	return t.field(parent, node.Step().Name)
}

// member translates "parent.name", for an object or a map.
func (t *translator) member(parent value, name string) value {
	if parent.kind == mapKind {
		return t.entry(parent, literal(types.String(name)))
	}
	return t.field(parent, celexpr.PropertyName(name))
}

func (t *translator) field(object value, name string) value {
	switch {
	case object.kind == listKind && object.isPlace:
		return t.fail("Write [*] after the list for the current item, or use exists(...).", "%s is a list, which has no field %q", object.node.Path.Dotless(), name)
	case object.kind != objectKind:
		return t.fail("", "when reads the field %q of a value that is not an object", name)
	case object.node.Parent == nil && name == "status":
		return t.fail("A status write must never be refused. State the condition on the spec, or leave it out.", "when cannot read status")
	}
	node, optional := fieldOf(object.node, name)
	if node == nil {
		help := suggest.Hint(name, slices.Sorted(maps.Keys(object.node.Properties)))
		if slices.Equal(object.node.Path, schema.Properties("metadata")) {
			help = "A rule sees only the name and generateName of a resource's metadata."
		}
		help = cmp.Or(help, "Paths use the JSON names of the fields that the schema declares.")
		return t.fail(help, "unknown field self%s in when", object.node.Path.Field(name))
	}
	t.fields, object = append(t.fields, node.Path), t.nonNull(object)
	v := value{
		valueType: typeOf(node), expr: t.scope.Dialect.Select(object.expr, name), guards: object.guards,
		isPlace: object.isPlace, isOptional: object.isOptional,
	}
	if optional {
		v = v.guardedBy(t.scope.Dialect.Has(object.expr, name, node.Nullable))
	}
	return t.inScope(v)
}

func fieldOf(object *schema.Node, name string) (node *schema.Node, optional bool) {
	isRoot := object.Parent == nil
	if props, isStandard := resourceFields[name]; isStandard && (isRoot || object.XEmbeddedResource && object.Field(name) == nil) {
		return &schema.Node{Props: &props, Path: object.Path.Field(name), Parent: object}, !isRoot && name == "metadata"
	}
	node = object.Field(name)
	return node, node != nil && node.IsOptional() && !node.Path.IsName()
}

// subscript translates "collection[key]".
func (t *translator) subscript(collection value, key ast.Expr, env environment) value {
	if _, isVariable := env.variables[key.AsIdent()]; key.Kind() == ast.IdentKind && !isVariable {
		switch key.AsIdent() {
		case eachIndex:
			return t.currentItem(collection, schema.Step{Kind: schema.Each})
		case "key":
			return t.currentItem(collection, schema.Step{Kind: schema.Key})
		}
	}
	subscript := t.translate(key, env)
	name, isName := subscript.constant.(types.String)
	switch {
	case collection.kind == listKind:
		return t.item(collection, t.read(t.narrowed(subscript, intKind)))
	case collection.kind == mapKind:
		return t.entry(collection, t.read(t.narrowed(subscript, stringKind)))
	case collection.kind == objectKind && isName:
		return t.field(collection, string(name))
	}
	return t.fail("", "when has an index on a value that is neither a list nor a map")
}

// currentItem translates [*] and [key].
func (t *translator) currentItem(collection value, step schema.Step) value {
	if !collection.isPlace {
		return t.fail("Use exists(...) there.", "in when, [*] and [key] can only follow a path from self")
	}
	node := collection.node.Child(step)
	if node == nil {
		return t.fail("[*] is the current item of a list or value of a map, and [key] is the current key of a map.",
			"unknown field self%s in when", collection.node.Path.Child(step))
	}
	if !slices.ContainsFunc(t.items, func(n *schema.Node) bool { return slices.Equal(n.Path, collection.node.Path) }) {
		t.items = append(t.items, collection.node)
	}
	v := value{valueType: typeOf(node), expr: unbound, isPlace: true, isOptional: collection.isOptional}
	v.nullable = node.Nullable
	return t.inScope(v)
}

// elementOf returns an item or map value that exists while its collection does and the guards hold.
func (t *translator) elementOf(collection value, expr celexpr.Expr, guards ...celexpr.Expr) value {
	t.recordRead(collection)
	element := value{valueType: collection.element(), expr: expr, guards: t.nonNull(collection).guards, isOptional: collection.isOptional}
	return element.guardedBy(guards...)
}

func (t *translator) item(list, position value) value {
	inRange := celexpr.Compare(celexpr.Call("size", list.expr), ">", position.expr)
	return t.elementOf(list, list.expr.Index(position.expr), isNotNegative(position), inRange)
}

func (t *translator) entry(m, key value) value {
	return t.elementOf(m, m.expr.Index(key.expr), celexpr.Compare(key.expr, "in", m.expr))
}

func isNotNegative(v value) celexpr.Expr {
	if n, isConstant := v.constant.(types.Int); isConstant && n >= 0 {
		return celexpr.True
	}
	return celexpr.Compare(v.expr, ">=", celexpr.Int(0))
}

// presence returns the test that a value is there. A list item or map value that is null is there.
func (t *translator) presence(v value) value {
	t.recordRead(v)
	test := computed(boolKind, celexpr.And(v.guards...))
	test.ifTrue = v.guards
	return test
}
