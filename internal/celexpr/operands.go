package celexpr

import (
	"slices"

	"github.com/google/cel-go/common/ast"
)

// Operands returns a call's function and arguments, with the receiver as the first. The function is "" if e is not a call.
func Operands(e ast.Expr) (function string, operands []ast.Expr) {
	if e.Kind() != ast.CallKind {
		return "", nil
	}
	call := e.AsCall()
	if call.IsMemberFunction() {
		return call.FunctionName(), slices.Concat([]ast.Expr{call.Target()}, call.Args())
	}
	return call.FunctionName(), call.Args()
}
