package kube

import (
	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/library"
)

// unboundedString is the size that a server assumes for a string without a limit.
const unboundedString = celconfig.MaxRequestSizeBytes - int64(len(`""`))

// resize takes back the bounds that the library puts on a type, and this server does not.
func (v Version) resize(s *structuralschema.Structural, t *apiservercel.DeclType, isRoot bool) {
	if s == nil || t == nil {
		return
	}
	if s.XIntOrString && v < boundsIntOrString {
		t.MaxElements = unboundedString
	}
	// The name keeps its own maxLength only beside apiVersion, kind and metadata.generateName.
	if metadata := t.Fields["metadata"]; metadata != nil && v < boundsObjectName && (isRoot || s.XEmbeddedResource) && model.WithTypeAndObjectMeta(s) != s {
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

// estimateCost returns the most that one run of an expression can cost.
func (v Version) estimateCost(env *celgo.Env, checked *celgo.Ast, self *apiservercel.DeclType) (uint64, error) {
	estimate, err := env.EstimateCost(checked, &estimator{self: self})
	return estimate.Max, err
}

// estimator tells CEL the sizes of self's values, and the prices of Kubernetes' functions.
type estimator struct {
	self *apiservercel.DeclType
}

// EstimateSize follows a path from self, whatever variable the path starts with, as the server does.
func (e *estimator) EstimateSize(node checker.AstNode) *checker.SizeEstimate {
	if len(node.Path()) == 0 {
		return nil
	}
	t := e.self
	for _, step := range node.Path()[1:] {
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
	return (&library.CostEstimator{SizeEstimator: e}).EstimateCallCost(function, overload, target, args)
}
