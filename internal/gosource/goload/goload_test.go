package goload

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"
	"sigs.k8s.io/controller-tools/pkg/loader"
)

const project = `
-- go.mod --
module example.com/top
go 1.25
ignore ./ignored
require example.com/api v0.0.0
replace example.com/api => ./api
-- a/a.go --
package a
import ("example.com/top/z"; "example.com/api/v1")
type A struct { Z z.Z; V v1.V }
-- a-b/ab.go --
package ab
-- a/c/c.go --
package c
-- a/testdata/t.go --
package t
-- _ext/v1/e.go --
package v1
-- _ext/deep/v2/e.go --
package v2
-- .hidden/h.go --
package h
-- a/testdata/more/m.go --
package m
-- a/vendor/v/v.go --
package v
-- _ext/_nested/go.mod --
module example.com/nested
go 1.22
-- _ext/_nested/n/n.go --
package n
-- a/tools/go.mod --
module example.com/tools
go 1.22
-- ignored/i/i.go --
package i
-- z/z.go --
package z
type Z int
func F() {
	// +marker
	var _ = 1
}
func G() { _ = 1 }
-- api/go.mod --
module example.com/api
go 1.22
-- api/v1/v.go --
package v1
type V string
`

func unpack(t *testing.T, archive string) string {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	dir := t.TempDir()
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func ids(pkgs []*loader.Package) (found []string) {
	for _, pkg := range pkgs {
		found = append(found, pkg.ID)
	}
	return found
}

func TestRootsAreThoseOfControllerTools(t *testing.T) {
	dir := unpack(t, project)
	if err := os.Symlink("a", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		paths string
		fast  bool
	}{
		{"./...", false},
		{"./a/... ./z/...", true},
		{"./a/c ./api/... ./a/... ./a/testdata ./z", true},
		{"example.com/top/z ./a", false},
		{"./z ./_ext/...", false},
		{"./_ext/v1 ./_ext/deep/...", true},
		{"./z ./.hidden/... ./a/testdata/...", false},
		{"./z ./a/vendor/...", true},
		{"./z ./link/c/... ./link/...", false},
		{"./z ./link/c/...", true},
		{"./z ./ignored/...", false},
		{"./z ./ignored/i", true},
	} {
		paths := strings.Fields(c.paths)
		want, err := loader.LoadRootsWithConfig(&packages.Config{Dir: dir}, paths...)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Load(Options{Dir: dir}, paths...)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(ids(got.Roots), ids(want)) || (len(got.listedFrom) > 0) != c.fast {
			t.Errorf("%s gives %v, want %v; %d were listed by module", c.paths, ids(got.Roots), ids(want), len(got.listedFrom))
		}
	}
}

func TestTypeCheckJoinsModulesAndKeepsMarkedBodies(t *testing.T) {
	p, err := Load(Options{Dir: unpack(t, project)}, "./a", "./api/...")
	if err != nil {
		t.Fatal(err)
	}
	p.TypeCheck(&loader.TypeChecker{}, p.Roots[:1])
	a := p.Roots[0]
	if a.Imports()["example.com/api/v1"] != p.Roots[1] || a.IllTyped {
		t.Errorf("the root of the other module is not the import; errors: %v", a.Errors)
	}
	decls := a.Imports()["example.com/top/z"].Syntax[0].Decls
	if f, g := decls[1].(*ast.FuncDecl), decls[2].(*ast.FuncDecl); len(f.Body.List) != 1 || len(g.Body.List) != 0 {
		t.Errorf("the bodies have %d and %d statements", len(f.Body.List), len(g.Body.List))
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"package p\nfunc F() { if }\n":               "p.go:2:15: ",
		"package p\nimport _ \"example.com/p/no\"\n": "example.com/p/no",
	} {
		t.Setenv("GOPROXY", "off")
		p, err := Load(Options{Dir: unpack(t, "-- go.mod --\nmodule example.com/p\ngo 1.22\n-- p.go --\n"+text)}, "./...")
		if err == nil {
			err = Errors(p.Roots)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestCgo(t *testing.T) {
	if out, err := exec.CommandContext(t.Context(), "go", "env", "CGO_ENABLED").Output(); err != nil || out[0] != '1' {
		t.Skip("no C compiler")
	}
	p, err := Load(Options{Dir: unpack(t, "-- go.mod --\nmodule example.com/p\ngo 1.22\n-- p.go --\npackage p\nimport \"C\"\ntype T C.int\n")}, ".")
	if err != nil {
		t.Fatal(err)
	}
	checker := &loader.TypeChecker{}
	p.TypeCheck(checker, p.Roots)
	checker.Check(p.Roots[0])
	if got := p.Roots[0].Types.Scope().Lookup("T").Type().Underlying().String(); got != "int32" || Errors(p.Roots) != nil {
		t.Errorf("T is %s; errors: %v", got, Errors(p.Roots))
	}
}

// The source of go/types has every kind of signature, string and comment.
func TestWithoutBodiesKeepsDeclarationsInPlace(t *testing.T) {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	names, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src/go/types/*.go"))
	sources := []string{"package p\nfunc A() struct{ X int } { return struct{ X int }{'}'} }\nfunc B()\ntype T struct {\n}\nvar _ = T{}\n"}
	for _, name := range names {
		src, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, string(src))
	}
	outline := func(src []byte) (lines []int, statements int) {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(n ast.Node) bool {
			if body, ok := n.(*ast.BlockStmt); ok {
				statements += len(body.List)
				return false
			}
			if n != nil {
				lines = append(lines, fset.Position(n.Pos()).Line)
			}
			return true
		})
		return lines, statements
	}
	var before, after int
	for _, src := range sources {
		want, all := outline([]byte(src))
		got, left := outline(withoutBodies([]byte(src)))
		if before, after = before+all, after+left; !slices.Equal(got, want) {
			t.Errorf("declarations moved in\n%.300s", src)
		}
	}
	if after*10 > before {
		t.Errorf("%d of %d statements are left", after, before)
	}
}
