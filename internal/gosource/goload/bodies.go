package goload

import "bytes"

// withoutBodies empties the bodies of top-level functions, and keeps every line at its number.
// Nine tenths of a package such as k8s.io/api/core/v1 are generated bodies, and stepping over
// them is many times cheaper than parsing them. A body with a marker in it stays.
func withoutBodies(src []byte) []byte {
	out := make([]byte, 0, len(src)/4)
	var (
		copied    int // src up to here is accounted for in out
		depth     int
		signature bool // after a func that starts a line, before its body
		body      = -1 // offset of the brace that opened the current body
	)
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '"', '\'':
			for i++; i < len(src) && src[i] != c; i++ {
				if src[i] == '\\' {
					i++
				}
			}
		case '`':
			i = endOf(src, i+1, "`")
		case '/':
			switch rest := src[i:]; {
			case bytes.HasPrefix(rest, []byte("//")):
				if isMarker(rest) {
					body = -1
				}
				i = endOf(src, i, "\n") - 1
			case bytes.HasPrefix(rest, []byte("/*")):
				i = endOf(src, i+2, "*/")
			}
		case '\n':
			if depth == 0 {
				signature = bytes.HasPrefix(src[i+1:], []byte("func "))
			}
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case '{':
			if depth == 0 && signature && !opensType(src[:i]) {
				signature, body = false, i
			}
			depth++
		case '}':
			if depth--; depth == 0 && body >= 0 {
				out = append(out, src[copied:body+1]...)
				for range bytes.Count(src[body:i], []byte("\n")) {
					out = append(out, '\n')
				}
				copied, body = i, -1
			}
		}
	}
	return append(out, src[copied:]...)
}

// endOf returns the offset of the last byte of the next end, or the length of src.
func endOf(src []byte, from int, end string) int {
	n := bytes.Index(src[from:], []byte(end))
	if n < 0 {
		return len(src)
	}
	return from + n + len(end) - 1
}

// opensType reports whether a brace after this text belongs to a result type, not to the body.
func opensType(before []byte) bool {
	before = bytes.TrimRight(before, " \t")
	return bytes.HasSuffix(before, []byte("struct")) || bytes.HasSuffix(before, []byte("interface"))
}

func isMarker(comment []byte) bool {
	text, ok := bytes.CutPrefix(comment, []byte("//"))
	return ok && bytes.HasPrefix(bytes.TrimLeft(text, " \t"), []byte("+"))
}
