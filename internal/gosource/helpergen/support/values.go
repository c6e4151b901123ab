package support

import (
	"fmt"
	"strings"
)

// namesakeLower puts the ASCII letters of s in lower case.
func namesakeLower(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, s)
}

// namesakeCut returns the first limit runes of s.
func namesakeCut(s string, limit int) string {
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit])
	}
	return s
}

// namesakeValue returns what p points to, or the zero value for nil.
func namesakeValue[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// namesakeNumber returns the integer that p points to in decimal, or "" for nil.
func namesakeNumber[T any](p *T) string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("%d", any(*p))
}
