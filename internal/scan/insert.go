package scan

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/derive"
)

// insertMarkers writes each Addition above its type, and moves the positions in found to match. All files are replaced, or none.
func insertMarkers(additions []Addition, found *derive.Result) error {
	var files []atomicfile.File
	for _, a := range additions {
		i := slices.IndexFunc(files, func(f atomicfile.File) bool { return f.Path == a.Position.File })
		if i < 0 {
			source, err := os.ReadFile(a.Position.File)
			if err != nil {
				return err
			}
			i, files = len(files), append(files, atomicfile.File{Path: a.Position.File, Data: source})
		}
		var err error
		if files[i].Data, err = withMarkers(files[i].Path, files[i].Data, a.Kind, a.Lines); err != nil {
			return err
		}
	}
	if err := atomicfile.WriteAll(files); err != nil {
		return err
	}
	// Only comments lie between the new lines and their type.
	found.Move(func(p finding.Position) finding.Position {
		moved := p
		for _, a := range additions {
			if a.Position.File == p.File && a.Position.Line <= p.Line {
				moved.Line += len(a.Lines)
			}
		}
		return moved
	})
	return nil
}

var markerComment = regexp.MustCompile(`^//\s*\+[A-Za-z]`)

// withMarkers returns source with lines added to the comments of a type, and every other byte as it was.
// They go after the type's own markers: ours if it has any, and else those of other tools.
func withMarkers(name string, source []byte, typeName string, lines []string) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	start, groups := commentsOfType(fset, file, typeName)
	if !start.IsValid() {
		return nil, fmt.Errorf("%s: the type %s is no longer there", name, typeName)
	}
	tokens := fset.File(start)
	lineOf := func(pos token.Pos) int { return tokens.PositionFor(pos, false).Line }
	at, ours := lineOf(start), false
	for _, group := range groups {
		for _, c := range group.List {
			if isOurs := strings.Contains(c.Text, "+namesake:"); markerComment.MatchString(c.Text) && (isOurs || !ours) {
				at, ours = lineOf(c.Pos())+1, isOurs
			}
		}
	}
	before := source[tokens.Offset(tokens.LineStart(lineOf(start))):tokens.Offset(start)]
	if len(bytes.TrimSpace(before)) > 0 {
		return nil, fmt.Errorf("%s:%d: the type %s does not start its line: run gofmt first", name, lineOf(start), typeName)
	}
	offset := tokens.Offset(tokens.LineStart(at))
	newline := "\n"
	if bytes.HasSuffix(source[:offset], []byte("\r\n")) {
		newline = "\r\n"
	}
	var added []byte
	for _, line := range lines {
		added = slices.Concat(added, before, []byte(line+newline))
	}
	return slices.Concat(source[:offset], added, source[offset:]), nil
}

// commentsOfType returns where a type's declaration starts, and the comments that controller-gen reads for it:
// its doc comment and the group above that.
func commentsOfType(fset *token.FileSet, file *ast.File, typeName string) (token.Pos, []*ast.CommentGroup) {
	after := file.Name.End()
	for _, d := range file.Decls {
		decl, _ := d.(*ast.GenDecl)
		if decl != nil && decl.Tok == token.TYPE {
			for _, s := range decl.Specs {
				spec := s.(*ast.TypeSpec)
				start, doc := decl.Pos(), decl.Doc
				if decl.Lparen.IsValid() {
					start, doc, after = spec.Pos(), spec.Doc, max(after, decl.Lparen)
				}
				if spec.Name.Name != typeName {
					after = spec.End()
					continue
				}
				groups := slices.DeleteFunc(slices.Clone(file.Comments), func(g *ast.CommentGroup) bool {
					return g.Pos() > start || fset.Position(g.Pos()).Line <= fset.Position(after).Line
				})
				count := 1
				if doc != nil {
					count++
				}
				return start, groups[max(0, len(groups)-count):]
			}
		}
		after = d.End()
	}
	return token.NoPos, nil
}
