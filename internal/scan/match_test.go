package scan

import (
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/template"
)

func TestDeclares(t *testing.T) {
	parse := func(s string) template.Template {
		return template.MustParse(strings.ReplaceAll(s, "N", "{.metadata.name}"))
	}
	for _, c := range []struct {
		marker, code string
		want         bool
	}{
		{"N-a", "N-a", true},
		{"N-a", "N-b", false},
		{"N-a", "N-a-b", false},
		{"N-{oneof a b}", "N-b", true},
		{"N-{oneof a b}", "N-c", false},
		{"N-{ordinal 10}", "N-{param index max=10}", true},
		{"N-{.spec.spares}", "N-{param index max=10}", true},
		{"N-{.spec.spares}", "N-{ordinal .spec.spares+1}", true},
		{"N-{.spec.spares}", "N-{hash 8}", false},
		{"N-{param role}", "N-read", true},
		{"N-{param role}", "N-{.spec.role}", false},
		{"N-{.status.hash max=8}", "N-{.status.hash}", true},
		{"{.spec.a or N-a}", "N-a", true},
		{"N-a", "{.spec.a or N-a}", false},
		{"{(N-{.spec.a}) | lower}", "N-{.spec.a | lower}", true},
		{"{(N-a) | cut 63}", "N-a", false},
		{"N.a", "N-a", false},
	} {
		markers := []names.Declaration{{Template: parse(c.marker), As: []string{"Service"}}}
		if got := declares(markers, parse(c.code), "Service"); got != c.want {
			t.Errorf("marker %s, code %s: got %v, want %v", c.marker, c.code, got, c.want)
		}
		if declares(markers, parse(c.code), "StatefulSet") {
			t.Errorf("marker %s for a Service declares a StatefulSet", c.marker)
		}
	}
}
