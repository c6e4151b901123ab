package condition

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// safeMagnitude is below the largest int64 by more than a double's rounding error.
const safeMagnitude = 9e18

func (t *translator) call(e ast.Expr, env environment) value {
	function, args := celexpr.Operands(e)
	symbol, _ := operators.FindReverse(function)
	operand := func(i int) value { return t.translate(args[i], env) }
	switch function {
	case operators.LogicalNot:
		return negation(t.boolean(args[0], env))
	case operators.LogicalAnd:
		a := t.boolean(args[0], env)
		return conjunction(a, t.boolean(args[1], env.knowing(a.ifTrue)))
	case operators.LogicalOr:
		a := t.boolean(args[0], env)
		return negation(conjunction(negation(a), negation(t.boolean(args[1], env.knowing(a.ifFalse)))))
	case operators.Conditional:
		test := t.boolean(args[0], env)
		return t.choice(test.expr, t.translate(args[1], env.knowing(test.ifTrue)), t.translate(args[2], env.knowing(test.ifFalse)))
	case operators.Equals:
		return t.equality(operand(0), operand(1))
	case operators.NotEquals:
		return negation(t.equality(operand(0), operand(1)))
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		a, b := t.alike(operand(0), symbol, operand(1))
		return t.comparison(a, symbol, b)
	case operators.In:
		return t.membership(operand(0), operand(1))
	case operators.Negate:
		v := t.narrowed(operand(0), intKind)
		return t.arithmetic(literal(zeroConstants[v.kind]), "-", v)
	case operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo:
		a, b := t.alike(operand(0), symbol, operand(1))
		return t.arithmetic(a, symbol, b)
	case operators.Index, operators.OptIndex:
		v := t.subscript(operand(0), args[1], env)
		v.isOptional = v.isOptional || function == operators.OptIndex
		return v
	case operators.OptSelect:
		name, _ := args[1].AsLiteral().(types.String)
		v := t.member(operand(0), string(name))
		v.isOptional = true
		return v
	}
	if macro, isMacro := celexpr.AsMacro(e.AsCall()); isMacro {
		return t.macro(function, macro, env)
	}
	return t.function(e.AsCall(), env)
}

// alike reads an int-or-string as the type of the other operand. The server's compiler lets it stand beside any type,
// so a mismatch would show only when the rule runs.
func (t *translator) alike(a value, symbol string, b value) (value, value) {
	if a.kind != intOrStringKind && b.kind != intOrStringKind {
		return a, b
	}
	to := intKind
	if a.kind == stringKind || b.kind == stringKind {
		to = stringKind
	}
	a, b = t.narrowed(a, to), t.narrowed(b, to)
	if a.kind != b.kind || to == stringKind && strings.ContainsAny(symbol, "-*/%") {
		t.fail("Convert it with int(...), double(...) or string(...).", "when cannot use %s on an int-or-string and this other operand", symbol)
	}
	return a, b
}

func negation(v value) value {
	not := computed(boolKind, celexpr.Not(v.expr))
	not.ifTrue, not.ifFalse = v.ifFalse, v.ifTrue
	return not
}

func conjunction(a, b value) value {
	both := computed(boolKind, celexpr.And(a.expr, b.expr))
	both.ifTrue = slices.Concat(a.ifTrue, b.ifTrue)
	return both
}

// choice returns yes where the test holds, and no elsewhere.
func (t *translator) choice(test celexpr.Expr, yes, no value) value {
	isOptional := yes.isOptional && no.isOptional
	if isOptional {
		yes.isOptional, no.isOptional = false, false
		yes, no = t.use(yes), t.use(no)
	} else {
		yes, no = t.read(yes), t.read(no)
	}
	v := value{valueType: common(yes.valueType, no.valueType), expr: celexpr.If(test, yes.expr, no.expr), isOptional: isOptional}
	if len(yes.guards)+len(no.guards) > 0 {
		v = v.guardedBy(celexpr.If(test, celexpr.And(yes.guards...), celexpr.And(no.guards...)))
	}
	return v
}

func (t *translator) equality(a, b value) value {
	if a.constant != nil {
		a, b = b, a
	}
	switch {
	case b.constant == types.NullValue:
		return negation(t.presence(t.nonNull(a)))
	case a.isOptional && b.isOptional:
		a.isOptional, b.isOptional = false, false
		neither := celexpr.And(celexpr.Not(t.isPresent(a)), celexpr.Not(t.isPresent(b)))
		a, b = t.use(a), t.use(b)
		t.checkComparable(a.valueType)
		return computed(boolKind, celexpr.Or(neither, celexpr.And(t.isPresent(a), t.isPresent(b), celexpr.Compare(a.expr, "==", b.expr))))
	case a.kind == intOrStringKind && b.kind == stringKind:
		// It is compared as it stands, but while it is absent it equals '' and not 0.
		a.kind = stringKind
	case b.kind == intOrStringKind && a.kind == stringKind:
		b.kind = stringKind
	}
	t.checkComparable(a.valueType)
	t.checkComparable(b.valueType)
	return t.comparison(a, "==", b)
}

// checkComparable looks for what makes the equality of whole objects, lists or maps fail, or differ between the dialects.
func (t *translator) checkComparable(compared valueType) {
	if compared.elements != nil {
		t.checkComparable(*compared.elements)
	}
	if compared.isScalar() {
		return
	}
	compared.node.Walk(func(n *schema.Node) bool {
		k := typeOf(n).kind
		if n.Nullable && n != compared.node && n.Step().IsEach() && k >= listKind {
			t.fail("Compare its fields instead.", "when cannot compare %s as a whole, because %s can be null", compared.node.Path.Dotless(), n.Path.Dotless())
		}
		isUnordered := n.XListType != nil && *n.XListType != "atomic"
		if isUnordered || n.Nullable && n != compared.node && !n.Step().IsEach() || k >= bytesKind && k <= timestampKind {
			t.failInPolicy("a policy does not compare %s as a CRD rule does", n.Path.Dotless())
		}
		return true
	})
}

var zeroConstants = map[kind]ref.Val{
	boolKind: types.False, intKind: types.IntZero, intOrStringKind: types.IntZero, doubleKind: types.Double(0), stringKind: types.String(""),
}

// comparison writes "has(a) && a == 1" and not "(has(a) ? a : 0) == 1" where it can, which is plainer.
func (t *translator) comparison(a value, symbol string, b value) value {
	if holds, isKnown := compareConstants(zeroConstants[a.kind], symbol, b.constant); isKnown {
		a = t.use(a)
		return t.unlessAbsent(a, celexpr.Compare(a.expr, symbol, b.expr), holds)
	}
	a, b = t.read(a), t.read(b)
	return t.read(computed(boolKind, celexpr.Compare(a.expr, symbol, b.expr), slices.Concat(a.guards, b.guards)...))
}

// unlessAbsent returns a test of v that has the given result while v is absent.
func (t *translator) unlessAbsent(v value, test celexpr.Expr, ifAbsent bool) value {
	if ifAbsent {
		return negation(t.unlessAbsent(v, celexpr.Not(test), false))
	}
	return t.read(computed(boolKind, test, t.nonNull(v).guards...))
}

func compareConstants(a ref.Val, symbol string, b ref.Val) (holds, isKnown bool) {
	comparer, isOrdered := a.(traits.Comparer)
	if !isOrdered || b == nil {
		return false, false
	}
	order, isKnown := comparer.Compare(b).(types.Int)
	return map[string]bool{"==": order == 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[symbol], isKnown
}

func (t *translator) membership(element, collection value) value {
	if collection.kind != listKind && collection.kind != mapKind {
		return t.fail("", `when has "in" before a value that is neither a list nor a map`)
	}
	if collection.kind == mapKind {
		element = t.narrowed(element, stringKind)
	} else {
		t.checkComparable(collection.element())
		if element.kind == intOrStringKind && collection.element().kind == stringKind {
			element.kind = stringKind
		}
	}
	if collection.element().nullable && collection.kind == listKind && !collection.element().isScalar() {
		return t.fail("Use exists(...) instead.", "when cannot search a list whose items can be null")
	}
	element, collection = t.read(element), t.use(collection)
	return computed(boolKind, celexpr.Compare(element.expr, "in", collection.expr), slices.Concat(element.guards, collection.guards)...)
}

func (t *translator) arithmetic(a value, symbol string, b value) value {
	if a.kind == listKind && a.node != nil && a.node.XListType != nil && *a.node.XListType != "atomic" {
		t.failInPolicy("a policy does not add to %s as a CRD rule does", a.node.Path.Dotless())
	}
	a, b = t.read(a), t.read(b)
	result := value{valueType: common(a.valueType, b.valueType), expr: binary(a.expr, symbol, b.expr)}
	switch result.kind {
	case stringKind, bytesKind, listKind:
		return result
	case doubleKind:
		// NaN cannot be ordered, and is the one number that does not equal itself.
		return result.guardedBy(celexpr.Compare(result.expr, "==", result.expr))
	case intKind:
		return guardInteger(result, a, symbol, b)
	default:
		return t.fail("Compare the values themselves.", "when can use %s only on numbers, strings and lists", symbol)
	}
}

// guardInteger makes the result absent where it would overflow, or divide by zero.
func guardInteger(result, a value, symbol string, b value) value {
	if symbol == "/" || symbol == "%" {
		result.magnitude = a.magnitude
		if divisor, isConstant := b.constant.(types.Int); isConstant && divisor > 0 {
			return result
		}
		return result.guardedBy(celexpr.Compare(b.expr, "!=", celexpr.Int(0)), fitsInt(celexpr.Call("double", a.expr)))
	}
	result.magnitude = a.largest() + b.largest()
	if symbol == "*" {
		result.magnitude = a.largest() * b.largest()
	}
	if result.magnitude < safeMagnitude {
		return result
	}
	result.magnitude = safeMagnitude
	return result.guardedBy(fitsInt(binary(celexpr.Call("double", a.expr), symbol, celexpr.Call("double", b.expr))))
}

func fitsInt(double celexpr.Expr) celexpr.Expr {
	return celexpr.And(
		celexpr.Compare(double, ">", literal(types.Double(-safeMagnitude)).expr), celexpr.Compare(double, "<", literal(types.Double(safeMagnitude)).expr))
}

func binary(a celexpr.Expr, symbol string, b celexpr.Expr) celexpr.Expr {
	left := celexpr.Unary
	if symbol == "+" || symbol == "-" {
		left = celexpr.Sum
	}
	return celexpr.Expr{Text: a.At(left) + " " + symbol + " " + b.At(celexpr.Unary), Precedence: celexpr.Sum}
}
