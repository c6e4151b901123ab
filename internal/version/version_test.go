package version

import (
	"runtime/debug"
	"testing"
)

func TestFind(t *testing.T) {
	info := &debug.BuildInfo{
		Main: debug.Module{Path: "example.com/main", Version: "(devel)"},
		Deps: []*debug.Module{
			{Path: "example.com/plain", Version: "v1.0.0"},
			{Path: "example.com/replaced", Version: "v1.0.0", Replace: &debug.Module{Path: "example.com/fork", Version: "v1.1.0"}},
		},
	}
	for path, want := range map[string]string{
		"example.com/main":     "(devel)",
		"example.com/plain":    "v1.0.0",
		"example.com/replaced": "v1.1.0",
		"example.com/absent":   "(unknown)",
	} {
		if got := find(info, path); got != want {
			t.Errorf("%s has version %s, want %s", path, got, want)
		}
	}
}
