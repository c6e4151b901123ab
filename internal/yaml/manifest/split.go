package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"unicode/utf8"
)

// span is the part of a file's text that holds one top-level document.
type span struct {
	start, end int
	// line and column count what comes before start.
	line, column int
	isJSON       bool
}

// split cuts a file as kubectl does: into JSON values if it is a stream of objects, else at lines of "---".
// It stops once it has more than MaxDocuments.
func split(text []byte) []span {
	if bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte("{")) {
		if spans, ok := splitJSON(text); ok {
			return spans
		}
	}
	var spans []span
	current := span{}
	for from := 0; len(spans) <= MaxDocuments; {
		i := bytes.Index(text[from:], []byte("\n---"))
		if i < 0 {
			break
		}
		start := from + i + 1
		from = start + len("---")
		if from < len(text) && !bytes.ContainsAny(text[from:from+1], " \t\r\n") {
			continue
		}
		current.end = start
		spans = append(spans, current)
		current = span{start: start, line: current.line + bytes.Count(text[current.start:start], []byte("\n"))}
	}
	current.end = len(text)
	return append(spans, current)
}

func splitJSON(text []byte) (spans []span, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for previous := (span{}); len(spans) <= MaxDocuments; {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return spans, errors.Is(err, io.EOF)
		}
		end := int(decoder.InputOffset())
		s := span{start: end - len(value), end: end, line: previous.line, column: previous.column, isJSON: true}
		passed := text[previous.start:s.start]
		if i := bytes.LastIndexByte(passed, '\n'); i >= 0 {
			s.line, s.column, passed = s.line+bytes.Count(passed, []byte("\n")), 0, passed[i+1:]
		}
		s.column += utf8.RuneCount(passed)
		spans, previous = append(spans, s), s
	}
	return spans, true
}
