// Package history reads the CRDs of git revisions for diff, and follows those whose files have moved since.
//
// It knows neither flags nor what a change means.
package history

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/gitrev"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Reader reads manifests from revisions and from the work tree.
type Reader struct {
	Finder   manifest.Finder
	Progress manifest.Progress
	// AllowEmpty lets CRDs that git ignores pass as new.
	AllowEmpty bool
	// FromGit collects the files that were read from a revision. They are named REVISION:PATH.
	FromGit []*manifest.File
}

// CompareWorkTree returns the CRDs that paths on disk held in base, and those that they hold now.
func (r *Reader) CompareWorkTree(ctx context.Context, base *gitrev.Revision, paths []string) (old, next *diff.Set, err error) {
	inRepository, err := base.Paths(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	oldFiles, inBase, err := r.files(ctx, base, inRepository, manifestsOr(inRepository))
	if err != nil {
		return nil, nil, err
	}
	var present []string
	for i, path := range paths {
		_, err := os.Lstat(path)
		// A path that only the base has is no mistake: its CRDs are removed. Nor is one that a new project has yet to create.
		if err == nil || !slices.Contains(inBase, inRepository[i]) && !base.IsEmpty() {
			present = append(present, path)
		}
	}
	newFiles, err := r.Finder.Find(present...)
	if err != nil {
		return nil, nil, err
	}
	old, next, err = diff.Read(oldFiles, newFiles, r.Progress)
	if err != nil {
		return nil, nil, err
	}
	err = r.addMoved(ctx, base, old, next)
	// A project's first CRDs are all new. So are those that are never committed, and they would pass for ever.
	if names := next.Names(); err == nil && len(old.Names()) == 0 && len(names) > 0 && !r.AllowEmpty {
		err = base.CheckTrackable(ctx, next.Document(names[0]).File.Name)
	}
	return old, next, err
}

// ReadFile returns what a file on disk held in a revision.
func ReadFile(ctx context.Context, revision *gitrev.Revision, onDisk string) ([]byte, error) {
	names, err := revision.Paths(ctx, []string{onDisk})
	if err != nil {
		return nil, err
	}
	tree, err := revision.Files(ctx, names, manifest.MaxFileSize, func(name string) bool { return name == names[0] })
	if err != nil {
		return nil, err
	}
	return fs.ReadFile(tree, names[0])
}

// manifestsOr selects the files that a search of a directory takes, and those that the user has named.
func manifestsOr(named []string) func(string) bool {
	return func(name string) bool { return manifest.IsManifestName(name) || slices.Contains(named, name) }
}

// files returns a revision's files at or below paths, and those of the paths that it has.
func (r *Reader) files(ctx context.Context, revision *gitrev.Revision, paths []string, want func(string) bool) (files []*manifest.File, existing []string, err error) {
	tree, err := revision.Files(ctx, paths, manifest.MaxFileSize, want)
	if err != nil {
		return nil, nil, err
	}
	existing = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := fs.Stat(tree, path)
		return err != nil
	})
	files, err = r.Finder.FindFS(tree, revision.OnDisk, existing...)
	for _, file := range files {
		file.Name = revision.Name + ":" + file.Name
	}
	r.FromGit = append(r.FromGit, files...)
	return files, existing, err
}

// Files returns the manifests at or below a path of a revision, which is spelled as in git's REVISION:PATH.
func (r *Reader) Files(ctx context.Context, revision *gitrev.Revision, path string) ([]*manifest.File, error) {
	name, err := revision.Lookup(ctx, path)
	if err != nil {
		return nil, err
	}
	files, _, err := r.files(ctx, revision, []string{name}, manifestsOr([]string{name}))
	return files, err
}
