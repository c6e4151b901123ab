package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/namesake/namesake/internal/finding"
)

// Origin is the place that a document came from. Its methods are safe for concurrent use.
type Origin struct {
	File   *File
	source *source
	// prefix leads from the root of the source to this document, if it is an item of a List.
	prefix string
}

// source is text that parses alone: a top-level document, or an item that was cut out of a List.
type source struct {
	span
	// list is the top-level document that the item was cut out of, or nil.
	list        *span
	nodes, head weakCache[tree]
	// keysDiffer says that no later key overrides an earlier one.
	keysDiffer bool
}

// Range returns the offsets in File.Text of the top-level document that is, or holds, this one.
func (o Origin) Range() (start, end int) {
	top := cmp.Or(o.source.list, &o.source.span)
	return top.start, top.end
}

// IsJSON reports whether the file is JSON.
func (o Origin) IsJSON() bool { return o.source.isJSON }

var errChanged = errors.New("the file changed while it was being read")

// text returns the source.
func (o Origin) text() ([]byte, error) {
	text, err := o.File.Text()
	if err != nil {
		return nil, err
	}
	if o.source.end > len(text) {
		return nil, fileError(o.File.Name, errChanged)
	}
	return text[o.source.start:o.source.end], nil
}

func (o Origin) parse() (*tree, error) {
	text, err := o.text()
	if err != nil {
		return nil, err
	}
	return o.parseText(text)
}

func (o Origin) parseText(text []byte) (*tree, error) {
	s := o.source.span
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(o.File, s, text, err)
	}
	if len(document.Content) == 0 {
		return nil, fileError(o.File.Name, errChanged)
	}
	var shift func(*yaml.Node)
	shift = func(n *yaml.Node) {
		if n.Line == 1 {
			n.Column += s.column
		}
		n.Line += s.line
		for _, child := range n.Content {
			shift(child)
		}
	}
	shift(document.Content[0])
	return &tree{root: document.Content[0]}, nil
}

// shared returns the nodes of the source, or nil if it no longer parses.
func (o Origin) shared() *tree {
	top, _ := o.source.nodes.get(&lastTree, o.parse)
	return top
}

// headSize is enough for the metadata and names of a CRD, which is all that most findings on a large set are about.
const headSize = 1200

// head returns the nodes of the first lines of a long source, or nil if those do not parse alone.
func (o Origin) head() *tree {
	if o.source.end-o.source.start < 2*headSize || !o.source.keysDiffer {
		return nil
	}
	top, _ := o.source.head.get(nil, func() (*tree, error) {
		text, err := o.text()
		if err != nil {
			return nil, err
		}
		return o.parseText(text[:bytes.LastIndexByte(text[:headSize], '\n')+1])
	})
	return top
}

// Position returns the place of the value at path: of the value itself if it is a scalar, else of its key.
// A path is spelled as the API server does, with "a.b" or "a[b]" for a key and "a[0]" for an item, and may
// start with a dot. Where the path leads to nothing, the result is the last place on the way.
func (o Origin) Position(path string) finding.Position { return o.position(path, false) }

// KeyPosition is Position, but prefers the key to a scalar value.
func (o Origin) KeyPosition(path string) finding.Position { return o.position(path, true) }

func (o Origin) position(path string, preferKey bool) finding.Position {
	path = o.prefix + "." + strings.TrimPrefix(path, ".")
	var node *yaml.Node
	hasValue := false
	if head := o.head(); head != nil {
		node, hasValue = head.locate(path, preferKey)
	}
	// A value that seems empty in the head may go on below it.
	if !hasValue {
		top := o.shared()
		if top == nil {
			return finding.Position{File: o.File.Name, Line: o.source.line + 1}
		}
		node, _ = top.locate(path, preferKey)
	}
	return finding.Position{File: o.File.Name, Line: node.Line, Column: node.Column}
}
