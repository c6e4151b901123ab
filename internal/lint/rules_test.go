package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/lint/crdnames"
	"github.com/namesake/namesake/internal/lint/proofs"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

// crdText takes the rest of spec.names, and the rest of each version.
func crdText(plural, group, names string, versions ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s.%s}
spec:
  group: %[2]s
  scope: Namespaced
  names: {plural: %[1]s, %[3]s}
  versions:
`, plural, group, names)
	for i, v := range versions {
		fmt.Fprintf(&b, "  - {name: v%d, served: true, storage: %t, %s}\n", i+1, i == 0, v)
	}
	return b.String()
}

func withRoot(root string) string { return "schema: {openAPIV3Schema: {type: object, " + root + "}}" }

func withField(schema string) string { return withRoot("properties: {f: {" + schema + "}}") }

func widget(versions ...string) string {
	return crdText("widgets", "example.com", "kind: Widget", versions...)
}

// isAboutRules is true for what package proofs finds in rules and patterns, which has tests of its own.
func isAboutRules(f finding.Finding) bool {
	return slices.Contains([]string{proofs.RuleError.ID, proofs.DeadRule.ID, proofs.ImmutabilityBypass.ID, proofs.LoosePattern.ID}, f.Rule)
}

// run returns the other errors and warnings.
func run(t *testing.T, text string) []finding.Finding {
	t.Helper()
	result, err := lint.Files([]*manifest.File{manifest.FromBytes("f", []byte(text))}, lint.Options{Server: kube.Newest})
	findings := slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Severity == finding.Note || isAboutRules(f) })
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// expect checks that text has one finding, which holds want, or none if want is "".
func expect(t *testing.T, text, want string) {
	t.Helper()
	var got []string
	for _, f := range run(t, text) {
		got = append(got, f.Rule+": "+f.Message+"\n"+f.Help)
	}
	if len(got) != min(len(want), 1) || want != "" && !strings.Contains(got[0], want) {
		t.Errorf("%.700s\ngot %q, want %q", text, got, want)
	}
}

func TestFields(t *testing.T) {
	for schema, want := range map[string]string{
		"type: integer, minimum: 1, maximum: 1":                                                                    "",
		"type: number, minimum: 1, maximum: 1, exclusiveMaximum: true":                                             "unsatisfiable: no value of f is valid: no number lies between",
		"type: number, minimum: 0.1, maximum: 0.9":                                                                 "",
		"type: integer, minimum: 0.1, maximum: 0.9":                                                                "no integer lies between",
		"type: integer, minimum: 11, maximum: 19, multipleOf: 10":                                                  "no multiple of 10 lies between",
		"type: string, minLength: 5, maxLength: 4":                                                                 "minLength 5 is above maxLength 4",
		"type: string, minimum: 5, maximum: 4":                                                                     "",
		"type: string, maxLength: 3, pattern: '^[a-z]{4}$'":                                                        "needs at least 4 characters",
		"type: string, minLength: 5, pattern: '^[a-z]{4}$'":                                                        "allows at most 4 characters",
		"type: string, minLength: 5, maxLength: 5, pattern: '^(a|b+c|d{9})?e$'":                                    "",
		"type: string, minLength: 5, pattern: '[a-z]{4}'":                                                          "",
		"type: string, maxLength: 99, pattern: '^[ab]*a[ab]{30}$'":                                                 "",
		"type: array, items: {type: string}, minItems: 2, maxItems: 1":                                             "minItems 2 is above maxItems 1",
		"type: array, items: {type: integer, minimum: 2, maximum: 1}":                                              "no value of f[*] is valid",
		"type: string, enum: [auto, off]":                                                                          "Put it in quotes",
		"type: string, maxLength: 3, enum: [abc, abcd]":                                                            `enum value "abcd" of f is not valid`,
		"type: string, nullable: true, enum: [a, null]":                                                            "",
		"type: number, enum: [1, 1.5]":                                                                             "",
		"x-kubernetes-int-or-string: true, enum: [1, a]":                                                           "",
		"type: object, required: [a]":                                                                              `undeclared-required: f requires "a"`,
		"type: object, required: [a], additionalProperties: {type: string}":                                        "",
		"type: object, required: [a], x-kubernetes-preserve-unknown-fields: true":                                  "",
		"type: object, properties: {ab: {type: string}}, oneOf: [{required: [ba]}, {}]":                            "can never match this branch",
		"type: object, x-kubernetes-embedded-resource: true, required: [kind], properties: {spec: {type: object}}": "",
		"type: string, format: date-time":                                                                          "",
		"type: integer, format: int32":                                                                             "",
		"type: string, format: url":                                                                                "unknown-format",
		"type: string, maxlength: 1":                                                                               `invalid-crd: unknown field "maxlength"`,
		"type: array, items: {type: string, maxlength: 1}":                                                         "ignored-field: unknown field \"maxlength\"\nThe server drops it without a warning, so it has no effect.\nDid you mean \"maxLength\"?",
		"type: string, maxLength: many":                                                                            `maxLength must be a whole number, not "many"`,
		"type: string, type: integer":                                                                              `duplicate-key: key "type" is repeated`,
		"type: string, default: 1":                                                                                 "invalid-crd: default of f: Invalid value",
	} {
		expect(t, widget(withField(schema)), want)
	}
}

func TestPaths(t *testing.T) {
	root := withRoot(`properties: {spec: {type: object, properties: {replicas: {type: integer}, free: {type: object, x-kubernetes-preserve-unknown-fields: true},
      labels: {type: object, additionalProperties: {type: string}}}},
      status: {type: object, properties: {conditions: {type: array, items: {type: object, properties: {type: {type: string}, status: {type: string}}}}}}}`)
	for column, want := range map[string]string{
		`string .status.conditions[?(@.type=="Ready")].status`: "",
		`string .status.conditions[?(@.kind=="Ready")].status`: "the schema has no field status.conditions[*].kind",
		`string .status.conditions[-1:].reason`:                "the schema has no field status.conditions[*].reason",
		`string .status.conditions.type`:                       "status.conditions is a list",
		`string .status.conditions[?(@.type=="Ready"].status`:  "does not parse",
		`string .spec.replicas[0]`:                             "spec.replicas is not a list",
		`string .spec.replicas`:                                "",
		`string .spec.replica`:                                 `Did you mean "replicas"?`,
		`string .spec['replicas']`:                             "",
		`boolean .spec.replicas`:                               "spec.replicas has type integer, not boolean",
		`string .spec.free.any.thing[0]`:                       "",
		`string .spec.labels.any`:                              "",
		`string .spec.*`:                                       "",
		`string ..status`:                                      "",
		`string .kind`:                                         "",
		`date .metadata.creationTimestamp`:                     "",
		`date .metadata.creationTimeStamp`:                     `Did you mean "creationTimestamp"?`,
		`string .metadata.labels['a\.b/c']`:                    "",
		`string .metadata.ownerReferences[0].name`:             "",
	} {
		columnType, path, _ := strings.Cut(column, " ")
		expect(t, widget(fmt.Sprintf("%s, additionalPrinterColumns: [{name: C, type: %s, jsonPath: %q}]", root, columnType, path)), want)
	}
	expect(t, widget(root+", subresources: {scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}"), "statusReplicasPath leads nowhere")
}

func TestKubectlNames(t *testing.T) {
	crd := func(plural, group, names string) string { return crdText(plural, group, names, withRoot("")) }
	for text, want := range map[string]string{
		crd("services", "a.io", "kind: Service"):                                                            `"kubectl get services" lists services, not this CRD`,
		crd("things", "a.io", "kind: Node, singular: thing"):                                                `kind "Node" is also the singular of the built-in nodes`,
		crd("things", "a.io", "kind: Thing, shortNames: [pod]"):                                             "lists pods, not this CRD",
		crd("things", "a.io", "kind: Thing, shortNames: [all]"):                                             "lists every resource in the category all",
		crd("sts", "a.io", "kind: Thing"):                                                                   "lists it instead of statefulsets.apps",
		crd("things", "a.io", "kind: Thing, categories: [configmaps]"):                                      "lists it instead of configmaps",
		crd("things", "a.io", "kind: Thing, categories: [all]"):                                             "",
		crd("things", "a.io", "kind: Thing, categories: [things]"):                                          "",
		crd("things", "b.io", "kind: Thing") + crd("things", "a.io", "kind: Thing"):                         `Users and scripts must write "things.b.io"`,
		crd("things", "a.io", "kind: Thing, shortNames: [toy]") + crd("toys", "b.io", "kind: Toy"):          `"kubectl get toy" lists toys.b.io`,
		crd("as", "a.io", "kind: A, categories: [mine]") + crd("bs", "b.io", "kind: B, categories: [mine]"): "",
	} {
		expect(t, text, want)
	}
}

func TestOneFindingForAllVersions(t *testing.T) {
	for _, versions := range [][]string{
		{withField("type: bool"), withField("type: bool")},
		{withField("type: bool"), withField("type: bool, description: other")},
		{withField("type: string, format: url"), withField("type: string, format: url")},
	} {
		findings := run(t, widget(versions...))
		if len(findings) != 1 || findings[0].Version != "v1" || len(findings[0].Related) != 1 || findings[0].Related[0].Line != findings[0].Line+1 {
			t.Errorf("%q: got %+v", versions, findings)
		}
	}
}

func TestSizes(t *testing.T) {
	sized := func(size, versions int) string {
		text := func(filler int) string {
			return widget(slices.Repeat([]string{withRoot("description: " + strings.Repeat("x", filler))}, versions)...)
		}
		data, err := yaml.YAMLToJSON([]byte(text(1)))
		if err != nil {
			t.Fatal(err)
		}
		return text(1 + (size-len(data))/versions)
	}
	// The boundaries are those measured on kube-apiserver 1.34.3 with etcd's defaults.
	expect(t, sized(262_078, 1), "")
	expect(t, sized(262_079, 1), "too-large-for-apply")
	expect(t, sized(1_572_326, 1), "cannot be deleted")
	expect(t, sized(1_572_365, 1), "invalid-crd: the CRD is 1572365 bytes")
	expect(t, sized(2_000_000, 2), "too-large-for-apply")
	expect(t, sized(3_200_000, 4), "takes in a request")
}

func parseCRD(t *testing.T, text string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal([]byte(text), crd); err != nil {
		t.Fatal(err)
	}
	return crd
}

// The rule's claim and its fix, on a server: a stored object that breaks the rule is stuck under it, and not under the safe form.
func TestSafeFormSparesStoredObjects(t *testing.T) {
	withRules := func(rules string) string {
		return widget(withRoot("properties: {f: {type: string, maxLength: 9}}, x-kubernetes-validations: " + rules))
	}
	expect(t, withRules(`[{rule: "self.f != 'self.metadata.name'"}]`), "")
	for _, rule := range []string{"size(self.metadata.name) < 5", "size(self.metadata.name) < 5 || self.f == 'self' // why"} {
		unsafe := withRules(fmt.Sprintf("[{rule: %q}]", rule))
		expect(t, unsafe, "undeletable-objects")
		_, advice, _ := strings.Cut(run(t, unsafe)[0].Help, ":\n")
		rules, err := yaml.YAMLToJSON([]byte(advice))
		if err != nil {
			t.Fatal(err)
		}
		safe := withRules(string(rules))
		expect(t, safe, "")

		t.Run("", func(t *testing.T) {
			server := kubetest.Get(t)
			widgets := server.Install(t, parseCRD(t, withRules("[]")))
			stored := kubetest.Object{"metadata": kubetest.Object{"name": "too-long", "finalizers": []string{"a.io/b"}}, "f": "x"}
			if _, err := widgets.Create(stored); err != nil {
				t.Fatal(err)
			}
			for _, crd := range []string{unsafe, safe} {
				widgets = server.Update(t, parseCRD(t, crd))
				if _, err := widgets.Patch(stored, `{"metadata": {"finalizers": null}}`); (err == nil) != (crd == safe) {
					t.Errorf("removing the finalizer gives %v under\n%s", err, crd)
				}
				if _, err := widgets.DryRun(kubetest.Object{"metadata": kubetest.Object{"name": "also-too-long"}, "f": "x"}); err == nil {
					t.Errorf("a new bad name is accepted under\n%s", crd)
				}
			}
		})
	}
}

// The server is the judge of which unknown fields it refuses, and which it drops in silence.
func TestUnknownFieldsOnTheServer(t *testing.T) {
	client := kubetest.Get(t).BuiltIn("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions").In("")
	for _, schema := range []string{
		"type: string, odd: 1",
		"type: string, allOf: [{odd: 1}]",
		"type: string, x-kubernetes-validations: [{rule: 'true', odd: 1}]",
		"type: array, items: {type: object, properties: {a: {type: string, odd: 1}}}",
		"type: object, additionalProperties: {type: string, odd: 1}",
	} {
		text := widget(withField(schema))
		var object kubetest.Object
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}
		result, err := client.DryRun(object)
		noticed := strings.Contains(fmt.Sprint(err, result.Warnings), "unknown field")
		if findings := run(t, text); len(findings) != 1 || noticed != (findings[0].Rule == lint.InvalidCRD.ID) {
			t.Errorf("%s: the server says %v %q, and lint %+v", schema, err, result.Warnings, findings)
		}
	}
}

func TestNamesInMemory(t *testing.T) {
	var crds []*crdnames.CRD
	for _, text := range []string{crdText("as", "a.io", "kind: A, shortNames: [x]"), crdText("bs", "a.io", "kind: B, shortNames: [w, x]")} {
		crd := parseCRD(t, text)
		crds = append(crds, crdnames.NewCRD(crd, func(path string) finding.Position { return finding.Position{File: crd.Name + path} }))
	}
	findings := crdnames.Check(crds, nil)
	if len(findings) != 1 || findings[0].File != "bs.a.io.spec.names.shortNames[1]" || findings[0].Related[0].File != "as.a.io.spec.names.shortNames[0]" {
		t.Errorf("got %+v", findings)
	}
}

// FuzzFiles checks that no CRD, however wrong, makes a rule or the server's code panic.
func FuzzFiles(f *testing.F) {
	for _, schema := range []string{
		"type: array, maxItems: 3, items: {type: string, enum: [a], pattern: a, default: a, x-kubernetes-validations: [{rule: 'self != oldSelf'}]}",
		"type: object, required: [a], additionalProperties: true, $ref: x, x-kubernetes-validations: [{rule: 'has(self.a)', fieldPath: .a}]",
		"x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: 'true'}]",
		"type: array, items: [{type: string}], x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a]",
	} {
		f.Add(widget(withField(schema) + ", selectableFields: [{jsonPath: .f}], additionalPrinterColumns: [{name: a, type: date, jsonPath: '.f[0]'}]"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, _ := lint.Files([]*manifest.File{manifest.FromBytes("f", []byte(text))}, lint.Options{Server: kube.Baseline})
		findings := result.Findings
		for _, finding := range findings {
			if finding.Line < 1 || finding.Message == "" {
				t.Errorf("got %+v", finding)
			}
		}
	})
}
