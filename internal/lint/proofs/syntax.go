package proofs

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// functionOf returns the function or operator that x calls, or "".
func functionOf(x ast.Expr) string {
	if x.Kind() != ast.CallKind {
		return ""
	}
	return x.AsCall().FunctionName()
}

func asMacro(x ast.Expr) (celexpr.Macro, bool) {
	if x.Kind() != ast.CallKind {
		return celexpr.Macro{}, false
	}
	return celexpr.AsMacro(x.AsCall())
}

func printed(x ast.Expr) celexpr.Expr { return celexpr.Print(x, nil) }

func textOf(x ast.Expr) string { return printed(x).Text }

func stringLiteral(x ast.Expr) (string, bool) {
	text, ok := x.AsLiteral().(types.String)
	return string(text), ok
}

func intLiteral(x ast.Expr) (int64, bool) {
	n, ok := x.AsLiteral().(types.Int)
	return int64(n), ok
}

func isNull(x ast.Expr) bool { return x.AsLiteral() == types.NullValue }

func isEquality(x ast.Expr) bool {
	return functionOf(x) == operators.Equals || functionOf(x) == operators.NotEquals
}

// isRead reports whether x is a.b, a[b] or a.value(), each of which fails if there is no such value.
func isRead(x ast.Expr) bool {
	return x.Kind() == ast.SelectKind || functionOf(x) == operators.Index || functionOf(x) == "value"
}

// isLastItem reports whether x is a[size(a) - 1].
func isLastItem(x ast.Expr) bool {
	parts := celexpr.Parts(x)
	if functionOf(x) != operators.Index || functionOf(parts[1]) != operators.Subtract {
		return false
	}
	index := celexpr.Parts(parts[1])
	return functionOf(index[0]) == "size" && textOf(celexpr.Parts(index[0])[0]) == textOf(parts[0]) && textOf(index[1]) == "1"
}

// readsOnTheWayTo returns the chain of selections and indexes that ends in x, innermost first.
func readsOnTheWayTo(x ast.Expr) []ast.Expr {
	if !isRead(x) {
		return nil
	}
	return append(readsOnTheWayTo(celexpr.Parts(x)[0]), x)
}

// variableOf returns the variable at the start of a chain of selections and method calls, or "".
func variableOf(x ast.Expr) string {
	for len(celexpr.Parts(x)) > 0 {
		x = celexpr.Parts(x)[0]
	}
	return x.AsIdent()
}

// operandsOf returns the operands of a chain of one operator, such as a, b and c for a || b || c.
func operandsOf(x ast.Expr, operator string) []ast.Expr {
	if functionOf(x) != operator {
		return []ast.Expr{x}
	}
	parts := celexpr.Parts(x)
	return slices.Concat(operandsOf(parts[0], operator), operandsOf(parts[1], operator))
}

// rewritten prints the rule with replacements for some of its expressions, by their IDs.
func (r *rule) rewritten(replacements map[int64]celexpr.Expr) string {
	return celexpr.Print(r.expr(), func(x ast.Expr) (celexpr.Expr, bool) {
		replacement, ok := replacements[x.ID()]
		return replacement, ok
	}).Text
}

// optionalPath spells a path of fields from a variable as self.?a.?b. ok is false if CEL cannot name one of them.
func optionalPath(variable string, path schema.Path) (expr celexpr.Expr, ok bool) {
	for _, step := range path {
		name, ok := celexpr.FieldName(step.Name)
		if !ok {
			return celexpr.Expr{}, false
		}
		variable += ".?" + name
	}
	return celexpr.Atom(variable), true
}

// holds is the condition that a CEL expression is true of a value.
func holds(x celexpr.Expr) encode.Condition {
	return encode.Passes(canonical.OfRule(apiextensionsv1.ValidationRule{Rule: x.Text}))
}
