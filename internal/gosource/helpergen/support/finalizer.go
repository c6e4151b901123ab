package support

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// namesakeFinalizer is a finalizer that also answers to the names that it had before.
type namesakeFinalizer struct {
	name       string
	legacy     []string
	keepLegacy bool
}

// Name returns the current name.
func (f namesakeFinalizer) Name() string { return f.name }

// Has reports whether obj carries the finalizer, under its current name or a legacy one.
func (f namesakeFinalizer) Has(obj metav1.Object) bool {
	return slices.ContainsFunc(obj.GetFinalizers(), f.owns)
}

// Add puts the finalizer on obj, in the place of any legacy name, and reports whether obj changed.
// It leaves an object that is being deleted alone: the API server refuses a new finalizer there.
func (f namesakeFinalizer) Add(obj metav1.Object) bool {
	switch {
	case obj.GetDeletionTimestamp() != nil:
		return false
	case f.keepLegacy:
		return f.keep(obj, append([]string{f.name}, f.legacy...))
	}
	return f.keep(obj, []string{f.name})
}

// Remove takes the finalizer off obj, under every name, and reports whether obj changed.
func (f namesakeFinalizer) Remove(obj metav1.Object) bool { return f.keep(obj, nil) }

// Migrate is Add for an object that carries the finalizer already. It leaves any other alone.
func (f namesakeFinalizer) Migrate(obj metav1.Object) bool { return f.Has(obj) && f.Add(obj) }

func (f namesakeFinalizer) owns(entry string) bool {
	return entry == f.name || slices.Contains(f.legacy, entry)
}

// keep leaves obj with each of wanted once, and with no other name of this finalizer.
func (f namesakeFinalizer) keep(obj metav1.Object, wanted []string) bool {
	before := obj.GetFinalizers()
	var missing, after []string // A new list: the old one may be shared with an informer's cache.
	for _, name := range wanted {
		if !slices.Contains(before, name) {
			missing = append(missing, name)
		}
	}
	for _, entry := range before {
		if !f.owns(entry) {
			after = append(after, entry)
			continue
		}
		after, missing = append(after, missing...), nil
		if slices.Contains(wanted, entry) && !slices.Contains(after, entry) {
			after = append(after, entry)
		}
	}
	after = append(after, missing...)
	if slices.Equal(before, after) {
		return false
	}
	obj.SetFinalizers(after)
	return true
}
