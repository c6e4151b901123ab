package emit_test

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

// An object that was persisted in a version without a default lacks that field in every version, until it is next written.
func TestObjectPersistedWithoutADefaultStaysWritable(t *testing.T) {
	rootWith := func(keywords string) *schema.Props {
		return schemaOf(t, `{type: object, properties: {status: {type: object, properties: {phase: {type: string}}}, spec: {type: object, properties: {
			role: {type: string, maxLength: 70, `+keywords+`},
			pools: {type: array, maxItems: 4, items: {type: object, properties: {zone: {type: string, maxLength: 70, `+keywords+`}}}}}}}}`)
	}
	crd := namestest.NewCRD("Persisted", rootWith("default: primary"))
	older := crd.Spec.Versions[0].DeepCopy()
	older.Name, older.Schema.OpenAPIV3Schema, crd.Spec.Versions[0].Storage = "v1beta1", rootWith(""), false
	crd.Spec.Versions = append(crd.Spec.Versions, *older)

	server := kubetest.Get(t)
	objects, names := server.Install(t, crd), []string{"short", strings.Repeat("a", 60)}
	for _, name := range names {
		if _, err := objects.At("v1beta1").Create(object{"metadata": object{"name": name}, "spec": object{"pools": []any{object{}}}}); err != nil {
			t.Fatal(err)
		}
	}
	crd.Spec.Versions[0].Storage, crd.Spec.Versions[1].Storage, crd.Spec.Versions[1].Served = true, false, false
	in, _ := namestest.Declare(t, crd, "Service  {.metadata.name}-{.spec.role}\nService  {.metadata.name}-{.spec.pools[*].zone}")
	result := emit.CRDs([]solve.Input{in}, solve.Options{})
	if finding.HasErrors(result.Findings) {
		t.Fatal(result.Findings)
	}
	objects = server.Update(t, result.Outputs[0].CRD).At("v1")

	if _, err := objects.Patch(kubetest.Named("short"), `{"spec":{"role":"`+strings.Repeat("a", 60)+`"}}`); !apierrors.IsInvalid(err) {
		t.Errorf("a bad value of the user's own is not refused: %v", err)
	}
	for i, write := range []struct{ patch, subresource string }{{`{"status":{"phase":"Ready"}}`, "status"}, {`{"metadata":{"labels":{"a":"b"}}}`, ""}} {
		for _, name := range names {
			if _, err := objects.Patch(kubetest.Named(name), write.patch, strings.Fields(write.subresource)...); err != nil {
				t.Errorf("write %d: %v", i, err)
			}
		}
	}
}
