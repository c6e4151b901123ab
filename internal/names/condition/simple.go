package condition

import (
	"math"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// TestKind says what a Test asks of its field.
type TestKind int

// The kinds of test. All but IsSet take an absent field for its zero value.
const (
	// IsSet holds if the field and its parents are there, and not null.
	IsSet TestKind = iota
	// IsTrue is for a boolean.
	IsTrue
	// IsEmpty is for a string, list or map.
	IsEmpty
	// IsOneOf holds if a string or integer is among Values.
	IsOneOf
	// AtLeast and AtMost compare an integer with Bound. They are never negated.
	AtLeast
	AtMost
)

// Test is a condition on one field that is simple enough to be put into words.
type Test struct {
	Node    *schema.Node
	Kind    TestKind
	Negated bool
	// Values holds JSON values: all strings, or all int64.
	Values []any
	Bound  int64
}

func (t Test) negated() Test {
	switch t.Kind {
	case AtLeast:
		t.Kind, t.Bound = AtMost, t.Bound-1
	case AtMost:
		t.Kind, t.Bound = AtLeast, t.Bound+1
	default:
		t.Negated = !t.Negated
	}
	return t
}

// Simple returns the Test that means exactly the same as the condition, if there is one.
// Terms and Alternatives split a condition that has several.
func (c *Condition) Simple() (Test, bool) { return c.simple(c.tree) }

func (c *Condition) simple(e ast.Expr) (Test, bool) {
	function, args := celexpr.Operands(e)
	switch function {
	case operators.LogicalNot:
		test, ok := c.simple(args[0])
		return test.negated(), ok
	case operators.Has, "hasValue":
		return c.simplePresence(args[0])
	case operators.In:
		return c.simpleMembership(c.valueOf(args[0]), args[1])
	}
	if mirrored, isComparison := mirroredComparisons[function]; isComparison {
		if args[0].Kind() == ast.LiteralKind {
			return c.simpleComparison(args[1], mirrored, args[0])
		}
		return c.simpleComparison(args[0], function, args[1])
	}
	v := c.valueOf(e)
	return Test{Node: v.node, Kind: IsTrue}, v.isPlace
}

var mirroredComparisons = map[string]string{
	operators.Equals: operators.Equals, operators.NotEquals: operators.NotEquals,
	operators.Less: operators.Greater, operators.LessEquals: operators.GreaterEquals,
	operators.Greater: operators.Less, operators.GreaterEquals: operators.LessEquals,
}

func (c *Condition) valueOf(e ast.Expr) value {
	return (&translator{root: c.root, scope: rootScope}).translate(e, environment{})
}

func (c *Condition) simplePresence(e ast.Expr) (Test, bool) {
	v := c.valueOf(e)
	return Test{Node: v.node, Kind: IsSet}, v.isPlace && !v.nullable
}

func (c *Condition) simpleMembership(v value, list ast.Expr) (Test, bool) {
	test := Test{Node: v.node, Kind: IsOneOf}
	for _, element := range list.AsList().Elements() {
		constant := c.valueOf(element)
		if constant.constant == nil || constant.kind != v.kind {
			return Test{}, false
		}
		test.Values = append(test.Values, constant.constant.Value())
	}
	return test, v.isPlace && len(test.Values) > 0 && (v.kind == stringKind || v.kind == intKind)
}

func (c *Condition) simpleComparison(left ast.Expr, operator string, right ast.Expr) (Test, bool) {
	opposites := map[string]string{operators.NotEquals: operators.Equals, operators.Less: operators.GreaterEquals, operators.Greater: operators.LessEquals}
	if opposite, ok := opposites[operator]; ok {
		test, ok := c.simpleComparison(left, opposite, right)
		return test.negated(), ok
	}
	if right.Kind() != ast.LiteralKind {
		return Test{}, false
	}
	if right.AsLiteral() == types.NullValue {
		test, ok := c.simplePresence(left)
		return test.negated(), ok && operator == operators.Equals
	}
	constant := right.AsLiteral().Value()
	if function, args := celexpr.Operands(left); function == "size" {
		v := c.valueOf(args[0])
		isEmpty := operator != operators.GreaterEquals && constant == int64(0)
		isNotEmpty := operator == operators.GreaterEquals && constant == int64(1)
		return Test{Node: v.node, Kind: IsEmpty, Negated: isNotEmpty},
			v.isPlace && (isEmpty || isNotEmpty) && (v.kind == stringKind || v.kind == listKind || v.kind == mapKind)
	}
	v := c.valueOf(left)
	bound, isInteger := constant.(int64)
	switch {
	case !v.isPlace || v.kind != literal(right.AsLiteral()).kind:
		return Test{}, false
	case operator != operators.Equals:
		kind := map[string]TestKind{operators.GreaterEquals: AtLeast, operators.LessEquals: AtMost}[operator]
		return Test{Node: v.node, Kind: kind, Bound: bound}, isInteger && bound != math.MinInt64 && bound != math.MaxInt64
	case v.kind == boolKind:
		return Test{Node: v.node, Kind: IsTrue, Negated: constant == false}, true
	case constant == "":
		return Test{Node: v.node, Kind: IsEmpty}, true
	}
	return Test{Node: v.node, Kind: IsOneOf, Values: []any{constant}}, isInteger || v.kind == stringKind
}
