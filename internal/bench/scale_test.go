//go:build unix

package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/yaml/yamltext"
)

func write(b *testing.B, path, text string) string {
	b.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		b.Fatal(err)
	}
	return path
}

func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func crd(index, fields, maxLength int) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kind%[1]ds.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Kind%[1]d
    plural: kind%[1]ds
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
`, index) + repeat(fields, fmt.Sprintf("              field%%d:\n                type: string\n                maxLength: %d\n", maxLength))
}

func crdDirectory(b *testing.B, count, fields, maxLength int) string {
	b.Helper()
	dir := b.TempDir()
	for i := range count {
		write(b, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), crd(i, fields, maxLength))
	}
	return dir
}

// module writes an API package with one kind, which has a marked field and a declared name for each of markers.
func module(b *testing.B, markers int) string {
	b.Helper()
	dir := b.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join("../..", name))
		if err != nil {
			b.Fatal(err)
		}
		write(b, filepath.Join(dir, name), string(data))
	}
	write(b, filepath.Join(dir, "v1", "types.go"), "// +groupName=example.com\npackage v1\n\nimport metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n\n"+
		repeat(markers, "// +namesake:name:template=\"{.metadata.name}-{.spec.field%d}\",as=Secret\n")+
		"type Cache struct {\nmetav1.TypeMeta `json:\",inline\"`\nmetav1.ObjectMeta `json:\"metadata\"`\nSpec Spec `json:\"spec\"`\n}\n\ntype Spec struct {\n"+
		repeat(markers, "// +namesake:as=LabelValue\nField%[1]d string `json:\"field%[1]d\"`\n")+"}\n")
	return dir
}

// BenchmarkTenfold races a command on ten times an input against itself on that input. A ratio over 10 is worse than linear.
func BenchmarkTenfold(b *testing.B) {
	diff := func(b *testing.B, count, fields int) runner {
		r := ours(b, "namesake", "diff", crdDirectory(b, count, fields, 20), crdDirectory(b, count, fields, 10))
		r.exit = 1
		return r
	}
	for _, c := range []struct {
		name    string
		command func(b *testing.B, times int) runner
	}{
		{"lint/CRDs", func(b *testing.B, times int) runner {
			return ours(b, "namesake", "lint", crdDirectory(b, 100*times, 100, 20))
		}},
		{"lint/fields", func(b *testing.B, times int) runner {
			return ours(b, "namesake", "lint", crdDirectory(b, 1, 2000*times, 20))
		}},
		{"diff/CRDs", func(b *testing.B, times int) runner { return diff(b, 20*times, 20) }},
		{"diff/fields", func(b *testing.B, times int) runner {
			changed := strings.Replace(crd(0, 2000*times, 20), "maxLength: 20", "maxLength: 10", 1)
			r := ours(b, "namesake", "diff", crdDirectory(b, 1, 2000*times, 20), write(b, filepath.Join(b.TempDir(), "new.yaml"), changed))
			r.exit = 1
			return r
		}},
		{"diff/breaks", func(b *testing.B, times int) runner { return diff(b, 1, 50*times) }},
		{"diff/required", func(b *testing.B, times int) runner {
			side := func(maxLength int) string {
				required := "            required:\n" + repeat(50*times, "            - field%d\n")
				return write(b, filepath.Join(b.TempDir(), "crd.yaml"), crd(0, 50*times, maxLength)+required)
			}
			r := ours(b, "namesake", "diff", side(20), side(10))
			r.exit = 1
			return r
		}},
		{"validate/objects", func(b *testing.B, times int) runner {
			objects := repeat(2000*times, "---\napiVersion: example.com/v1\nkind: Kind0\nmetadata:\n  name: n%d\nspec:\n  field0: a\n")
			return ours(b, "namesake", "validate", "--crds", crdDirectory(b, 1, 100, 20), write(b, filepath.Join(b.TempDir(), "objects.yaml"), objects))
		}},
		{"validate/one-line", func(b *testing.B, times int) runner {
			objects := repeat(800*times, `{"apiVersion": "example.com/v1", "kind": "Kind0", "metadata": {"name": "n%d"}, "spec": {"field0": "too long"}}`)
			r := ours(b, "namesake", "validate", "--crds", crdDirectory(b, 1, 1, 1), write(b, filepath.Join(b.TempDir(), "objects.json"), objects))
			r.exit = 1
			return r
		}},
		{"generate/markers", func(b *testing.B, times int) runner {
			r := ours(b, "namesake-gen", "crd", "paths=./v1", "output:crd:dir=out")
			r.dir = module(b, 10*times)
			return r
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			large, usual := c.command(b, 10), c.command(b, 1)
			large.name, usual.name = "tenfold", "usual"
			race(b, large, usual)
		})
	}
}

// BenchmarkManyChanges gives each of 500 required fields of one object a constraint of its own. It fails past 5 seconds.
func BenchmarkManyChanges(b *testing.B) {
	const count, maxSeconds = 500, 5
	side := func(b *testing.B, constraint string) string {
		fields := repeat(count, "              field%[1]d: {type: string"+constraint+"}\n")
		required := "            required:\n" + repeat(count, "            - field%d\n")
		return write(b, filepath.Join(b.TempDir(), "crd.yaml"), crd(0, 0, 0)+fields+required)
	}
	for _, c := range []struct{ name, constraint string }{
		{"maxLength", ", maxLength: 1%[1]d"},
		{"pattern", ", pattern: '^a%[1]d'"},
		{"rule", ", x-kubernetes-validations: [{rule: self.startsWith('a%[1]d')}]"},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := ours(b, "namesake", "diff", side(b, ""), side(b, c.constraint))
			r.exit = 1
			race(b, r)
			if seconds, _ := r.run(b); seconds > maxSeconds {
				b.Errorf("it took %.1f s, over the target of %d", seconds, maxSeconds)
			}
		})
	}
}

// BenchmarkManyObjects validates 100,000 objects, of which one in a hundred is refused, in each form that they come in.
// It fails past 500 MB.
func BenchmarkManyObjects(b *testing.B) {
	const count, maxMegabytes = 100_000, 500
	object := func(i int) map[string]any {
		spec := map[string]any{}
		for field := range 10 {
			spec[fmt.Sprint("field", field)] = fmt.Sprint("value-", i)
		}
		if i%100 == 0 {
			spec["field9"] = strings.Repeat("x", 21)
		}
		metadata := map[string]any{"name": fmt.Sprint("object-", i), "namespace": "default", "labels": map[string]any{"app.kubernetes.io/name": "bench"}}
		return map[string]any{"apiVersion": "example.com/v1", "kind": "Kind0", "metadata": metadata, "spec": spec}
	}
	for _, form := range []struct {
		name, head, between, tail string
		marshal                   func(object any) ([]byte, error)
	}{
		{"documents", "", "---\n", "", yamltext.Marshal},
		{"YAML-List", "apiVersion: v1\nitems:\n", "", "kind: List\n", func(object any) ([]byte, error) { return yamltext.Marshal([]any{object}) }},
		{"JSON-List", `{"apiVersion": "v1", "items": [`, ",\n", `], "kind": "List"}`, func(object any) ([]byte, error) { return json.MarshalIndent(object, "", "    ") }},
	} {
		b.Run(form.name, func(b *testing.B) {
			need(b, bin)
			texts := make([]string, count)
			for i := range texts {
				data, err := form.marshal(object(i))
				if err != nil {
					b.Fatal(err)
				}
				texts[i] = string(data)
			}
			objects := write(b, filepath.Join(b.TempDir(), "objects.yaml"), form.head+strings.Join(texts, form.between)+form.tail)
			r := ours(b, "namesake", "validate", "--crds", crdDirectory(b, 1, 100, 20), objects)
			r.exit = 1
			race(b, r)
			if _, megabytes := r.run(b); megabytes > maxMegabytes {
				b.Errorf("it took %.0f MB, over the target of %d", megabytes, maxMegabytes)
			}
		})
	}
}
