package cli

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/gitrev"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// baseReader compares paths in the work tree with an earlier revision.
type baseReader struct {
	run  *checkRun
	base *gitrev.Revision
}

func (b baseReader) read(ctx context.Context, paths []string) (old, next diff.Set, err error) {
	inRepository, err := b.base.Paths(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	oldFiles, had, err := b.files(ctx, inRepository, func(name string) bool { return manifest.IsManifestName(name) || slices.Contains(inRepository, name) })
	if err != nil {
		return nil, nil, err
	}
	// A path that only the base has is no mistake: its CRDs are removed.
	var present []string
	for i, p := range paths {
		if _, err := os.Lstat(p); err == nil || !slices.Contains(had, inRepository[i]) {
			present = append(present, p)
		}
	}
	newFiles, err := b.run.find(present...)
	if err != nil {
		return nil, nil, err
	}
	if old, next, err = diff.Read(oldFiles, newFiles, b.run.progress.of("Reading file")); err != nil {
		return nil, nil, err
	}
	err = b.addMoved(ctx, old, next)
	// A project's first CRDs are all new. So are those that are never committed, and they would pass for ever.
	if err == nil && len(old) == 0 && len(next) > 0 && !b.run.flags.allowEmpty {
		err = b.base.CheckTrackable(ctx, next[slices.Min(slices.Collect(maps.Keys(next)))].File.Name)
	}
	return old, next, err
}

// files returns the base's files at or below paths, and those of the paths that it has.
func (b baseReader) files(ctx context.Context, paths []string, want func(string) bool) (files []*manifest.File, had []string, err error) {
	tree, err := b.base.Files(ctx, paths, manifest.MaxFileSize, want)
	if err != nil {
		return nil, nil, err
	}
	had = slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
		_, err := fs.Stat(tree, p)
		return err != nil
	})
	files, err = b.run.finder.FindFS(tree, b.base.OnDisk, had...)
	for _, file := range files {
		file.Name = b.base.Name + ":" + file.Name
		b.run.offDisk[file.Name] = true
	}
	b.run.quote(files)
	return files, had, err
}

// addMoved looks all over the base for the CRDs that seem to be new, in files that have since lost them.
// A copy that is still in its place, such as one in test data, is not where a CRD came from.
func (b baseReader) addMoved(ctx context.Context, old, next diff.Set) error {
	wanted := slices.DeleteFunc(slices.Sorted(maps.Keys(next)), func(name string) bool { return old[name] != nil })
	if len(wanted) == 0 {
		return nil
	}
	matches, err := b.base.Containing(ctx, wanted, manifest.Extensions)
	if err != nil {
		return err
	}
	var dirs []string
	for _, match := range matches {
		if !slices.Contains(dirs, path.Dir(match)) {
			dirs = append(dirs, path.Dir(match))
		}
	}
	files, _, err := b.files(ctx, dirs, func(name string) bool { return manifest.IsManifestName(name) && slices.Contains(dirs, path.Dir(name)) })
	if err != nil {
		return err
	}
	// The user did not name these files, so one that does not parse, such as a Helm template, is no error.
	left, _ := manifest.Map(files, nil, func(d *manifest.Document) (*manifest.Document, bool, error) {
		return d, d.IsCRD() && old[d.Name] == nil, nil
	})
	today := map[*manifest.File][]string{}
	left = slices.DeleteFunc(left, func(d *manifest.Document) bool {
		if _, read := today[d.File]; !read {
			today[d.File] = crdNames(strings.TrimPrefix(d.File.Name, b.base.Name+":"))
		}
		return slices.Contains(today[d.File], d.Name)
	})
	sources := map[string]bool{}
	for _, d := range left {
		sources[path.Dir(d.File.Name)] = sources[path.Dir(d.File.Name)] || next[d.Name] != nil
	}
	// Where a whole directory has moved, a CRD that did not arrive is removed.
	wholly := len(old) == 0
	moved, err := manifest.Distinct(slices.DeleteFunc(left, func(d *manifest.Document) bool {
		return next[d.Name] == nil && (!wholly || !sources[path.Dir(d.File.Name)])
	}), func(d *manifest.Document) manifest.Copy {
		return manifest.Copy{Origin: d.Origin, Name: d.Name, Digest: d.Digest()}
	})
	for _, d := range moved {
		old[d.Name] = &diff.Entry{Document: d}
	}
	return err
}

// crdNames lists the CRDs in a file. One that is gone, or does not parse, has none.
func crdNames(file string) []string {
	files, _ := manifest.Finder{}.Find(file)
	names, _ := manifest.Map(files, nil, func(d *manifest.Document) (string, bool, error) { return d.Name, d.IsCRD(), nil })
	return names
}
