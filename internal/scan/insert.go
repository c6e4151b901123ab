package scan

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/derive"
)

// An insertion is lines that go before one line of a file.
type insertion struct {
	Addition
	line   int
	indent string
	// detach puts a blank line after the lines, to keep them out of the doc comment.
	detach bool
}

func (in insertion) text() []string {
	var lines []string
	for _, line := range in.Lines() {
		lines = append(lines, in.indent+line)
	}
	if in.detach {
		lines = append(lines, "")
	}
	return lines
}

// insertMarkers writes the additions into their files, and moves all positions to match. All files are replaced, or none.
func insertMarkers(additions []Addition, found *derive.Result) error {
	sources := map[string][]byte{}
	byFile := map[string][]insertion{}
	for _, a := range additions {
		name := a.Position.File
		if sources[name] == nil {
			source, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			sources[name] = source
		}
		in, err := planInsertion(sources[name], a)
		if err != nil {
			return err
		}
		byFile[name] = append(byFile[name], in)
	}
	move := func(p finding.Position) finding.Position {
		moved := p
		for _, in := range byFile[p.File] {
			if in.line <= p.Line {
				moved.Line += len(in.text())
			}
		}
		return moved
	}
	found.Move(move)
	for i, a := range additions {
		additions[i].Position = move(a.Position)
		// Comments that are equal must stay so while lines are counted.
		places := make([]finding.Position, len(a.markers))
		for j, m := range a.markers {
			places[j] = move(m.comment.place)
		}
		for j, m := range a.markers {
			m.comment.place = places[j]
		}
	}
	var files []atomicfile.File
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		files = append(files, atomicfile.File{Path: name, Data: withInsertions(sources[name], byFile[name])})
	}
	return atomicfile.WriteAll(files)
}

// withInsertions returns source with the new lines. Other bytes change only where gofmt had aligned the fields that a
// new comment now separates.
func withInsertions(source []byte, insertions []insertion) []byte {
	lines := slices.Collect(bytes.Lines(source))
	newline := "\n"
	if bytes.HasSuffix(lines[0], []byte("\r\n")) {
		newline = "\r\n"
	}
	var out []byte
	for i, line := range lines {
		for _, in := range insertions {
			if in.line == i+1 {
				out = append(out, strings.Join(in.text(), newline)+newline...)
			}
		}
		out = append(out, line...)
	}
	if before, err := format.Source(source); err == nil && bytes.Equal(before, source) {
		if after, err := format.Source(out); err == nil {
			return after
		}
	}
	return out
}

var markerComment = regexp.MustCompile(`^//\s*\+[A-Za-z]`)

// planInsertion finds the place for an addition. On a type, that is after its own markers: ours if it has any, and
// else those of other tools. Comments stay out of the doc comment, which becomes the CRD's description.
func planInsertion(source []byte, a Addition) (insertion, error) {
	name := a.Position.File
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return insertion{}, err
	}
	start, above, doc := commentsOfType(fset, file, a.Type)
	if !start.IsValid() {
		return insertion{}, fmt.Errorf("%s: the type %s is no longer there", name, a.Type)
	}
	tokens := fset.File(start)
	lineOf := func(pos token.Pos) int { return tokens.PositionFor(pos, false).Line }
	if a.Field != "" {
		start = tokens.LineStart(min(a.Position.Line, tokens.LineCount())) + token.Pos(a.Position.Column-1)
	}
	in := insertion{Addition: a, line: lineOf(start), indent: string(source[tokens.Offset(tokens.LineStart(lineOf(start))):tokens.Offset(start)])}
	if strings.TrimSpace(in.indent) != "" {
		return insertion{}, fmt.Errorf("%s:%d: the declaration does not start its line: run gofmt first", name, in.line)
	}
	if a.Field != "" {
		return in, nil
	}
	candidates := slices.Concat(above, doc)
	if a.hasComments() {
		candidates = above
	}
	switch last := lastMarker(candidates); {
	case last != nil:
		in.line = lineOf(last.End()) + 1
	case a.hasComments() && len(doc) > 0:
		in.line, in.detach = lineOf(doc[0].Pos()), true
	case a.hasComments():
		in.detach = true
	}
	return in, nil
}

// lastMarker returns the last of our markers or, without one, the last of any tool's.
func lastMarker(comments []*ast.Comment) (last *ast.Comment) {
	foundOurs := false
	for _, c := range comments {
		if isOurs := strings.Contains(c.Text, "+namesake:"); markerComment.MatchString(c.Text) && (isOurs || !foundOurs) {
			last, foundOurs = c, isOurs
		}
	}
	return last
}

// commentsOfType returns where a type's declaration starts, and the comments that controller-gen reads for it:
// its doc comment and the group above that.
func commentsOfType(fset *token.FileSet, file *ast.File, typeName string) (start token.Pos, above, doc []*ast.Comment) {
	after := file.Name.End()
	for _, d := range file.Decls {
		decl, _ := d.(*ast.GenDecl)
		if decl != nil && decl.Tok == token.TYPE {
			for _, s := range decl.Specs {
				spec := s.(*ast.TypeSpec)
				start, docGroup := decl.Pos(), decl.Doc
				if decl.Lparen.IsValid() {
					start, docGroup, after = spec.Pos(), spec.Doc, max(after, decl.Lparen)
				}
				if spec.Name.Name != typeName {
					after = spec.End()
					continue
				}
				groups := slices.DeleteFunc(slices.Clone(file.Comments), func(g *ast.CommentGroup) bool {
					return g.Pos() > start || fset.Position(g.Pos()).Line <= fset.Position(after).Line
				})
				if docGroup != nil && len(groups) > 0 {
					doc, groups = docGroup.List, groups[:len(groups)-1]
				}
				if len(groups) > 0 {
					above = groups[len(groups)-1].List
				}
				return start, above, doc
			}
		}
		after = d.End()
	}
	return token.NoPos, nil, nil
}
