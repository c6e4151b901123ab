package manifest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names:
    kind: Widget
    plural: widgets
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: |-
          A widget, at some length,
          with café.
        type: object
`

func only(t *testing.T, text string) *Document {
	t.Helper()
	docs, err := FromBytes("f.yaml", []byte(text)).Documents()
	if err != nil || len(docs) != 1 {
		t.Fatalf("got %d documents, %v", len(docs), err)
	}
	return docs[0]
}

func TestFormsInWhichPeopleSaveFiles(t *testing.T) {
	json := string(only(t, widgetCRD).JSON)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(widgetCRD)
	if err != nil {
		t.Fatal(err)
	}
	indented := strings.ReplaceAll(strings.TrimSpace(widgetCRD), "\n", "\n  ")
	for name, c := range map[string]struct {
		text string
		line int
	}{
		"clean":                  {widgetCRD, 8},
		"CRLF":                   {strings.ReplaceAll("---\n"+widgetCRD+"---\n", "\n", "\r\n"), 9},
		"BOM":                    {"\uFEFF" + widgetCRD, 8},
		"UTF-16":                 {utf16, 8},
		"comment on a separator": {"a: 1\n---# Source: a\n" + widgetCRD, 10},
		"BOM after a separator":  {"a: 1\n---\n\uFEFF" + widgetCRD, 10},
		"no last newline":        {strings.TrimSpace(widgetCRD), 8},
		"empty documents":        {"---\n# one\n--- # two\n\n---\n" + widgetCRD + "...\n---\n", 13},
		"other documents":        {"- op: add\n---\nplain\n---\n" + widgetCRD, 12},
		"anchors":                {strings.NewReplacer("served: true", "served: &t true", "storage: true", "<<: {storage: *t}").Replace(widgetCRD), 8},
		"YAML 1.1":               {strings.ReplaceAll(widgetCRD, "true", "yes"), 8},
		"List":                   {"apiVersion: v1\nkind: List\nitems:\n- " + indented + "\n", 11},
		"JSON":                   {"\n" + strings.ReplaceAll(json, `"names":`, "\n\t\"names\": "), 3},
		"JSON stream":            {`{"kind":"List","items":[]}` + "\n\n" + json, 3},
		"JSON documents":         {"{}\n---\n" + json, 3},
		"copies":                 {widgetCRD + "---\n" + json, 8},
	} {
		t.Run(name, func(t *testing.T) {
			crds, err := ReadCRDs([]*File{FromBytes("f", []byte(c.text))}, nil)
			if err != nil || len(crds) != 1 {
				t.Fatalf("got %d CRDs, %v", len(crds), err)
			}
			if crds[0].Digest != only(t, widgetCRD).Digest() {
				t.Errorf("read as %+v", crds[0].Def)
			}
			if got := crds[0].Position(".spec.names.kind").Line; got != c.line {
				t.Errorf("kind is on line %d, want %d", got, c.line)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	var stairs strings.Builder
	for i := range MaxDepth + 1 {
		stairs.WriteString(strings.Repeat(" ", i) + "a:\n")
	}
	for name, c := range map[string]struct{ text, want string }{
		"syntax":          {"a: 1\n---\nb: 1\nc: d: e\n", "f:4: not valid YAML or JSON: mapping values are not allowed"},
		"broken JSON":     {"{\"a\": 1,\n\"b\": [}", "not valid YAML or JSON"},
		"Helm value":      {"a: 1\nname: {{ .Release.Name }}\n", "f:2: this looks like a Helm template"},
		"Helm block":      {"{{- if .Values.crds }}\na: 1\n{{- end }}\n", "f:1: this looks like a Helm template"},
		"merge conflict":  {"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", "merge conflict markers"},
		"after the end":   {"a: 1\n...\n# more\nb: 2\n", "kubectl would skip that text"},
		"JSON after YAML": {"---\n{\"a\": 1}\n{\"b\": 1}\n", "kubectl would skip that text"},
		"cut-off stream":  {"{}\n{}\n{\"a\":", "f:3: the JSON value that starts here is cut off"},
		"separator":       {"a: 1\n--- !!map\nb: 1\n", `f:2: kubectl refuses a line that has anything but a comment after "---"`},
		"bare CR":         {"a: 1\r---\rb: 2\r", "bare carriage return"},
		"tab":             {"a:\n\tb: 1\n", "indented with a tab"},
		"Latin-1":         {"a: caf\xe9\n", "UTF-8"},
		"many aliases":    {laughs, "aliases expand the document"},
		"long alias":      {"a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 300) + "]\n", "aliases expand the document"},
		"alias cycle":     {"a: &a {<<: *a}\n", "an alias refers to a node that holds it"},
		"deep block":      {stairs.String(), "nests deeper"},
		"deep flow":       {"a: " + strings.Repeat("[", 100_000), "nests deeper"},
		"deep JSON":       {strings.Repeat(`{"a":`, 300) + "1" + strings.Repeat("}", 300), "nests deeper"},
		"many values":     {"[" + strings.Repeat("1,", MaxValues) + "]", "million lines and values"},
		"many documents":  {strings.Repeat("#\n---\n", MaxDocuments+1), "limit of 200000 documents"},
		"v1beta1":         {strings.Replace(widgetCRD, "/v1", "/v1beta1", 1), "f:1:13: CRD widgets.example.com has apiVersion"},
		"wrong type":      {strings.Replace(widgetCRD, "name: v1", "name: 1", 1), "f:12:11: CRD widgets.example.com: name must be a string, not 1: put it in quotes"},
		"two versions":    {widgetCRD + "---\n" + strings.Replace(widgetCRD, "Namespaced", "Cluster", 1), "f:25:9: CRD widgets.example.com differs from its copy at f:4:9"},
	} {
		t.Run(name, func(t *testing.T) {
			good := FromBytes("good", []byte(strings.ReplaceAll(widgetCRD, "widgets", "gadgets")))
			crds, err := ReadCRDs([]*File{FromBytes("f", []byte(c.text)), good}, nil)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if len(crds) == 0 || crds[len(crds)-1].File != good {
				t.Error("the fault hides the next file")
			}
		})
	}
}

func TestHugeFileIsNotRead(t *testing.T) {
	name := t.TempDir() + "/huge.yaml"
	if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, MaxFileSize+1)); err != nil {
		t.Fatal(err)
	}
	files, err := Finder{}.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := files[0].Documents(); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestPatchesAreNotCRDs(t *testing.T) {
	const head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.example.com}\n"
	for rest, want := range map[string]bool{
		"": false,
		"spec: {conversion: {strategy: Webhook}}":  false,
		"spec: {names: {shortNames: [a]}}":         false,
		"spec: {versions: [{name: v1}]}":           false,
		"$patch: delete":                           false,
		"spec: {group: example.com, versions: []}": true,
		"spec: {names: {kind: A, plural: as}}":     true,
		"Spec: {group: example.com}":               true,
	} {
		if got := only(t, head+rest).IsCRD(); got != want {
			t.Errorf("IsCRD with %q = %t", rest, got)
		}
	}
}

func TestLists(t *testing.T) {
	docs, err := FromBytes("f", []byte(`
{apiVersion: example.com/v1, kind: WidgetList, items: [{metadata: {name: a}}, {metadata: {name: b, namespace: x}}]}
---
{apiVersion: example.com/v1, kind: AccessList, metadata: {name: c}, items: [{}]}`)).Documents()
	var got []string
	for _, d := range docs {
		got = append(got, d.APIVersion+" "+d.Kind+" "+d.Namespace+"/"+d.Name)
	}
	if want := []string{"example.com/v1 Widget /a", "example.com/v1 Widget x/b", "example.com/v1 AccessList /c"}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFaults(t *testing.T) {
	doc := only(t, widgetCRD+`        properties:
          a.b: {type: string, maxlength: 3, minLength: "1", default: {any: thing}}
          list: {type: array, items: {tpye: string}, additionalProperties: 5}
`)
	var got []string
	for _, f := range doc.Faults() {
		got = append(got, fmt.Sprint(f.Kind, " ", strings.TrimPrefix(f.Path, ".spec.versions[0].schema.openAPIV3Schema.properties"), " ", doc.KeyPosition(f.Path)))
	}
	want := []string{
		fmt.Sprint(UnknownField, " [a.b].maxlength f.yaml:22:31"), fmt.Sprint(WrongType, " [a.b].minLength f.yaml:22:45"),
		fmt.Sprint(WrongType, " [list].additionalProperties f.yaml:23:54"), fmt.Sprint(DroppedField, " [list].items.tpye f.yaml:23:39"),
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestOutlineChangesOnlyDescriptions(t *testing.T) {
	description := func(text string) string {
		outline, _ := only(t, text+"        default: {description: this is data, and stays as it is}\n").Outline()
		crd, err := outline.CRD()
		if err != nil {
			t.Fatal(err)
		}
		root := crd.Def.Spec.Versions[0].Schema.OpenAPIV3Schema
		if !strings.Contains(string(root.Default.Raw), "this is data") {
			t.Errorf("default = %s", root.Default.Raw)
		}
		return root.Description
	}
	digest := description(widgetCRD)
	if digest == "" || len(digest) > maxDescriptionKept || digest != description(widgetCRD) || digest == description(strings.Replace(widgetCRD, "some", "more", 1)) {
		t.Errorf("digest = %q", digest)
	}
}

func TestFind(t *testing.T) {
	tree := fstest.MapFS{}
	for _, name := range strings.Fields("c/a.yaml c/b.JSON c/README.md c/.hidden/x.yaml c/old/x.yml c/sub/old/x.yaml c/sub/y_test.yaml c/sub/y.yaml") {
		tree[name] = &fstest.MapFile{}
	}
	for pattern, want := range map[string]string{
		"nothing":     "a.yaml b.JSON old/x.yml sub/old/x.yaml sub/y.yaml sub/y_test.yaml",
		"old":         "a.yaml b.JSON sub/y.yaml sub/y_test.yaml",
		"*_test.yaml": "a.yaml b.JSON old/x.yml sub/old/x.yaml sub/y.yaml",
		"./c/old/":    "a.yaml b.JSON sub/old/x.yaml sub/y.yaml sub/y_test.yaml",
		"sub/*.yaml":  "a.yaml b.JSON old/x.yml sub/old/x.yaml",
		"c/**/x.*":    "a.yaml b.JSON sub/y.yaml sub/y_test.yaml",
	} {
		glob, err := ParseGlob(pattern, "")
		if err != nil {
			t.Fatal(err)
		}
		files, err := Finder{Exclude: []Glob{glob}}.FindFS(tree, func(p string) string { return p }, "c", "c/a.yaml")
		var got []string
		for _, f := range files {
			got = append(got, strings.TrimPrefix(f.Name, "c/"))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("without %s: got %q, %v", pattern, got, err)
		}
	}
}

// FuzzFaults holds Faults to the decoder: it finds a wrong type exactly when decoding fails.
func FuzzFaults(f *testing.F) {
	sample, err := yaml.YAMLToJSON([]byte(widgetCRD + "        items: {enum: [1], maximum: 1.5, dependencies: {a: [b]}, additionalProperties: true}\n"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text []byte) {
		docs, _ := FromBytes("f", text).Documents()
		for _, doc := range docs {
			if doc.APIVersion != "apiextensions.k8s.io/v1" {
				continue
			}
			outline, faults := doc.Outline()
			wrong := false
			for _, fault := range faults {
				wrong = wrong || fault.Kind == WrongType
			}
			if _, err := outline.CRD(); wrong != (err != nil) {
				t.Errorf("faults %+v, but decoding gives %v", faults, err)
			}
		}
	})
}
