package diff

import (
	"maps"
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
)

// endpoint is one version of one CRD, as a client meets it. It is compiled when it is first needed.
type endpoint struct {
	crd     *apiextensionsv1.CustomResourceDefinition
	version *version
	server  kube.Version
	// storage is set if objects are to pass through that version's schema on their way to storage.
	storage *version

	once           sync.Once
	served, stored *admission.Admitter
	err            error
}

func (e *endpoint) compile() error {
	e.once.Do(func() {
		if e.served, e.err = admission.New(e.crd, e.version.Name, e.server); e.err == nil && e.storage != nil {
			e.stored, e.err = admission.New(e.crd, e.storage.Name, e.server)
		}
	})
	return e.err
}

func (e *endpoint) statusApart() bool { return subresourcesOf(e.version).Status != nil }

// write creates an object or, given one that is stored, updates that. Unless createOnly is set, it then writes
// the status as a controller would. The Object of the result is what a client reads back.
func (e *endpoint) write(stored, object map[string]any, createOnly bool) admission.Result {
	var result admission.Result
	if stored == nil {
		result = e.served.Create(object)
	} else {
		result = e.served.Update(stored, object)
	}
	if len(result.Errors) == 0 && e.statusApart() && !createOnly && !reflect.DeepEqual(result.Object["status"], object["status"]) {
		result = e.served.UpdateStatus(result.Object, object)
	}
	if result.Object == nil {
		return result
	}
	if e.stored != nil {
		result.Object = e.stored.Read(result.Object).Object
	}
	result.Object = e.served.Read(result.Object).Object
	return result
}

// touch changes only the metadata of a stored object, as the removal of a finalizer does.
func (e *endpoint) touch(stored map[string]any) admission.Result {
	touched := maps.Clone(stored)
	metadata := maps.Clone(stored["metadata"].(map[string]any))
	metadata["labels"], touched["metadata"] = map[string]any{"touched": "true"}, metadata
	return e.served.Update(stored, touched)
}
