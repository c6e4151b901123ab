package canonical

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Step leads from a value to its field of this name or, if Each is set, to any of its elements.
type Step struct {
	Name string
	Each bool
}

// Path leads from the root of an object to some of its values.
type Path []Step

// Field returns the path of a field below p.
func (p Path) Field(name string) Path { return append(slices.Clip(p), Step{Name: name}) }

// Each returns the path of the elements below p.
func (p Path) Each() Path { return append(slices.Clip(p), Step{Each: true}) }

var plainName = regexp.MustCompile(`^[\w$-]+$`)

// String spells the path as ".spec.pools[*].name", and the root as ".".
func (p Path) String() string {
	if len(p) == 0 {
		return "."
	}
	var b strings.Builder
	for _, step := range p {
		switch {
		case step.Each:
			b.WriteString("[*]")
		case plainName.MatchString(step.Name):
			b.WriteString("." + step.Name)
		default:
			b.WriteString("[" + JSON(step.Name) + "]")
		}
	}
	return b.String()
}

// Child returns the schema that a step leads to, or nil if values there would be pruned.
func (n *Node) Child(step Step) *Node {
	switch {
	case n == nil:
		return nil
	case step.Each:
		return n.Other()
	}
	return n.Member(step.Name)
}

// At returns the schema that a path leads to, or nil if values there would be pruned.
func (n *Node) At(path Path) *Node {
	for _, step := range path {
		n = n.Child(step)
	}
	return n
}

// Values returns the values that the path leads to in an object, in a fixed order.
func (p Path) Values(value any) []any {
	if len(p) == 0 {
		return []any{value}
	}
	var found []any
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if p[0].Each || p[0].Name == name {
				found = append(found, p[1:].Values(v[name])...)
			}
		}
	case []any:
		for _, item := range v {
			if p[0].Each {
				found = append(found, p[1:].Values(item)...)
			}
		}
	}
	return found
}
