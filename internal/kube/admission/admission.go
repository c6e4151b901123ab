// Package admission answers requests for custom resources as an API server would.
//
// It is apart from package kube because it links the server's registry, which the generator has no use for
// and which doubles the time of a first build.
package admission

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	schemacel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/apiserver/pkg/warning"

	"github.com/namesake/namesake/internal/kube"
)

// Admitter takes objects of one CRD version through the server's code, in the server's order.
// It never changes the objects that it is given, and is safe for concurrent use.
type Admitter struct {
	schema *structuralschema.Structural
	// keepUnknown is spec.preserveUnknownFields, which only CRDs from before v1 can have.
	keepUnknown bool
	server      kube.Version
	namespaced  bool
	deprecation string
	create      rest.RESTCreateStrategy
	update      rest.RESTUpdateStrategy
	// status is nil without the status subresource.
	status rest.RESTUpdateStrategy
	rules  func() *schemacel.Validator
}

// Result is the server's answer to one request.
type Result struct {
	// Object is what the server would store if there are no Errors: pruned and defaulted, but without
	// the metadata that a server makes up (uid, resourceVersion, generation, creationTimestamp).
	// It is nil where the request could not be decoded.
	Object map[string]any
	// Pruned lists the unknown fields that were dropped, such as "spec.pools[0].sise".
	// With strict field validation, which is kubectl's default, the server refuses the request for them.
	Pruned []string
	// Errors are the reasons for a refusal.
	Errors field.ErrorList
	// Warnings are what the server sends in Warning headers, other than those about Pruned.
	Warnings []string
}

// Accepted reports whether the request succeeds with strict field validation.
func (r Result) Accepted() bool { return len(r.Errors) == 0 && len(r.Pruned) == 0 }

// New compiles one version of a CRD, CEL rules included, as the given server does. The version need not be served.
func New(crd *apiextensionsv1.CustomResourceDefinition, version string, server kube.Version) (*Admitter, error) {
	i := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version })
	if i < 0 {
		return nil, fmt.Errorf("%s has no version %s", crd.Name, version)
	}
	a, err := newAdmitter(&crd.Spec, &crd.Spec.Versions[i], server)
	if err != nil {
		return nil, fmt.Errorf("%s, version %s: %w", crd.Name, version, err)
	}
	return a, nil
}

func newAdmitter(spec *apiextensionsv1.CustomResourceDefinitionSpec, v *apiextensionsv1.CustomResourceDefinitionVersion, server kube.Version) (*Admitter, error) {
	props, structural, err := server.ServedSchema(v)
	if err != nil {
		return nil, err
	}
	validator, _, err := schemavalidation.NewSchemaValidator(props)
	if err != nil {
		return nil, err
	}
	var subresources apiextensions.CustomResourceSubresources
	if v.Subresources != nil {
		if err := apiextensionsv1.Convert_v1_CustomResourceSubresources_To_apiextensions_CustomResourceSubresources(v.Subresources, &subresources, nil); err != nil {
			return nil, err
		}
	}
	var statusValidator schemavalidation.SchemaValidator
	if status, ok := props.Properties["status"]; ok && subresources.Status != nil {
		if statusValidator, _, err = schemavalidation.NewSchemaValidator(&status); err != nil {
			return nil, err
		}
	}
	if !server.Ratchets() {
		validator = unforgiving{validator}
	}
	if !server.RatchetsStatus() && statusValidator != nil {
		statusValidator = unforgiving{statusValidator}
	}
	namespaced := spec.Scope == apiextensionsv1.NamespaceScoped
	strategy := customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), namespaced,
		schema.GroupVersionKind{Group: spec.Group, Version: v.Name, Kind: spec.Names.Kind},
		validator, statusValidator, structural, subresources.Status, subresources.Scale, nil)
	a := &Admitter{
		server: server, schema: structural, keepUnknown: spec.PreserveUnknownFields, namespaced: namespaced,
		deprecation: deprecationWarning(spec, v), create: strategy, update: strategy,
		rules: sync.OnceValue(func() *schemacel.Validator { return schemacel.NewValidator(structural, true, celconfig.PerCallLimit) }),
	}
	if subresources.Status != nil {
		a.status = customresource.NewStatusStrategy(strategy)
	}
	return a, nil
}

// Create answers a POST of obj. A namespaced object without a namespace goes to "default", as with
// kubectl. A name from generateName always gets the same suffix, so that results are repeatable.
func (a *Admitter) Create(obj map[string]any) Result {
	u, result := a.decodeRequest(obj)
	if u == nil {
		return result
	}
	rest.WipeObjectMetaSystemFields(u)
	u.SetResourceVersion("")
	if base := u.GetGenerateName(); base != "" && u.GetName() == "" {
		u.SetName(base[:min(len(base), names.MaxGeneratedNameLength)] + "x7k2p")
	}
	ctx := warning.WithWarningRecorder(context.Background(), (*warningList)(&result.Warnings))
	a.create.PrepareForCreate(ctx, u)
	result.Errors = rest.ValidateCreate(ctx, u, a.create)
	if len(result.Errors) == 0 {
		result.Warnings = append(result.Warnings, a.create.WarningsOnCreate(ctx, u)...)
	}
	return a.finish(u, result)
}

// Update answers a PUT of obj over the stored object old, with transition rules and ratcheting.
// old need not be valid. Like anything that the server reads from storage, it is pruned and defaulted first.
func (a *Admitter) Update(old, obj map[string]any) Result {
	return a.put(a.update, a.server.Ratchets(), old, obj)
}

// UpdateStatus answers a PUT of obj to /status. Without that subresource it is the same as Update,
// which is then how a status is written.
func (a *Admitter) UpdateStatus(old, obj map[string]any) Result {
	if a.status == nil {
		return a.Update(old, obj)
	}
	return a.put(a.status, a.server.RatchetsStatus(), old, obj)
}

// Read returns what a GET gives for a stored object: pruned and defaulted, but not validated.
func (a *Admitter) Read(stored map[string]any) Result {
	u, pruned, err := a.decode(stored, true)
	if err != nil {
		return Result{Errors: field.ErrorList{err}}
	}
	return Result{Object: u.Object, Pruned: pruned}
}

// RuleErrors returns what the CEL rules say of the Object of a Result whose other errors kept them
// from running. old is nil for a create.
func (a *Admitter) RuleErrors(old, obj map[string]any) field.ErrorList {
	errs, _ := a.rules().Validate(context.Background(), nil, a.schema, obj, old, celconfig.RuntimeCELCostBudget)
	return kube.SortErrors(errs)
}

func (a *Admitter) put(strategy rest.RESTUpdateStrategy, forgivesRules bool, old, obj map[string]any) Result {
	u, result := a.decodeRequest(obj)
	if u == nil {
		return result
	}
	stored, _, err := a.decode(old, true)
	if err != nil {
		return Result{Errors: field.ErrorList{err}}
	}
	a.placeInNamespace(stored)
	// The files that people compare rarely agree on these, and a conflict is not the schema's doing.
	stored.SetResourceVersion("1")
	u.SetResourceVersion("1")
	u.SetGeneration(stored.GetGeneration())

	// The libraries turn each failure of a rule that they forgive into a warning.
	var forgiven warningList
	ctx := warning.WithWarningRecorder(context.Background(), &forgiven)
	strategy.PrepareForUpdate(ctx, u, stored)
	u.SetUID(stored.GetUID())
	u.SetCreationTimestamp(stored.GetCreationTimestamp())
	if deleted := stored.GetDeletionTimestamp(); deleted != nil {
		u.SetDeletionTimestamp(deleted)
		u.SetDeletionGracePeriodSeconds(stored.GetDeletionGracePeriodSeconds())
	}
	result.Errors = rest.ValidateUpdate(ctx, u, stored, strategy)
	if forgivesRules {
		result.Warnings = append(result.Warnings, forgiven...)
	} else if len(forgiven) > 0 {
		result.Errors = append(result.Errors, a.RuleErrors(stored.Object, u.Object)...)
	}
	if len(result.Errors) == 0 {
		result.Warnings = append(result.Warnings, strategy.WarningsOnUpdate(ctx, u, stored)...)
	}
	return a.finish(u, result)
}

// decodeRequest returns no object where the server would answer 400 Bad Request.
func (a *Admitter) decodeRequest(obj map[string]any) (*unstructured.Unstructured, Result) {
	var result Result
	if a.deprecation != "" {
		result.Warnings = []string{a.deprecation}
	}
	u, pruned, err := a.decode(obj, false)
	if err != nil {
		result.Errors = field.ErrorList{err}
		return nil, result
	}
	result.Pruned = pruned
	// The server writes these itself before it validates, whatever a request holds.
	u.SetManagedFields(nil)
	a.placeInNamespace(u)
	return u, result
}

func (a *Admitter) placeInNamespace(u *unstructured.Unstructured) {
	switch {
	case !a.namespaced:
		u.SetNamespace("")
	case u.GetNamespace() == "":
		u.SetNamespace(metav1.NamespaceDefault)
	}
}

func (a *Admitter) finish(u *unstructured.Unstructured, result Result) Result {
	for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp"} {
		unstructured.RemoveNestedField(u.Object, "metadata", name)
	}
	result.Object = u.Object
	result.Errors = kube.SortErrors(result.Errors)
	slices.Sort(result.Warnings)
	result.Warnings = slices.Compact(result.Warnings)
	return result
}
