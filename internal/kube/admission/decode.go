package admission

import (
	"fmt"
	"math"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// decode returns a pruned and defaulted copy of obj, and the paths that were pruned.
// The server's own decoder is not exported, so this calls the same steps in the same order.
// Malformed metadata is refused in a request, and dropped from what was in storage.
func (a *Admitter) decode(obj map[string]any, fromStorage bool) (*unstructured.Unstructured, []string, *field.Error) {
	copied, err := asDecoded(obj)
	if err != nil {
		return nil, nil, field.Invalid(nil, field.OmitValueType{}, err.Error())
	}
	content := copied.(map[string]any)
	meta, hasMeta, pruned, err := objectmeta.GetObjectMetaWithOptions(content, objectmeta.ObjectMetaOptions{
		DropMalformedFields: fromStorage, ReturnUnknownFieldPaths: true,
	})
	if err != nil {
		return nil, nil, field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, err.Error())
	}
	if !a.keepUnknown {
		pruned = append(pruned, pruning.PruneWithOptions(content, a.schema, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
		defaulting.PruneNonNullableNullsWithoutDefaults(content, a.schema)
	}
	invalid, embedded := objectmeta.CoerceWithOptions(nil, content, a.schema, false, objectmeta.CoerceOptions{
		DropInvalidFields: fromStorage, ReturnUnknownFieldPaths: true,
	})
	if invalid != nil {
		return nil, nil, invalid
	}
	if hasMeta {
		if err := objectmeta.SetObjectMeta(content, meta); err != nil {
			return nil, nil, field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, err.Error())
		}
	}
	defaulting.Default(content, a.schema)
	return &unstructured.Unstructured{Object: content}, append(pruned, embedded...), nil
}

// asDecoded copies a value as if a Go client had sent it as JSON: whole numbers arrive as int64.
func asDecoded(value any) (any, error) {
	var err error
	switch v := value.(type) {
	case nil, string, bool, int64:
		return v, nil
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, item := range v {
			if out[key], err = asDecoded(item); err != nil {
				return nil, err
			}
		}
		return out, nil
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			if out[i], err = asDecoded(item); err != nil {
				return nil, err
			}
		}
		return out, nil
	case float64:
		if v != math.Trunc(v) && !math.IsNaN(v) {
			return v, nil
		}
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("not a JSON value: %w", err)
	}
	var out any
	if err := json.Unmarshal(data, &out); err != nil {
		return nil, fmt.Errorf("not a JSON value: %w", err)
	}
	return out, nil
}
