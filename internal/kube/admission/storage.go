package admission

import (
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// Convert returns what a client of this version reads of an object from another storage version, without a webhook.
// Unlike Read, it fills in no defaults.
func (a *Admitter) Convert(stored map[string]any) map[string]any {
	object := runtime.DeepCopyJSON(stored)
	if !a.keepUnknown {
		pruning.Prune(object, a.schema, true)
		defaulting.PruneNonNullableNullsWithoutDefaults(object, a.schema)
	}
	return object
}

// ApplyCheck returns a function that gives the reason why every server-side apply to a stored object fails, or nil.
// Before it merges anything, the server reads the stored object by the schema's types and list keys, and forgives nothing there.
func (a *Admitter) ApplyCheck() func(stored map[string]any) error {
	// The converter finds a schema by an object's kind, and this one has only one.
	model := a.schema.ToKubeOpenAPI()
	model.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": "any", "version": "v1", "kind": "Any"}})
	// The server adds the schema of metadata. Here it is enough to allow what is undeclared, since the object is pruned first.
	converter, err := managedfields.NewTypeConverter(map[string]*spec.Schema{"Any": model}, true)
	return func(stored map[string]any) error {
		live := a.Read(stored).Object
		if err != nil || live == nil {
			return err
		}
		delete(live, "metadata")
		live["apiVersion"], live["kind"] = "any/v1", "Any"
		_, err := converter.ObjectToTyped(&unstructured.Unstructured{Object: live}, typed.AllowDuplicates)
		return err
	}
}
