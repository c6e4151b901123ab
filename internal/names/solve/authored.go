package solve

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// nameLimitsIn returns what the author's own root rules ask of a new object's name. It knows the
// rules that projects write by hand: sizes, matches and !contains, joined by "&&".
func nameLimitsIn(root *schema.Props) limit.Domain {
	d := limit.AnyString()
	for _, v := range root.XValidations {
		rule, err := celexpr.Parse(v.Rule)
		if err != nil {
			continue
		}
		if !rule.UsesOldSelf() || v.OptionalOldSelf != nil && *v.OptionalOldSelf {
			d = d.And(nameLimit(rule.AST.Expr()))
		}
	}
	return d
}

func nameLimit(e ast.Expr) limit.Domain {
	function, args := operandsOf(e)
	switch function {
	case operators.LogicalAnd:
		return nameLimit(args[0]).And(nameLimit(args[1]))
	case operators.LogicalOr:
		for i, arg := range args {
			if f, on := operandsOf(arg); f == "hasValue" && len(on) == 1 && isIdent(on[0], "oldSelf") {
				return nameLimit(args[1-i])
			}
		}
	case operators.LessEquals, operators.Less:
		f, on := operandsOf(args[0])
		if bound, ok := args[1].AsLiteral().(types.Int); ok && f == "size" && len(on) == 1 && isObjectName(on[0]) && bound > 0 && bound < limit.Unbounded {
			if function == operators.Less {
				bound--
			}
			return limit.Domain{Chars: automata.All, MaxLength: int(bound)}
		}
	case "matches":
		if pattern, ok := textArgument(args); ok {
			return limit.DomainOf(&schema.Props{Pattern: pattern})
		}
	case operators.LogicalNot:
		f, on := operandsOf(args[0])
		if text, ok := textArgument(on); ok && f == "contains" {
			return limit.AnyLength(limit.Must(limit.Must(automata.All.Concat(limit.Words(text).Chars)).Concat(automata.All)).Complement())
		}
	}
	return limit.AnyString()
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
