package scan

import (
	"go/format"
	"slices"
	"strings"
	"testing"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/markers"
)

func TestWithMarkers(t *testing.T) {
	// Each source has @ where the marker belongs.
	for name, source := range map[string]string{
		"no comment":       "package v1\n\n@type Cache struct{}\n",
		"doc comment":      "package v1\n\n// Cache is a cache.\n@type Cache struct{}\n",
		"markers above":    "package v1\n\n// +a\n// +b\n@\n// Cache is a cache.\ntype Cache struct{}\n",
		"ours first":       "package v1\n\n// +namesake:name:x\n@// +b\ntype Cache struct{}\n",
		"too far above":    "package v1\n\n// +a\n\n// Types.\n\n// Cache is a cache.\n@type Cache struct{}\n",
		"another's marker": "package v1\n\ntype A struct {\n\t// +optional\n\tB int\n} // +c\n\n@type Cache struct{}\n",
		"group":            "package v1\n\ntype (\n\t// +a\n\tA int\n\n\t// +b\n@\tCache struct{}\n)\n",
		"CRLF and BOM":     "\ufeffpackage v1\r\n\r\n// +a\r\n@type Cache struct{}",
	} {
		t.Run(name, func(t *testing.T) {
			line := "// +new\n"
			if name == "group" {
				line = "\t" + line
			}
			if strings.Contains(source, "\r") {
				line = "// +new\r\n"
			}
			got, err := withMarkers("types.go", []byte(strings.Replace(source, "@", "", 1)), "Cache", []string{"// +new"})
			if want := strings.Replace(source, "@", line, 1); err != nil || string(got) != want {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
	for _, source := range []string{"package v1; type Cache struct{}", "package v1\n", "package"} {
		if _, err := withMarkers("types.go", []byte(source), "Cache", []string{"// +new"}); err == nil || !strings.HasPrefix(err.Error(), "types.go:") {
			t.Errorf("%q: got %v, want an error that names the file", source, err)
		}
	}
}

// Whatever text the code holds, the marker is one comment that gofmt leaves alone and that reads back the same.
func TestMarkerLineKeepsTextAsText(t *testing.T) {
	registry := &ctmarkers.Registry{}
	if err := markers.Register(registry); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"-plain", `",fit=hash`, "\n}\nfunc init() {", "'''", "```", `\`, "{}", "é"} {
		d := names.Declaration{
			Template: template.Template{template.Field{Path: schema.Properties("metadata", "name")}, template.Literal{Text: text}},
			As:       []string{"Service", "Backup.cache-v2.example.com"},
		}
		line := markerLine(d)
		source := "package v1\n\n" + line + "\ntype Cache struct{}\n"
		if formatted, err := format.Source([]byte(source)); err != nil || string(formatted) != source {
			t.Errorf("gofmt turns %s into %s (%v)", line, formatted, err)
		}
		raw := strings.TrimPrefix(line, "// ")
		parsed, err := registry.Lookup(raw, ctmarkers.DescribesType).Parse(raw)
		if got, ok := parsed.(markers.Name); err != nil || !ok || got.Template != d.Template.String() || !slices.Equal(got.As, d.As) || got.Fit != "" {
			t.Errorf("%s reads back as %+v (%v)", line, parsed, err)
		}
	}
}
