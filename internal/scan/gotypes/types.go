// Package gotypes answers small questions about Go types and SSA functions, and knows what a Kubernetes object looks like.
package gotypes

import "go/types"

const (
	MetaPackage         = "k8s.io/apimachinery/pkg/apis/meta/v1"
	UnstructuredPackage = MetaPackage + "/unstructured"
	CorePackage         = "k8s.io/api/core/v1"
)

var (
	StringType types.Type = types.Typ[types.String]
	IntType    types.Type = types.Typ[types.Int]
	ErrorType             = types.Universe.Lookup("error").Type()
)

func IsBasic(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

func IsString(t types.Type) bool  { return IsBasic(t, types.IsString) }
func IsInteger(t types.Type) bool { return IsBasic(t, types.IsInteger) }
func IsError(t types.Type) bool   { return types.Identical(t, ErrorType) }

func IsStringMap(t types.Type) bool {
	m, ok := t.Underlying().(*types.Map)
	return ok && IsString(m.Key()) && IsString(m.Elem())
}

// Pointee returns what t points to, or nil.
func Pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return nil
}

// ElemType returns the type of the items of t. Where a type parameter hides it, the type is invalid.
func ElemType(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return types.Typ[types.Invalid]
}

// NameOf returns the package path and name of t, or of what t points to. They are empty if it has none.
func NameOf(t types.Type) (pkg, name string) {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return "", ""
	}
	return named.Obj().Pkg().Path(), named.Obj().Name()
}

func IsNamed(t types.Type, pkg, name string) bool {
	p, n := NameOf(t)
	return p == pkg && n == name
}

// FieldIndex returns the index of a direct field of a struct type, or -1.
func FieldIndex(t types.Type, name string) int {
	if st, ok := t.Underlying().(*types.Struct); ok {
		for i := range st.NumFields() {
			if st.Field(i).Name() == name {
				return i
			}
		}
	}
	return -1
}

// MemberType returns the type of a field of a struct, or of an element of an array.
func MemberType(t types.Type, index int) types.Type {
	if st, ok := t.Underlying().(*types.Struct); ok && index < st.NumFields() {
		return st.Field(index).Type()
	}
	return ElemType(t)
}

// IsReconcileResult reports whether t is what a reconciler returns to say when it wants to run again. It goes by the name alone.
func IsReconcileResult(t types.Type) bool {
	_, name := NameOf(t)
	return name == "Result"
}

// IsObjectType reports whether t is a struct that the API server stores: one with a kind and a name.
func IsObjectType(t types.Type) bool {
	embeds := func(name string) bool {
		i := FieldIndex(t, name)
		return i >= 0 && Pointee(MemberType(t, i)) == nil && IsNamed(MemberType(t, i), MetaPackage, name)
	}
	return embeds("TypeMeta") && embeds("ObjectMeta")
}
