package celexpr

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"
)

// Rewrite prints the rule on one line and without its comments. replace may be nil. It is called for each
// identifier and call, innermost first, with the text of a method call's target and arguments. It returns the text that
// stands in for the expression, which must bind as tightly as a call does, or "" to keep it.
func (r *Rule) Rewrite(replace func(x ast.Expr, operands []string) string) string {
	factory := ast.NewExprFactory()
	tree := factory.CopyExpr(r.AST.Expr())
	text := func(x ast.Expr) string {
		// It fails only on a comprehension, and in a Rule macros stay calls.
		printed, _ := parser.Unparse(x, r.AST.SourceInfo(), parser.WrapOnOperators())
		return printed
	}
	ast.PostOrderVisit(tree, ast.NewExprVisitor(func(x ast.Expr) {
		if replace == nil || x.Kind() != ast.IdentKind && x.Kind() != ast.CallKind {
			return
		}
		var operands []string
		if call := x.AsCall(); call.IsMemberFunction() {
			for _, operand := range append([]ast.Expr{call.Target()}, call.Args()...) {
				operands = append(operands, text(operand))
			}
		}
		if replacement := replace(x, operands); replacement != "" {
			// The printer writes an identifier as it stands.
			x.SetKindCase(factory.NewIdent(x.ID(), replacement))
		}
	}))
	return text(tree)
}
