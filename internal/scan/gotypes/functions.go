package gotypes

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// Declared returns the function as it stands in the source, for an instance of a generic one.
func Declared(fn *ssa.Function) *ssa.Function {
	if origin := fn.Origin(); origin != nil {
		return origin
	}
	return fn
}

// IsWrapper reports whether fn only finds the receiver, as for a promoted method, and passes the call on.
func IsWrapper(fn *ssa.Function) bool {
	return fn.Syntax() == nil && len(fn.Blocks) > 0 && fn.Origin() == nil
}

func CalleeName(c *ssa.CallCommon) string {
	if fn := c.StaticCallee(); fn != nil {
		return FullName(fn)
	}
	return ""
}

// FullName returns path.Function or path.Type.Method.
func FullName(fn *ssa.Function) string {
	obj, ok := Declared(fn).Object().(*types.Func)
	if !ok || obj.Pkg() == nil {
		return fn.String()
	}
	if recv := obj.Signature().Recv(); recv != nil {
		_, typ := NameOf(recv.Type())
		return obj.Pkg().Path() + "." + typ + "." + obj.Name()
	}
	return obj.Pkg().Path() + "." + obj.Name()
}

func DisplayName(fn *ssa.Function) string {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	return FullName(fn)
}

func ResultType(signature *types.Signature) types.Type {
	if results := signature.Results(); results.Len() == 1 {
		return results.At(0).Type()
	}
	return signature.Results()
}

func IsInitializer(fn *ssa.Function) bool { return fn.Pkg != nil && fn == fn.Pkg.Func("init") }
