package helpercall

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

// The table and the support code must change together.
func TestCallsMatchTheSupportCode(t *testing.T) {
	files, err := filepath.Glob("../support/*.go")
	if err != nil {
		t.Fatal(err)
	}
	missing := maps.Clone(calls)
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				delete(missing, checkFunction(t, fn))
			}
		}
	}
	for name := range missing {
		t.Errorf("the support code has no %s", name)
	}
}

func checkFunction(t *testing.T, fn *ast.FuncDecl) (name string) {
	name = fn.Name.Name
	if fn.Recv != nil {
		name = strings.TrimPrefix(types.ExprString(fn.Recv.List[0].Type), "*") + "." + name
	}
	var params []string
	for _, field := range fn.Type.Params.List {
		for _, param := range field.Names {
			params = append(params, param.Name)
		}
	}
	call, known := Lookup(name)
	switch {
	case known && !strings.Contains(" s name value ", " "+params[call.Text]+" "):
		t.Errorf("parameter %d of %s is %s, which is not the text", call.Text, name, params[call.Text])
	case !known && strings.HasPrefix(name, "namesakeName.") && fn.Type.Results != nil && types.ExprString(fn.Type.Results.List[0].Type) == "string":
		t.Errorf("%s returns text, and is not described", name)
	}
	return name
}
