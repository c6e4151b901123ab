package schema

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// StepKind says how a Step moves from a value to one inside it.
type StepKind int

// The kinds of step.
const (
	// Property is ".name": a field of an object.
	Property StepKind = iota
	// Each is "[*]": every item of a list, or every value of a map.
	Each
	// Key is "[key]": every key of a map. It ends a path.
	Key
)

// Step is one move along a Path. Only a Property has a Name.
type Step struct {
	Kind StepKind
	Name string
}

// IsEach reports whether the step goes to every item of a list, or every value of a map.
func (s Step) IsEach() bool { return s.Kind == Each }

// Path leads from one value, usually the root of a resource, to values inside it, by JSON names.
type Path []Step

// Properties returns the path that goes through the named fields.
func Properties(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i] = Step{Name: name}
	}
	return path
}

// Child returns a new path that goes one step further.
func (p Path) Child(step Step) Path { return append(slices.Clip(p), step) }

// Field returns the path of a field below p.
func (p Path) Field(name string) Path { return p.Child(Step{Name: name}) }

// Each returns the path of the list items or map values below p.
func (p Path) Each() Path { return p.Child(Step{Kind: Each}) }

// HasPrefix reports whether the path starts with all the steps of prefix.
func (p Path) HasPrefix(prefix Path) bool {
	return len(prefix) <= len(p) && slices.Equal(p[:len(prefix)], prefix)
}

// IsName reports whether the path is .metadata.name.
func (p Path) IsName() bool { return slices.Equal(p, Properties("metadata", "name")) }

// IsNamespace reports whether the path is .metadata.namespace.
func (p Path) IsNamespace() bool { return slices.Equal(p, Properties("metadata", "namespace")) }

var plainName = regexp.MustCompile(`^[\w$-]+$`)

// String spells the path as findings do: .spec.pools[*].name, .spec["a.b"] for an unusual name, and "." for the root.
// Fingerprints contain this spelling, so it must not change.
func (p Path) String() string {
	if len(p) == 0 {
		return "."
	}
	return p.Format(plainName.MatchString)
}

// Dotless is String without the leading dot, as the API server's messages begin.
func (p Path) Dotless() string { return strings.TrimPrefix(p.String(), ".") }

// Unquoted spells the path as the API server does, which quotes no name. The root is "".
func (p Path) Unquoted() string { return p.Format(func(string) bool { return true }) }

// Format spells the path, and puts the names that are not plain in brackets and quotes.
func (p Path) Format(isPlain func(name string) bool) string {
	var b strings.Builder
	for _, step := range p {
		switch {
		case step.Kind == Each:
			b.WriteString("[*]")
		case step.Kind == Key:
			b.WriteString("[key]")
		case isPlain(step.Name):
			b.WriteString("." + step.Name)
		default:
			b.WriteString("[" + strconv.Quote(step.Name) + "]")
		}
	}
	return b.String()
}

// Values returns the values that the path leads to in a JSON value, in a fixed order.
func (p Path) Values(value any) []any {
	if len(p) == 0 {
		return []any{value}
	}
	var found []any
	switch v := value.(type) {
	case map[string]any:
		if p[0].Kind == Property {
			if member, ok := v[p[0].Name]; ok {
				return p[1:].Values(member)
			}
			return nil
		}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if p[0].Kind == Key {
				found = append(found, name)
			} else {
				found = append(found, p[1:].Values(v[name])...)
			}
		}
	case []any:
		if p[0].Kind == Each {
			for _, item := range v {
				found = append(found, p[1:].Values(item)...)
			}
		}
	}
	return found
}
