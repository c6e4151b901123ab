package support

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestFinalizer(t *testing.T) {
	plain := namesakeFinalizer{name: "new", legacy: []string{"old", "older"}}
	both := namesakeFinalizer{name: "new", legacy: []string{"old"}, keepLegacy: true}
	for _, c := range []struct {
		name          string
		do            func(metav1.Object) bool
		deleting      bool
		before, after string
	}{
		{"migrate duplicates", plain.Migrate, false, "new new old old", "new"},
		{"migrate in place", plain.Migrate, false, "a older b old a", "a new b a"},
		{"migrate keeps the new name's place", plain.Migrate, false, "old a new b", "a new b"},
		{"migrate adds nothing", plain.Migrate, false, "a", "a"},
		{"migrate while deleting", plain.Migrate, true, "old a", "old a"},
		{"migrate keeps legacy", both.Migrate, false, "a old old b", "a new old b"},
		{"migrate restores legacy", both.Migrate, false, "new", "old new"},
		{"add", plain.Add, false, "a", "a new"},
		{"add migrates", plain.Add, false, "old a", "new a"},
		{"add both", both.Add, false, "", "new old"},
		{"add reorders nothing", both.Add, false, "old a new", "old a new"},
		{"add while deleting", both.Add, true, "old", "old"},
		{"remove", plain.Remove, true, "old a new older b old", "a b"},
		{"remove the last", both.Remove, false, "new old", ""},
		{"remove nothing", plain.Remove, false, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, obj := range []metav1.Object{&metav1.ObjectMeta{}, &unstructured.Unstructured{}} {
				shared := strings.Fields(c.before)
				obj.SetFinalizers(shared)
				if c.deleting {
					obj.SetDeletionTimestamp(new(metav1.Now()))
				}
				changed := c.do(obj)
				if got := strings.Join(obj.GetFinalizers(), " "); got != c.after || changed != (c.before != c.after) {
					t.Errorf("%T: got %q and changed=%t, want %q", obj, got, changed, c.after)
				}
				if c.do(obj) {
					t.Errorf("%T: a second call changed it again", obj)
				}
				if !slices.Equal(shared, strings.Fields(c.before)) {
					t.Errorf("%T: the old list was overwritten: %q", obj, shared)
				}
			}
		})
	}
}

func TestFinalizerHas(t *testing.T) {
	f := namesakeFinalizer{name: "new", legacy: []string{"old", "older"}}
	for entry, want := range map[string]bool{f.Name(): true, "older": true, "other": false} {
		obj := &metav1.ObjectMeta{Finalizers: []string{"a", entry}, DeletionTimestamp: new(metav1.Now())}
		if got := f.Has(obj); got != want {
			t.Errorf("with %s: got %t", entry, got)
		}
	}
}
