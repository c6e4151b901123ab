package kubetest

import (
	"context"
	"encoding/json"
	"path"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
)

// Object is a resource as decoded JSON. One that is sent may hold any Go value that encodes as JSON.
type Object = map[string]any

// Named returns an object that has only a name, which is all that Get, Patch and Delete need.
func Named(name string) Object { return Object{"metadata": Object{"name": name}} }

// Result is the server's answer. A refusal has warnings too, and no object.
type Result struct {
	Object   Object
	Warnings []string
}

// Resource reads and writes the objects of one kind.
//
// An object's own apiVersion, kind and namespace count. Where it has none, they are the Resource's.
// The object that is passed in is never changed. Errors are the server's, for apimachinery's api/errors.
type Resource struct {
	server     *Server
	gvr        schema.GroupVersionResource
	kind       string
	namespaced bool
	namespace  string
}

// Resource returns the objects of a CRD in the namespace "default", at the storage version if that is
// served and else at the first that is.
func (s *Server) Resource(def *apiextensionsv1.CustomResourceDefinition) *Resource {
	r := &Resource{
		server:     s,
		gvr:        schema.GroupVersionResource{Group: def.Spec.Group, Resource: def.Spec.Names.Plural},
		kind:       def.Spec.Names.Kind,
		namespaced: def.Spec.Scope == apiextensionsv1.NamespaceScoped,
		namespace:  metav1.NamespaceDefault,
	}
	for _, v := range def.Spec.Versions {
		if v.Served && (v.Storage || r.gvr.Version == "") {
			r.gvr.Version = v.Name
		}
	}
	return r
}

// BuiltIn returns the objects of a built-in kind in the namespace "default". Only a Real server has them.
// For a cluster-scoped kind, add In("").
func (s *Server) BuiltIn(apiVersion, kind, plural string) *Resource {
	gvr := schema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion().WithResource(plural)
	return &Resource{server: s, gvr: gvr, kind: kind, namespaced: true, namespace: metav1.NamespaceDefault}
}

// At returns the same objects at another version.
func (r *Resource) At(version string) *Resource {
	other := *r
	other.gvr.Version = version
	return &other
}

// In returns the objects of another namespace. A Real server needs that namespace to exist.
func (r *Resource) In(namespace string) *Resource {
	other := *r
	other.namespace = namespace
	return &other
}

// Create stores a new object.
func (r *Resource) Create(obj Object) (Result, error) {
	return r.do(obj, func(q request) (*unstructured.Unstructured, error) {
		return q.client.Create(q.ctx, q.object, metav1.CreateOptions{})
	})
}

// DryRun is Create without storing.
func (r *Resource) DryRun(obj Object) (Result, error) {
	return r.do(obj, func(q request) (*unstructured.Unstructured, error) {
		return q.client.Create(q.ctx, q.object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	})
}

// Update replaces a stored object. One without a resourceVersion replaces whatever is stored.
func (r *Resource) Update(obj Object) (Result, error) { return r.replace(obj) }

// UpdateStatus is Update through the status subresource.
func (r *Resource) UpdateStatus(obj Object) (Result, error) { return r.replace(obj, "status") }

// Patch applies a JSON merge patch to the stored object of obj's name, or to a subresource of it.
func (r *Resource) Patch(obj Object, patch string, subresource ...string) (Result, error) {
	return r.do(obj, func(q request) (*unstructured.Unstructured, error) {
		return q.client.Patch(q.ctx, q.object.GetName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	})
}

// Apply sends obj with server-side apply, and takes over the fields of other managers.
func (r *Resource) Apply(obj Object) (Result, error) {
	return r.do(obj, func(q request) (*unstructured.Unstructured, error) {
		return q.client.Apply(q.ctx, q.object.GetName(), q.object, metav1.ApplyOptions{FieldManager: "test", Force: true})
	})
}

// Get reads the stored object of obj's name.
func (r *Resource) Get(obj Object) (Result, error) {
	return r.do(obj, func(q request) (*unstructured.Unstructured, error) {
		return q.client.Get(q.ctx, q.object.GetName(), metav1.GetOptions{})
	})
}

// Delete deletes the stored object of obj's name. One with finalizers stays, with a deletionTimestamp.
func (r *Resource) Delete(obj Object) error {
	_, err := r.do(obj, func(q request) (*unstructured.Unstructured, error) {
		return nil, q.client.Delete(q.ctx, q.object.GetName(), metav1.DeleteOptions{})
	})
	return err
}

func (r *Resource) replace(obj Object, subresource ...string) (Result, error) {
	return r.do(obj, func(q request) (*unstructured.Unstructured, error) {
		if q.object.GetResourceVersion() == "" {
			// The warnings of this read are not those of the write.
			stored, err := q.client.Get(context.Background(), q.object.GetName(), metav1.GetOptions{})
			if err != nil {
				return nil, err
			}
			q.object.SetResourceVersion(stored.GetResourceVersion())
		}
		return q.client.Update(q.ctx, q.object, metav1.UpdateOptions{}, subresource...)
	})
}

type request struct {
	ctx    context.Context
	client dynamic.ResourceInterface
	object *unstructured.Unstructured
}

func (r *Resource) do(obj Object, send func(request) (*unstructured.Unstructured, error)) (Result, error) {
	// A round trip copies the object, and turns ints and typed slices into what unstructured can hold.
	data, err := json.Marshal(obj)
	if err != nil {
		return Result{}, err
	}
	u := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(data, &u.Object); err != nil {
		return Result{}, err
	}
	if u.GetAPIVersion() == "" {
		u.SetAPIVersion(r.gvr.GroupVersion().String())
	}
	if u.GetKind() == "" {
		u.SetKind(r.kind)
	}

	var result Result
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), warningCollector{}, &result), patience)
	defer cancel()
	answer, err := send(request{ctx, r.client(u.Object), u})
	if err == nil && answer != nil {
		result.Object = answer.Object
	}
	return result, err
}

func (r *Resource) client(obj Object) dynamic.ResourceInterface {
	u := unstructured.Unstructured{Object: obj}
	gvr, namespace := r.gvr, r.namespace
	if apiVersion := u.GetAPIVersion(); apiVersion != "" {
		gvr.Version = path.Base(apiVersion)
	}
	if u.GetNamespace() != "" {
		namespace = u.GetNamespace()
	}
	if !r.namespaced {
		namespace = ""
	}
	return r.server.dynamic.Resource(gvr).Namespace(namespace)
}

// warningCollector files a warning with the Result that the request's context holds under this key.
type warningCollector struct{}

func (key warningCollector) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if result, ok := ctx.Value(key).(*Result); ok {
		result.Warnings = append(result.Warnings, text)
	}
}
