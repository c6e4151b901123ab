// Package gitrev reads an earlier state of the git repository around the working directory.
//
// It runs the user's git, and never writes to the work tree, the index or the repository. Users' text reaches
// git only where it cannot be taken for an option or a pattern. The package must not know what the files hold.
package gitrev

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Revision is one commit.
type Revision struct {
	// Name is the user's name for it.
	Name string
	// top is the root of the work tree, and here is the working directory. Neither has symbolic links.
	top, here string
	commit    string
}

// MergeBase returns the commit at which HEAD parted from ref, so that later work on ref does not count.
func MergeBase(ctx context.Context, ref string) (*Revision, error) {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return nil, err
	}
	r := &Revision{Name: ref, top: here, here: here}
	top, err := r.line(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	if r.top, err = filepath.EvalSymlinks(top); err != nil {
		return nil, err
	}
	// The suffix goes on in a second step, because a revision such as ":/text" would swallow it.
	object, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref)
	if err == nil && !strings.HasPrefix(object, "^") {
		object, err = r.line(ctx, "rev-parse", "--verify", "--quiet", object+"^{commit}")
	}
	if err != nil || strings.HasPrefix(object, "^") {
		return nil, r.explain(ctx, fmt.Sprintf("git knows no commit %q", ref), "fetch it first, or check its spelling")
	}
	if r.commit, err = r.line(ctx, "merge-base", object, "HEAD"); err != nil {
		return nil, r.explain(ctx, fmt.Sprintf("%q and HEAD have no commit in common", ref), "to compare unrelated trees, check both out and name them as OLD and NEW")
	}
	return r, nil
}

func (r *Revision) explain(ctx context.Context, problem, advice string) error {
	if shallow, _ := r.line(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return fmt.Errorf("%s, and this is a shallow clone\n"+
			`fetch the history with "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'", or give actions/checkout "fetch-depth: 0"`, problem)
	}
	return fmt.Errorf("%s: %s", problem, advice)
}

func (r *Revision) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs"}, args...)...)
	cmd.Dir = r.top
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return out, fmt.Errorf("git: %s", bytes.TrimPrefix(bytes.TrimSpace(exit.Stderr), []byte("fatal: ")))
	}
	return out, err
}

func (r *Revision) line(ctx context.Context, args ...string) (string, error) {
	out, err := output(r.command(ctx, args...))
	return strings.TrimSuffix(string(out), "\n"), err
}
