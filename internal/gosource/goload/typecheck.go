package goload

import (
	"go/ast"
	"slices"
	"strconv"
	"sync"

	"sigs.k8s.io/controller-tools/pkg/loader"
)

// TypeCheck does ahead of time, and side by side, the parsing and type checking that checker.Check
// would do for one package after another.
func (p *Program) TypeCheck(checker *loader.TypeChecker, pkgs []*loader.Package) {
	follow := func(n ast.Node) bool {
		return len(checker.NodeFilters) == 0 ||
			slices.ContainsFunc(checker.NodeFilters, func(accept loader.NodeFilter) bool { return accept(n) })
	}
	var check func(int, *loader.Package)
	check = func(_ int, pkg *loader.Package) {
		p.once(pkg).Do(func() {
			// An importer takes this lock to see whether the package is complete.
			pkg.Lock()
			if pkg.Syntax == nil {
				p.parse(pkg, false)
			}
			pkg.Unlock()
			Each(referenced(pkg, follow), check)
			pkg.Lock()
			defer pkg.Unlock()
			pkg.NeedTypesInfo()
		})
	}
	Each(pkgs, check)
}

func (p *Program) once(pkg *loader.Package) *sync.Once {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.checked[pkg] == nil {
		p.checked[pkg] = new(sync.Once)
	}
	return p.checked[pkg]
}

// referenced returns the imports that the package's type declarations mention.
func referenced(pkg *loader.Package, follow func(ast.Node) bool) []*loader.Package {
	var found []*loader.Package
	add := func(imported *loader.Package) {
		if imported != nil && !slices.Contains(found, imported) {
			found = append(found, imported)
		}
	}
	scopes := map[*ast.File]map[string]*loader.Package{}
	for _, file := range pkg.Syntax {
		scopes[file] = map[string]*loader.Package{}
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			switch imported := pkg.Imports()[path]; {
			case imported == nil:
			case spec.Name == nil:
				scopes[file][imported.Name] = imported
			case spec.Name.Name == ".":
				add(imported)
			default:
				scopes[file][spec.Name.Name] = imported
			}
		}
	}
	loader.EachType(pkg, func(file *ast.File, _ *ast.GenDecl, spec *ast.TypeSpec) {
		ast.Inspect(spec.Type, func(n ast.Node) bool {
			if n == nil || !follow(n) {
				return false
			}
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if name, ok := selector.X.(*ast.Ident); ok {
					add(scopes[file][name.Name])
				}
			}
			return true
		})
	})
	return found
}
