package template

import (
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// Unconstrainable reports whether a CRD cannot constrain the field: it is under status, or is metadata other than the name.
func Unconstrainable(p schema.Path) bool {
	return p.HasPrefix(schema.Properties("status")) || p.HasPrefix(schema.Properties("metadata")) && !p.IsName()
}

// formatPath returns the path as templates write it: .spec.pools[*].name, or .spec["a.b"] for a name that needs quotes.
func formatPath(p schema.Path) string {
	text := p.Format(func(name string) bool { return name != "" && !strings.ContainsAny(name, nameEnd+"+") })
	if strings.HasPrefix(text, `["`) {
		return "." + text
	}
	return text
}

// shortPath leaves out "metadata" or "spec", where the rest cannot be mistaken.
func shortPath(p schema.Path) string {
	if len(p) > 1 && p[1].Kind == schema.Property && (p[0].Name == "metadata" || p[0].Name == "spec" && p[1].Name != "name") {
		p = p[1:]
	}
	return strings.TrimPrefix(formatPath(p), ".")
}
