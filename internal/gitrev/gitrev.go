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

// Path returns the name in the repository of a path on disk, which need not exist any more.
func (r *Revision) Path(onDisk string) (string, error) {
	absolute := onDisk
	if !filepath.IsAbs(absolute) {
		absolute = filepath.Join(r.here, onDisk)
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = resolved
	}
	relative, err := filepath.Rel(r.top, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s is outside the repository %s", onDisk, r.top)
	}
	for dir := absolute; len(dir) > len(r.top); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return "", fmt.Errorf("%s belongs to another repository: run the command in %s", onDisk, dir)
		}
	}
	return filepath.ToSlash(relative), nil
}

// OnDisk is the reverse of Path. Its result is relative to the working directory.
func (r *Revision) OnDisk(path string) string {
	absolute := filepath.Join(r.top, filepath.FromSlash(path))
	if relative, err := filepath.Rel(r.here, absolute); err == nil {
		return relative
	}
	return absolute
}

// Export writes the whole tree into an empty directory, as a checkout would.
// It returns the place there of the working directory.
func (r *Revision) Export(ctx context.Context, dir string) (string, error) {
	tree := filepath.Join(dir, "tree")
	for _, args := range [][]string{{"read-tree", r.commit}, {"checkout-index", "--all", "--prefix=" + filepath.ToSlash(tree) + "/"}} {
		// A split index would put its other half into the repository, and a sparse checkout would leave files out.
		cmd := r.command(ctx, append([]string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}, args...)...)
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(dir, "index"))
		if _, err := output(cmd); err != nil {
			return "", err
		}
	}
	below, err := filepath.Rel(r.top, r.here)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(tree, below)); err != nil {
		return "", fmt.Errorf("%s has no directory %s: run the command from one that both revisions have", r.Name, below)
	}
	return filepath.Join(tree, below), nil
}
