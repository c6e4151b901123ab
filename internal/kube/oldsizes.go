package kube

import (
	"slices"

	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
)

// cel-go's estimator has learnt to follow sizes further, and has no option to go back. So for an older server
// the checked expression is changed in ways that hide from the estimator what that server's does not see.

// opaque is a function of our own that costs nothing. The estimator learns from it the size of a value, and nothing of its elements.
const opaque = "@opaque"

// hideNewSizes changes a checked expression, which is then good only for an estimate.
func hideNewSizes(checked *ast.AST) {
	factory, nextID := ast.NewExprFactory(), ast.MaxID(checked)
	initial := map[int64]bool{}
	var computed []ast.Expr
	ast.PreOrderVisit(checked.Expr(), ast.NewExprVisitor(func(x ast.Expr) {
		switch x.Kind() {
		case ast.ComprehensionKind:
			// The estimator tells from the kind of the initial value whether a macro builds a list.
			initial[x.AsComprehension().AccuInit().ID()] = true
			computed = append(computed, x)
		case ast.ListKind, ast.MapKind:
			if !initial[x.ID()] {
				computed = append(computed, x)
			}
		case ast.CallKind:
			if call := x.AsCall(); call.FunctionName() == "dyn" {
				x.SetKindCase(factory.NewCall(x.ID(), "@dyn", call.Args()...))
			}
		default:
		}
	}))
	for _, x := range computed {
		nextID++
		inner := factory.NewUnspecifiedExpr(nextID)
		inner.SetKindCase(x)
		if c := x.AsComprehension(); x.Kind() == ast.ComprehensionKind && c.AccuVar() != parser.HiddenAccumulatorName && c.AccuVar() != parser.AccumulatorName {
			// This binds a variable, as optMap does. Under another name, its size does not reach the variable's uses.
			inner.SetKindCase(factory.NewComprehension(nextID, c.IterRange(), c.IterVar(), "@bound", c.AccuInit(), c.LoopCondition(), c.LoopStep(), c.Result()))
		}
		checked.SetType(nextID, checked.GetType(x.ID()))
		x.SetKindCase(factory.NewCall(x.ID(), opaque, inner))
		checked.SetReference(x.ID(), ast.NewFunctionReference(opaque))
	}
}

// oldSize returns the size that an older server gives to a literal list or map, or to the result of a macro.
func (e *estimator) oldSize(value checker.AstNode) *checker.SizeEstimate {
	size := value.ComputedSize()
	if x := value.Expr(); x.Kind() == ast.ComprehensionKind {
		// Whatever its type, a macro's result has the size of what it runs over.
		if over, known := e.sizes[x.AsComprehension().IterRange().ID()]; known {
			size = &over
		}
		if e.server < sizesMacroResults {
			return nil
		}
	}
	return size
}

// isNewlySized reports whether the value is an optional one, or a macro's variable that is no scalar.
func isNewlySized(value checker.AstNode) bool {
	scalars := []types.Kind{types.BoolKind, types.IntKind, types.UintKind, types.DoubleKind, types.DurationKind, types.TimestampKind}
	isVariable := value.Expr() != nil && value.Expr().Kind() == ast.IdentKind
	return value.Type().TypeName() == types.OptionalType.TypeName() || isVariable && !slices.Contains(scalars, value.Type().Kind())
}
