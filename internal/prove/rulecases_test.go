package prove_test

import (
	"cmp"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/schema"
)

const widgets = `
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              kind: {type: string, enum: [A, B], default: B}
              size: {type: integer, minimum: 1, maximum: 9}
            x-kubernetes-validations:
            - {rule: "self.kind != 'A' || has(self.size)", message: A needs a size}
            - {rule: "!has(self.size) || self.size < 10", message: implied}
            - {rule: "self.kind == oldSelf.kind", message: immutable}
          status:
            type: object
            properties: {ready: {type: integer}}
            x-kubernetes-validations: [{rule: "self.?ready.orValue(0) >= 0", message: negative}]
`

func TestCasesFor(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(widgets), &crd); err != nil {
		t.Fatal(err)
	}
	prover := prove.New(&crd, &crd.Spec.Versions[0], kube.Newest)
	for _, test := range []struct {
		field            string
		index            int
		passing, failing string
	}{
		{"spec", 0, `{"kind":"A","size":1} ok; `, `{"kind":"A"} A needs a size; `},
		{"spec", 1, `{} ok; `, ``},
		{"spec", 2, `{} ok; {} ok; `, `{"kind":"A","size":1} ok; {} immutable; `},
		{"status", 0, `null ok; status{"ready":1} ok; `, `null ok; status{"ready":-1} negative; `},
	} {
		describe := func(answer prove.Answer) (text string) {
			for _, step := range answer.Steps {
				text += step.Subresource + canonical.JSON(step.Object[test.field]) + " " + cmp.Or(step.Message, "ok") + "; "
			}
			return text
		}
		cases := prover.CasesFor(schema.Properties(test.field), test.index)
		if passing, failing := describe(cases.Passing), describe(cases.Failing); passing != test.passing || failing != test.failing {
			t.Errorf("rule %d of %s:\npassing %s\nfailing %s", test.index, test.field, passing, failing)
		}
		if test.failing == "" && cases.Failing.Outcome != prove.Impossible {
			t.Errorf("rule %d of %s is not proved to be implied", test.index, test.field)
		}
	}
}
