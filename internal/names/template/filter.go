package template

import (
	"strconv"
	"strings"
)

// FilterKind is the name of a filter.
type FilterKind string

// The filters.
const (
	Lower   FilterKind = "lower"
	Replace FilterKind = "replace"
	Cut     FilterKind = "cut"
	Trim    FilterKind = "trim"
)

// Filter changes a value on its way into a name.
type Filter struct {
	Kind FilterKind
	// Old and New belong to Replace. Old is never empty.
	Old, New string
	// Length is how many runes Cut keeps.
	Length int
	// Chars is the set that Trim strips from both ends.
	Chars string
}

// Apply returns s after the filter.
func (f Filter) Apply(s string) string {
	switch f.Kind {
	case Lower:
		return strings.Map(lowerASCII, s)
	case Replace:
		return strings.ReplaceAll(s, f.Old, f.New)
	case Cut:
		runes := []rune(s)
		return string(runes[:min(len(runes), f.Length)])
	default:
		return strings.Trim(s, f.Chars)
	}
}

// lowerASCII leaves other letters alone, as CEL's lowerAscii does.
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}

// String returns the filter as it stands after "|".
func (f Filter) String() string {
	switch f.Kind {
	case Replace:
		return "replace " + formatWord(f.Old) + " " + formatWord(f.New)
	case Cut:
		return "cut " + strconv.Itoa(f.Length)
	case Trim:
		return "trim " + formatWord(f.Chars)
	default:
		return string(f.Kind)
	}
}
