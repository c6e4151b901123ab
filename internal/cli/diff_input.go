package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/gitrev"
	"github.com/namesake/namesake/internal/yaml/manifest"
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
