package kube

import (
	"slices"
	"strings"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/namesake/namesake/internal/celexpr"
)

// unboundedString is the size that a server assumes for a string without a limit.
const unboundedString = celconfig.MaxRequestSizeBytes - int64(len(`""`))

// resize takes back the bounds that the library puts on a type, and this server does not.
func (v Version) resize(s *structuralschema.Structural, t *apiservercel.DeclType, isRoot bool) {
	if s == nil || t == nil {
		return
	}
	if s.XIntOrString && v < sizesIntOrString {
		t.MaxElements = unboundedString
	}
	// The name keeps its own maxLength only beside apiVersion, kind and metadata.generateName.
	if metadata := t.Fields["metadata"]; metadata != nil && v < sizesObjectName && (isRoot || s.XEmbeddedResource) && model.WithTypeAndObjectMeta(s) != s {
		for _, f := range metadata.Type.Fields {
			f.Type.MaxElements = unboundedString
		}
	}
	v.resize(s.Items, t.ElemType, false)
	if s.AdditionalProperties != nil {
		v.resize(s.AdditionalProperties.Structural, t.ElemType, false)
	}
	for name, property := range s.Properties {
		if escaped, ok := apiservercel.Escape(name); ok && t.Fields[escaped] != nil {
			v.resize(&property, t.Fields[escaped].Type, false)
		}
	}
}

// estimateCost returns the most that one run of an expression can cost. It may spoil the expression for other uses.
func (v Version) estimateCost(env *celgo.Env, checked *celgo.Ast, self *apiservercel.DeclType) (uint64, error) {
	if v < sizesComputedValues {
		hideNewSizes(checked.NativeRep())
	}
	if v >= chargesEverySelection {
		chargeEverySelection(checked.NativeRep())
	}
	estimate, err := env.EstimateCost(checked, &estimator{server: v, self: self, sizes: map[int64]checker.SizeEstimate{}})
	return estimate.Max, err
}

// chargeEverySelection makes a map of whatever a field is selected from. The libraries charge only for that, and for an object.
func chargeEverySelection(checked *ast.AST) {
	ast.PreOrderVisit(checked.Expr(), ast.NewExprVisitor(func(x ast.Expr) {
		if x.Kind() == ast.SelectKind && checked.GetType(x.AsSelect().Operand().ID()).Kind() != types.StructKind {
			checked.SetType(x.AsSelect().Operand().ID(), types.NewMapType(types.StringType, types.DynType))
		}
	}))
}

// estimator tells CEL the sizes of self's values, and the prices of Kubernetes' functions.
type estimator struct {
	server Version
	self   *apiservercel.DeclType
	// sizes has the sizes that were handed out, by the id of their expression.
	sizes map[int64]checker.SizeEstimate
}

func (e *estimator) EstimateSize(node checker.AstNode) *checker.SizeEstimate {
	path := node.Path()
	if e.server >= forgetsComputedFields && node.Type().Kind() != types.TypeKind {
		path = withoutComputedFields(path)
	}
	size := e.sizeAt(path)
	if size != nil && node.Expr() != nil {
		e.sizes[node.Expr().ID()] = *size
	}
	if size == nil && e.server < sizesComputedValues && isNewlySized(node) {
		// Without an answer, the estimator would go on to work one out.
		return new(checker.UnknownSizeEstimate())
	}
	return size
}

// withoutComputedFields drops the names that a path starts with where a field is selected from a computed value.
func withoutComputedFields(path []string) []string {
	for len(path) > 0 && path[0] != celexpr.Self && path[0] != celexpr.OldSelf && !strings.HasPrefix(path[0], "@") {
		path = path[1:]
	}
	return path
}

// sizeAt follows a path from self, whatever variable the path starts with, as the server does.
func (e *estimator) sizeAt(path []string) *checker.SizeEstimate {
	if len(path) == 0 {
		return nil
	}
	t := e.self
	for _, step := range path[1:] {
		switch {
		case step == "@items" || step == "@values":
			t = t.ElemType
		case step == "@keys":
			t = t.KeyType
		case t.Fields[step] != nil:
			t = t.Fields[step].Type
		default:
			t = nil
		}
		if t == nil {
			return nil
		}
	}
	return &checker.SizeEstimate{Max: uint64(t.MaxElements)}
}

func (e *estimator) EstimateCallCost(function, overload string, target *checker.AstNode, args []checker.AstNode) *checker.CallEstimate {
	if function == opaque {
		return &checker.CallEstimate{ResultSize: e.oldSize(args[0])}
	}
	estimate := (&library.CostEstimator{SizeEstimator: e}).EstimateCallCost(function, overload, target, args)
	for _, change := range priceChanges {
		if change.from <= e.server && e.server < change.until && slices.Contains(change.functions, function) {
			return change.price(estimate, target)
		}
	}
	return estimate
}

// pricing turns the libraries' estimate of a call into another server's. An estimate is nil where CEL's own price
// applies, and target is nil for a call that is no method.
type pricing func(estimate *checker.CallEstimate, target *checker.AstNode) *checker.CallEstimate

func leftToCEL(*checker.CallEstimate, *checker.AstNode) *checker.CallEstimate { return nil }

func costsOne(*checker.CallEstimate, *checker.AstNode) *checker.CallEstimate {
	return &checker.CallEstimate{CostEstimate: checker.FixedCostEstimate(1)}
}

func costsOneAsFunction(estimate *checker.CallEstimate, target *checker.AstNode) *checker.CallEstimate {
	if target != nil {
		return estimate
	}
	return costsOne(estimate, target)
}

func resultHasNoSize(estimate *checker.CallEstimate, _ *checker.AstNode) *checker.CallEstimate {
	return &checker.CallEstimate{CostEstimate: estimate.CostEstimate}
}

func resultScalesWithTarget(factor uint64) pricing {
	return func(estimate *checker.CallEstimate, target *checker.AstNode) *checker.CallEstimate {
		if size := (*target).ComputedSize(); size != nil {
			estimate.ResultSize = new(size.Multiply(checker.SizeEstimate{Min: 1, Max: factor}))
		}
		return estimate
	}
}
