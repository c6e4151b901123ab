package kube

import (
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// Limits on the size of a CRD, in bytes of compact JSON.
const (
	// MaxRequestSize limits what a client sends.
	MaxRequestSize = int(celconfig.MaxRequestSizeBytes)
	// MaxStoredSize is etcd's default limit of 1.5 MiB, less what the server adds on a create.
	MaxStoredSize = 1_572_326
	// MaxWorkingSize also leaves room for the conditions and the finalizer that come later. A larger CRD
	// can be stored, but may never be established and cannot be deleted.
	MaxWorkingSize = 1_571_334
	// MaxAnnotationsSize limits the keys and values of all annotations together.
	MaxAnnotationsSize = apivalidation.TotalAnnotationSizeLimitB
)

// StoredSize returns the size that counts against MaxStoredSize, given that of the manifest.
// The server stores a schema that all versions share only once.
func StoredSize(crd *apiextensionsv1.CustomResourceDefinition, manifestSize int) int {
	versions := crd.Spec.Versions
	if !sharesSchema(crd) {
		return manifestSize
	}
	return manifestSize - (len(versions)-1)*jsonSize(versions[0].Schema)
}

// AppliedAnnotationsSize returns the size of the CRD's annotations after a client-side "kubectl apply",
// which copies the whole manifest into one of them.
func AppliedAnnotationsSize(crd *apiextensionsv1.CustomResourceDefinition, manifestSize int) int {
	const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	size := len(lastApplied) + manifestSize + len("\n")
	if crd.Annotations == nil {
		size += len(`"annotations":{},`)
	}
	for key, value := range crd.Annotations {
		if key == lastApplied {
			size -= jsonSize(key) + len(":") + jsonSize(value) + min(len(crd.Annotations)-1, len(","))
		} else {
			size += len(key) + len(value)
		}
	}
	return size
}

func jsonSize(value any) int {
	data, _ := json.Marshal(value) // It was decoded from JSON.
	return len(data)
}
