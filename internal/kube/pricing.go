package kube

import (
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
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

// celEnvironment has the functions that this server allows in a new rule.
func (v Version) celEnvironment() *environment.EnvSet {
	return environment.MustBaseEnvSet(v.compatibility())
}
