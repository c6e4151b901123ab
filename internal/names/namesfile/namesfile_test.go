package namesfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

// describe returns all that Read makes of a text.
func describe(text string) string {
	kinds, findings, err := Read(manifest.FromBytes("f", []byte(text)))
	if err != nil {
		return "error " + err.Error()
	}
	var out strings.Builder
	for _, k := range kinds {
		for _, e := range k.Entries {
			fmt.Fprintf(&out, "%s %s %s %s value=%t skip=%t %v;", e.Position, k.GroupKind, e.Template, e.As, e.Value, e.Skip, e.Versions)
		}
	}
	for _, f := range findings {
		fmt.Fprintf(&out, "finding %s %s %s", f.Position, f.Message, f.Help)
	}
	return out.String()
}

func TestRead(t *testing.T) {
	const head = "version: 1\nkinds:\n  K.g.io:\n  - "
	const plain = "K.g.io {.metadata.name} [Job Pod] value=false skip=false [];"
	for text, want := range map[string]string{
		head + `{template: "{.metadata.name}", as: [Job, Pod]}`:                                         "f:4:5 " + plain,
		head + `{template: "{.metadata.name}", as: Job;Pod}`:                                            "f:4:5 " + plain,
		"\ufeff# c\r\n---\r\n" + head + `{template: "{.metadata.name}", as: Job;Pod}`:                   "f:6:5 " + plain,
		head + "&a {template: x, as: Job;Pod}\n  - {<<: *a, template: '{.metadata.name}'}":              "f:5:5 " + plain,
		`{"version": 1, "kinds": {"K.g.io": [{"template": "{.metadata.name}", "as": ["Job", "Pod"]}]}}`: "f:1:37 " + plain,
		head + `{field: ".spec.m[key]", as: [Job], versions: [v1]}`:                                     "{.spec.m[key]} [Job] value=true skip=false [v1];",
		head + `{skipVersion: true, versions: [v1]}`:                                                    "skip=true [v1];",

		head + `{template: x, as: [Jobb]}`:                  `finding f:4:5 unknown target "Jobb" Did you mean "Job"?`,
		head + `{field: .spec.a, as: Job, enforce: audit}`:  `finding f:4:5 unknown enforce "audit"`,
		head + `{template: x}`:                              "finding f:4:5 the name has no target",
		head + `{as: [Job]}`:                                "finding f:4:5 the entry has neither",
		head + `{field: .spec.a, as: [Job], max: 3}`:        "finding f:4:5 field goes only with",
		head + `{field: .status.a, as: [Job]}`:              "finding f:4:5 field \".status.a\" is not",
		head + `{field: ".spec.a | lower", as: [Job]}`:      "finding f:4:5 field",
		head + `{skipVersion: true}`:                        "finding f:4:5 skipVersion goes with versions",
		head + `{template: x, as: [Job], versions: []}`:     "finding f:4:5 the list of versions is empty",
		"version: 1\nkinds:\n  K: [{template: x, as: Job}]": "finding f:3:3 the kind \"K\" has no group",

		head + `{templat: x}`:                       `error f:4:6: unknown key "templat": did you mean "template"?`,
		head + "template: {.metadata.name}-x":       "must be in quotes",
		head + "{template: x, template: y}":         "already defined",
		head + "{template: x, as: [Job], max: ten}": "error f:4:35: max must be a whole number",
		"version: 1\nkinds: &a {K.g: [*a]}":         "error f: an alias refers",
		"version: 2\n":                              "error f:1:10: the file must have \"version: 1\"",
		"# nothing\n":                               "error f: the file is empty",
		"[1]":                                       "error f:1:1: the file must be a map",
	} {
		if got := describe(text); !strings.Contains(got, want) {
			t.Errorf("%s\ngives %s\nwant  %s", text, got, want)
		}
	}
}

func TestSchemaHasTheKeysOfAnEntry(t *testing.T) {
	type node struct {
		Properties           map[string]*node
		Items                *node
		AdditionalProperties json.RawMessage
	}
	var root, list node
	data, err := os.ReadFile("../../../schemas/names.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &root); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(root.Properties["kinds"].AdditionalProperties, &list); err != nil {
		t.Fatal(err)
	}
	var want []string
	for field := range reflect.TypeFor[entry]().Fields() {
		want = append(want, field.Tag.Get("yaml"))
	}
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(list.Items.Properties)); !slices.Equal(got, want) {
		t.Errorf("the schema has %v, want %v", got, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("version: 1\nkinds:\n  K.g.io:\n  - &a {template: '{.metadata.name}', as: Job}\n  - {<<: *a, versions: [v1]}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, _, err := Read(manifest.FromBytes("f", []byte(text))); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
