package manifest

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

func byteSet(members string) (set [256]bool) {
	for _, b := range []byte(members) {
		set[b] = true
	}
	return set
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

var (
	// A plain scalar that starts with one of these is a string, unless it is one of YAML 1.1's words.
	startsString = byteSet(letters + "$(/^_")
	keyBytes     = byteSet(letters + "0123456789$()/^_.-")
	// jsonEscapes are encoding/json's, for the characters that isSimpleText lets through.
	jsonEscapes = [256]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\t': `\t`, '<': `\u003c`, '>': `\u003e`, '&': `\u0026`}
	needsEscape = byteSet("\"\\\n\t<>&")
)

// isSimpleText reports whether text ends in a line feed, and holds no other line break and nothing that YAML forbids.
func isSimpleText(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if b := text[i]; b-' ' <= '~'-' ' || b == '\n' || b == '\t' {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r < 0xA0 || r == '\u2028' || r == '\u2029' || r == '\uFEFF' || r >= utf8.RuneError && r <= 0xFFFF {
			return false
		}
		i += size - 1
	}
	return bytes.HasSuffix(text, []byte("\n"))
}

// isWord reports whether YAML 1.1 may read the scalar as a boolean or null.
func isWord(scalar []byte) bool {
	if len(scalar) > len("false") || !strings.Contains("ynotfYNOTF", string(scalar[:1])) {
		return false
	}
	for _, word := range []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"} {
		if len(word) == len(scalar) && strings.EqualFold(word, string(scalar)) {
			return true
		}
	}
	return false
}

// simpleKey returns the key that a line starts with, if it is a string that needs no quotes and no escapes.
func simpleKey(line []byte) (key []byte, ok bool) {
	const longest = 512 // The parser looks no further than 1024 characters for the colon.
	n := 0
	for n < len(line) && keyBytes[line[n]] {
		n++
	}
	isKey := n > 0 && n <= longest && n < len(line) && line[n] == ':' && (n+1 == len(line) || line[n+1] == ' ')
	return line[:n], isKey && startsString[line[0]] && !isWord(line[:n])
}

// appendScalar converts text, which is whole lines from the start of a scalar in a collection at indent.
func appendScalar(out, text []byte, indent int) ([]byte, bool) {
	scalar := bytes.TrimRight(text, " \n")
	switch first := text[0]; {
	case first == '|':
		return appendLiteral(out, text, indent)
	case isJSONAlready(scalar):
		return append(out, scalar...), true
	case bytes.IndexByte(scalar, '\t') >= 0:
	case first == '\'':
		inner, closed := bytes.CutSuffix(scalar[1:], []byte("'"))
		if pairs := bytes.Count(inner, []byte("''")); closed && 2*pairs == bytes.Count(inner, []byte("'")) {
			if pairs > 0 {
				inner = bytes.ReplaceAll(inner, []byte("''"), []byte("'"))
			}
			return appendFolded(out, inner), true
		}
	case startsString[first] && !isWord(scalar), first == '.' && len(scalar) > len(".nan") && bytes.IndexByte([]byte(letters), scalar[1]) >= 0:
		if !hasStructure(scalar) {
			return appendFolded(out, scalar), true
		}
	}
	return out, false
}

func isJSONAlready(scalar []byte) bool {
	switch string(scalar) {
	case "true", "false", "null", "{}", "[]", `""`, "0":
		return true
	}
	const longest = 15 // Longer numbers may be rounded.
	return len(scalar) <= longest && scalar[0] != '0' && !bytes.ContainsFunc(scalar, func(r rune) bool { return r < '0' || r > '9' })
}

// hasStructure reports whether a key or a comment ends a plain scalar early.
func hasStructure(scalar []byte) bool {
	for i, b := range scalar {
		if b == ':' && (i+1 == len(scalar) || scalar[i+1] <= ' ') || b == '#' && scalar[i-1] <= ' ' {
			return true
		}
	}
	return false
}

// appendFolded joins lines with a space, or with a line feed for each blank line between them.
func appendFolded(out, text []byte) []byte {
	out = append(out, '"')
	for {
		line, rest, more := bytes.Cut(text, []byte("\n"))
		if !more {
			return append(appendEscaped(out, line), '"')
		}
		out, text = appendEscaped(out, bytes.TrimRight(line, " ")), bytes.TrimLeft(rest, " \n")
		blank := bytes.Count(rest[:len(rest)-len(text)], []byte("\n"))
		if out = append(out, strings.Repeat(`\n`, blank)...); blank == 0 {
			out = append(out, ' ')
		}
	}
}

// appendLiteral converts "|" and "|-" whose first line has content.
func appendLiteral(out, text []byte, indent int) ([]byte, bool) {
	header, body, _ := bytes.Cut(text, []byte("\n"))
	margin := len(body) - len(bytes.TrimLeft(body, " "))
	if string(header) != "|" && string(header) != "|-" || margin <= indent || margin == len(body) || body[margin] <= ' ' {
		return out, false
	}
	out = append(out, '"')
	breaks, spaces := 0, body[:margin]
	for line := range bytes.Lines(body) {
		content, indented := bytes.CutPrefix(line[:len(line)-1], spaces)
		if !indented && len(bytes.TrimLeft(content, " ")) > 0 {
			return out, false
		}
		if indented && len(content) > 0 {
			for ; breaks > 0; breaks-- {
				out = append(out, `\n`...)
			}
			out = appendEscaped(out, content)
		}
		breaks++
	}
	if string(header) == "|" {
		out = append(out, `\n`...)
	}
	return append(out, '"'), true
}

func appendEscaped(out, text []byte) []byte {
	done := 0
	for i, b := range text {
		if needsEscape[b] {
			out, done = append(append(out, text[done:i]...), jsonEscapes[b]...), i+1
		}
	}
	return append(out, text[done:]...)
}
