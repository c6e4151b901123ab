package scan

import (
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/schema"
)

func TestPrunedKeepsWhatTheServerNeeds(t *testing.T) {
	parse := func(text string) *apiextensionsv1.JSONSchemaProps {
		var s apiextensionsv1.JSONSchemaProps
		if err := yaml.UnmarshalStrict([]byte(text), &s); err != nil {
			t.Fatal(err)
		}
		return &s
	}
	const kept = `
required: [needed]
x-kubernetes-validations: [{rule: has(self.inRule)}]
properties:
  needed: {}
  inRule: {}
  ruled: {properties: {deep: {x-kubernetes-validations: [{rule: "true"}]}}}
  preset: {default: {whole: 1}, properties: {whole: {}}}
`
	const source = kept + `
  affinity: {properties: {zone: {}}}
  pools: {x-kubernetes-list-map-keys: [id], items: {properties: {id: {}, zone: {}, image: {}}}}
`
	want := parse(kept + `
  pools: {x-kubernetes-list-map-keys: [id], items: {properties: {id: {}, zone: {}}}}
`)
	whole := parse(source)
	if got := pruned(whole, []schema.Path{schema.Properties("pools").Each().Field("zone"), schema.Properties("preset")}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !reflect.DeepEqual(whole, parse(source)) {
		t.Error("the whole schema was changed")
	}
}
