package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/yaml/strict"
)

const full = `version: 1
defaults: {format: json, strict: true, allowEmpty: true, kubeVersion: 1.30, failOn: breaking}
exclude: [vendor, "test/**/bad-*.yaml"]
accept:
  - &first {rule: a, crd: as.example.com, reason: because}
  - {<<: *first, rule: b, fingerprint: 0123456789012345}
`

// texts maps each file to a part of its error, or to "" if it is valid. The JSON Schema must agree.
var texts = map[string]string{
	full:         "",
	"version: 1": "",
	"version: 1\ndefaults:\nexclude:\naccept:":                                     "",
	`{"version": 1, "accept": [{"rule": "a", "fingerprint": "f", "reason": "r"}]}`: "",
	fmt.Sprintf("version: 1\ndefaults: {kubeVersion: v%s.2}", kube.LastKnown):      "",
	fmt.Sprintf("version: 1\ndefaults: {kubeVersion: %s}", kube.Oldest):            "",
	fmt.Sprintf("version: 1\ndefaults: {kubeVersion: '%s'}", kube.LastKnown+1):     "f:2:25: unknown Kubernetes version",
	fmt.Sprintf("version: 1\ndefaults: {kubeVersion: %s}", kube.Oldest-1):          "f:2:25: unknown Kubernetes version",
	"exclude: []":                                          `f: the file must have "version: 1"`,
	"version: 2\nnew: key":                                 `f:1:10: the file must have "version: 1"`,
	"- version":                                            "f:1:1: the file must be a map",
	"version: 1\nexcludes: []":                             `f:2:1: unknown key "excludes": did you mean "exclude"?`,
	"version: 1\ndefaults: {render: make}":                 `f:2:12: unknown key "render": the keys here are allowEmpty, `,
	"version: 1\nexclude: vendor":                          "f:2:10: exclude must be a list",
	"version: 1\nexclude: ['']":                            `f:2:11: "" is not a valid glob`,
	"version: 1\nexclude: [null]":                          "f:2:11: exclude[0] is empty",
	"version: 1\ndefaults: {strict: 2}":                    "f:2:20: strict must be true or false",
	"version: 1\ndefaults: {format: xml}":                  `f:2:20: unknown format "xml"`,
	"version: 1\ndefaults: {failOn: safe}":                 "f:2:20: failOn must be breaking or unproven",
	"version: 1\naccept: [{crd: c, reason: r}]":            "f:2:10: an accepted finding needs a rule",
	"version: 1\naccept: [{rule: a, reason: r}]":           "f:2:10: an accepted finding needs a crd",
	"version: 1\naccept: [{rule: a, crd: c, reason: ' '}]": "f:2:10: an accepted finding needs a reason",
}

func readSchema(t *testing.T) *spec.Schema {
	t.Helper()
	data, err := os.ReadFile("../../schemas/config.json")
	schema := &spec.Schema{}
	if err != nil || json.Unmarshal(data, schema) != nil {
		t.Fatalf("cannot read the schema: %v", err)
	}
	return schema
}

func TestReaderAndSchemaAgree(t *testing.T) {
	schema := readSchema(t)
	for text, want := range texts {
		if _, err := Parse("f", []byte(text)); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		if err := validate.AgainstSchema(schema, value, strfmt.Default); (err == nil) != (want == "") {
			t.Errorf("%q: the schema says %v, and the reader %q", text, err, want)
		}
	}
}

func TestSchemaHasEveryKey(t *testing.T) {
	var compare func(path string, typ reflect.Type, schema spec.Schema)
	compare = func(path string, typ reflect.Type, schema spec.Schema) {
		switch typ.Kind() {
		case reflect.Slice:
			compare(path+"[]", typ.Elem(), *schema.Items.Schema)
		case reflect.Struct:
			fields := map[string]reflect.Type{}
			for field := range typ.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
					fields[name] = field.Type
				}
			}
			if got, want := slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(fields)); !slices.Equal(got, want) {
				t.Fatalf("%s: the schema has %q, and the reader %q", path, got, want)
			}
			for name, field := range fields {
				compare(path+"."+name, field, schema.Properties[name])
			}
		}
	}
	compare("config", reflect.TypeFor[Config](), *readSchema(t))
}

func TestFormsInWhichPeopleSaveIt(t *testing.T) {
	for _, text := range []string{full, "\uFEFF" + full, strings.ReplaceAll(full, "\n", "\r\n"), "---\n---\n# why\n" + full + "---\n"} {
		dir := t.TempDir()
		below := filepath.Join(dir, "a", "b")
		if os.MkdirAll(below, 0o700) != nil || os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o600) != nil {
			t.Fatal("cannot write")
		}
		c, err := Find(below)
		if err != nil {
			t.Fatal(err)
		}
		if c.Defaults.KubeVersion != "1.30" || len(c.Excluded()) != 2 || c.Accept[1] != (Accepted{"b", "as.example.com", "0123456789012345", "because", ""}) {
			t.Errorf("%q: got %+v", text, c)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\n---\nversion: 1":          "f: line 3: a second document",
		"version: 1\nexclude: []\nexclude: []": `"exclude" already defined`,
		"version: 1\nexclude: [":               "f: line 2: did not find expected",
		"version: 1\nexclude: ['[']":           "not a valid glob",
		"version: 1\ndefaults: &a {<<: *a}":    "an alias refers to a node that holds it",
		strings.Repeat("#", strict.MaxSize+1):  "larger than the limit",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestFilter(t *testing.T) {
	c, err := Parse("f", []byte(`version: 1
accept:
- {rule: lint, crd: a, reason: all of them}
- {rule: diff, crd: a, reason: not without a fingerprint}
- {rule: diff, crd: a, fingerprint: one, reason: only this}
- {rule: lint, crd: gone, reason: stale}
- {rule: scan, crd: a, reason: not run}`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range c.Filter([]finding.Finding{
		{Rule: "lint", CRD: "a"}, {Rule: "lint", CRD: "b", Message: "other CRD"},
		{Rule: "diff", CRD: "a", Verdict: finding.Breaking, Fingerprint: "one"},
		{Rule: "diff", CRD: "a", Verdict: finding.Breaking, Fingerprint: "two", Message: "later break"},
	}, []finding.Rule{{ID: "lint"}, {ID: "diff"}}) {
		if got = append(got, fmt.Sprint(f.Line, " ", f.Message)); f.Fingerprint == "" {
			t.Errorf("%+v has no fingerprint", f)
		}
	}
	want := []string{"0 later break", "0 other CRD", "4 the accepted finding diff a matches nothing", "6 the accepted finding lint gone matches nothing"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

var newEntry = Accepted{Rule: "r", CRD: "c", Fingerprint: "1e3", Reason: "why: # not"}

func TestAppendKeepsTheRest(t *testing.T) {
	entry := func(margin string) string {
		return strings.ReplaceAll("~- rule: r\n~  crd: c\n~  fingerprint: \"1e3\"\n~  reason: 'why: # not'\n", "~", margin)
	}
	const old = "- {rule: a, crd: b, reason: c} # old\n"
	for before, want := range map[string]string{
		"":                                       "version: 1\naccept:\n" + entry("  "),
		"# top\nversion: 1":                      "# top\nversion: 1\naccept:\n" + strings.TrimSuffix(entry("  "), "\n"),
		"---\n---\n# why\nversion: 1\n---\n":     "---\n---\n# why\nversion: 1\naccept:\n" + entry("  ") + "---\n",
		"version: 1\naccept:\n  # - {rule: x}\n": "version: 1\naccept:\n  # - {rule: x}\n" + entry("  "),
		`{"version": 1}`:                         `{"version": 1, "accept": [{"rule":"r","crd":"c","fingerprint":"1e3","reason":"why: # not"}]}`,
		"version: 1\n\naccept:\n" + old + "\n# next\nexclude: [x]\n": "version: 1\n\naccept:\n" + old + entry("") + "\n# next\nexclude: [x]\n",
		"accept: # none yet\nversion: 1\n":                           "accept: # none yet\n" + entry("  ") + "version: 1\n",
		"version: 1\r\naccept:\r\n":                                  strings.ReplaceAll("version: 1\naccept:\n"+entry("  "), "\n", "\r\n"),
		"# top\nversion: 1\naccept: [] # none yet\n":                 "# top\nversion: 1\naccept: # none yet\n" + entry("  "),
	} {
		c := &Config{Path: filepath.Join(t.TempDir(), FileName)}
		if before != "" {
			if err := os.WriteFile(c.Path, []byte(before), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for _, wantAdded := range []int{1, 0} {
			added, _, err := c.EditAccepted([]Accepted{newEntry, newEntry}, nil)
			if got, _ := os.ReadFile(c.Path); err != nil || added != wantAdded || string(got) != want {
				t.Errorf("%q: added %d, %v, and got\n%s", before, added, err, got)
			}
		}
	}
}

func TestEntryNamesItsFindingUntilItIsRemoved(t *testing.T) {
	const head = "version: 1\naccept:\n  - {rule: a, crd: x, reason: one}\n"
	c := &Config{Path: filepath.Join(t.TempDir(), FileName)}
	if err := os.WriteFile(c.Path, []byte(head), 0o600); err != nil {
		t.Fatal(err)
	}
	entries := []Accepted{Accept(finding.Finding{Rule: "r", Fingerprint: "f", Message: "one\r\nexclude: [x]\u2028two\x00"}, "why")}
	_, _, err := c.EditAccepted(entries, nil)
	if got, _ := os.ReadFile(c.Path); err != nil || string(got) != head+"  - rule: r # one exclude: [x] two\n    fingerprint: f\n    reason: why\n" {
		t.Fatalf("%v, and got\n%s", err, got)
	}
	_, _, err = c.EditAccepted(nil, entries)
	if got, _ := os.ReadFile(c.Path); err != nil || string(got) != head {
		t.Errorf("%v, and got\n%s", err, got)
	}
}

func TestRemovalKeepsComments(t *testing.T) {
	const head = "version: 1\naccept:\n  # ours\n"
	c := &Config{Path: filepath.Join(t.TempDir(), FileName)}
	if err := os.WriteFile(c.Path, []byte(head+"  - {rule: a, crd: x, reason: one}\n  - rule: b\n    crd: x\n    reason: two\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ rule, want string }{
		{"b", head + "  - {rule: a, crd: x, reason: one}\n"},
		{"a", "version: 1\naccept: []\n  # ours\n"},
	} {
		_, removed, err := c.EditAccepted(nil, []Accepted{{Rule: step.rule, CRD: "x"}})
		if got, _ := os.ReadFile(c.Path); err != nil || removed != 1 || string(got) != step.want {
			t.Errorf("removed %d, %v, and got\n%s", removed, err, got)
		}
	}
}

func TestEditsAtTheSameTimeLoseNothing(t *testing.T) {
	const runs = 8
	dir := t.TempDir()
	var group sync.WaitGroup
	for i := range runs {
		group.Go(func() {
			c := &Config{Path: filepath.Join(dir, FileName)}
			if _, _, err := c.EditAccepted([]Accepted{{Rule: "r", CRD: fmt.Sprint("crd", i), Reason: "why"}}, nil); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	c, err := Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(dir); len(c.Accept) != runs || len(files) != 1 {
		t.Errorf("%d of %d entries, and the files %v", len(c.Accept), runs, files)
	}
}

// FuzzParse checks that any text is refused with the file's name, or can take one more entry and lose nothing.
func FuzzParse(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse("f", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		c.Filter(nil, []finding.Rule{{ID: "a"}})
		defaults, exclude := c.Defaults, c.Exclude
		_, next, err := c.edited([]byte(text), []Accepted{newEntry}, nil)
		if err == nil && (next.Defaults != defaults || !slices.Equal(next.Exclude, exclude) || !slices.Contains(next.Accept, newEntry)) {
			t.Errorf("got %+v", next)
		}
	})
}
