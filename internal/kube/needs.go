package kube

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// Needs returns the parts of a CRD that work only on a server newer than Baseline. Each has its Since.
// It takes the CRD for one that Newest accepts, and is much faster than ValidateCRD.
func Needs(crd *apiextensionsv1.CustomResourceDefinition) []Problem {
	problems := append(unsupportedProblems(crd, Baseline), inEachSchema(crd, func(i int) []Problem {
		for n := range schema.Root(schema.OfVersion(&crd.Spec.Versions[i])).WithRules() {
			if slices.ContainsFunc(n.XValidations, dependsOnVersion) {
				return expressionProblems(&crd.Spec.Versions[i], nil, Baseline)
			}
		}
		return nil
	})...)
	return sorted(slices.DeleteFunc(problems, func(p Problem) bool { return p.Since == 0 }))
}

// dependsOnVersion is false for a rule that only tests for fields and compares with constants, which every
// server compiles and prices alike. Large generated sets of CRDs have no others.
func dependsOnVersion(written apiextensionsv1.ValidationRule) bool {
	rule, err := celexpr.Parse(written.Rule)
	if err != nil || written.MessageExpression != "" {
		return true
	}
	depends := false
	ast.PreOrderVisit(rule.AST.Expr(), ast.NewExprVisitor(func(x ast.Expr) {
		switch name := x.AsSelect().FieldName(); x.Kind() {
		case ast.SelectKind:
			escaped, _ := celexpr.FieldName(name)
			depends = depends || escaped != name
		case ast.CallKind:
			call := x.AsCall()
			hasConstant := slices.ContainsFunc(call.Args(), func(arg ast.Expr) bool { return arg.Kind() == ast.LiteralKind })
			switch call.FunctionName() {
			case operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Has, operators.In, "size":
			case operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
				depends = depends || !hasConstant
			default:
				depends = true
			}
		default:
		}
	}))
	return depends
}

// LastAccepting returns the newest server before this one that accepts the CRD, or 0. It looks only at the
// three releases before, because each look costs a whole validation.
func LastAccepting(crd, installed *apiextensionsv1.CustomResourceDefinition, server Version) Version {
	for older := server - 1; older >= max(server-3, Oldest); older-- {
		if len(ValidateCRDUpdate(crd, installed, older)) == 0 {
			return older
		}
	}
	return 0
}
