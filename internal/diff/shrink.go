package diff

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
)

const (
	// maxShrinkWork bounds the bytes that are taken through the server to make one witness smaller.
	maxShrinkWork = 200_000
	// maxShrunkItems is the size beyond which a list or map is taken to be long for a reason.
	maxShrunkItems = 12
)

// location is a sequence of keys and indexes.
type location []any

// shrink drops from a witness all that it can do without, such as the values that defaults fill in.
func (c *claim) shrink(w *witness) *witness {
	budget := maxShrinkWork / len(canonical.JSON(w.Example))
	attempt := func(at location, fromObject, fromBefore bool) bool {
		if budget <= 0 {
			return false
		}
		example := copyOf(w.Example)
		if fromObject && !remove(example.Object, at) || fromBefore && !remove(example.Before, at) {
			return false
		}
		budget--
		smaller := c.try(example)
		if w.isLike(smaller) {
			w = smaller
		}
		return w == smaller
	}
	for _, at := range locations(w.Object, nil) {
		_ = w.Before != nil && attempt(at, true, true) || attempt(at, true, false)
	}
	for _, at := range locations(w.Before, nil) {
		attempt(at, false, true)
	}
	return w
}

// isLike reports whether other is a witness of the same thing, and no less direct.
func (w *witness) isLike(other *witness) bool {
	if other == nil || (w.refusal == nil) != (other.refusal == nil) || other.masked && !w.masked {
		return false
	}
	return w.refusal == nil || w.refusal.Type == other.refusal.Type && w.refusal.Detail == other.refusal.Detail || w.masked && !other.masked
}

func copyOf(example encode.Example) encode.Example {
	out := encode.Example{Object: runtime.DeepCopyJSON(example.Object)}
	if example.Before != nil {
		out.Before = runtime.DeepCopyJSON(example.Before)
	}
	return out
}

// locations lists what might be removed: wholes before their parts, and later items before earlier ones.
func locations(value any, at location) []location {
	var found []location
	visit := func(key, member any) {
		here := append(slices.Clip(at), key)
		found = append(append(found, here), locations(member, here)...)
	}
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v))[:min(len(v), 4*maxShrunkItems)] {
			if needed := len(at) == 0 && (key == "apiVersion" || key == "kind") || len(at) == 1 && at[0] == "metadata" && key == "namespace"; !needed {
				visit(key, v[key])
			}
		}
	case []any:
		for i := len(v) - 1; i >= 0 && len(v) <= maxShrunkItems; i-- {
			visit(i, v[i])
		}
	}
	return found
}

// remove reports whether there was anything to remove.
func remove(object map[string]any, at location) bool {
	_, removed := without(object, at)
	return removed
}

func without(value any, at location) (_ any, removed bool) {
	switch v := value.(type) {
	case map[string]any:
		key, _ := at[0].(string)
		if _, removed = v[key]; removed && len(at) == 1 {
			delete(v, key)
		} else if removed {
			v[key], removed = without(v[key], at[1:])
		}
	case []any:
		if i, ok := at[0].(int); ok && i < len(v) && len(at) == 1 {
			return slices.Delete(v, i, i+1), true
		} else if ok && i < len(v) {
			v[i], removed = without(v[i], at[1:])
		}
	}
	return value, removed
}
