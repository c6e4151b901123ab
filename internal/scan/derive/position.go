package derive

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/load"
)

func positionOf(program *load.Program, pos token.Pos) finding.Position {
	p := program.Position(pos)
	if relative, err := filepath.Rel(program.Dir, p.Filename); err == nil && filepath.IsLocal(relative) {
		p.Filename = relative
	}
	return finding.Position{File: p.Filename, Line: p.Line, Column: p.Column}
}

// place returns the start of the expression at pos. SSA points at a colon or a bracket within it.
func (p *project) place(pos token.Pos) finding.Position {
	start, ok := p.starts[pos]
	if ok || !pos.IsValid() {
		return start
	}
	start = positionOf(p.program, pos)
	for _, pkg := range p.program.Packages {
		if file := fileAt(pkg, pos); file != nil {
			path, _ := astutil.PathEnclosingInterval(file, pos, pos+1)
			node := path[0]
			if _, isName := node.(*ast.Ident); isName && len(path) > 1 {
				node = path[1]
			}
			// A chain of calls may start many lines above.
			if first := positionOf(p.program, node.Pos()); first.Line == start.Line {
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

// Move replaces every position in r, for a caller that has edited the source.
func (r *Result) Move(to func(finding.Position) finding.Position) {
	for _, kind := range r.Kinds {
		kind.Position = to(kind.Position)
	}
	for i, n := range r.Names {
		r.Names[i].Position, r.Names[i].Origin = to(n.Position), to(n.Origin)
	}
	for i, u := range r.Unknowns {
		r.Unknowns[i].Position = to(u.Position)
	}
	for i, c := range r.Constants {
		r.Constants[i].Position = to(c.Position)
	}
}
