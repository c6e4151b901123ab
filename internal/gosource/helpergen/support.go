package helpergen

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"strings"
	"sync"
)

//go:embed support/finalizer.go support/key.go support/name.go support/fit.go support/target.go support/values.go
var supportFiles embed.FS

// supportPrefix starts every top-level name of package support.
const supportPrefix = "namesake"

// supportDecl is one top-level declaration of package support.
type supportDecl struct {
	name string
	// receiver is the type of a method.
	receiver string
	source   string
	// imports maps the package names of its file to their paths.
	imports map[string]string
}

var supportDecls = sync.OnceValue(func() []supportDecl {
	var all []supportDecl
	for _, name := range []string{"finalizer", "key", "name", "fit", "target", "values"} {
		source, err := supportFiles.ReadFile("support/" + name + ".go")
		if err != nil {
			panic(err)
		}
		all = append(all, splitDecls(string(source))...)
	}
	return all
})

func splitDecls(source string) []supportDecl {
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	paths := map[string]string{}
	for _, spec := range parsed.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		if spec.Name != nil {
			paths[spec.Name.Name] = importPath
		} else {
			paths[path.Base(importPath)] = importPath
		}
	}
	var all []supportDecl
	for _, decl := range parsed.Decls {
		p := supportDecl{imports: paths}
		var doc *ast.CommentGroup
		switch d := decl.(type) {
		case *ast.FuncDecl:
			p.name, doc = d.Name.Name, d.Doc
			if d.Recv != nil {
				for node := range ast.Preorder(d.Recv.List[0].Type) {
					if id, ok := node.(*ast.Ident); ok {
						p.receiver = id.Name
					}
				}
			}
		case *ast.GenDecl:
			spec, ok := d.Specs[0].(*ast.TypeSpec)
			if !ok {
				continue
			}
			p.name, doc = spec.Name.Name, d.Doc
		}
		start := decl.Pos()
		if doc != nil {
			start = doc.Pos()
		}
		p.source = source[fset.Position(start).Offset:fset.Position(decl.End()).Offset]
		all = append(all, p)
	}
	return all
}

// supportFor returns the declarations that code needs, directly or not, and imports what they need.
func supportFor(code []byte, into *imports) string {
	// used holds identifiers, with a dot before those that are selected from something.
	used := map[string]bool{}
	note := func(source string) {
		eachIdentifier(source, func(_ int, name string, selected bool) {
			if selected {
				name = "." + name
			}
			used[name] = true
		})
	}
	note(string(code))
	all := supportDecls()
	taken := make([]bool, len(all))
	for grown := true; grown; {
		grown = false
		for i, p := range all {
			needed := used[p.name]
			if p.receiver != "" {
				needed = used[p.receiver] && (token.IsExported(p.name) || used["."+p.name])
			}
			if needed && !taken[i] {
				taken[i], grown = true, true
				note(p.source)
			}
		}
	}

	var b strings.Builder
	for i, p := range all {
		if taken[i] {
			b.WriteString("\n" + p.importedThrough(into) + "\n")
		}
	}
	return b.String()
}

// importedThrough returns the declaration's source with each package under the name that it has in the generated file.
func (p supportDecl) importedThrough(into *imports) string {
	var b strings.Builder
	done := 0
	eachIdentifier(p.source, func(offset int, name string, selected bool) {
		if importPath := p.imports[name]; importPath != "" && !selected {
			b.WriteString(p.source[done:offset] + into.use(importPath, name))
			done = offset + len(name)
		}
	})
	return b.String() + p.source[done:]
}

func eachIdentifier(source string, visit func(offset int, name string, selected bool)) {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, 0)
	for previous := token.ILLEGAL; previous != token.EOF; {
		pos, tok, text := s.Scan()
		if tok == token.IDENT {
			visit(file.Offset(pos), text, previous == token.PERIOD)
		}
		previous = tok
	}
}
