package manifest

import (
	"path/filepath"
	"slices"
)

// Excludes reports whether a file that was found some other way, or a directory on the way to it, matches Exclude.
func (f Finder) Excludes(name string) bool {
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if slices.ContainsFunc(f.Exclude, func(g Glob) bool { return g.matches(name, filepath.ToSlash(name)) }) {
			return true
		}
	}
	return false
}
