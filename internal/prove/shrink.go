package prove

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

// shrink offers accept ever smaller examples, each with one value less than the last that it accepted.
// That drops, for one, the values that defaults fill in. It is one greedy pass, within a budget.
func shrink(example encode.Example, accept func(smaller encode.Example) bool) {
	budget := maxShrinkWork / len(canonical.JSON(example))
	attempt := func(edit func(encode.Example) (changed bool)) bool {
		if budget <= 0 {
			return false
		}
		smaller := copyOf(example)
		if !edit(smaller) {
			return false
		}
		budget--
		if !accept(smaller) {
			return false
		}
		example = smaller
		return true
	}
	for _, at := range locations(example.Object, nil) {
		fromBoth := func(e encode.Example) bool { return remove(e.Object, at) && remove(e.Before, at) }
		if example.Before == nil || !attempt(fromBoth) {
			attempt(func(e encode.Example) bool { return remove(e.Object, at) })
		}
	}
	for _, at := range locations(example.Before, nil) {
		attempt(func(e encode.Example) bool { return remove(e.Before, at) })
	}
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
		member, present := v[key]
		if !present {
			return v, false
		}
		if len(at) == 1 {
			delete(v, key)
			return v, true
		}
		v[key], removed = without(member, at[1:])
	case []any:
		i, isIndex := at[0].(int)
		if !isIndex || i >= len(v) {
			return v, false
		}
		if len(at) == 1 {
			return slices.Delete(v, i, i+1), true
		}
		v[i], removed = without(v[i], at[1:])
	}
	return value, removed
}
