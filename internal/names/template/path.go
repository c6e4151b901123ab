package template

import (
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

// Path leads from the root of a resource to a value, by JSON names.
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

// HasPrefix reports whether the path starts with all the steps of prefix.
func (p Path) HasPrefix(prefix Path) bool {
	return len(prefix) <= len(p) && slices.Equal(p[:len(prefix)], prefix)
}

// IsName reports whether the path is .metadata.name.
func (p Path) IsName() bool { return slices.Equal(p, Properties("metadata", "name")) }

// Unseen reports whether admission cannot constrain the field: it is under status, or is metadata other than the name.
func (p Path) Unseen() bool {
	return p.HasPrefix(Properties("status")) || p.HasPrefix(Properties("metadata")) && !p.IsName()
}

// String returns the path as templates write it: .spec.pools[*].name, or .spec["a.b"] for an unusual name.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step.Kind == Each:
			b.WriteString("[*]")
		case step.Kind == Key:
			b.WriteString("[key]")
		case step.Name != "" && !strings.ContainsAny(step.Name, nameEnd):
			b.WriteString("." + step.Name)
		default:
			if i == 0 {
				b.WriteByte('.')
			}
			b.WriteString("[" + strconv.Quote(step.Name) + "]")
		}
	}
	return b.String()
}

// Dotless returns the path as the API server's messages write it, with no leading dot.
func (p Path) Dotless() string { return strings.TrimPrefix(p.String(), ".") }

func (p Path) short() string {
	if len(p) > 1 && p[1].Kind == Property && (p[0].Name == "metadata" || p[0].Name == "spec" && p[1].Name != "name") {
		return p[1:].Dotless()
	}
	return p.Dotless()
}
