package report

import (
	"bytes"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// sourceLines holds one file at a time, which is enough because findings come sorted by file.
type sourceLines struct {
	read  func(file string) ([]byte, error)
	file  string
	lines [][]byte
	// decoded is the last line that was asked for, which may be a whole file with thousands of findings.
	decoded     []rune
	decodedLine int
}

func (s *sourceLines) line(pos finding.Position) ([]rune, bool) {
	if s.read == nil || pos.Line < 1 {
		return nil, false
	}
	if pos.File != s.file {
		s.file, s.lines, s.decodedLine = pos.File, nil, 0
		// A finding stands without its source line, as for a file of another git revision.
		if text, err := s.read(pos.File); err == nil {
			s.lines = bytes.Split(text, []byte("\n"))
		}
	}
	if pos.Line > len(s.lines) {
		return nil, false
	}
	if pos.Line != s.decodedLine {
		s.decoded, s.decodedLine = bytes.Runes(bytes.TrimRight(s.lines[pos.Line-1], " \t\r")), pos.Line
	}
	return s.decoded, true
}

// Of a longer line, such as a whole CRD in JSON, only a window around the column is shown.
const (
	maxShown     = 160
	shownContext = 40
)

// excerpt returns what to show of a line, and the offset and width of the token at column. The width is 0 if there is none.
func excerpt(line []rune, column int) (shown string, offset, width int) {
	offset = column - 1
	if offset < 0 || offset >= len(line) {
		offset = 0
	} else {
		width = tokenWidth(line[offset:min(len(line), offset+maxShown)])
	}
	var before, after string
	if len(line) > maxShown && offset > maxShown-shownContext {
		before = "..."
		line, offset = line[offset-shownContext:], shownContext+len(before)
	}
	if room := maxShown - len(before); len(line) > room {
		after = "..."
		line, width = line[:room], min(width, maxShown-offset)
	}
	return before + Printable(string(line)) + after, offset, width
}

// tokenWidth guesses where a YAML key or scalar ends. For anything else, such as a marker, it is the rest of the line.
func tokenWidth(text []rune) int {
	if quote := text[0]; quote == '"' || quote == '\'' {
		for i := 1; i < len(text); i++ {
			switch {
			case quote == '"' && text[i] == '\\', quote == '\'' && text[i] == quote && i+1 < len(text) && text[i+1] == quote:
				i++
			case text[i] == quote:
				return i + 1
			}
		}
		return len(text)
	}
	depth := 0
	for i, r := range text {
		endsWord := i+1 == len(text) || text[i+1] == ' '
		switch {
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r) && depth > 0:
			depth--
		case i == 0 || depth > 0:
		case r == ']' || r == '}', r == ':' && endsWord, r == ' ' && !endsWord && text[i+1] == '#',
			r == ',' && (endsWord || text[i+1] == '"') && !slices.Contains(text[:i], ' '):
			return i
		}
	}
	return len(text)
}
