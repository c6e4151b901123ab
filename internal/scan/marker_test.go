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

func withMarker(source string, a Addition) (string, error) {
	a.Type, a.Position.File = "Cache", "types.go"
	in, err := planInsertion([]byte(source), a)
	if err != nil {
		return "", err
	}
	return string(withInsertions([]byte(source), []insertion{in})), nil
}

// A comment in a doc comment would end up in the CRD's description.
func TestCommentsStayOutOfTheDocComment(t *testing.T) {
	m := &marker{comment: comment{text: "Warns\nonly"}}
	m.Template, m.As = template.MustParse("a"), []string{"Job"}
	const lines = "// Warns only.\n// +namesake:name:template=\"a\",as=Job\n"
	for source, want := range map[string]string{
		"type Cache struct{}\n":                            lines + "\ntype Cache struct{}\n",
		"// Cache.\n// +a\ntype Cache struct{}\n":          lines + "\n// Cache.\n// +a\ntype Cache struct{}\n",
		"// Types.\n\n// Cache.\ntype Cache struct{}\n":    "// Types.\n\n" + lines + "\n// Cache.\ntype Cache struct{}\n",
		"// +a\n\n// Cache.\n// +b\ntype Cache struct{}\n": "// +a\n" + lines + "\n// Cache.\n// +b\ntype Cache struct{}\n",
	} {
		got, err := withMarker("package v1\n\n"+source, Addition{markers: []*marker{m}})
		if err != nil || got != "package v1\n\n"+want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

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
			line := skipVersionLine + "\n"
			if name == "group" {
				line = "\t" + line
			}
			if strings.Contains(source, "\r") {
				line = skipVersionLine + "\r\n"
			}
			got, err := withMarker(strings.Replace(source, "@", "", 1), Addition{})
			if want := strings.Replace(source, "@", line, 1); err != nil || got != want {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
	for _, source := range []string{"package v1; type Cache struct{}", "package v1\n", "package"} {
		if _, err := withMarker(source, Addition{}); err == nil || !strings.HasPrefix(err.Error(), "types.go:") {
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
