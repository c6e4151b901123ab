package derive

import "go/types"

const (
	metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"
	corePackage = "k8s.io/api/core/v1"
)

var (
	stringType types.Type = types.Typ[types.String]
	intType    types.Type = types.Typ[types.Int]
	errorType             = types.Universe.Lookup("error").Type()
)

func isBasic(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

func isString(t types.Type) bool  { return isBasic(t, types.IsString) }
func isInteger(t types.Type) bool { return isBasic(t, types.IsInteger) }
func isError(t types.Type) bool   { return types.Identical(t, errorType) }

func isStringMap(t types.Type) bool {
	m, ok := t.Underlying().(*types.Map)
	return ok && isString(m.Key()) && isString(m.Elem())
}

// pointee returns what t points to, or nil.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return nil
}

// elemType returns the type of the items of t. Where a type parameter hides it, the type is invalid.
func elemType(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return types.Typ[types.Invalid]
}

// nameOf returns the package path and name of t, or of what t points to. They are empty if it has none.
func nameOf(t types.Type) (pkg, name string) {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return "", ""
	}
	return named.Obj().Pkg().Path(), named.Obj().Name()
}

func isNamed(t types.Type, pkg, name string) bool {
	p, n := nameOf(t)
	return p == pkg && n == name
}

// fieldIndex returns the index of a direct field of a struct type, or -1.
func fieldIndex(t types.Type, name string) int {
	if st, ok := t.Underlying().(*types.Struct); ok {
		for i := range st.NumFields() {
			if st.Field(i).Name() == name {
				return i
			}
		}
	}
	return -1
}

// memberType returns the type of a field of a struct, or of an element of an array.
func memberType(t types.Type, index int) types.Type {
	if st, ok := t.Underlying().(*types.Struct); ok && index < st.NumFields() {
		return st.Field(index).Type()
	}
	return elemType(t)
}

// isObjectType reports whether t is a struct that the API server stores: one with a kind and a name.
func isObjectType(t types.Type) bool {
	embeds := func(name string) bool {
		i := fieldIndex(t, name)
		return i >= 0 && pointee(memberType(t, i)) == nil && isNamed(memberType(t, i), metaPackage, name)
	}
	return embeds("TypeMeta") && embeds("ObjectMeta")
}
