package goload

import (
	"fmt"
	"go/ast"
	"go/parser"
	"os"
	"slices"
	"sort"
	"sync"

	"sigs.k8s.io/controller-tools/pkg/loader"
)

// parse fills in the syntax of a package, less the function bodies, which no generator reads.
// Those of a root are parsed first all the same, because a mistake there is the user's to hear of.
func (p *Program) parse(pkg *loader.Package, isRoot bool) {
	files, errs := p.parseFiles(pkg.CompiledGoFiles, isRoot)
	if dir, ok := p.listedFrom[pkg]; ok && slices.ContainsFunc(files, usesCgo) {
		if err := p.runCgo(pkg, dir); err != nil {
			pkg.AddError(err)
		}
		files, errs = p.parseFiles(pkg.CompiledGoFiles, isRoot)
	}
	for _, err := range errs {
		if err != nil {
			pkg.AddError(err)
		}
	}
	// Not nil even when empty, or controller-tools would parse the package again.
	pkg.Syntax = slices.DeleteFunc(files, func(f *ast.File) bool { return f == nil })
}

func (p *Program) parseFiles(names []string, whole bool) ([]*ast.File, []error) {
	files := make([]*ast.File, len(names))
	errs := make([]error, len(names))
	var wg sync.WaitGroup
	for i, name := range names {
		wg.Go(func() {
			p.slots <- struct{}{}
			defer func() { <-p.slots }()
			files[i], errs[i] = p.parseFile(name, whole)
		})
	}
	wg.Wait()
	return files, errs
}

func (p *Program) parseFile(name string, whole bool) (*ast.File, error) {
	src, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	const mode = parser.ParseComments | parser.SkipObjectResolution
	if !whole {
		if file, err := parser.ParseFile(p.fset, name, withoutBodies(src), mode); err == nil {
			return file, nil
		}
	}
	file, err := parser.ParseFile(p.fset, name, src, mode)
	if err != nil {
		return nil, err
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && !holdsMarker(file, fn.Body) {
			fn.Body.List = nil
		}
	}
	return file, nil
}

// holdsMarker finds the bodies that must stay: above a declaration, a marker counts even there.
func holdsMarker(file *ast.File, body *ast.BlockStmt) bool {
	first := sort.Search(len(file.Comments), func(i int) bool { return file.Comments[i].Pos() > body.Pos() })
	for _, group := range file.Comments[first:] {
		if group.Pos() > body.End() {
			break
		}
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return isMarker([]byte(c.Text)) }) {
			return true
		}
	}
	return false
}

func usesCgo(file *ast.File) bool {
	return file != nil && slices.ContainsFunc(file.Imports, func(s *ast.ImportSpec) bool { return s.Path.Value == `"C"` })
}

// runCgo gives one package the files and imports that the slower way of listing gives to all.
func (p *Program) runCgo(pkg *loader.Package, dir string) error {
	listed, err := loader.LoadRootsWithConfig(p.config(dir), pkg.PkgPath)
	if err != nil {
		return err
	}
	if len(listed) != 1 {
		return fmt.Errorf("the go command lists %d packages for %s", len(listed), pkg.PkgPath)
	}
	pkg.CompiledGoFiles = listed[0].CompiledGoFiles
	pkg.Errors = append(pkg.Errors, listed[0].Errors...)
	for path, imported := range listed[0].Imports() {
		if pkg.Imports()[path] == nil {
			pkg.Imports()[path] = imported
		}
	}
	return nil
}
