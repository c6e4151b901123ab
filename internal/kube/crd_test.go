package kube

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/kube/kubetest"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	kubetest.Main(m)
}

// crdWith returns a CRD with one version for each schema.
func crdWith(t interface{ Fatal(...any) }, schemas ...string) *apiextensionsv1.CustomResourceDefinition {
	crd := &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "things.crd.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "crd.example.com", Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Thing", Plural: "things"},
		},
	}
	for i, text := range schemas {
		root := &apiextensionsv1.JSONSchemaProps{}
		if err := yaml.Unmarshal([]byte(text), root); err != nil {
			t.Fatal(err)
		}
		crd.Spec.Versions = append(crd.Spec.Versions, apiextensionsv1.CustomResourceDefinitionVersion{
			Name: fmt.Sprintf("v%d", i+1), Served: true, Storage: i == 0, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root},
		})
	}
	return crd
}

// ruled returns a root schema with these properties and one rule.
func ruled(properties, rule string, more ...string) string {
	return fmt.Sprintf("{type: object, properties: {%s}, x-kubernetes-validations: [{rule: %q, %s}]}", properties, rule, strings.Join(more, ", "))
}

const (
	someFields = `s: {type: string, maxLength: 40}, i: {type: integer}, namespace: {type: string, maxLength: 40},
  m: {type: object, maxProperties: 5, additionalProperties: {type: string, maxLength: 5}}`
	someNames   = "l: {type: array, maxItems: 1000, items: {type: string, maxLength: 20}}"
	joinedNames = "self.l.all(x, (self.metadata.name + '-' + x).matches('^[a-z-]+$'))"
	ownFields   = ", apiVersion: {type: string}, kind: {type: string}, metadata: {type: object, properties: {name: {type: string, maxLength: 60}%s}}"
)

// byVersion gives the first server that accepts each schema, or 0.
var byVersion = map[string]struct {
	schema string
	since  Version
}{
	"optional":           {ruled(someFields, "self.?s.orValue('') != self.s.lowerAscii()"), 29},
	"format":             {ruled(someFields, "true", `messageExpression: "'%d'.format([self.i])"`), 30},
	"sets":               {ruled(someFields, "sets.contains([1], [self.i])"), 30},
	"optionalOldSelf":    {ruled(someFields, "oldSelf.hasValue()", "optionalOldSelf: true"), 30},
	"isIP":               {ruled(someFields, "isIP(self.s)"), 31},
	"format library":     {ruled(someFields, "!format.dns1123Label().validate(self.s).hasValue()"), 32},
	"reserved word":      {ruled(someFields, "self.namespace != ''"), 32},
	"two variables":      {ruled(someFields, "self.m.all(k, v, v != '')"), 33},
	"semver":             {ruled(someFields, "isSemver(self.s)"), 34},
	"int or string":      {ruled("l: {type: array, maxItems: 500, items: {x-kubernetes-int-or-string: true, maxLength: 9}}", "self.l.all(x, x.matches('^a+$'))"), 34},
	"bind":               {ruled(someFields, "cel.bind(x, 1, x == 1)"), 0},
	"string of a number": {ruled(someFields, "true", `messageExpression: "'a' + string(self.i)"`), 0},
	"undeclared name":    {ruled(someNames, joinedNames), 37},
	"half-declared name": {ruled(someNames+fmt.Sprintf(ownFields, ""), joinedNames), 37},
	"declared name":      {ruled(someNames+fmt.Sprintf(ownFields, ", generateName: {type: string}"), joinedNames), 29},
	"embedded name": {ruled("e: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}, "+someNames,
		strings.Replace(joinedNames, "self.metadata", "self.e.metadata", 1)), 37},
}

func TestEachVersionHasItsOwnCEL(t *testing.T) {
	for name, c := range byVersion {
		for server := Oldest; server <= LastKnown; server++ {
			problems := ValidateCRD(crdWith(t, c.schema), server)
			if accepted := c.since != 0 && server >= c.since; accepted != (len(problems) == 0) {
				t.Errorf("%s on %s: %v", name, server, problems)
			}
			for _, p := range problems {
				if p.Since != c.since {
					t.Errorf("%s on %s: since %s, want %s", name, server, p.Since, c.since)
				}
			}
		}
	}
}

func dryRun(server *kubetest.Server, crd *apiextensionsv1.CustomResourceDefinition) error {
	_, err := server.CRDs.Create(context.Background(), crd, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: "Strict"})
	return err
}

func TestVersionsAgreeWithTheServer(t *testing.T) {
	server := kubetest.Get(t)
	for name, c := range byVersion {
		crd := crdWith(t, c.schema)
		if problems, err := ValidateCRD(crd, Version(server.Minor)), dryRun(server, crd); (err == nil) != (len(problems) == 0) {
			t.Errorf("%s: the server says %v, and the model %v", name, err, problems)
		}
	}
}

// randomSchema draws schemas whose rules are near the budget, or slightly wrong.
func randomSchema(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	rules := func(choices ...string) string {
		var items []string
		for range rapid.IntRange(0, 2).Draw(t, "rules") {
			extra := ""
			if rapid.IntRange(0, 5).Draw(t, "extra") == 3 {
				extra = pick(`message: "a\nb"`, "message: fine", "fieldPath: .nowhere", "reason: Odd", `messageExpression: "'a'"`, "messageExpression: '1'")
			}
			items = append(items, fmt.Sprintf("{rule: %q, %s}", pick(choices...), extra))
		}
		return "x-kubernetes-validations: [" + strings.Join(items, ",") + "]"
	}
	text := "{type: " + pick("string, maxLength: 10", "string, maxLength: 300", "string", "string, enum: [ab, c]", "string, default: a",
		"null, x-kubernetes-int-or-string: true, maxLength: 10") + ", "
	return fmt.Sprintf("{type: object, %s, properties: {spec: {type: object, required: [%s], %s, properties: {l: {type: array, %s %s, items: {type: object, properties: {s: %s%s}}}}, i: {type: integer}}}}}",
		rules("has(self.spec)", "self.spec.l.all(x, self.metadata.name.contains(x.s))", "self.spec.l.all(x, size(self.metadata.name) + size(x.s) < 9)"),
		pick("", "i"), rules("self.i > 0", "self.l.all(a, self.l.exists_one(b, a.s == b.s))", "self.i == oldSelf.i", "self.i > 0", "self.j > 0"),
		pick("maxItems: 10,", "maxItems: 500,", "maxItems: 9000,", ""),
		rules("size(self) < 9", "self.all(x, x.s.matches('^[a-z]+$'))", "self.map(x, x.s).isSorted()", "self.exists(x, x.s.lowerAscii().startsWith('a'))"),
		text, rules("self != 'b'", "self.matches('^a+$')", "self.split('/').size() < 3", "self != 'b'", "self != 'a'", "self == oldSelf"))
}

// This is what holds the cache of compiled rules, and the pricing for older servers, to a server.
func TestRandomRulesAgreeWithTheServer(t *testing.T) {
	server := kubetest.Get(t)
	verdicts := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		for range 3 {
			crd := crdWith(t, randomSchema(t))
			problems, err := ValidateCRD(crd, Version(server.Minor)), dryRun(server, crd)
			if verdicts[err == nil]++; (err == nil) != (len(problems) == 0) {
				schema, _ := json.Marshal(crd.Spec.Versions[0].Schema)
				t.Fatalf("the server says %v, and the model %v, for %s", err, problems, schema)
			}
		}
	})
	if verdicts[true] < 30 || verdicts[false] < 30 {
		t.Errorf("the verdicts are one-sided: %v", verdicts)
	}
}

func TestPathsLeadIntoTheManifest(t *testing.T) {
	good, bad := ruled(someFields, "self.i > 0"), ruled(someFields, "self.j > 0")
	for want, schemas := range map[string][]string{
		"[v1 v2] .spec.versions[0]": {bad, bad},
		"[v2] .spec.versions[1]":    {good, bad},
	} {
		problems := ValidateCRD(crdWith(t, schemas...), Newest)
		if want += ".schema.openAPIV3Schema.x-kubernetes-validations[0].rule"; len(problems) != 1 || fmt.Sprint(problems[0].Versions, " ", problems[0].Path) != want {
			t.Errorf("got %+v, want %s", problems, want)
		}
	}
	if problems := ValidateCRD(crdWith(t, good, ruled(someFields, "self.i > 1")), Newest); len(problems) != 0 {
		t.Errorf("versions that differ only in a rule: %v", problems)
	}
}

func TestAdvisedBoundsFit(t *testing.T) {
	const texts = "l: {type: array, %s items: {type: string, %s}}, unread: {type: array, items: {type: string}}"
	unique := "self.l.all(a, self.l.exists_one(b, a == b))"
	many := strings.Repeat(`{rule: "self.all(x, x > 0)"},`, 20)
	for name, c := range map[string]struct {
		schema string
		server Version
		bounds string
	}{
		"both":       {ruled(fmt.Sprintf(texts, "", ""), unique), Newest, "maxItems .l, maxLength .l[*]"},
		"list":       {ruled(fmt.Sprintf(texts, "", "maxLength: 9"), unique), Newest, "maxItems .l"},
		"string":     {ruled(fmt.Sprintf(texts, "maxItems: 50,", ""), unique), Newest, "maxLength .l[*]"},
		"too loose":  {ruled(fmt.Sprintf(texts, "maxItems: 5000,", "maxLength: 9"), unique), Newest, "maxItems .l"},
		"list above": {"{type: object, properties: {l: {type: array, items: " + ruled("s: {type: string, maxLength: 99}", "self.s.matches('^[a-z]+$')") + "}}}", Newest, "maxItems .l"},
		"name":       {ruled(someNames, joinedNames), 34, "maxLength .metadata.name"},
		"total":      {"{type: object, properties: {l: {type: array, items: {type: integer}, x-kubernetes-validations: [" + many + "]}}}", Newest, "maxItems .l"},
		"hopeless":   {byVersion["string of a number"].schema, Newest, ""},
	} {
		t.Run(name, func(t *testing.T) {
			problems := ValidateCRD(crdWith(t, c.schema), c.server)
			if len(problems) != 1 || problems[0].Cost == 0 {
				t.Fatalf("got %+v", problems)
			}
			bounds := problems[0].Advise(c.server).Bounds
			var got []string
			for _, b := range bounds {
				got = append(got, b.Keyword+" "+b.Field)
			}
			if strings.Join(got, ", ") != c.bounds {
				t.Fatalf("got %q", got)
			}
			fits := func() bool {
				root := problems[0].Expressions[0].root()
				for _, b := range bounds {
					root = b.applyTo(root)
				}
				crd := crdWith(t, "{}")
				crd.Spec.Versions[0].Schema.OpenAPIV3Schema = root
				return len(ValidateCRD(crd, c.server)) == 0 && dryRun(kubetest.Get(t), crd) == nil
			}
			if len(bounds) == 0 {
				return
			}
			if !fits() {
				t.Errorf("%+v do not fit", bounds)
			}
			if bounds[0].Max++; fits() {
				t.Errorf("%+v fit too", bounds)
			}
		})
	}
}

func TestDroppedFields(t *testing.T) {
	crd := crdWith(t, "{type: object, properties: {s: {type: string}}}")
	crd.Spec.Versions[0].SelectableFields = []apiextensionsv1.SelectableField{{JSONPath: ".s"}}
	for server, want := range map[Version]string{29: "unknown field", 30: "drops selectableFields", 31: ""} {
		problems := ValidateCRD(crd, server)
		if len(problems) != min(len(want), 1) || want != "" && !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s: %v", server, problems)
		}
	}
	running := kubetest.Get(t)
	created, err := running.CRDs.Create(context.Background(), crd, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		t.Fatal(err)
	}
	if kept := len(created.Spec.Versions[0].SelectableFields) > 0; kept != (len(ValidateCRD(crd, Version(running.Minor))) == 0) {
		t.Errorf("server %s keeps selectableFields: %t", running.Version(), kept)
	}
}

func TestUpdateSparesWhatTheClusterHolds(t *testing.T) {
	semver := crdWith(t, byVersion["semver"].schema)
	if problems := ValidateCRDUpdate(semver, semver, 33); len(problems) != 0 {
		t.Errorf("a stored rule may use the functions of the server's own release: %v", problems)
	}
	renamed := semver.DeepCopy()
	renamed.Spec.Scope = apiextensionsv1.ClusterScoped
	if problems := ValidateCRDUpdate(renamed, semver, Newest); !slices.ContainsFunc(problems, func(p Problem) bool { return p.Path == ".spec.scope" }) {
		t.Errorf("got %v", problems)
	}
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]Version{"1.30": 30, "v1.34.3-gke.1": 34, "1.3": 0, "1.99": 0, "2.30": 0, "30": 0, "": 0} {
		if got, err := ParseVersion(text); got != want || (err == nil) != (want != 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}
