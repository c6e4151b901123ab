package finding

import (
	"slices"
	"strings"
)

// Lines joins the lines of a help text, and leaves out the empty ones.
func Lines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
