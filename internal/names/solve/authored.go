package solve

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/schema"
)

// nameLimitsIn returns what the author's own root rules ask of a new object's name. It knows the
// rules that projects write by hand: sizes, matches and !contains, joined by "&&".
func nameLimitsIn(root *schema.Props) domain {
	d := anything()
	for _, v := range root.XValidations {
		tree, err := parseCEL(v.Rule)
		if err != nil {
			continue
		}
		skipsCreate := len(ast.MatchDescendants(ast.NavigateAST(tree), func(e ast.NavigableExpr) bool { return isIdent(e, "oldSelf") })) > 0
		if !skipsCreate || v.OptionalOldSelf != nil && *v.OptionalOldSelf {
			d = d.and(nameLimit(tree.Expr()))
		}
	}
	return d
}

func nameLimit(e ast.Expr) domain {
	function, args := operandsOf(e)
	switch function {
	case operators.LogicalAnd:
		return nameLimit(args[0]).and(nameLimit(args[1]))
	case operators.LogicalOr:
		for i, arg := range args {
			if f, on := operandsOf(arg); f == "hasValue" && len(on) == 1 && isIdent(on[0], "oldSelf") {
				return nameLimit(args[1-i])
			}
		}
	case operators.LessEquals, operators.Less:
		f, on := operandsOf(args[0])
		if limit, ok := args[1].AsLiteral().(types.Int); ok && f == "size" && len(on) == 1 && isObjectName(on[0]) && limit > 0 && limit < endless {
			if function == operators.Less {
				limit--
			}
			return domain{automata.All, int(limit)}
		}
	case "matches":
		if pattern, ok := textArgument(args); ok {
			return domainOf(&schema.Props{Pattern: pattern})
		}
	case operators.LogicalNot:
		f, on := operandsOf(args[0])
		if text, ok := textArgument(on); ok && f == "contains" {
			return domain{must(must(automata.All.Concat(words(text).chars)).Concat(automata.All)).Complement(), endless}
		}
	}
	return anything()
}

// operandsOf returns a call's function and arguments, with the receiver as the first.
func operandsOf(e ast.Expr) (string, []ast.Expr) {
	if e.Kind() != ast.CallKind {
		return "", nil
	}
	c := e.AsCall()
	if c.IsMemberFunction() {
		return c.FunctionName(), append([]ast.Expr{c.Target()}, c.Args()...)
	}
	return c.FunctionName(), c.Args()
}

// textArgument returns the text of operands that are metadata.name and a string.
func textArgument(args []ast.Expr) (string, bool) {
	if len(args) != 2 || !isObjectName(args[0]) {
		return "", false
	}
	text, ok := args[1].AsLiteral().(types.String)
	return string(text), ok
}

func isIdent(e ast.Expr, name string) bool { return e.Kind() == ast.IdentKind && e.AsIdent() == name }

func isObjectName(e ast.Expr) bool {
	for _, field := range []string{"name", "metadata"} {
		if e.Kind() != ast.SelectKind || e.AsSelect().FieldName() != field {
			return false
		}
		e = e.AsSelect().Operand()
	}
	return isIdent(e, "self")
}
