package manifest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Glob is a pattern of paths to leave out. "*", "?" and "[a-z]" match within one name, and "**" matches any
// number of directories. A pattern without a slash matches a name at any depth, as in .gitignore.
type Glob struct {
	segments []string
	dir      string
}

// ParseGlob reads a pattern that is relative to dir. With dir "", it may be relative to either the working
// directory or the directory that is being searched.
func ParseGlob(pattern, dir string) (Glob, error) {
	clean := strings.TrimSuffix(filepath.ToSlash(pattern), "/")
	if _, err := path.Match(clean, ""); err != nil || clean == "" {
		return Glob{}, fmt.Errorf("%q is not a valid glob", pattern)
	}
	if !strings.Contains(clean, "/") {
		clean = "**/" + clean
	}
	if dir != "" {
		clean = strings.TrimPrefix(clean, "/")
	}
	segments := slices.CompactFunc(strings.Split(path.Clean(clean), "/"), func(a, b string) bool { return a == "**" && b == "**" })
	return Glob{segments, dir}, nil
}

// matches tests a file by its name for the user, and by its path below the directory that is being searched.
func (g Glob) matches(name, below string) bool {
	if g.segments[0] == "**" && len(g.segments) == 2 {
		return g.matchPath(path.Base(below))
	}
	if g.dir == "" && (g.matchPath(below) || g.matchPath(name)) {
		return true
	}
	dir, dirErr := filepath.Abs(g.dir)
	file, fileErr := filepath.Abs(name)
	relative, err := filepath.Rel(dir, file)
	return dirErr == nil && fileErr == nil && err == nil && (g.matchPath(relative) || g.dir == "" && g.matchPath(file))
}

func (g Glob) matchPath(name string) bool {
	return MatchSteps(g.segments, strings.Split(filepath.ToSlash(name), "/"))
}

// MatchSteps reports whether the names match the segments of a glob one by one, where "**" matches any number of names.
func MatchSteps(segments, names []string) bool {
	// reached[i] says that the segments so far match the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, segment := range segments {
		next := make([]bool, len(reached))
		for i := range next {
			if segment == "**" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 && reached[i-1] {
				next[i], _ = path.Match(segment, names[i-1])
			}
		}
		reached = next
	}
	return reached[len(names)]
}
