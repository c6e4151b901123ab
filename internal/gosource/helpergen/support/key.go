package support

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// namesakeKey is the key of an annotation or a label that also answers to the names that it had before.
type namesakeKey struct {
	name       string
	legacy     []string
	keepLegacy bool
	label      bool
}

// Name returns the current key.
func (k namesakeKey) Name() string { return k.name }

// Get returns the value under the current key, or else under the first legacy key that obj has.
func (k namesakeKey) Get(obj metav1.Object) (value string, ok bool) {
	entries := k.entries(obj)
	value, ok = entries[k.name]
	for i := 0; !ok && i < len(k.legacy); i++ {
		value, ok = entries[k.legacy[i]]
	}
	return value, ok
}

// Set gives obj the value, in the place of any under a legacy key, and reports whether obj changed.
func (k namesakeKey) Set(obj metav1.Object, value string) bool {
	entries := k.otherEntries(obj)
	entries[k.name] = value
	if k.keepLegacy {
		for _, key := range k.legacy {
			entries[key] = value
		}
	}
	return k.store(obj, entries)
}

// Remove takes the current key and every legacy key off obj, and reports whether obj changed.
func (k namesakeKey) Remove(obj metav1.Object) bool { return k.store(obj, k.otherEntries(obj)) }

// Migrate sets the value that Get finds, if there is one, and reports whether obj changed.
func (k namesakeKey) Migrate(obj metav1.Object) bool {
	value, ok := k.Get(obj)
	return ok && k.Set(obj, value)
}

func (k namesakeKey) entries(obj metav1.Object) map[string]string {
	if k.label {
		return obj.GetLabels()
	}
	return obj.GetAnnotations()
}

// otherEntries returns a new map: the old one may be shared with a selector or an informer's cache.
func (k namesakeKey) otherEntries(obj metav1.Object) map[string]string {
	others := map[string]string{}
	maps.Copy(others, k.entries(obj))
	delete(others, k.name)
	for _, key := range k.legacy {
		delete(others, key)
	}
	return others
}

func (k namesakeKey) store(obj metav1.Object, entries map[string]string) bool {
	switch {
	case maps.Equal(entries, k.entries(obj)):
		return false
	case k.label:
		obj.SetLabels(entries)
	default:
		obj.SetAnnotations(entries)
	}
	return true
}
