package gomarkers

import (
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
)

// ours also matches the near misses that nobody could mean for another tool, and a marker in a /* comment.
var ours = regexp.MustCompile(`(?i)^(//|(?s:/\*(.*\n)?))[\s*]*\+ ?namesake\b`)

// prefixLikeOurs matches a marker whose prefix is about as long as "namesake", and starts as that does.
var prefixLikeOurs = regexp.MustCompile(`^//\s*\+(n[a-z]{6,8}):`)

func isOurs(c *ast.Comment) bool {
	if !strings.Contains(c.Text, "+") {
		return false
	}
	if prefix := prefixLikeOurs.FindStringSubmatch(c.Text); prefix != nil && suggest.Distance(prefix[1], "namesake") <= 1 {
		return true
	}
	return ours.MatchString(c.Text)
}

// isMarker reports whether a comment is a marker of any tool.
func isMarker(c *ast.Comment) bool { return strings.HasPrefix(strings.TrimSpace(c.Text[2:]), "+") }

// HasMarkers reports whether a package has any +namesake: marker, sound or not.
func HasMarkers(pkg *loader.Package) bool { return hasComment(pkg, isOurs) }

func hasComment(pkg *loader.Package, matches func(*ast.Comment) bool) bool {
	pkg.NeedSyntax()
	return slices.ContainsFunc(pkg.Syntax, func(file *ast.File) bool { return fileHas(file, matches) })
}

func fileHas(file *ast.File, matches func(*ast.Comment) bool) bool {
	return slices.ContainsFunc(file.Comments, func(g *ast.CommentGroup) bool { return slices.ContainsFunc(g.List, matches) })
}

// source is the comments of one package, by what they describe.
type source struct {
	types map[string]*ast.TypeSpec
	// above holds the marker comments, of any tool, on each type and field.
	above  map[ast.Node][]*ast.Comment
	marks  []*mark
	byNode map[ast.Node][]*mark
}

// site is where a comment stands.
type site struct {
	// node is the type or field that the comment can describe, and spec that type or the field's.
	node ast.Node
	spec *ast.TypeSpec
	// loose says that it is not inside a declaration, nor the doc comment of one.
	loose bool
}

func (c *collector) source(pkg *loader.Package) *source {
	if s := c.sources[pkg]; s != nil {
		return s
	}
	s := &source{types: map[string]*ast.TypeSpec{}, above: map[ast.Node][]*ast.Comment{}, byNode: map[ast.Node][]*mark{}}
	c.sources[pkg] = s
	loader.EachType(pkg, func(_ *ast.File, _ *ast.GenDecl, spec *ast.TypeSpec) { s.types[spec.Name.Name] = spec })
	for _, file := range pkg.Syntax {
		for i, at := range sites(pkg.Fset, file) {
			for _, comment := range file.Comments[i].List {
				if at.node != nil && isMarker(comment) {
					s.above[at.node] = append(s.above[at.node], comment)
				}
				if isOurs(comment) {
					m := readMark(c.dir.markerText(pkg, comment), at, strings.HasPrefix(comment.Text, "/*"))
					s.marks, s.byNode[at.node] = append(s.marks, m), append(s.byNode[at.node], m)
				}
			}
		}
	}
	return s
}

// has reports whether another tool's marker is on a type or field.
func (s *source) has(node ast.Node, marker string) bool {
	return slices.ContainsFunc(s.above[node], func(c *ast.Comment) bool {
		name, _, _ := strings.Cut(strings.TrimSpace(c.Text[2:]), "=")
		return strings.TrimSuffix(name, ":") == marker
	})
}

// sites places each comment group of a file. As in controller-gen, a type or a field is described
// by its doc comment and by the nearest group above that, but not by a comment at the end of a line.
func sites(fset *token.FileSet, file *ast.File) []site {
	groups := file.Comments
	found := make([]site, len(groups))
	for i := range found {
		found[i].loose = true
	}
	from := func(pos token.Pos) int {
		return sort.Search(len(groups), func(i int) bool { return groups[i].Pos() >= pos })
	}
	lines := fset.File(file.Pos())
	describe := func(node ast.Node, spec *ast.TypeSpec, doc *ast.CommentGroup, after, start token.Pos) {
		last := from(start) - 1
		first := last
		if doc != nil {
			first--
		}
		for i := max(first, from(after)); i <= last; i++ {
			if groups[i] == doc || lines.Line(groups[i].Pos()) > lines.Line(after) {
				found[i].node, found[i].spec = node, spec
			}
		}
	}

	previous := file.Name.End()
	for _, decl := range file.Decls {
		start := decl.Pos()
		if doc := docOf(decl); doc != nil {
			start = doc.Pos()
		}
		for i := from(start); i < len(groups) && groups[i].Pos() < decl.End(); i++ {
			found[i].loose = false
		}
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.TYPE {
			after := decl.Lparen
			for _, s := range decl.Specs {
				spec := s.(*ast.TypeSpec)
				if decl.Lparen.IsValid() {
					describe(spec, spec, spec.Doc, after, spec.Pos())
				} else {
					describe(spec, spec, decl.Doc, previous, decl.Pos())
				}
				if body, ok := spec.Type.(*ast.StructType); ok {
					after = body.Fields.Opening
					for _, field := range body.Fields.List {
						describe(field, spec, field.Doc, after, field.Pos())
						after = field.End()
					}
				}
				after = spec.End()
			}
		}
		previous = decl.End()
	}
	return found
}

func docOf(decl ast.Decl) *ast.CommentGroup {
	switch decl := decl.(type) {
	case *ast.GenDecl:
		return decl.Doc
	case *ast.FuncDecl:
		return decl.Doc
	}
	return nil
}

// workDir is the directory from which positions name their files. Asking for it once saves two system calls for each position.
type workDir string

func currentWorkDir() workDir {
	dir, _ := os.Getwd() // Without one, files keep their absolute names.
	return workDir(dir)
}

func (dir workDir) markerText(pkg *loader.Package, c *ast.Comment) Comment {
	plus := strings.Index(c.Text, "+")
	return Comment{Text: strings.TrimSpace(c.Text[plus:]), Position: dir.position(pkg, c.Pos()+token.Pos(plus))}
}

// position names a file from the working directory, unless it is elsewhere.
func (dir workDir) position(pkg *loader.Package, pos token.Pos) finding.Position {
	p := pkg.Fset.Position(pos)
	if relative, err := filepath.Rel(string(dir), p.Filename); err == nil && filepath.IsLocal(relative) {
		p.Filename = relative
	}
	return finding.Position{File: p.Filename, Line: p.Line, Column: p.Column}
}
