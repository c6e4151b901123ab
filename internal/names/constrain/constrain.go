// Package constrain is the way from declarations to a changed CRD document. The generator and patch
// both take it, which is why they write the same bytes.
//
// It knows the solver and the ledger. It must not know files, or the layout of YAML.
package constrain

import (
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/ledger"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/yaml/yamltext"
)

// Options returns the solver's options for what the user gave. An empty version is the oldest possible.
func Options(kubeVersion string, nameSchema bool) (solve.Options, error) {
	oldest := kube.Baseline
	if kubeVersion != "" {
		var err error
		if oldest, err = kube.ParseVersion(kubeVersion); err != nil {
			return solve.Options{}, err
		}
	}
	if oldest < kube.Baseline {
		return solve.Options{}, fmt.Errorf("name constraints need Kubernetes %s or later, not %s", kube.Baseline, oldest)
	}
	return solve.Options{KubeVersion: oldest, NameSchema: nameSchema}, nil
}

// KindOf returns the key by which a CRD finds its declarations.
func KindOf(def *apiextensionsv1.CustomResourceDefinition) schema.GroupKind {
	return schema.GroupKind{Group: def.Spec.Group, Kind: def.Spec.Names.Kind}
}

// Document returns a CRD or another API object as decoded JSON.
func Document(object runtime.Object) (ledger.Object, error) {
	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	return yamltext.Decode(data)
}

// Apply makes in document, which holds before, the solver's changes, and records them in its ledger.
// A description does not grow past maxDescLen, unless that is nil or negative.
func Apply(document ledger.Object, before, after *apiextensionsv1.CustomResourceDefinition, maxDescLen *int) error {
	old, err := Document(before)
	if err != nil {
		return err
	}
	amended, err := Document(after)
	if err != nil {
		return err
	}
	if maxDescLen != nil && *maxDescLen >= 0 {
		limitDescriptions(old, amended, *maxDescLen)
	}
	ledger.Record(document, old, amended)
	return nil
}

// AppliedSize returns the bytes of annotations that a client-side "kubectl apply" needs for a CRD's document.
func AppliedSize(document ledger.Object) int {
	data, _ := json.Marshal(document) // It was decoded from JSON.
	object := unstructured.Unstructured{Object: document}
	return kube.AppliedAnnotationsSize(&apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Annotations: object.GetAnnotations()}}, len(data))
}

// limitDescriptions drops our sentence whole where it does not fit: half of it would mislead.
func limitDescriptions(before, after any, limit int) {
	switch after := after.(type) {
	case []any:
		old, _ := before.([]any)
		for i := range min(len(old), len(after)) {
			limitDescriptions(old[i], after[i], limit)
		}
	case ledger.Object:
		old, _ := before.(ledger.Object)
		if text, ok := after["description"].(string); ok && len(text) > limit {
			after["description"] = old["description"]
			if old["description"] == nil {
				delete(after, "description")
			}
		}
		for key, value := range after {
			limitDescriptions(old[key], value, limit)
		}
	}
}
