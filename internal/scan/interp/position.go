package interp

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/scan/resource"
)

// Place returns the start of the expression at pos. SSA points at a colon or a bracket within it.
func (p *project) Place(pos token.Pos) finding.Position {
	start, ok := p.starts[pos]
	if ok || !pos.IsValid() {
		return start
	}
	start = resource.PositionOf(p.Program, pos)
	for _, pkg := range p.Program.Packages {
		if file := fileAt(pkg, pos); file != nil {
			path, _ := astutil.PathEnclosingInterval(file, pos, pos+1)
			node := path[0]
			if _, isName := node.(*ast.Ident); isName && len(path) > 1 {
				node = path[1]
			}
			// A chain of calls may start many lines above.
			if first := resource.PositionOf(p.Program, node.Pos()); first.Line == start.Line {
				start = first
			}
		}
	}
	p.starts[pos] = start
	return start
}

func fileAt(pkg *load.Package, pos token.Pos) *ast.File {
	if i := slices.IndexFunc(pkg.Files, func(f *ast.File) bool { return f.FileStart <= pos && pos < f.FileEnd }); i >= 0 {
		return pkg.Files[i]
	}
	return nil
}

func (p *project) IsInGeneratedFile(fn *ssa.Function) bool {
	return p.generated[p.Program.SSA.Fset.File(fn.Pos())]
}
