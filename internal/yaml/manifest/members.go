package manifest

import (
	"bytes"
	"encoding/json"
	"iter"
)

// The functions of this file step through JSON that toJSON wrote, so it is valid and compact. They let a document
// be sorted by kind, and a List be cut into items, without decoding either.

// skipValue returns the length of the value at the start of data, and how deeply it nests.
func skipValue(data []byte) (length, deepest int) {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i += skipString(data[i:]) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth--; depth < 0 {
				return i, deepest
			}
		case ',':
			if depth == 0 {
				return i, deepest
			}
		}
	}
	return len(data), deepest
}

func skipString(data []byte) int {
	for end := 1; ; end++ {
		end += bytes.IndexByte(data[end:], '"')
		escapes := 0
		for data[end-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return end + 1
		}
	}
}

// members yields the keys, still escaped, and the values of an object. It yields nothing for any other value.
func members(data []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if len(data) == 0 || data[0] != '{' {
			return
		}
		for rest := data[1:]; len(rest) > 0 && rest[0] == '"'; {
			keyLength := skipString(rest)
			key, value := rest[1:keyLength-1], rest[keyLength+1:]
			length, _ := skipValue(value)
			if !yield(key, value[:length]) {
				return
			}
			rest = value[length+1:]
		}
	}
}

// elements returns the items of an array, and nothing for any other value.
func elements(data []byte) [][]byte {
	if len(data) == 0 || data[0] != '[' {
		return nil
	}
	var items [][]byte
	for rest := data[1:]; len(rest) > 1; {
		length, _ := skipValue(rest)
		items, rest = append(items, rest[:length]), rest[length+1:]
	}
	return items
}

// stringValue returns the string that data spells, and "" for any other value.
func stringValue(data []byte) string {
	var s string
	if json.Unmarshal(data, &s) != nil {
		return ""
	}
	return s
}
