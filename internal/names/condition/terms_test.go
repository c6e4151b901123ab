package condition

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
)

func TestImplies(t *testing.T) {
	for text, want := range map[string]bool{
		"self.spec.i > 3 => self.spec.i >= 1":                                             true,
		"self.spec.i >= 1 => self.spec.i > 3":                                             false,
		"self.spec.s == 'a' => self.spec.s != ''":                                         true,
		"self.spec.s == 'a' => self.spec.s != 'b'":                                        true,
		"self.spec.s in ['', 'a'] => has(self.spec.s)":                                    false,
		"self.spec.backup.enabled => self.spec.backup != null || self.spec.i > 0":         true,
		"self.spec.s == 'a' || self.spec.s == 'b' => self.spec.s in ['a', 'b', 'c']":      true,
		"!(self.spec.i < 2 || self.spec.s == '') => has(self.spec.s) && self.spec.i != 0": true,
		"!has(self.spec.backup.enabled) => self.spec.?backup.?enabled.orValue(true)":      true,
		"self.spec.?backup.?enabled.orValue(true) => self.spec.backup.enabled":            false,
		"self.spec.?s.orValue('') != '' => has(self.spec.s)":                              true,
		"self.spec.s.startsWith('a') && self.spec.i > 0 => self.spec.s.startsWith('a')":   true,
		"self.spec.s.startsWith('a') || self.spec.i > 0 => self.spec.s.startsWith('a')":   false,
	} {
		given, wanted, _ := strings.Cut(text, " => ")
		if got := mustParse(t, given).Implies(mustParse(t, wanted)); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

// A rule is dropped on the word of Implies, and rebuilt from Terms. So both are held to what the server makes of each condition.
func TestImpliesAndTermsAgreeWithTheServer(t *testing.T) {
	tests := []string{
		"has(self.spec.s)", "self.spec.s == null", "self.spec.s == ''", "self.spec.s == 'a'", "self.spec.s in ['', 'a']", "self.spec.s in ['a', 'b']",
		"self.spec.?s.orValue('') == 'a'", "self.spec.?s.orValue('a') == 'a'", "has(self.spec.i)", "self.spec.i == 0", "self.spec.i in [1, 2]",
		"self.spec.i >= 0", "self.spec.i > 1", "self.spec.?i.orValue(0) < 2", "has(self.spec.backup)", "self.spec.backup != null", "has(self.spec.backup.enabled)",
		"self.spec.backup.enabled", "self.spec.?backup.?enabled.orValue(true)", "self.spec.?backup.?enabled.orValue(false)",
		"self.spec.s == 'a' || self.spec.i > 0", "self.spec.s != '' && self.spec.?backup.?enabled.orValue(true)",
	}
	var conditions []*Condition
	for _, text := range tests {
		conditions = append(conditions, mustParse(t, text), mustParse(t, "!("+text+")"))
	}
	truth := truthTables(t)
	for _, c := range conditions {
		if rebuilt := All(c.Terms()); !slices.Equal(truth(c), truth(rebuilt)) {
			t.Errorf("%s is rebuilt as %s", c, rebuilt)
		}
		for _, other := range conditions {
			if c.Implies(other) && slices.ContainsFunc(truth(c), func(spec string) bool { return !slices.Contains(truth(other), spec) }) {
				t.Errorf("%s does not imply %s", c, other)
			}
		}
	}
}

// truthTables returns a function that lists the specs for which a condition holds, out of all combinations of three fields.
func truthTables(t *testing.T) func(*Condition) []string {
	var specs []string
	for _, s := range []string{``, `"s": "",`, `"s": "a",`, `"s": "b",`, `"s": "c",`} {
		for _, i := range []string{``, `"i": -1,`, `"i": 0,`, `"i": 1,`, `"i": 2,`, `"i": 3,`} {
			for _, backup := range []string{``, `"backup": null,`, `"backup": {"bucket": ""},`, `"backup": {"bucket": "", "enabled": false},`, `"backup": {"bucket": "", "enabled": true},`} {
				specs = append(specs, "{"+strings.TrimSuffix(s+i+backup, ",")+"}")
			}
		}
	}
	tables := map[string][]string{}
	return func(c *Condition) []string {
		text := c.String()
		if table, ok := tables[text]; ok {
			return table
		}
		crd := crdWith(t, []meaning{{text: "true"}})
		crd.Spec.Versions[0].Schema.OpenAPIV3Schema.XValidations[0].Rule = text
		admitter, err := admission.New(crd, "v1", kube.Newest)
		if err != nil {
			t.Fatal(err)
		}
		tables[text] = slices.DeleteFunc(slices.Clone(specs), func(spec string) bool {
			resource := map[string]any{}
			if err := json.Unmarshal(fmt.Appendf(nil, `{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": %s}`, spec), &resource); err != nil {
				t.Fatal(err)
			}
			return !admitter.Create(resource).Accepted()
		})
		if len(tables[text]) == 0 {
			t.Fatalf("%s holds for no spec", text)
		}
		return tables[text]
	}
}
