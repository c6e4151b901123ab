package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// This file cuts a file where apimachinery's YAMLOrJSONDecoder does, which is how kubectl reads. That decoder cannot
// be used itself, because it tells no offsets. FuzzReadsAsKubectl holds the two together.

// span is the part of a file's text that holds one document.
type span struct {
	start, end int
	// line and column count what comes before start.
	line, column int
	isJSON       bool
	// err is set in place of a document where kubectl stops reading.
	err error
}

// next returns a span that starts at or after the start of s, with its line and column.
func (s span) next(text []byte, start, end int) span {
	next := span{start: start, end: end, line: s.line, column: s.column, isJSON: s.isJSON}
	passed := text[s.start:start]
	if i := bytes.LastIndexByte(passed, '\n'); i >= 0 {
		next.line += bytes.Count(passed, []byte("\n"))
		next.column, passed = 0, passed[i+1:]
	}
	next.column += utf8.RuneCount(passed)
	return next
}

// jsonLookahead is how far kubectl looks for the brace that starts a stream of JSON.
const jsonLookahead = 4096

// split returns the documents of a file. It stops once it has more than MaxDocuments.
func split(text []byte) []span {
	if bytes.HasPrefix(bytes.TrimLeftFunc(text[:min(len(text), jsonLookahead)], unicode.IsSpace), []byte("{")) {
		return splitJSON(text)
	}
	return splitYAML(text, span{})
}

// splitJSON returns the values of a stream. Until it has seen two, the text may still turn out to be YAML.
func splitJSON(text []byte) []span {
	var spans []span
	decoder := json.NewDecoder(bytes.NewReader(text))
	for last := (span{isJSON: true}); len(spans) <= MaxDocuments; spans = append(spans, last) {
		var length valueLength
		err := decoder.Decode(&length)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			end := int(decoder.InputOffset())
			last = last.next(text, end-int(length), end)
			continue
		}
		if start, ok := startOfYAML(text, last.end); ok && len(spans) < 2 {
			first := last.next(text, start, start)
			first.isJSON = false
			return append(spans, splitYAML(text, first)...)
		}
		damaged := last.next(text, len(text)-len(bytes.TrimLeft(text[last.end:], " \t\r\n")), len(text))
		damaged.err = fmt.Errorf("the JSON value that starts here is not valid: %w", err)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			damaged.err = errors.New("the JSON value that starts here is cut off")
		}
		return append(spans, damaged)
	}
	return spans
}

// valueLength takes a JSON value without copying it.
type valueLength int

func (n *valueLength) UnmarshalJSON(data []byte) error {
	*n = valueLength(len(data))
	return nil
}

// startOfYAML skips white space up to the end of the line. kubectl gives up where it cannot look a whole character ahead.
func startOfYAML(text []byte, at int) (start int, ok bool) {
	for len(text)-at >= utf8.UTFMax {
		r, size := utf8.DecodeRune(text[at:])
		if !unicode.IsSpace(r) {
			return at, r != utf8.RuneError
		}
		at += size
		if r == '\n' {
			return at, true
		}
	}
	return 0, false
}

const separator = "---"

var errSeparator = errors.New(`kubectl refuses a line that has anything but a comment after "---": move the rest to the next line`)

// splitYAML cuts the text from the start of current at each line that begins with "---". Such a line belongs to
// no document, unless it would be the first line of one.
func splitYAML(text []byte, current span) []span {
	var spans []span
	for at := current.start; len(spans) <= MaxDocuments; {
		if !bytes.HasPrefix(text[at:], []byte(separator)) {
			i := bytes.Index(text[at:], []byte("\n"+separator))
			if i < 0 {
				break
			}
			at += i + 1
		}
		line, _, _ := bytes.Cut(text[at:], []byte("\n"))
		afterLine := min(at+len(line)+1, len(text))
		rest := bytes.TrimSpace(line[len(separator):])
		isRefused := len(rest) > 0 && rest[0] != '#'
		if at > current.start {
			current.end = at
			spans = append(spans, current)
		}
		if isRefused {
			refused := current.next(text, at, afterLine)
			refused.err = errSeparator
			spans = append(spans, refused)
		}
		if at > current.start || isRefused {
			current = current.next(text, afterLine, afterLine)
		}
		at = afterLine
	}
	current.end = len(text)
	return append(spans, current)
}
