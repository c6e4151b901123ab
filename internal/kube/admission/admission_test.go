package admission_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

const admitCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.admit.example.com}
spec:
  group: admit.example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - {rule: "oldSelf.hasValue() || size(self.metadata.name) <= 10", optionalOldSelf: true, message: name too long}
        properties:
          spec:
            type: object
            properties:
              size: {type: integer, default: 3, maximum: 9}
              class: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: immutable}]}
              word: {type: string, maxLength: 5, x-kubernetes-validations: [{rule: "self != 'bad'", message: bad word}]}
              tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              child: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
          status:
            type: object
            properties:
              phase: {type: string, enum: [Up]}
`

type admitCase struct {
	name, old, obj string
	status         bool
	// stored is the result less apiVersion, kind and metadata.
	stored, pruned, refusal, warning string
}

var admitCases = []admitCase{
	{name: "defaults", obj: `spec: {}`, stored: `spec: {size: 3}`},
	{name: "null takes the default", obj: `spec: {size: null, word: null}`, stored: `spec: {size: 3}`},
	{name: "unknown field", obj: `spec: {sise: 1}`, stored: `spec: {size: 3}`, pruned: "spec.sise"},
	{name: "unknown metadata", obj: `metadata: {name: a, lables: {}}`, stored: `{}`, pruned: "metadata.lables"},
	{name: "create drops status", obj: `status: {phase: Down}`, stored: `{}`},
	{name: "schema", obj: `spec: {size: 10}`, refusal: "less than or equal to 9"},
	{name: "name", obj: `metadata: {name: A}`, refusal: "lowercase RFC 1123 subdomain"},
	{name: "generated name", obj: `metadata: {generateName: abcdef}`, refusal: "name too long"},
	{name: "malformed metadata", obj: `metadata: {name: a, labels: 1}`, refusal: "cannot unmarshal number"},
	{name: "set", obj: `spec: {tags: [a, a]}`, refusal: "Duplicate value"},
	{name: "embedded", obj: `spec: {child: {apiVersion: v1}}`, refusal: "spec.child.kind: Required value"},
	{name: "rule", obj: `spec: {word: bad}`, refusal: "bad word"},
	{name: "rules skipped", obj: `spec: {word: toolong}`, refusal: "some validation rules were not checked"},
	{name: "finalizer", obj: `metadata: {name: a, finalizers: [mine]}`, stored: `{}`, warning: "domain-qualified finalizer"},
	{name: "transition", old: `spec: {class: a}`, obj: `spec: {class: b}`, refusal: "immutable"},
	{name: "ratcheted keyword", old: `spec: {size: 10}`, obj: `spec: {size: 10, word: a}`, stored: `spec: {size: 10, word: a}`},
	{name: "ratcheted rule", old: `spec: {word: bad}`, obj: `spec: {word: bad, size: 1}`, stored: `spec: {word: bad, size: 1}`, warning: "bad word"},
	{name: "changed value", old: `spec: {size: 10}`, obj: `spec: {size: 11}`, refusal: "less than or equal to 9"},
	{name: "update keeps status", old: `status: {phase: Up}`, obj: `status: {phase: Down}`, stored: `status: {phase: Up}`},
	{name: "status", status: true, old: `{}`, obj: `status: {phase: Down}`, refusal: "Unsupported value"},
	{name: "status keeps spec", status: true, old: `spec: {size: 1}`, obj: `{spec: {size: 2}, status: {phase: Up}}`, stored: `{spec: {size: 1}, status: {phase: Up}}`},
}

func admitParse[T any](t *testing.T, text string) T {
	t.Helper()
	var out T
	if err := yaml.Unmarshal([]byte(text), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func admitWidget(t *testing.T, text string) map[string]any {
	t.Helper()
	obj := admitParse[map[string]any](t, text)
	obj["apiVersion"], obj["kind"] = "admit.example.com/v1", "Widget"
	if obj["metadata"] == nil {
		obj["metadata"] = map[string]any{"name": "a"}
	}
	return obj
}

func (c admitCase) check(t *testing.T, stored map[string]any, refusal string) {
	t.Helper()
	if (refusal == "") != (c.refusal == "") || !strings.Contains(refusal, c.refusal) {
		t.Fatalf("refusal %q, want %q", refusal, c.refusal)
	}
	if refusal != "" {
		return
	}
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		delete(stored, key)
	}
	if want := admitParse[map[string]any](t, c.stored); !reflect.DeepEqual(stored, want) {
		t.Errorf("stored %v, want %v", stored, want)
	}
}

func TestAdmitter(t *testing.T) {
	a, err := admission.New(admitParse[*apiextensionsv1.CustomResourceDefinition](t, admitCRD), "v1", kube.Newest)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range admitCases {
		t.Run(c.name, func(t *testing.T) {
			obj := admitWidget(t, c.obj)
			var got admission.Result
			switch {
			case c.status:
				got = a.UpdateStatus(admitWidget(t, c.old), obj)
			case c.old != "":
				got = a.Update(admitWidget(t, c.old), obj)
			default:
				got = a.Create(obj)
			}
			refusal := ""
			if len(got.Errors) > 0 {
				refusal = got.Errors.ToAggregate().Error()
			}
			c.check(t, got.Object, refusal)
			if pruned := strings.Join(got.Pruned, ","); pruned != c.pruned {
				t.Errorf("pruned %q, want %q", pruned, c.pruned)
			}
			if warning := strings.Join(got.Warnings, ","); (warning == "") != (c.warning == "") || !strings.Contains(warning, c.warning) {
				t.Errorf("warning %q, want %q", warning, c.warning)
			}
			if !reflect.DeepEqual(obj, admitWidget(t, c.obj)) {
				t.Errorf("the caller's object became %v", obj)
			}
		})
	}
}

func TestAdmitterRefusesUnusableCRDs(t *testing.T) {
	for _, c := range []struct{ crd, version, want string }{
		{admitCRD, "v2", "has no version v2"},
		{strings.Replace(admitCRD, "items: {type: string}, ", "", 1), "v1", "not structural"},
		{admitCRD[:strings.Index(admitCRD, "    schema:")], "v1", "no schema"},
	} {
		_, err := admission.New(admitParse[*apiextensionsv1.CustomResourceDefinition](t, c.crd), c.version, kube.Newest)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAdmitterAgreesWithServer(t *testing.T) {
	server := kubetest.Get(t)
	crd := admitParse[*apiextensionsv1.CustomResourceDefinition](t, admitCRD)
	// What is stored before an update may be invalid, so it goes in under a schema that takes anything.
	lenient := crd.DeepCopy()
	lenient.Spec.Versions[0].Subresources = nil
	lenient.Spec.Versions[0].Schema.OpenAPIV3Schema = &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	widgets := server.Install(t, lenient)
	named := func(text string, i int) map[string]any {
		obj := admitWidget(t, text)
		obj["metadata"] = map[string]any{"name": fmt.Sprint("w", i)}
		return obj
	}
	for i, c := range admitCases {
		if c.old != "" {
			if _, err := widgets.Create(named(c.old, i)); err != nil {
				t.Fatal(err)
			}
		}
	}
	widgets = server.Update(t, crd)
	for i, c := range admitCases {
		t.Run(c.name, func(t *testing.T) {
			var got kubetest.Result
			var err error
			switch {
			case c.status:
				got, err = widgets.UpdateStatus(named(c.obj, i))
			case c.old != "":
				got, err = widgets.Update(named(c.obj, i))
			default:
				got, err = widgets.DryRun(admitWidget(t, c.obj))
			}
			refusal := ""
			if err != nil {
				refusal = err.Error()
			}
			c.check(t, got.Object, refusal)
			if warnings := strings.Join(got.Warnings, "\n"); !strings.Contains(warnings, c.pruned) || !strings.Contains(warnings, c.warning) {
				t.Errorf("warnings %q, want %q and %q", warnings, c.pruned, c.warning)
			}
		})
	}
}
