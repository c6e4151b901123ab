package condition

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

func testSchema(t testing.TB) *schema.Node {
	t.Helper()
	text, err := os.ReadFile("testdata/schema.yaml")
	if err != nil {
		t.Fatal(err)
	}
	props := &schema.Props{}
	if err := yaml.UnmarshalStrict(text, props); err != nil {
		t.Fatal(err)
	}
	return schema.Root(props)
}

func mustParse(t *testing.T, text string) *Condition {
	t.Helper()
	c, err := Parse(text, testSchema(t))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return c
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"self.spec.l[*].tls &&":                            "at character 22",
		"self.spec.bakup.enabled":                          `Did you mean "backup"?`,
		"spec.backup.enabled":                              `unknown variable "spec"`,
		"self.spec.l.tls":                                  "Write [*] after the list",
		"self.spec.l[*].t":                                 "spec.l[*].t as a condition, but it is not a boolean",
		"self.spec.l[key] == 1":                            "unknown field self.spec.l[key]",
		"self.spec.l[0].ports[*] > 1":                      "can only follow a path from self",
		"self.status.phase == 'a'":                         "cannot read status",
		"[self][0].spec.i > 0":                             "cannot read the whole resource",
		"self.spec.i > oldSelf.spec.i":                     "cannot use oldSelf",
		"self.metadata.labels['a'] == 'b'":                 "only the name and generateName",
		"self.spec.s.matches(self.spec.host)":              "cannot use matches here",
		"self.spec.s.matches('(')":                         "bad regular expression",
		"duration(self.spec.s) > duration('1s')":           "cannot use duration here",
		"self.spec.wait + self.spec.wait > self.spec.wait": "only on numbers, strings and lists",
		"self.spec.port + 0.5 > 1.0":                       "on an int-or-string",
		"self.spec.port < self.spec.wait":                  "on an int-or-string",
		"self.spec.port.sum() > 1":                         "cannot pass an int-or-string to sum",
		"1 in self.spec.port":                              "neither a list nor a map",
		"bool(self.spec.s)":                                "cannot use bool here",
		"uint(self.spec.i) > 1u":                           "cannot use uint here",
		"dyn(self.spec.i).startsWith('a')":                 "cannot use dyn here",
		"string(self.spec.blob) == ''":                     "cannot use string here",
		"self.spec.s.indexOf('a', 5) > 0":                  "cannot use indexOf here",
		"self.spec.day.getHours('Nowhere') > 0":            "cannot use getHours here",
		"quantity('1GB').sign() > 0":                       "is not a quantity",
		"self.spec.?i > 0":                                 "optional value",
		"self.spec.l == self.spec.l":                       "spec.l[*] can be null",
		"size([self.spec.backup]) > 0":                     "items that may be absent",
		strings.Repeat("int(string(", 20) + "self.spec.s" + strings.Repeat("))", 20) + " > 0": "longer than",
	} {
		_, err := Parse(text, testSchema(t))
		if e, ok := errors.AsType[*Error](err); !ok || !strings.Contains(e.Message+e.Help, want) {
			t.Errorf("%.60s: got %+v, want %q", text, e, want)
		}
	}
}

func TestScopes(t *testing.T) {
	spec, item := schema.Properties("spec"), schema.Properties("spec", "l").Each()
	bind := func(path schema.Path, name string) Binding { return Binding{path, celexpr.Atom(name)} }
	for _, c := range []struct {
		text  string
		scope Scope
		want  string
	}{
		{"self.spec.backup.enabled", rootScope, "has(self.spec) && has(self.spec.backup) && has(self.spec.backup.enabled) && self.spec.backup.enabled"},
		{"has(self.spec.backup) && (self.spec.backup.bucket == 'a' || self.spec.i < 2)", Scope{CRD, []Binding{bind(spec, "oldSelf")}},
			"has(oldSelf.backup) && (oldSelf.backup.bucket == 'a' || !has(oldSelf.i) || oldSelf.i < 2)"},
		{"has(self.spec.backup) && self.spec.backup.bucket != 'a'", Scope{CRD, []Binding{bind(spec.Field("backup"), "self")}}, "self.bucket != 'a'"},
		{"has(self.spec.x__dash__y)", Scope{Policy, []Binding{bind(nil, "object")}}, "has(object.spec) && 'x-y' in object.spec && object.spec['x-y'] != null"},
		{"has(self.spec.l[*].t)", Scope{CRD, []Binding{bind(spec, "self"), bind(item, "l")}}, "dyn(l) != null && has(l.t)"},
		{"self.spec.counts.exists(l, l in self.spec.l[*].ports)", Scope{CRD, []Binding{bind(spec, "self"), bind(item, "l")}},
			"has(self.counts) && self.counts.exists(l_, dyn(l) != null && has(l.ports) && l_ in l.ports)"},
	} {
		if got := mustParse(t, c.text).CEL(c.scope).Text; got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestReads(t *testing.T) {
	c := mustParse(t, "has(self.spec.backup) && self.spec.cells['a'].size > self.spec.l[*].ports[*] && self.spec.words.all(w, w != self.metadata.name)")
	if got := fmt.Sprint(c.Reads()); got != "[.spec.backup .spec.cells .spec.l[*].ports[*] .spec.words .metadata.name]" {
		t.Errorf("Reads() = %s", got)
	}
	if got := fmt.Sprint(c.Items()); got != "[.spec.l .spec.l[*].ports]" {
		t.Errorf("Items() = %s", got)
	}
	if terms := c.Terms(); len(terms) != 3 || len(terms[0].Reads()) != 1 || len(c.Alternatives()) != 1 {
		t.Errorf("Terms() = %v", terms)
	}
}

func TestSimple(t *testing.T) {
	for text, want := range map[string]*Test{
		"!has(self.spec.backup)":              {Kind: IsSet, Negated: true},
		"self.spec.backup.enabled":            {Kind: IsTrue},
		"self.spec.l[*].tls == false":         {Kind: IsTrue, Negated: true},
		"self.spec.s != ''":                   {Kind: IsEmpty, Negated: true},
		"size(self.spec.l) > 0":               {Kind: IsEmpty, Negated: true},
		"self.spec.labels.size() < 1":         {Kind: IsEmpty},
		"self.spec.s in ['a', 'b']":           {Kind: IsOneOf, Values: []any{"a", "b"}},
		"3 != self.spec.i":                    {Kind: IsOneOf, Values: []any{int64(3)}, Negated: true},
		"1 < self.spec.i":                     {Kind: AtLeast, Bound: 2},
		"!(self.spec.i >= 3)":                 {Kind: AtMost, Bound: 2},
		"size(self.spec.l) > 1":               nil,
		"self.spec.l[0].tls":                  nil,
		"self.spec.port == 'a'":               nil,
		"self.spec.s > 'a'":                   nil,
		"self.spec.s in self.spec.words":      nil,
		"self.spec.?__in__.orValue(true)":     nil,
		"has(self.spec.s) && self.spec.i > 0": nil,
	} {
		got, ok := mustParse(t, text).Simple()
		got.Node = nil
		if ok != (want != nil) || ok && !reflect.DeepEqual(got, *want) {
			t.Errorf("%s: got %+v, %v", text, got, ok)
		}
	}
}

// FuzzParse holds that no text panics, and that a translation is CEL.
func FuzzParse(f *testing.F) {
	root := testSchema(f)
	for _, m := range readMeanings(f) {
		f.Add(m.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse(text, root)
		if err != nil {
			return
		}
		for _, term := range c.Terms() {
			term.Simple()
		}
		if _, err := celexpr.Parse(c.String()); err != nil {
			t.Errorf("%q becomes %q: %v", text, c, err)
		}
	})
}
