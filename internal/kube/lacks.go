package kube

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/celexpr"
)

// lacks returns a fault of an expression that the libraries compile, but this server does not.
func (v Version) lacks(text string) *CompileError {
	rule, err := celexpr.Parse(text)
	if err != nil {
		return nil
	}
	var first *CompileError
	ast.PostOrderVisit(rule.AST.Expr(), ast.NewExprVisitor(func(x ast.Expr) {
		reason := v.callError(x)
		if v < quotesFields && isQuotedField(rule, x) {
			reason = "Syntax error: a field in backquotes"
		}
		if reason != "" && first == nil {
			place := rule.AST.SourceInfo().GetStartLocation(x.ID())
			first = &CompileError{Reason: reason, Line: place.Line(), Column: place.Column() + 1}
		}
	}))
	return first
}

func (v Version) callError(x ast.Expr) string {
	name := x.AsCall().FunctionName()
	if v < addedFunctions[name] {
		return fmt.Sprintf("undeclared reference to '%s'", name)
	}
	if call := x.AsCall(); v == mendsFormatCrash-1 && name == "format" && len(call.Args()) == 1 &&
		call.Target().Kind() != ast.LiteralKind && call.Args()[0].Kind() == ast.ListKind {
		return "the server crashes on format() of text that is no constant"
	}
	// A constant regular expression is compiled along with the rule.
	if parts := celexpr.Parts(x); (name == "matches" || name == "find" || name == "findAll") && len(parts) > 1 {
		if pattern, constant := parts[1].AsLiteral().(types.String); constant {
			if err, _ := v.patternError(string(pattern)); err != nil {
				return err.Error()
			}
		}
	}
	return ""
}

func isQuotedField(rule *celexpr.Rule, x ast.Expr) bool {
	if x.Kind() != ast.SelectKind && x.AsCall().FunctionName() != operators.OptSelect || !strings.Contains(rule.Text, "`") {
		return false
	}
	dot, known := rule.AST.SourceInfo().GetOffsetRange(x.ID())
	return known && strings.HasPrefix(strings.TrimLeft(string([]rune(rule.Text)[dot.Start:]), ".? \t\r\n"), "`")
}
