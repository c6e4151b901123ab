package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/diff/history"
	"github.com/namesake/namesake/internal/gitrev"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// diffSide is where one side of a comparison comes from.
type diffSide struct {
	// label is "old" or "new".
	label string
	// revision is nil for a path on disk.
	revision *gitrev.Revision
	path     string
}

func (s diffSide) String() string {
	if s.revision != nil {
		return s.revision.Name + ":" + s.path
	}
	return s.path
}

// sides returns the old and the new side that the command line stands for.
func (f *diffFlags) sides(run *checkRun, args []string) (sides [2]diffSide, err error) {
	ctx := run.cmd.Context()
	sides = [2]diffSide{{label: "old", path: "."}, {label: "new", path: "."}}
	if f.base != "" {
		base, err := gitrev.Base(ctx, f.base)
		if err != nil {
			return sides, fmt.Errorf("--base: %w", err)
		}
		sides[0].revision = base
		return sides, nil
	}
	for i, arg := range args {
		sides[i].path = arg
		name, path, hasRevision := gitrev.SplitName(arg)
		if _, err := os.Lstat(arg); err == nil || arg == "-" || filepath.VolumeName(arg) != "" {
			continue
		}
		if !hasRevision {
			if _, err := gitrev.Resolve(ctx, arg); err == nil {
				return sides, fmt.Errorf("%s is a git revision, and no file: add the path of the CRDs, as in %[1]s:config/crd", arg)
			}
			continue
		}
		revision, err := gitrev.Resolve(ctx, name)
		if err != nil {
			return sides, fmt.Errorf("%s is neither a file nor REVISION:PATH: %w", arg, err)
		}
		sides[i].revision, sides[i].path = revision, path
	}
	return sides, nil
}

func revisionsOf(sides [2]diffSide) []report.Revision {
	var revisions []report.Revision
	for _, side := range sides {
		if r := side.revision; r != nil {
			revisions = append(revisions, report.Revision{Side: side.label, Name: r.Name, Commit: r.Commit, MergeBase: r.IsMergeBase})
		}
	}
	return revisions
}

// read returns the CRDs of the two sides.
func (f *diffFlags) read(run *checkRun, sides [2]diffSide, args []string) (old, next *diff.Set, err error) {
	reader := &history.Reader{Finder: run.finder, Progress: run.progress.of("Reading file"), AllowEmpty: run.flags.allowEmpty}
	defer func() { run.quoteOffDisk(reader.FromGit) }()
	if f.base != "" && f.render == "" {
		old, next, err = reader.CompareWorkTree(run.cmd.Context(), sides[0].revision, args)
	} else {
		oldFiles, oldErr := f.files(run, reader, sides[0])
		if oldErr != nil && f.render != "" {
			return nil, nil, oldErr
		}
		newFiles, newErr := f.files(run, reader, sides[1])
		if err := errors.Join(oldErr, newErr); err != nil {
			return nil, nil, err
		}
		old, next, err = diff.Read(oldFiles, newFiles, reader.Progress)
	}
	switch {
	case err != nil || len(old.Names()) > 0 || run.flags.allowEmpty:
	case len(next.Names()) == 0:
		err = cmp.Or(next.Unsupported(), old.Unsupported())
	case f.base == "":
		// Against nothing, every change is an addition, so a wrong path would pass for ever.
		err = cmp.Or(old.Unsupported(), fmt.Errorf("nothing to compare with: found no CRD in %s (--allow-empty makes this a success)", sides[0]))
	}
	return old, next, err
}

// files returns the manifests of one side.
func (f *diffFlags) files(run *checkRun, reader *history.Reader, side diffSide) ([]*manifest.File, error) {
	var piped *manifest.File
	switch {
	case f.render != "":
		text, err := renderSide(run.cmd.Context(), f.render, side)
		if err != nil {
			return nil, err
		}
		piped = manifest.FromBytes("<rendered "+side.label+">", text)
	case side.revision != nil:
		return reader.Files(run.cmd.Context(), side.revision, side.path)
	default:
		files, err := run.find(side.path)
		if err != nil || side.path != "-" {
			return files, err
		}
		piped = files[0]
	}
	// Both sides have the same templates, and a finding must quote the right one.
	prefix := ""
	if side.revision != nil {
		prefix = side.revision.Name + ":"
	} else if side.label == "old" {
		prefix = "old:"
	}
	files := piped.ByHelmSource(prefix)
	run.quoteOffDisk(files)
	return files, nil
}

// quoteOffDisk is quote for files whose lines are not those of a file in the work tree.
func (r *checkRun) quoteOffDisk(files []*manifest.File) {
	r.quote(files)
	for _, file := range files {
		r.offDisk[file.Name] = true
	}
}
