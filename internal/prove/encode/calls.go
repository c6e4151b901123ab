package encode

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/prove/logic"
)

func (e *encoder) call(x ast.Expr, s *scope, k continuation) logic.Formula {
	call := x.AsCall()
	name, args, isMethod := call.FunctionName(), call.Args(), call.IsMemberFunction()
	switch name {
	case operators.LogicalNot, operators.LogicalAnd, operators.LogicalOr:
		v := e.condition(x, s)
		return logic.And(v.defined(), k(e.boolean(v.yes)))
	case operators.All, operators.Exists:
		if v, ok := e.quantifier(x, s); ok {
			return logic.And(v.defined(), k(e.boolean(v.yes)))
		}
	case operators.Conditional:
		c := e.condition(args[0], s)
		return logic.Or(logic.And(c.yes, e.eval(args[1], s, k)), logic.And(c.no, e.eval(args[2], s, k)))
	case operators.Add:
		return e.evalAddend(args[0], s, func(a term) logic.Formula {
			return e.evalAddend(args[1], s, func(b term) logic.Formula { return e.apply(name, false, []term{a, b}, k) })
		})
	case operators.OptSelect:
		return e.eval(args[0], s, func(t term) logic.Formula { return e.field(t, args[1].AsLiteral().Value().(string), true, k) })
	case "orValue", "or":
		if isMethod && len(args) == 1 {
			return e.alternative(x, s, k)
		}
	}
	if f, ok := e.macro(x, s, k); ok {
		return f
	}
	if isMethod && call.Target().Kind() == ast.IdentKind && !isPath(call.Target(), s) {
		name, isMethod = call.Target().AsIdent()+"."+name, false
	} else if isMethod {
		args = append([]ast.Expr{call.Target()}, args...)
	}
	return e.evalEach(args, s, func(args []term) logic.Formula { return e.apply(name, isMethod, args, k) })
}

// alternative reads or() and orValue(), whose argument counts only if the optional has no value.
func (e *encoder) alternative(x ast.Expr, s *scope, k continuation) logic.Formula {
	call := x.AsCall()
	return e.eval(call.Target(), s, func(t term) logic.Formula {
		switch {
		case t.kind != optionalTerm:
			return e.delegate(x, s, k)
		case t.inner == nil:
			return e.eval(call.Args()[0], s, k)
		case call.FunctionName() == "or":
			return k(t)
		}
		return k(*t.inner)
	})
}

// builtIn gives a function its meaning in logic. It returns false where there is none for these arguments.
func (e *encoder) builtIn(name string, args []term, k continuation) (logic.Formula, bool) {
	answer := func(f logic.Formula) (logic.Formula, bool) { return k(e.boolean(f)), true }
	switch len(args) {
	case 0:
		if name == "optional.none" {
			return k(none), true
		}
	case 1:
		return e.unary(name, args[0], k)
	case 2:
		a, b := args[0], args[1]
		switch {
		case name == operators.Equals:
			return answer(e.equals(a, b))
		case name == operators.NotEquals:
			return answer(logic.Not(e.equals(a, b)))
		case name == operators.Index || name == operators.OptIndex:
			return e.index(a, b, name == operators.OptIndex, k), true
		case name == operators.In && b.kind == listTerm:
			return answer(e.contains(b.list, a))
		case name == operators.In && b.kind == objectTerm && a.kind == textTerm:
			return answer(e.lookup(b, a, anyTerm))
		case a.kind == numberTerm && b.kind == numberTerm:
			return e.arithmetic(name, a, b, k)
		case a.kind == textTerm && b.kind == textTerm:
			return e.textual(name, a, b, k)
		case name == "validate" && b.kind == textTerm && b.text != nil && namedFormats[a.snippet.text].exact:
			valid := namedFormats[a.snippet.text].constraints(b.text)
			return logic.Or(logic.And(valid, k(none)), logic.And(logic.Not(valid), k(some(term{snippet: compose("%s.validate(%s).value()", a.snippet, b.snippet)})))), true
		case name == "substring" && a.kind == textTerm && a.text != nil && b.kind == numberTerm:
			return e.suffix(a, b, k)
		case a.kind == listTerm && b.kind == listTerm:
			return e.setwise(name, a.list, b.list, k)
		case a.kind == numberTerm && b.kind == textTerm || a.kind == textTerm && b.kind == numberTerm:
			// An int-or-string of the type that the rule did not expect.
			if _, isOperator := operators.FindReverse(name); isOperator || textTests[name] != nil {
				return logic.False, true
			}
		}
	}
	return logic.False, false
}

// equals is == with the forms that have a better meaning than their parts give them.
func (e *encoder) equals(a, b term) logic.Formula {
	for _, pair := range [][2]term{{a, b}, {b, a}} {
		x, y := pair[0], pair[1]
		rest, isRemainder := x.origin.(remainder)
		if c, ok := y.number.Constant(); isRemainder && y.kind == numberTerm && ok && c == 0 {
			return isMultiple(rest.dividend, rest.divisor)
		}
		if x.kind == objectTerm && y.snippet.text == "{}" {
			return logic.AtMost(x.place.size(), logic.Num(0))
		}
	}
	return e.equalTerms(a, b)
}

func (e *encoder) unary(name string, a term, k continuation) (logic.Formula, bool) {
	split, isSplit := a.origin.(splitText)
	switch {
	case name == "dyn", name == "string" && a.kind == textTerm, a.kind == numberTerm && name == a.unit:
		return k(a), true
	case name == "double" && a.kind == numberTerm && a.unit == intType && a.number.Var() != nil:
		return e.calculate(compose("double(%s)", a.snippet), true, func(t term) logic.Formula {
			t.origin = rising{a.number, unrounded}
			return k(t)
		}), true
	case name == operators.Negate && a.kind == numberTerm:
		return k(term{kind: numberTerm, number: a.number.Times(-1), unit: a.unit, snippet: compose("(-%s)", a.snippet)}), true
	case name == "optional.of":
		return k(some(a)), true
	case name == "hasValue" && a.kind == optionalTerm:
		return k(e.boolean(logic.Const(a.inner != nil))), true
	case name == "value" && a.kind == optionalTerm && a.inner != nil:
		return k(*a.inner), true
	case name == "value" && a.kind == optionalTerm, name == "size" && (a.kind == numberTerm || a.kind == nullTerm):
		return logic.False, true
	case a.kind == numberTerm && (parsers[name] != "" || isParserTest(name)):
		// An int-or-string of the type that the rule did not expect.
		return logic.False, true
	case name == "size" && a.kind == textTerm:
		return k(term{kind: numberTerm, number: a.length(), unit: intType, snippet: compose("size(%s)", a.snippet)}), true
	case name == "size" && a.kind == listTerm:
		return k(e.sizeTerm(a.list)), true
	case name == "size" && a.kind == objectTerm:
		return k(e.integerOf(a.place.size())), true
	case name == "size" && isSplit:
		return e.splitSize(a, split, k), true
	case name == "string" && a.kind == numberTerm && a.unit == intType:
		return e.decimal(a, k), true
	case name == "trim" && a.kind == textTerm && a.text != nil:
		padded := a.text.Matches(`^[\s\v\x{85}\pZ]|[\s\v\x{85}\pZ]$`)
		return logic.Or(logic.And(logic.Not(padded), k(a)), logic.And(padded, e.calculate(compose("%s.trim()", a.snippet), true, k))), true
	case name == "type":
		if t := map[termKind]string{boolTerm: "bool", textTerm: "string", listTerm: "list", nullTerm: "null_type", numberTerm: a.unit}[a.kind]; typeNames[t] {
			return k(typeNamed(t)), true
		}
	case (name == "lowerAscii" || name == "upperAscii") && a.kind == textTerm && a.text != nil:
		return e.calculate(compose("%s."+name+"()", a.snippet), true, func(t term) logic.Formula {
			if t.text != nil {
				t.text.Given(func() logic.Formula { return logic.Equal(t.length(), a.length()) })
			}
			if name == "lowerAscii" {
				t.origin = lowerCase{a.text}
			}
			return k(t)
		}), true
	}
	return logic.False, false
}

func (e *encoder) setwise(name string, a, b *list, k continuation) (logic.Formula, bool) {
	switch name {
	case "sets.contains":
		return k(e.boolean(e.containsAll(a, b))), true
	case "sets.equivalent":
		return k(e.boolean(logic.And(e.containsAll(a, b), e.containsAll(b, a)))), true
	case "sets.intersects":
		return k(e.boolean(a.some(func(item term) logic.Formula { return e.contains(b, item) }))), true
	case operators.Add:
		// Adding to a set or a map list merges.
		if !a.unordered {
			return k(listOf(&list{segments: slices.Concat(a.segments, b.segments)})), true
		}
	}
	return logic.False, false
}

// parsers maps a function that can fail to the one that says whether it will.
var parsers = map[string]string{"quantity": "isQuantity", "url": "isURL", "ip": "isIP", "cidr": "isCIDR", "semver": "isSemver"}

func isParserTest(name string) bool {
	return slices.Contains(slices.Collect(maps.Values(parsers)), name)
}

// parses is a test such as isURL(), which no empty string passes.
func (e *encoder) parses(test string, args []term) logic.Formula {
	return logic.And(logic.AtMost(logic.Num(1), args[0].length()), e.calculate(callOf(test, snippetsOf(args)), true, isTrue))
}

// totalFunctions never fail for arguments of the right types.
var totalFunctions = []string{
	"size", "contains", "startsWith", "endsWith", "trim", "split", "replace", "join", "isSorted", "hasValue", "validate", "distinct",
	"isQuantity", "isURL", "isIP", "isCIDR", "isSemver", "getScheme", "getHost", "getHostname", "getPort", "getEscapedPath", "family", "prefixLength",
	operators.In,
}

func (e *encoder) apply(name string, isMethod bool, args []term, k continuation) logic.Formula {
	if f, ok := e.builtIn(name, args, k); ok {
		return f
	}
	s := callOf(name, snippetsOf(args))
	if isMethod && name != "size" {
		s = compose("%s.%s", args[0].snippet, callOf(name, snippetsOf(args[1:])))
	}
	if test := parsers[name]; test != "" && !isMethod && args[0].kind == textTerm {
		return logic.And(e.parses(test, args), e.calculate(s, true, k))
	}
	if isParserTest(name) && !isMethod && args[0].kind == textTerm {
		return k(e.boolean(e.parses(name, args)))
	}
	return e.calculate(s, slices.Contains(totalFunctions, name), k)
}
