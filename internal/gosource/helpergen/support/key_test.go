package support

import (
	"maps"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestKey(t *testing.T) {
	type entries = map[string]string
	set := func(k namesakeKey, obj metav1.Object) bool { return k.Set(obj, "v") }
	migrate, remove := namesakeKey.Migrate, namesakeKey.Remove
	for _, c := range []struct {
		name          string
		do            func(namesakeKey, metav1.Object) bool
		keepLegacy    bool
		before, after entries
	}{
		{"the value survives", migrate, false, entries{"older": "v", "a": "b"}, entries{"new": "v", "a": "b"}},
		{"an empty value survives", migrate, false, entries{"old": ""}, entries{"new": ""}},
		{"the new key wins", migrate, false, entries{"new": "", "old": "v"}, entries{"new": ""}},
		{"the first legacy key wins", migrate, false, entries{"old": "1", "older": "2"}, entries{"new": "1"}},
		{"nothing to migrate", migrate, true, nil, nil},
		{"migrate keeps legacy", migrate, true, entries{"old": "v"}, entries{"new": "v", "old": "v", "older": "v"}},
		{"set on nothing", set, false, nil, entries{"new": "v"}},
		{"set migrates", set, false, entries{"old": "x"}, entries{"new": "v"}},
		{"set keeps legacy", set, true, entries{"old": "x"}, entries{"new": "v", "old": "v", "older": "v"}},
		{"remove", remove, true, entries{"new": "v", "older": "v", "a": "b"}, entries{"a": "b"}},
		{"remove nothing", remove, false, nil, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, label := range []bool{false, true} {
				for _, obj := range []metav1.Object{&metav1.ObjectMeta{}, &unstructured.Unstructured{}} {
					k := namesakeKey{name: "new", legacy: []string{"old", "older"}, keepLegacy: c.keepLegacy, label: label}
					shared := maps.Clone(c.before)
					obj.SetAnnotations(shared)
					obj.SetLabels(shared)
					changed := c.do(k, obj)
					got, untouched := obj.GetAnnotations(), obj.GetLabels()
					if label {
						got, untouched = untouched, got
					}
					if !maps.Equal(got, c.after) || changed == maps.Equal(c.before, c.after) {
						t.Errorf("%T, label=%t: got %v and changed=%t, want %v", obj, label, got, changed, c.after)
					}
					if !maps.Equal(untouched, c.before) {
						t.Errorf("%T, label=%t: the other map became %v", obj, label, untouched)
					}
					want, has := c.after[k.Name()]
					if value, ok := k.Get(obj); value != want || ok != has {
						t.Errorf("%T, label=%t: Get returns %q, %t", obj, label, value, ok)
					}
					if c.do(k, obj) {
						t.Errorf("%T, label=%t: a second call changed it again", obj, label)
					}
				}
			}
		})
	}
}
