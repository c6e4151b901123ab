package load

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/tools/go/packages"
)

// checker type-checks packages on demand, each once.
type checker struct {
	fset  *token.FileSet
	units map[*packages.Package]*unit
	// cpu bounds the work in progress, and with it the syntax trees that are alive.
	cpu chan struct{}
}

type unit struct {
	once  sync.Once
	own   bool
	types *types.Package
	files []*ast.File
	info  *types.Info
	errs  []error
}

func newChecker(roots []*packages.Package) *checker {
	c := &checker{
		fset:  token.NewFileSet(),
		units: map[*packages.Package]*unit{},
		cpu:   make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	owner := ownershipOf(roots)
	packages.Visit(roots, nil, func(p *packages.Package) {
		c.units[p] = &unit{own: owner.owns(p) || slices.Contains(roots, p)}
	})
	return c
}

func (c *checker) checkAll(list []*packages.Package) {
	var wg sync.WaitGroup
	for _, p := range list {
		wg.Go(func() { c.units[p].once.Do(func() { c.check(p, c.units[p]) }) })
	}
	wg.Wait()
}

func (c *checker) check(p *packages.Package, u *unit) {
	if p.PkgPath == "unsafe" {
		u.types = types.Unsafe
		return
	}
	c.cpu <- struct{}{}
	files := c.parse(p, u)
	<-c.cpu

	c.checkAll(importsOf(p, files))

	c.cpu <- struct{}{}
	defer func() { <-c.cpu }()
	config := types.Config{
		Importer:         importer{c, p},
		IgnoreFuncBodies: !u.own,
		FakeImportC:      true,
		Sizes:            types.SizesFor("gc", runtime.GOARCH),
		// A dependency's errors come from what was cut out of it. Real ones show where the project uses it.
		Error: func(err error) {
			if u.own {
				u.errs = append(u.errs, err)
			}
		},
	}
	if u.own {
		u.files, u.info = files, newInfo()
		// The type checker refuses a version that it does not know, whether or not the code needs it.
		if p.Module != nil && p.Module.GoVersion != "" && !isNewerThanOurs("go"+p.Module.GoVersion) {
			config.GoVersion = "go" + p.Module.GoVersion
		}
	}
	u.types, _ = config.Check(p.PkgPath, c.fset, files, u.info)
}

func (c *checker) parse(p *packages.Package, u *unit) []*ast.File {
	// Without AllErrors, the parser gives up on a file after ten of them.
	mode := parser.SkipObjectResolution | parser.AllErrors
	if u.own {
		mode |= parser.ParseComments
	}
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(c.fset, name, nil, mode)
		// A dependency may have syntax that is newer than this parser, and most of such a file is still of use.
		if err != nil && (u.own || file == nil) {
			u.errs = append(u.errs, err)
			continue
		}
		if isNewerThanOurs(file.GoVersion) {
			file.GoVersion = ""
		}
		if !u.own {
			keepDeclarations(file, p)
		}
		if slices.ContainsFunc(file.Imports, func(s *ast.ImportSpec) bool { return importPath(s) == "C" }) {
			// SSA cannot be built from cgo source, so such a package counts as a dependency.
			u.own = false
		}
		files = append(files, file)
	}
	return files
}

// keepDeclarations cuts a dependency's file down to what another package can see of it. Most imports
// serve only function bodies, so most of the dependency tree is then never read.
func keepDeclarations(file *ast.File, p *packages.Package) {
	used := map[string]bool{}
	for _, decl := range file.Decls {
		ast.Inspect(decl, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				n.Body = &ast.BlockStmt{}
			case *ast.FuncLit:
				n.Body = &ast.BlockStmt{}
			case *ast.ValueSpec:
				if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.VAR && n.Type != nil {
					n.Values = nil
				}
			case *ast.SelectorExpr:
				if x, ok := n.X.(*ast.Ident); ok {
					used[x.Name] = true
				}
			}
			return true
		})
	}
	unused := func(s *ast.ImportSpec) bool {
		if s.Name != nil {
			return s.Name.Name != "." && !used[s.Name.Name]
		}
		imported := p.Imports[importPath(s)]
		return imported != nil && !used[imported.Name]
	}
	file.Imports = slices.DeleteFunc(file.Imports, unused)
	file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
		imports, ok := decl.(*ast.GenDecl)
		if !ok || imports.Tok != token.IMPORT {
			return false
		}
		imports.Specs = slices.DeleteFunc(imports.Specs, func(s ast.Spec) bool { return unused(s.(*ast.ImportSpec)) })
		return len(imports.Specs) == 0
	})
}

func importPath(s *ast.ImportSpec) string {
	path, _ := strconv.Unquote(s.Path.Value) // The parser has checked the literal.
	return path
}

func importsOf(p *packages.Package, files []*ast.File) []*packages.Package {
	var list []*packages.Package
	for _, file := range files {
		for _, spec := range file.Imports {
			if imported := p.Imports[importPath(spec)]; imported != nil && !slices.Contains(list, imported) {
				list = append(list, imported)
			}
		}
	}
	return list
}

type importer struct {
	*checker
	from *packages.Package
}

func (i importer) Import(path string) (*types.Package, error) {
	if u := i.units[i.from.Imports[path]]; u != nil && u.types != nil {
		return u.types, nil
	}
	return nil, fmt.Errorf("the go command did not list %s", path)
}

func newInfo() *types.Info {
	return &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}
