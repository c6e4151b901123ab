package helpergen

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// identifiers is the set of identifiers that are taken in one scope.
type identifiers map[string]bool

// claim takes and returns the first of want, want2, want3 and so on that is free.
func (n identifiers) claim(want string) string {
	if token.IsKeyword(want) || types.Universe.Lookup(want) != nil {
		want += "Value"
	}
	name := want
	for i := 2; n[name]; i++ {
		name = want + strconv.Itoa(i)
	}
	n[name] = true
	return name
}

// identifier turns any text into a name in lower camel case, or into fallback if no letter starts it.
func identifier(text, fallback string) string {
	var b strings.Builder
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes := []rune(word)
		if b.Len() == 0 {
			runes[0] = unicode.ToLower(runes[0])
		} else {
			runes[0] = unicode.ToUpper(runes[0])
		}
		b.WriteString(string(runes))
	}
	if name := b.String(); token.IsIdentifier(name) || token.IsKeyword(name) {
		return name
	}
	return fallback
}

// imports gives each imported package a name that nothing else in the package has.
type imports struct {
	scope  identifiers
	byPath map[string]string
}

// use imports a package, by preference as name, and returns the name that it got.
func (i *imports) use(importPath, name string) string {
	if i.byPath[importPath] == "" {
		i.byPath[importPath] = i.scope.claim(name)
	}
	return i.byPath[importPath]
}

// std is use for a package whose name ends its path.
func (i *imports) std(importPath string) string { return i.use(importPath, path.Base(importPath)) }

func (i *imports) declaration() string {
	var standard, other strings.Builder
	for _, importPath := range slices.Sorted(maps.Keys(i.byPath)) {
		name := i.byPath[importPath]
		switch first, _, _ := strings.Cut(importPath, "/"); {
		case strings.Contains(first, "."):
			fmt.Fprintf(&other, "%s %q\n", name, importPath)
		case name == path.Base(importPath):
			fmt.Fprintf(&standard, "%q\n", importPath)
		default:
			fmt.Fprintf(&standard, "%s %q\n", name, importPath)
		}
	}
	return "import (\n" + standard.String() + "\n" + other.String() + ")\n"
}

// quoted returns the texts as the arguments of a call.
func quoted(texts []string) string {
	literals := make([]string, len(texts))
	for i, text := range texts {
		literals[i] = strconv.Quote(text)
	}
	return strings.Join(literals, ", ")
}
