package finding

import (
	"slices"
	"strings"
)

// Lines joins the lines of a help text, and leaves out the empty ones.
func Lines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// List joins words as "a, b and c".
func List(words []string) string { return join(words, "and") }

// Alternatives joins words as "a, b or c".
func Alternatives(words []string) string { return join(words, "or") }

func join(words []string, conjunction string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}
