package goload

import (
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-tools/pkg/loader"
)

// subtree is a path of the file system, with or without /... at its end.
type subtree struct {
	dir       string
	recursive bool
	module    string
}

// listByModule runs the go command once per module, where controller-tools runs it once per path,
// and spares it from hashing every source file. It returns nil when anything is unusual or wrong:
// the caller then lets controller-tools do the job, so that the errors are its own.
func (p *Program) listByModule(paths []string) []*loader.Package {
	trees := subtrees(p.options.Dir, paths)
	var modules []string
	patterns := map[string][]string{}
	for _, t := range trees {
		if patterns[t.module] == nil {
			modules = append(modules, t.module)
		}
		// The prefix, which go/packages strips, stops controller-tools from running each path alone.
		pattern := "pattern=" + t.dir
		if t.recursive {
			pattern = filepath.Join(pattern, "...")
		}
		patterns[t.module] = append(patterns[t.module], pattern)
	}

	listed := make([][]*loader.Package, len(modules))
	errs := make([]error, len(modules))
	var wg sync.WaitGroup
	for i, module := range modules {
		wg.Go(func() {
			listed[i], errs[i] = loader.LoadRootsWithConfig(p.config(module, "-compiled=false"), patterns[module]...)
		})
	}
	wg.Wait()
	for i, module := range modules {
		if errs[i] != nil || Errors(listed[i]) != nil {
			return nil
		}
		visit(listed[i], maps.Values, func(pkg *loader.Package) { p.listedFrom[pkg] = module })
	}

	var roots []*loader.Package
	byID := map[string]*loader.Package{}
	for i, t := range trees {
		picked := t.pick(listed[slices.Index(modules, t.module)])
		// A nested module, such as one that pins tools, may well have no package. A path that the user named should.
		if len(picked) == 0 && i < len(paths) {
			return nil
		}
		for _, pkg := range picked {
			if byID[pkg.ID] == nil {
				byID[pkg.ID] = pkg
				roots = append(roots, pkg)
			}
		}
	}
	for _, pkgs := range listed {
		if slices.ContainsFunc(pkgs, func(pkg *loader.Package) bool { return byID[pkg.ID] == nil }) {
			return nil
		}
	}
	// A root that another module imports has to be one package, or its types would be two.
	for pkg := range p.listedFrom {
		for path := range pkg.Imports() {
			if root := byID[path]; root != nil {
				pkg.Imports()[path] = root
			}
		}
	}
	return roots
}

// subtrees returns the paths, then the modules nested below them, or nil unless all are directories in a module.
func subtrees(base string, paths []string) []subtree {
	var trees, nested []subtree
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			if !strings.HasPrefix(path, ".") {
				return nil
			}
			path = filepath.Join(base, path)
		}
		path, err := filepath.Abs(path)
		if err != nil {
			return nil
		}
		t := subtree{dir: path, recursive: filepath.Base(path) == "..."}
		if t.recursive {
			t.dir = filepath.Dir(path)
		}
		t.module = moduleOf(t.dir)
		if info, err := os.Lstat(t.dir); err != nil || !info.IsDir() || t.module == "" || strings.Contains(t.dir, "...") {
			return nil
		}
		trees = append(trees, t)
		if !t.recursive {
			continue
		}
		if filepath.WalkDir(t.dir, func(file string, d fs.DirEntry, err error) error {
			if dir := filepath.Dir(file); err == nil && d.Name() == "go.mod" && !d.IsDir() && dir != t.dir {
				nested = append(nested, subtree{dir: dir, recursive: true, module: dir})
			}
			return err
		}) != nil {
			return nil
		}
	}
	trees = append(trees, nested...)
	// controller-tools starts the go command inside each directory, and so reaches those that a pattern would pass over.
	if slices.ContainsFunc(trees, func(t subtree) bool { return t.recursive && isSkippedByPatterns(filepath.Base(t.dir)) }) {
		return nil
	}
	return trees
}

func moduleOf(dir string) string {
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// pick returns the packages of the subtree in the order in which the go command would list it alone:
// by directory, but imports first. The order shows, for one, in which webhook configuration wins.
func (t subtree) pick(listed []*loader.Package) []*loader.Package {
	inside := slices.DeleteFunc(slices.Clone(listed), func(pkg *loader.Package) bool { return !t.contains(pkg.Dir) })
	if len(inside) < 2 {
		return inside
	}
	slices.SortFunc(inside, func(a, b *loader.Package) int { return slices.Compare(elements(a.Dir), elements(b.Dir)) })
	var ordered []*loader.Package
	visit(inside, byPath, func(pkg *loader.Package) {
		if slices.Contains(inside, pkg) {
			ordered = append(ordered, pkg)
		}
	})
	return ordered
}

func (t subtree) contains(dir string) bool {
	below, ok := strings.CutPrefix(dir, t.dir+string(filepath.Separator))
	if !ok || !t.recursive {
		return dir == t.dir
	}
	return !slices.ContainsFunc(elements(below), isSkippedByPatterns)
}

// isSkippedByPatterns reports whether "..." leaves out a directory of this name.
func isSkippedByPatterns(name string) bool {
	return name == "testdata" || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
}

func elements(path string) []string { return strings.Split(path, string(filepath.Separator)) }

type imports = map[string]*loader.Package

// visit calls do once for each of the roots and of all that they import, imports first.
func visit(roots []*loader.Package, order func(imports) iter.Seq[*loader.Package], do func(*loader.Package)) {
	seen := map[*loader.Package]bool{}
	var enter func(*loader.Package)
	enter = func(pkg *loader.Package) {
		if seen[pkg] {
			return
		}
		seen[pkg] = true
		for imported := range order(pkg.Imports()) {
			enter(imported)
		}
		do(pkg)
	}
	for _, root := range roots {
		enter(root)
	}
}

func byPath(all imports) iter.Seq[*loader.Package] {
	return slices.Values(slices.SortedFunc(maps.Values(all), func(a, b *loader.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) }))
}
