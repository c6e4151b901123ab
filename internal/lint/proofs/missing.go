package proofs

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/schema"
)

// A rule that reads a missing value ends in an error. This file rewrites such a rule in two ways: lenient is the
// yardstick that tells a fault from a refusal that was meant, and guarded is the fix.

// presenceTests returns a test for each unguarded read on the way to x.
func (r *rule) presenceTests(x ast.Expr) []celexpr.Expr {
	var tests []celexpr.Expr
	for _, read := range readsOnTheWayTo(x) {
		switch parts := celexpr.Parts(read); {
		case !r.unguarded[read.ID()]:
		case read.Kind() == ast.SelectKind:
			tests = append(tests, celexpr.Call("has", printed(read)))
		case functionOf(read) == "value":
			tests = append(tests, printed(parts[0]).Call("hasValue"))
		case textOf(parts[1]) == "0" || isLastItem(read):
			tests = append(tests, celexpr.IsNotEmpty(printed(parts[0])))
		case r.nodes[read.ID()].Parent.IsList():
			tests = append(tests, celexpr.Compare(celexpr.Call("size", printed(parts[0])), ">", printed(parts[1])))
		default:
			tests = append(tests, celexpr.Compare(printed(parts[1]), "in", printed(parts[0])))
		}
	}
	return tests
}

func (r *rule) isPresent(x ast.Expr) celexpr.Expr { return celexpr.And(r.presenceTests(x)...) }

func (r *rule) isUnguarded(x ast.Expr) bool {
	return slices.ContainsFunc(readsOnTheWayTo(x), func(read ast.Expr) bool { return r.unguarded[read.ID()] })
}

// lenient returns the rule in which a missing value reads as its zero value, as it does in Go.
// Wherever the rule itself has a result, this has the same.
func (r *rule) lenient() string { return celexpr.Print(r.expr(), r.readLeniently).Text }

func (r *rule) readLeniently(x ast.Expr) (celexpr.Expr, bool) {
	if test, ok := r.asPresenceTest(x); ok {
		return test, true
	}
	parts := celexpr.Parts(x)
	switch {
	case r.comparesUnguardedReads(x):
		// Reading zero would not do here: any two values can be made equal by setting the other to zero.
		return r.compareIfPresent(x), true
	case zeroInputs[functionOf(x)] != "" && r.isUnguarded(parts[0]) && !r.isRemoval(parts[0]):
		return celexpr.Call(functionOf(x), celexpr.If(r.isPresent(parts[0]), printed(parts[0]), celexpr.String(zeroInputs[functionOf(x)]))), true
	case r.isUnguarded(x):
		zero, ok := zeroValue(r.nodes[x.ID()])
		if !ok || r.isRemoval(x) {
			return printed(x), true
		}
		return celexpr.If(r.isPresent(x), printed(x), zero), true
	}
	return celexpr.Expr{}, false
}

func (r *rule) comparesUnguardedReads(x ast.Expr) bool {
	parts := celexpr.Parts(x)
	return isEquality(x) && isRead(parts[0]) && isRead(parts[1]) && slices.ContainsFunc(parts, r.isUnguarded)
}

// compareIfPresent rewrites a == b or a != b so that a missing value equals another missing one, and nothing else.
func (r *rule) compareIfPresent(x ast.Expr) celexpr.Expr {
	parts := celexpr.Parts(x)
	left, right := r.isPresent(parts[0]), r.isPresent(parts[1])
	if left.Text == celexpr.True.Text || right.Text == celexpr.True.Text {
		if functionOf(x) == operators.Equals {
			return celexpr.And(left, right, printed(x))
		}
		return celexpr.Or(celexpr.Not(celexpr.And(left, right)), printed(x))
	}
	symbol, _ := operators.FindReverse(functionOf(x))
	return celexpr.If(celexpr.And(left, right), printed(x), celexpr.Compare(left, symbol, right))
}

// asPresenceTest mends a test for a value that fails if the value, or its parent, is missing: has(a.b.c), a.b.?c or a.b != null.
func (r *rule) asPresenceTest(x ast.Expr) (celexpr.Expr, bool) {
	parts := celexpr.Parts(x)
	switch {
	case functionOf(x) == operators.Has:
		return celexpr.And(r.isPresent(parts[0]), printed(x)), true
	case functionOf(x) == operators.OptSelect && r.isUnguarded(parts[0]):
		return celexpr.Print(x, r.selectOptionally), true
	case !isEquality(x) || !isNull(parts[1]) || !r.isUnguarded(parts[0]):
		return celexpr.Expr{}, false
	case functionOf(x) == operators.Equals:
		return celexpr.Not(r.isPresent(parts[0])), true
	}
	return r.isPresent(parts[0]), true
}

// selectOptionally prints a.?b for an unguarded a.b.
func (r *rule) selectOptionally(x ast.Expr) (celexpr.Expr, bool) {
	if x.Kind() != ast.SelectKind || !r.isUnguarded(x) {
		return celexpr.Expr{}, false
	}
	return celexpr.Atom(celexpr.Print(x.AsSelect().Operand(), r.selectOptionally).At(celexpr.Primary) + ".?" + x.AsSelect().FieldName()), true
}

// isRemoval reports whether x reads the new value of something whose old value the rule reads too.
// If only the new one is missing, the error refuses a removal, which such a rule means to do.
func (r *rule) isRemoval(x ast.Expr) bool {
	rest, fromSelf := strings.CutPrefix(textOf(x), celexpr.Self)
	return fromSelf && r.parsed.UsesOldSelf() && slices.ContainsFunc(r.exprs, func(other ast.Expr) bool {
		return isRead(other) && textOf(other) == celexpr.OldSelf+rest
	})
}

// zeroInputs are the texts of a zero metav1.Duration and resource.Quantity, by the function that parses them.
var zeroInputs = map[string]string{"duration": "0s", "quantity": "0"}

// zeroValue returns what a missing value counts as: its default, which is not applied while its parent is missing,
// or else the zero value of its type. ok is false if CEL has no literal for it.
func zeroValue(n *schema.Node) (zero celexpr.Expr, ok bool) {
	if n == nil {
		return zero, false
	}
	text := map[string]string{"string": `""`, "integer": "0", "number": "0.0", "boolean": "false", "array": "[]"}[n.Type]
	switch {
	case n.IsMap():
		text = "{}"
	case n.XIntOrString:
		text = "0"
	case n.Format == "duration":
		text = "duration('0s')"
	case n.Format == "date-time" || n.Format == "date":
		text = "timestamp('0001-01-01T00:00:00Z')"
	case slices.Contains(typedFormats, n.Format):
		return zero, false
	case n.Default != nil && slices.Contains([]string{"string", "integer", "boolean"}, n.Type):
		// For these types, JSON is CEL.
		text = string(n.Default.Raw)
	}
	return celexpr.Atom(text), text != ""
}

// guarded returns the rule with a test before each read of what may be missing.
func (r *rule) guarded() string { return r.guard(r.expr(), true).Text }

// guard rewrites a condition. passes is the result with which it lets an object through.
func (r *rule) guard(x ast.Expr, passes bool) celexpr.Expr {
	parts := celexpr.Parts(x)
	name := functionOf(x)
	switch {
	case name == operators.LogicalAnd:
		return celexpr.And(r.guard(parts[0], passes), r.guard(parts[1], passes))
	case name == operators.LogicalOr:
		return celexpr.Or(r.guard(parts[0], passes), r.guard(parts[1], passes))
	case name == operators.LogicalNot && functionOf(parts[0]) == operators.Has:
		return celexpr.Not(r.guard(parts[0], !passes))
	case name == operators.LogicalNot:
		return celexpr.PrintParts(x, func(part ast.Expr) (celexpr.Expr, bool) { return r.guard(part, !passes), true })
	case name == operators.Conditional:
		firstBranchPasses := parts[1].AsLiteral() == types.Bool(passes)
		return celexpr.If(r.guard(parts[0], firstBranchPasses), r.guard(parts[1], passes), r.guard(parts[2], passes))
	case isEquality(x) && slices.ContainsFunc(parts, isCondition):
		return celexpr.PrintParts(x, func(part ast.Expr) (celexpr.Expr, bool) { return r.guard(part, false), true })
	case name == operators.All && len(parts) > 2:
		body := parts[len(parts)-1]
		all := celexpr.PrintParts(x, func(part ast.Expr) (celexpr.Expr, bool) {
			if part != body {
				return printed(part), true
			}
			return r.guard(body, passes), true
		})
		return celexpr.Or(celexpr.Not(r.isPresent(parts[0])), all)
	case r.comparesUnguardedReads(x) && slices.ContainsFunc(parts, r.isRemoval):
		// Skipping the comparison would let the value change in two steps.
		return r.compareIfPresent(x)
	}
	return r.guardComparison(x, passes)
}

func isCondition(x ast.Expr) bool {
	_, isOperator := operators.FindReverseBinaryOperator(functionOf(x))
	return functionOf(x) == operators.Has || functionOf(x) == operators.LogicalNot || isOperator && printed(x).Precedence <= celexpr.Comparison
}

// guardComparison rewrites a condition that is not made of others. Without its values it gets the result that it
// has for their zero values. If that depends on more, it lets the object through.
func (r *rule) guardComparison(x ast.Expr, passes bool) celexpr.Expr {
	tests := map[string][]celexpr.Expr{}
	var variables []string
	var replace celexpr.Replacer
	replace = func(part ast.Expr) (celexpr.Expr, bool) {
		if test, ok := r.asPresenceTest(part); ok {
			return test, true
		}
		if r.isUnguarded(part) {
			variable := variableOf(part)
			variables, tests[variable] = append(variables, variable), append(tests[variable], r.presenceTests(part)...)
			return printed(part), true
		}
		macro, isMacro := asMacro(part)
		if !isMacro || len(macro.Body) != 1 || functionOf(part) == operators.Map {
			return celexpr.Expr{}, false
		}
		// A loop skips the items that lack what its condition reads.
		return celexpr.PrintParts(part, func(inner ast.Expr) (celexpr.Expr, bool) {
			body := celexpr.Print(inner, replace)
			if inner != macro.Body[0] {
				return body, true
			}
			present := celexpr.And(tests[macro.Value]...)
			delete(tests, macro.Value)
			if functionOf(part) == operators.All {
				return celexpr.Or(celexpr.Not(present), body), true
			}
			return celexpr.And(present, body), true
		}), true
	}
	condition := celexpr.Print(x, replace)
	present := celexpr.True
	for _, variable := range variables {
		present = celexpr.And(present, celexpr.And(tests[variable]...))
	}
	if present.Text == celexpr.True.Text {
		return condition
	}
	if result, ok := r.resultForZeroValues(x); ok {
		passes = result
	}
	if passes {
		return celexpr.Or(celexpr.Not(present), condition)
	}
	return celexpr.And(present, condition)
}

// resultForZeroValues evaluates a condition whose unguarded values are all missing. ok is false if it reads anything else.
func (r *rule) resultForZeroValues(x ast.Expr) (result, ok bool) {
	if functionOf(x) == operators.Exists && r.isUnguarded(celexpr.Parts(x)[0]) {
		return false, true
	}
	calculation, err := kube.NewCalculation(celexpr.Print(x, func(part ast.Expr) (celexpr.Expr, bool) {
		if !r.isUnguarded(part) {
			return celexpr.Expr{}, false
		}
		return zeroValue(r.nodes[part.ID()])
	}).Text)
	if err != nil {
		return false, false
	}
	value, _ := calculation.Run(nil) // After an error there is no value, and so no result.
	result, ok = value.(bool)
	return result, ok
}
