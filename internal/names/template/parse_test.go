package template

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/schema"
)

var canonical = []string{
	"{.metadata.name}-headless",
	"{.spec.pools[*].cells[key]}",
	`{.spec["a.b"].c}`,
	"{.spec.serviceName or {.metadata.name}-svc}",
	"{.spec.a or {.spec.b or main} | lower}",
	"{ordinal .spec.replicas}-{ordinal 100}",
	`{ordinal .spec.spares+1}-{ordinal .spec.n - 2 from=1}-{ordinal 3 from=1}-{ordinal .spec["a+1"]}`,
	"{oneof read write}{random 5}{hash 10}{digits 14}",
	"{param node like=Subdomain max=20}-{.status.hash max=56}",
	`{.spec.a | lower | replace _ - | replace " " "" | cut 20 | trim -.}`,
	"{({.metadata.name}-x) | cut 63}",
}

func TestCanonicalFormsRoundTrip(t *testing.T) {
	for _, text := range canonical {
		if got := MustParse(text).String(); got != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
}

func TestTree(t *testing.T) {
	got := MustParse("a-{ .spec.x or {.metadata.name}-y |cut 9 }")
	want := Template{Literal{"a-"}, Filtered{
		Inner: Template{Or{
			Field:    Field{Path: schema.Properties("spec", "x")},
			Fallback: Template{Field{Path: schema.Properties("metadata", "name")}, Literal{"-y"}},
		}},
		Filters: []Filter{{Kind: Cut, Length: 9}},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
	if short := got.Short(); short != "a-{x or {name}-y | cut 9}" {
		t.Errorf("Short() = %s", short)
	}
}

func TestOrdinalOffsets(t *testing.T) {
	for text, want := range map[string]Ordinal{
		"{ordinal .a+1}":          {Path: schema.Properties("a"), Offset: 1},
		"{ordinal .a + 2 from=0}": {Path: schema.Properties("a"), Offset: 2},
		"{ordinal .a -1 from=1}":  {Path: schema.Properties("a"), Offset: -1, From: 1},
		"{ordinal .a-1}":          {Path: schema.Properties("a-1")},
	} {
		if got := MustParse(text)[0]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "is empty",
		"{.metadata.name":             `"{" is not closed`,
		"a}":                          "closes nothing",
		"{{.metadata.name}}":          "single braces",
		"{metadata.name}":             "starts with a dot",
		"{ordnal 3}":                  `Did you mean "ordinal"?`,
		"{ordinal 3 from=2}":          "from= needs 0 or 1",
		"{ordinal .spec.a+.spec.b}":   `"+" needs a number`,
		"{ordinal 3+1}":               "ordinal needs a number",
		"{.spec.a | lowr}":            `Did you mean "lower"?`,
		"{.spec.a | cut 0}":           "needs a number",
		"{.spec.a | replace _}":       "the old text and the new",
		"{.spec.a[0]}":                "only [*] and [key]",
		"{.spec.a[key].b}":            "nothing can follow",
		"{.spec.a or }":               "needs a fallback",
		"{.spec.a or .metadata.name}": "Put the field in braces",
		"{.spec.a .spec.b}":           `unexpected ".spec.b"`,
		"{param a min=1}":             "unknown option",
		"{(a)}":                       "need a filter",
		strings.Repeat("{(", 100):     "nest more than",
		strings.Repeat("a", 5000):     "longer than",
	} {
		_, err := Parse(text)
		if e, ok := errors.AsType[*SyntaxError](err); !ok || !strings.Contains(e.Message+e.Help, want) {
			t.Errorf("%.40s: got %+v, want %q", text, e, want)
		}
	}
}

func TestFilters(t *testing.T) {
	text := "-É_Xy.z"
	for _, f := range MustParse("{.a | lower | replace _ - | cut 6 | trim -.}")[0].(Filtered).Filters {
		text = f.Apply(text)
	}
	if text != "É-xy" {
		t.Errorf("got %q", text)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range canonical {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil || len(text) > MaxBytes/16 {
			t.Skip()
		}
		again, err := Parse(parsed.String())
		if err != nil || again.String() != parsed.String() {
			t.Errorf("%q prints as %q, which reads as %q, %v", text, parsed, again, err)
		}
	})
}
