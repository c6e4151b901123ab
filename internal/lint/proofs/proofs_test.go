package proofs_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/lint/proofs"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

func parseSchema(t testing.TB, text string) *schema.Props {
	t.Helper()
	var props schema.Props
	if err := yaml.UnmarshalStrict([]byte(strings.ReplaceAll(text, "rules:", "x-kubernetes-validations:")), &props); err != nil {
		t.Fatal(err)
	}
	return &props
}

func withSpec(spec *schema.Props) *schema.Props {
	spec.Type = "object"
	return &schema.Props{Type: "object", Required: []string{"spec"}, Properties: map[string]schema.Props{"spec": *spec}}
}

func check(t testing.TB, crds ...*apiextensionsv1.CustomResourceDefinition) []finding.Finding {
	t.Helper()
	checker := &proofs.Checker{Server: kube.Newest}
	var findings []finding.Finding
	for _, crd := range crds {
		if problems := kube.ValidateCRD(crd, kube.Newest); len(problems) > 0 {
			t.Fatal(problems)
		}
		findings = append(findings, checker.Check(crd, func(string) finding.Position { return finding.Position{} }).Findings...)
	}
	return proofs.Merge(findings)
}

func summary(findings []finding.Finding) string {
	var words []string
	for _, f := range findings {
		words = append(words, f.Rule+" "+f.Path)
	}
	return cmp.Or(strings.Join(words, ", "), "none")
}

var says = regexp.MustCompile(`(?m)^# says (.*)$`)

func TestCases(t *testing.T) {
	for _, file := range []string{"labelled", "variants"} {
		archive, err := txtar.ParseFile("testdata/" + file + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range archive.Files {
			name, want, _ := strings.Cut(c.Name, ": ")
			t.Run(name, func(t *testing.T) {
				root := parseSchema(t, string(c.Data))
				if file == "variants" {
					root = withSpec(root)
				}
				findings := check(t, namestest.NewCRD("Widget", root))
				var text string
				for _, f := range findings {
					text += f.Message + "\n" + f.Help + "\n"
					if file == "labelled" && (len(f.Steps) == 0 || !strings.Contains(f.Help, "\nThe fix ")) {
						t.Errorf("the finding lacks steps or a fix:\n%s", text)
					}
				}
				if got := summary(findings); got != want {
					t.Errorf("got %s, want %s\n%s", got, want, text)
				}
				for _, match := range says.FindAllStringSubmatch(string(c.Data), -1) {
					if !strings.Contains(text, match[1]) {
						t.Errorf("the finding does not say %s\n%s", match[1], text)
					}
				}
			})
		}
	}
}

func TestOneCauseIsOneFinding(t *testing.T) {
	root := withSpec(parseSchema(t, `properties: {in: {type: string, pattern: ^a|b$}, out: {type: string, pattern: ^a|b$}, safe: {type: string, pattern: ^a|b$, enum: [a]}}`))
	first, second := namestest.NewCRD("Widget", root), namestest.NewCRD("Gadget", root)
	next := first.Spec.Versions[0]
	next.Name, next.Storage = "v2", false
	first.Spec.Versions = append(first.Spec.Versions, next)

	findings := check(t, first, second)
	if len(findings) != 1 {
		t.Fatal(summary(findings))
	}
	f := findings[0]
	places := []string{f.CRD + " " + f.Version + " " + f.Path}
	for _, place := range f.Related {
		places = append(places, place.CRD+" "+place.Version+" "+place.Path)
	}
	want := []string{
		"widgets.example.com v1 .spec.in", "widgets.example.com v1 .spec.out", "widgets.example.com v2 .spec.in", "widgets.example.com v2 .spec.out",
		"gadgets.example.com v1 .spec.in", "gadgets.example.com v1 .spec.out",
	}
	if !slices.Equal(places, want) || f.Related[1].Source != ".spec.versions[1].schema.openAPIV3Schema.properties[spec].properties[in].pattern" {
		t.Errorf("got %q, and the source %s", places, f.Related[1].Source)
	}
	if alone := check(t, second); alone[0].Fingerprint != f.Fingerprint {
		t.Error("the fingerprint depends on which CRDs are checked together")
	}
}

func TestRemovingSpecIsOneNote(t *testing.T) {
	root := withSpec(parseSchema(t, `{required: [a, b], properties: {a: &fixed {type: integer, rules: [{rule: self == oldSelf}]}, b: *fixed}}`))
	root.Required = nil
	findings := check(t, namestest.NewCRD("Widget", root))
	if len(findings) != 1 || findings[0].Severity != finding.Note || !strings.Contains(findings[0].Message, "by removing spec first") {
		t.Errorf("got %+v", findings)
	}
}

func TestWhatFewCanMeetIsANote(t *testing.T) {
	const fixed = `{type: object, properties: {size: {type: integer, rules: [{rule: self == oldSelf}]}}}`
	for _, c := range []struct {
		name, root string
		want       finding.Severity
	}{
		{"a bypass in a parent", `properties: {spec: {type: object, properties: {inner: ` + fixed + `}}}`, finding.Warning},
		{"a bypass in a template", `properties: {spec: {type: object, properties: {template: {type: object, properties: {metadata: {type: object}, spec: ` + fixed + `}}}}}`, finding.Note},
		{"a bypass in the status", `properties: {spec: {type: object}, status: ` + fixed + `}`, finding.Note},
		{"an error in the status", `properties: {spec: {type: object}, status: {type: object, properties: {ready: {type: integer}}, rules: [{rule: self.ready < 9}]}}`, finding.Warning},
		{"an error on the root about the status", `{properties: {spec: {type: object}, status: {type: object, properties: {ready: {type: integer}}}}, rules: [{rule: "!has(self.status) || self.status.ready < 9"}]}`, finding.Note},
	} {
		root := parseSchema(t, c.root)
		root.Type, root.Required = "object", []string{"spec"}
		if findings := check(t, namestest.NewCRD("Widget", root)); len(findings) != 1 || findings[0].Severity != c.want {
			t.Errorf("%s: got %+v", c.name, findings)
		}
	}
}

func TestGivingUpIsCounted(t *testing.T) {
	// No number has this square, but the solver knows only linear arithmetic.
	root := withSpec(parseSchema(t, `properties: {mode: {type: string, pattern: ^a|b$, maxLength: 9, rules: [{rule: "self == 'a' || size(self) * size(self) == 2"}]}}`))
	result := (&proofs.Checker{Server: kube.Newest}).Check(namestest.NewCRD("Widget", root), func(string) finding.Position { return finding.Position{} })
	if len(result.Findings) != 0 || result.Undecided == 0 {
		t.Errorf("got %s, and %d undecided", summary(result.Findings), result.Undecided)
	}
}

func TestGeneratedRulesDrawNoFinding(t *testing.T) {
	archive, err := txtar.ParseFile("../../names/emit/testdata/golden.txtar")
	if err != nil {
		t.Fatal(err)
	}
	withRules := 0
	for _, c := range archive.Files {
		declarations, _, _ := strings.Cut(string(c.Data), "=>\n")
		root := namestest.CacheSchema(t)
		declarations, properties, hasOwnSpec := strings.Cut(declarations, "\non:\n")
		if hasOwnSpec {
			spec := schema.Props{Type: "object"}
			if err := yaml.UnmarshalStrict([]byte(properties), &spec.Properties); err != nil {
				t.Fatal(err)
			}
			root.Properties["spec"] = spec
		}
		in, options := namestest.Declare(t, namestest.NewCRD("Cache", root), declarations)
		result := emit.CRDs([]solve.Input{in}, options)
		if finding.HasErrors(result.Findings) || !result.Outputs[0].Changed {
			continue
		}
		withRules++
		for _, f := range check(t, result.Outputs[0].CRD) {
			t.Errorf("%s: %s [%s]", c.Name, f.Message, f.Rule)
		}
	}
	if withRules < 20 {
		t.Errorf("only %d cases have constraints", withRules)
	}
}
