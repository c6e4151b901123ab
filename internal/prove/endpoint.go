package prove

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// Endpoint is one version of one CRD, as a client meets it. It is compiled when it is first needed,
// and must not be changed after that. It is safe for concurrent use.
type Endpoint struct {
	CRD     *apiextensionsv1.CustomResourceDefinition
	Version *apiextensionsv1.CustomResourceDefinitionVersion
	Server  kube.Version
	// Storage is set if objects are to pass through that version's schema on their way to storage.
	Storage *apiextensionsv1.CustomResourceDefinitionVersion

	once           sync.Once
	served, stored *admission.Admitter
	err            error
	applyError     func() func(stored map[string]any) error
}

func (e *Endpoint) compile() error {
	e.once.Do(func() {
		e.served, e.err = admission.New(e.CRD, e.Version.Name, e.Server)
		e.applyError = sync.OnceValue(e.served.ApplyCheck)
		if e.err == nil && e.Storage != nil {
			e.stored, e.err = admission.New(e.CRD, e.Storage.Name, e.Server)
		}
	})
	return e.err
}

// ApplyError returns the reason why every server-side apply to a stored object fails, or nil.
func (e *Endpoint) ApplyError(stored map[string]any) error {
	if err := e.compile(); err != nil {
		return err
	}
	return e.applyError()(stored)
}

func (e *Endpoint) hasStatusSubresource() bool {
	return e.Version.Subresources != nil && e.Version.Subresources.Status != nil
}

// History is a sequence of writes to one object, with the server's answers.
type History struct {
	endpoint *Endpoint
	// stored is what a client reads back after the last accepted write. It is nil before the first.
	stored map[string]any
	// skipStatus keeps a status from being written through its subresource.
	skipStatus bool
	steps      []finding.Step
}

// Steps returns the requests that the writes so far have taken.
func (h *History) Steps() []finding.Step { return h.steps }

// Write creates the object, or replaces the stored one, and then writes its status as a controller would.
// The Object of the result is what a client reads back.
func (h *History) Write(object map[string]any) admission.Result {
	e := h.endpoint
	if err := e.compile(); err != nil {
		return admission.Result{Errors: field.ErrorList{field.InternalError(nil, err)}}
	}
	var result admission.Result
	if h.stored == nil {
		result = e.served.Create(object)
	} else {
		result = e.served.Update(h.stored, object)
	}
	writesStatus := e.hasStatusSubresource() && !h.skipStatus
	if writesStatus && len(result.Errors) == 0 && !reflect.DeepEqual(result.Object["status"], object["status"]) {
		first := result
		first.Pruned = slices.DeleteFunc(slices.Clone(first.Pruned), pathMatcher(schema.Properties("status")))
		result = e.served.UpdateStatus(first.Object, object)
		switch {
		case !first.Accepted():
			// Under strict validation, an unknown field ends the writes here.
			h.record(object, "", first)
		case reflect.DeepEqual(first.Object, h.stored):
			h.record(object, "status", result)
		default:
			h.record(withoutStatus(object), "", first)
			h.record(object, "status", result)
		}
	} else {
		h.record(object, "", result)
	}
	if result.Object == nil {
		return result
	}
	if e.stored != nil {
		// Only the storage version's defaults are filled in on the way back.
		result.Object = e.served.Convert(e.stored.Read(result.Object).Object)
	} else {
		result.Object = e.served.Read(result.Object).Object
	}
	if result.Accepted() {
		h.stored = result.Object
	}
	return result
}

func (h *History) record(object map[string]any, subresource string, result admission.Result) {
	step := finding.Step{Object: object, Accepted: result.Accepted(), Subresource: subresource}
	if len(result.Errors) > 0 {
		step.Message = cmp.Or(result.Errors[0].Detail, result.Errors[0].Type.String())
	} else if len(result.Pruned) > 0 {
		step.Message = result.Pruned[0]
	}
	h.steps = append(h.steps, step)
}

// Relabelled returns an object with only its metadata changed, as the removal of a finalizer does.
func Relabelled(object map[string]any) map[string]any {
	changed := maps.Clone(object)
	metadata := maps.Clone(object["metadata"].(map[string]any))
	metadata["labels"] = map[string]any{"touched": "true"}
	changed["metadata"] = metadata
	return changed
}

func withoutStatus(object map[string]any) map[string]any {
	out := maps.Clone(object)
	delete(out, "status")
	return out
}

// named returns a copy of an example with a namespace and, unless that is "", this name.
func (e *Endpoint) named(example encode.Example, name string) encode.Example {
	example = copyOf(example)
	for _, object := range []map[string]any{example.Object, example.Before} {
		metadata, ok := object["metadata"].(map[string]any)
		if ok && name != "" {
			metadata["name"] = name
		}
		if ok && e.CRD.Spec.Scope == apiextensionsv1.NamespaceScoped {
			metadata["namespace"] = "default"
		}
	}
	return example
}

// exampleNames are tried in order: a name that is pleasant to read, and then the one that the solver chose.
var exampleNames = []string{"example", ""}
