package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/check/diff"
	"github.com/namesake/namesake/internal/gitrev"
	"github.com/namesake/namesake/internal/manifest"
)

// read returns the two sets that the command line stands for.
func (f *diffFlags) read(run *checkRun, args []string) (old, next diff.Set, err error) {
	ctx := run.cmd.Context()
	var base *gitrev.Revision
	if f.base != "" {
		if base, err = gitrev.MergeBase(ctx, f.base); err != nil {
			return nil, nil, fmt.Errorf("--base: %w", err)
		}
	}
	var oldFiles, newFiles []*manifest.File
	var oldErr, newErr error
	switch {
	case f.render != "":
		oldFiles, newFiles, err = renderBoth(ctx, f.render, base, args)
		run.quote(slices.Concat(oldFiles, newFiles))
	case base != nil:
		return baseReader{run, base}.read(ctx, args)
	default:
		oldFiles, oldErr = run.find(args[0])
		newFiles, newErr = run.find(args[1])
	}
	if err := errors.Join(err, oldErr, newErr); err != nil {
		return nil, nil, err
	}
	old, next, err = diff.Read(oldFiles, newFiles, run.progress.of("Reading file"))
	// Against nothing, every change is an addition, so a wrong path would pass for ever.
	if err == nil && len(old) == 0 && len(next) > 0 && base == nil && !run.flags.allowEmpty {
		err = fmt.Errorf("nothing to compare with: found no CRD in %s (--allow-empty makes this a success)", args[0])
	}
	return old, next, err
}

// baseReader compares paths in the work tree with an earlier revision.
type baseReader struct {
	run  *checkRun
	base *gitrev.Revision
}

func (b baseReader) read(ctx context.Context, paths []string) (old, next diff.Set, err error) {
	var inRepository []string
	for _, p := range paths {
		name, err := b.base.Path(p)
		if err != nil {
			return nil, nil, err
		}
		inRepository = append(inRepository, name)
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
	return old, next, b.addMoved(ctx, old, next)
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
	matches, err := b.base.Containing(ctx, wanted)
	if err != nil {
		return err
	}
	var dirs []string
	for _, match := range matches {
		if manifest.IsManifestName(match) && !slices.Contains(dirs, path.Dir(match)) {
			dirs = append(dirs, path.Dir(match))
		}
	}
	files, _, err := b.files(ctx, dirs, func(name string) bool { return manifest.IsManifestName(name) && slices.Contains(dirs, path.Dir(name)) })
	if err != nil {
		return err
	}
	// The user did not name these files, so one that does not parse, such as a Helm template, is no error.
	left, _ := manifest.Map(files, nil, func(d *manifest.Document) (*manifest.Document, bool, error) {
		if !d.IsCRD() || old[d.Name] != nil {
			return nil, false, nil
		}
		return d, !mentions(strings.TrimPrefix(d.File.Name, b.base.Name+":"), d.Name), nil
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

// mentions reports whether a file is there, and holds the text.
func mentions(file, text string) bool {
	data, err := os.ReadFile(file)
	return err == nil && bytes.Contains(data, []byte(text))
}
