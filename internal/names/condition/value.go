package condition

import (
	"math"
	"slices"

	"github.com/google/cel-go/common/types/ref"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// kind is as much of a CEL type as the translation needs. The server's compiler checks the rest.
type kind int

const (
	// otherKind has no zero value and no elements: a quantity, a URL or a type, for example.
	otherKind kind = iota
	boolKind
	intKind
	doubleKind
	stringKind
	intOrStringKind
	bytesKind
	durationKind
	timestampKind
	listKind
	mapKind
	objectKind
)

var zeroValues = map[kind]string{
	boolKind: "false", intKind: "0", doubleKind: "0.0", stringKind: "''", intOrStringKind: "0", bytesKind: "b''",
	durationKind: "duration('0s')", timestampKind: "timestamp('0001-01-01T00:00:00Z')", listKind: "[]", mapKind: "{}",
}

var (
	schemaKinds = map[string]kind{
		"boolean": boolKind, "integer": intKind, "number": doubleKind, "string": stringKind, "array": listKind, "object": objectKind,
	}
	formatKinds = map[string]kind{"byte": bytesKind, "duration": durationKind, "date": timestampKind, "date-time": timestampKind}
)

// IsText reports whether a CRD rule sees a string field as a string. It sees some formats as timestamps, durations or bytes.
func IsText(props *schema.Props) bool {
	return props.Type == "string" && formatKinds[props.Format] == otherKind
}

// valueType is the static type of an expression.
type valueType struct {
	kind kind
	// node is the schema of a value that comes straight from the resource, or nil.
	node *schema.Node
	// elements is the type of the items or values of a list or map that has no node.
	elements *valueType
	// nullable is set for a list item or map value that can be null. A null field counts as absent.
	nullable bool
}

func typeOf(node *schema.Node) valueType {
	t := valueType{kind: schemaKinds[node.Type], node: node}
	switch {
	case node.XIntOrString:
		t.kind = intOrStringKind
	case node.IsMap():
		t.kind = mapKind
	case t.kind == stringKind && !IsText(node.Props):
		t.kind = formatKinds[node.Format]
	}
	return t
}

func listOf(elements valueType) valueType { return valueType{kind: listKind, elements: &elements} }

func (t valueType) isScalar() bool { return t.kind != otherKind && t.kind < listKind }

// element returns the type of a list's items or a map's values.
func (t valueType) element() valueType {
	if t.elements != nil {
		return *t.elements
	}
	node := t.node.Child(schema.Step{Kind: schema.Each})
	if node == nil {
		return valueType{}
	}
	element := typeOf(node)
	element.nullable = node.Nullable
	return element
}

// value is a translated expression.
type value struct {
	valueType
	// expr has a result, and no error, while all of guards hold. Otherwise the value is absent.
	expr   celexpr.Expr
	guards []celexpr.Expr
	// isPlace says that the value is the one at node.Path, and not an element that an index or a macro has picked.
	isPlace bool
	// isOptional marks CEL's optional type. It is written as a plain value that may be absent.
	isOptional bool
	// constant is the value of a literal, or nil.
	constant ref.Val
	// magnitude bounds the absolute value of an integer, or is 0 if nothing is known.
	magnitude float64
	// ifTrue and ifFalse list the guards that a boolean's result proves, so that they are not repeated after it.
	ifTrue, ifFalse []celexpr.Expr
}

func computed(k kind, expr celexpr.Expr, guards ...celexpr.Expr) value {
	return value{valueType: valueType{kind: k}, expr: expr, guards: guards}
}

func (v value) guardedBy(guards ...celexpr.Expr) value {
	v.guards = slices.Concat(v.guards, guards)
	return v
}

func (v value) largest() float64 {
	if v.magnitude == 0 {
		return math.MaxInt64
	}
	return v.magnitude
}

// nonNull returns a value for which null counts as absent.
func (t *translator) nonNull(v value) value {
	if v.nullable {
		v = v.guardedBy(t.scope.Dialect.NotNull(v.expr))
		v.nullable = false
	}
	return v
}

func (t *translator) isPresent(v value) celexpr.Expr { return celexpr.And(t.nonNull(v).guards...) }

// use returns a value whose whole content matters, in the same form in both dialects. It may still be absent.
func (t *translator) use(v value) value {
	t.recordRead(v)
	v = t.nonNull(v)
	v.isPlace = false
	if v.isOptional {
		t.fail("Follow it with orValue(...) or hasValue(), or leave the question marks out.", "when uses an optional value where it needs a plain one")
	}
	if v.node == nil && v.kind != listKind {
		return v
	}
	switch v.kind {
	case doubleKind:
		if t.scope.Dialect == Policy {
			// A policy sees the number 1 as an integer.
			v.expr = celexpr.Call("double", v.expr)
		}
	case bytesKind, durationKind, timestampKind:
		t.failInPolicy("a policy cannot read %s in when, because it sees the format %s as plain text", v.node.Path.Dotless(), v.node.Format)
	case listKind:
		return t.useItems(v)
	default:
	}
	if v.isScalar() {
		v.node = nil
	}
	return v
}

// useItems applies read to each item of a list of scalars, where that changes anything.
func (t *translator) useItems(list value) value {
	if !list.element().isScalar() {
		return list
	}
	variable := celexpr.Atom("x")
	item := t.read(value{valueType: list.element(), expr: variable})
	if item.expr.Text != variable.Text {
		list.valueType, list.expr = listOf(item.valueType), list.expr.Call("map", variable, item.expr)
	}
	return list
}

// read is use with the zero value in place of an absent one. A type that has no zero value keeps its guards.
func (t *translator) read(v value) value {
	v = t.use(v)
	zero, hasZero := zeroValues[v.kind]
	switch {
	case !hasZero || len(v.guards) == 0:
		return v
	case v.kind == boolKind:
		v.ifTrue, v.ifFalse = slices.Concat(v.guards, v.ifTrue), nil
		v.expr = celexpr.And(celexpr.And(v.guards...), v.expr)
	default:
		v.expr = celexpr.If(celexpr.And(v.guards...), v.expr, celexpr.Atom(zero))
	}
	v.guards = nil
	return v
}

// narrowed returns an int-or-string as the intKind or stringKind that it may hold. Any other value stays as it is.
func (t *translator) narrowed(v value, to kind) value {
	if v.kind != intOrStringKind {
		return v
	}
	name := map[kind]string{intKind: "int", stringKind: "string"}[to]
	v = t.use(v)
	v.kind = to
	return v.guardedBy(celexpr.Compare(celexpr.Call("type", v.expr), "==", celexpr.Atom(name)))
}

// common returns the type of an expression that is either a or b.
func common(a, b valueType) valueType {
	switch {
	case a.kind != b.kind && (a.kind == intOrStringKind || b.kind == intOrStringKind):
		return valueType{kind: intOrStringKind}
	case a.kind != b.kind:
		// The items of an empty list have no type. Other differences do not compile.
		if a.kind == otherKind {
			return b
		}
	case a.kind == listKind || a.kind == mapKind:
		return valueType{kind: a.kind, elements: new(common(a.element(), b.element())), nullable: a.nullable || b.nullable}
	case a.node == nil:
		a.node = b.node
	}
	a.nullable = a.nullable || b.nullable
	return a
}
