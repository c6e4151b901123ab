package yamltext

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// source finds the parser's lines and columns in the text.
type source struct {
	text       []byte
	lineStarts []int
	newline    string
	isJSON     bool
	// cursor is the last place found, from which the next is near even on one long line.
	cursor struct{ line, column, offset int }
}

func newSource(text []byte) source {
	s := source{text: text, lineStarts: []int{0}, newline: newlineOf(text), isJSON: json.Valid(text)}
	for i, c := range string(text) {
		if c == '\n' || c == '\u0085' || c == '\u2028' || c == '\u2029' || c == '\r' && !bytes.HasPrefix(text[i:], []byte("\r\n")) {
			s.lineStarts = append(s.lineStarts, i+utf8.RuneLen(c))
		}
	}
	return s
}

// newlineOf returns the line end that most lines of the text have.
func newlineOf(text []byte) string {
	if 2*bytes.Count(text, []byte("\r\n")) > bytes.Count(text, []byte("\n")) {
		return "\r\n"
	}
	return "\n"
}

func (s *source) offset(node *yaml.Node) int {
	if node.Line > len(s.lineStarts) {
		return len(s.text)
	}
	c := &s.cursor
	if c.line != node.Line {
		c.line, c.column, c.offset = node.Line, 1, s.lineStarts[node.Line-1]
	}
	for ; c.column < node.Column; c.column++ {
		_, size := utf8.DecodeRune(s.text[c.offset:])
		c.offset += size
	}
	for ; c.column > node.Column; c.column-- {
		_, size := utf8.DecodeLastRune(s.text[:c.offset])
		c.offset -= size
	}
	return c.offset
}

func (s *source) lineStart(offset int) int { return bytes.LastIndexByte(s.text[:offset], '\n') + 1 }

// startsLine reports whether only indentation comes before the offset.
func (s *source) startsLine(offset int) bool {
	before := bytes.TrimRight(s.text[:offset], " \t")
	return len(before) == 0 || before[len(before)-1] == '\n'
}
