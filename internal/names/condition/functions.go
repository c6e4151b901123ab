package condition

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/namesake/namesake/internal/celexpr"
)

var listOfStrings = listOf(valueType{kind: stringKind})

// resultTypes lists the functions that a condition may call. Those that can fail have a case in guardsOf.
var resultTypes = func() map[string]valueType {
	results := map[string]valueType{
		"split": listOfStrings, "findAll": listOfStrings, "validate": listOfStrings, "getQuery": {kind: mapKind, elements: &listOfStrings},
	}
	for k, names := range map[kind]string{
		boolKind: `contains startsWith endsWith matches isSorted includes sets.contains sets.equivalent sets.intersects
			isURL isQuantity isIP isCIDR isSemver isInteger isGreaterThan isLessThan containsIP containsCIDR ip.isCanonical
			isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast`,
		stringKind: `string lowerAscii upperAscii trim replace find join charAt substring strings.quote
			getScheme getHost getHostname getPort getEscapedPath`,
		intKind: `int indexOf lastIndexOf sign compareTo asInteger family prefixLength major minor patch
			getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear getHours getMinutes getSeconds getMilliseconds`,
		doubleKind:    `double asApproximateFloat`,
		bytesKind:     `bytes`,
		durationKind:  `duration`,
		timestampKind: `timestamp`,
		// The types of the last six follow from their list.
		otherKind: `type url quantity ip cidr semver masked add sub format.named min max sum distinct sort reverse`,
	} {
		for name := range strings.FieldsSeq(names) {
			results[name] = valueType{kind: k}
		}
	}
	return results
}()

// stringFunctions are those whose first operand can only be a string.
var stringFunctions = strings.Fields("contains startsWith endsWith matches find findAll lowerAscii upperAscii trim replace split charAt substring")

// parsers maps each function that parses a string to the one that tells whether it can.
var parsers = map[string]string{
	"url": "isURL", "quantity": "isQuantity", "ip": "isIP", "cidr": "isCIDR", "semver": "isSemver",
	"containsIP": "isIP", "containsCIDR": "isCIDR", "ip.isCanonical": "isIP",
}

// namespaces are the prefixes of global functions, which the parser takes for receivers.
var namespaces = []string{"sets", "strings", "lists", "format", "optional", "ip", "math"}

// The strings that int and double convert without an error. Longer ones may be out of range.
const (
	integerPattern = `^[-+]?[0-9]{1,18}$`
	doublePattern  = `^[-+]?([0-9]{1,99}[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})?$`
)

func (t *translator) refuse(function string) value {
	return t.fail("A rule that ends in an error refuses every write, even one that removes a finalizer. Say the same without this call.",
		"when cannot use %s here, because Namesake cannot make sure that it has a result", function)
}

func (t *translator) function(call ast.CallExpr, env environment) value {
	name, operands, isMethod := call.FunctionName(), call.Args(), call.IsMemberFunction()
	if isMethod {
		prefix := call.Target().AsIdent()
		if _, isVariable := env.variables[prefix]; slices.Contains(namespaces, prefix) && !isVariable {
			name, isMethod = prefix+"."+name, false
		} else {
			operands = slices.Concat([]ast.Expr{call.Target()}, operands)
		}
	}
	args := make([]value, len(operands))
	for i, operand := range operands {
		args[i] = t.translate(operand, env)
	}
	if v, ok := t.aboutPresence(name, args); ok {
		return v
	}

	resultType, isKnown := resultTypes[name]
	if !isKnown && (!strings.HasPrefix(name, "format.") || len(args) > 0) {
		return t.refuse(name)
	}
	result := value{valueType: resultType}
	exprs := make([]celexpr.Expr, len(args))
	for i := range args {
		args[i] = t.argument(name, i, args[i])
		exprs[i], result.guards = args[i].expr, append(result.guards, args[i].guards...)
	}
	result.expr = celexpr.Call(name, exprs...)
	if isMethod {
		result.expr = exprs[0].Call(name, exprs[1:]...)
	}
	if len(args) == 0 {
		return result
	}
	guards, ok := t.guardsOf(name, args)
	if !ok {
		return t.refuse(name)
	}
	switch name {
	case "min", "max", "sum":
		result.valueType = args[0].element()
	case "distinct", "sort", "reverse":
		result.valueType = args[0].valueType
	case "indexOf", "lastIndexOf":
		if args[0].kind == stringKind {
			// Older servers end in an error where the string is empty, or shorter than what is looked for.
			tooShort := celexpr.Compare(celexpr.Call("size", exprs[0]), "<", celexpr.Call("size", exprs[1]))
			result.expr = celexpr.If(tooShort, celexpr.Int(-1), celexpr.If(celexpr.IsNotEmpty(exprs[0]), result.expr, celexpr.Int(0)))
		}
	case "validate", "format.named":
		return unwrapped(result)
	}
	return result.guardedBy(guards...)
}

// argument reads one operand of a function. An int-or-string becomes the one of the two that the function takes.
func (t *translator) argument(function string, position int, v value) value {
	switch {
	case v.kind == listKind && !v.element().isScalar() && v.element().kind != otherKind, v.kind == listKind && v.element().kind == intOrStringKind:
		t.refuse(function)
	case v.kind != intOrStringKind, function == "type", function == "string":
	case function == "int", function == "double", function == "quantity", function == "isQuantity":
		// This is how a schema holds a resource.Quantity, and 2 is as good a one as "2".
		return computed(stringKind, celexpr.Call("string", t.read(v).expr))
	case position > 0 && (function == "charAt" || function == "substring"):
		v = t.narrowed(v, intKind)
	case position == 0 && slices.Contains(stringFunctions, function):
		v = t.narrowed(v, stringKind)
	default:
		t.fail("Convert it with int(...) or string(...) first.", "when cannot pass an int-or-string to %s", function)
	}
	return t.read(v)
}

// aboutPresence translates the functions that look at whether a value is there.
func (t *translator) aboutPresence(name string, args []value) (value, bool) {
	if len(args) == 0 {
		none := computed(otherKind, celexpr.Call("dyn", null), celexpr.False)
		none.isOptional = true
		return none, name == "optional.none"
	}
	v, unary := args[0], len(args) == 1
	switch {
	case unary && name == "has" && v.node != nil:
		return t.presence(v), true
	case unary && name == "size" && !v.isOptional:
		t.recordRead(v)
		if v.kind != listKind {
			v = t.use(t.narrowed(v, stringKind))
		}
		size := computed(intKind, celexpr.Call("size", v.expr), t.nonNull(v).guards...)
		size.magnitude = 1 << 31
		return size, true
	case unary && (name == "first" || name == "last") && v.kind == listKind:
		return unwrapped(t.elementOf(v, v.expr.Call(name))), true
	case unary && name == "optional.of":
		v = t.read(v)
		v.isOptional, v.constant = true, nil
		return v, true
	case !v.isOptional:
		return v, false
	case unary && name == "hasValue":
		return t.presence(v), true
	case unary && name == "value",
		// An absent value reads as its zero value anyway.
		len(args) == 2 && name == "orValue" && v.kind != intOrStringKind && args[1].expr.Text == zeroValues[v.kind]:
		v.isOptional = false
		return v, true
	case len(args) == 2 && (name == "or" || name == "orValue"):
		present := t.isPresent(v)
		v.guards, v.nullable, v.isOptional = nil, false, name == "or"
		return t.choice(present, v, args[1]), true
	}
	return v, false
}

// unwrapped returns the value of an expression that has CEL's optional type.
func unwrapped(v value) value {
	v = v.guardedBy(v.expr.Call("hasValue"))
	v.expr, v.isOptional = v.expr.Call("value"), true
	return v
}

// guardsOf returns the conditions under which a call has a result. ok is false if they cannot be written.
func (t *translator) guardsOf(name string, args []value) (guards []celexpr.Expr, ok bool) {
	first, last := args[0], args[len(args)-1]
	only := func(guard celexpr.Expr) ([]celexpr.Expr, bool) { return []celexpr.Expr{guard}, true }
	if text, isConstant := first.constant.(types.String); isConstant && name == "quantity" {
		if _, err := resource.ParseQuantity(string(text)); err != nil {
			t.fail("", "%s in when is not a quantity", first.expr.Text)
		}
		return nil, true
	}
	if canParse, parses := parsers[name]; parses {
		switch {
		case last.kind == stringKind:
			return only(celexpr.Call(canParse, last.expr))
		case name == "semver":
			return only(celexpr.Call(canParse, first.expr, last.expr))
		}
		return nil, true
	}
	switch name {
	case "matches", "find", "findAll":
		if len(args) < 2 {
			return nil, false
		}
		pattern, isConstant := args[1].constant.(types.String)
		if _, err := regexp.Compile(string(pattern)); err != nil {
			t.fail("", "when has a bad regular expression: %v", err)
		}
		return nil, isConstant
	case "duration", "timestamp":
		// The server checks a literal when it compiles the rule.
		return nil, first.constant != nil && first.kind == stringKind || first.kind == resultTypes[name].kind
	case "string":
		return nil, first.kind != bytesKind
	case "int", "double":
		switch {
		case first.kind == stringKind && name == "int":
			return only(first.expr.Call("matches", celexpr.String(integerPattern)))
		case first.kind == stringKind:
			return only(first.expr.Call("matches", celexpr.String(doublePattern)))
		case first.kind == doubleKind && name == "int":
			return only(fitsInt(first.expr))
		}
		return nil, first.kind != otherKind
	case "asInteger":
		return only(first.expr.Call("isInteger"))
	case "min", "max":
		return only(celexpr.IsNotEmpty(first.expr))
	case "sum":
		// A request holds under two million items, so items below 1e12 cannot overflow.
		item := celexpr.Atom("x")
		small := celexpr.And(celexpr.Compare(item, "<", celexpr.Int(1e12)), celexpr.Compare(item, ">", celexpr.Int(-1e12)))
		return []celexpr.Expr{first.expr.Call("all", item, small)}, first.element().kind == intKind || first.element().kind == doubleKind
	case "charAt", "substring":
		if len(args) < 2 {
			return nil, false
		}
		guards = []celexpr.Expr{isNotNegative(args[1]), celexpr.Compare(celexpr.Call("size", first.expr), ">=", last.expr)}
		if len(args) > 2 {
			guards = append(guards, celexpr.Compare(args[1].expr, "<=", last.expr))
		}
		return guards, true
	case "indexOf", "lastIndexOf":
		// An offset can be out of range.
		return nil, len(args) == 2
	}
	// A time zone can be unknown.
	return nil, !strings.HasPrefix(name, "get") || len(args) == 1
}
