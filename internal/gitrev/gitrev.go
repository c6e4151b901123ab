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
	"slices"
	"strings"
)

// Revision is one commit, or the empty state before a repository's first commit.
type Revision struct {
	// Name is the user's name for it.
	Name string
	// Commit is its full id. It is "" for the empty state.
	Commit string
	// IsMergeBase is set if Commit is not the one that Name stands for, but the point at which HEAD parted from that.
	IsMergeBase bool
	// top is the root of the work tree, and here is the working directory. Neither has symbolic links.
	top, here string
}

// IsEmpty reports whether this is the state before the first commit, which has no files.
func (r *Revision) IsEmpty() bool { return r.Commit == "" }

// Resolve returns the commit that a name stands for.
func Resolve(ctx context.Context, name string) (*Revision, error) {
	r, err := open(ctx, name)
	if err != nil {
		return nil, err
	}
	return r, r.resolve(ctx)
}

// Base returns what the work tree is to be compared with. A tag marks a release, so it stands for itself, on whatever
// branch it is. Any other name stands for the commit at which HEAD parted from it, so that later work there does not count.
func Base(ctx context.Context, name string) (*Revision, error) {
	r, err := open(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := r.resolve(ctx); err != nil {
		if r.awaitsFirstCommit(ctx) {
			return r, nil
		}
		return nil, err
	}
	if r.isTag(ctx) || !r.headExists(ctx) {
		return r, nil
	}
	mergeBase, err := r.line(ctx, "merge-base", r.Commit, "HEAD")
	if err != nil {
		return nil, r.explain(ctx, fmt.Sprintf("%q and HEAD have no commit in common", name), "to compare with that commit itself, name it as REVISION:PATH")
	}
	r.Commit, r.IsMergeBase = mergeBase, mergeBase != r.Commit
	return r, nil
}

// open finds the repository around the working directory.
func open(ctx context.Context, name string) (*Revision, error) {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return nil, err
	}
	r := &Revision{Name: name, top: here, here: here}
	top, err := r.line(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		if bare, _ := r.line(ctx, "rev-parse", "--is-bare-repository"); bare == "true" {
			return r, nil
		}
		return nil, err
	}
	r.top, err = filepath.EvalSymlinks(top)
	return r, err
}

func (r *Revision) resolve(ctx context.Context) error {
	// The suffix goes on in a second step, because a revision such as ":/text" would swallow it.
	object, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", r.Name)
	if err == nil && !strings.HasPrefix(object, "^") {
		object, err = r.line(ctx, "rev-parse", "--verify", "--quiet", object+"^{commit}")
	}
	if err != nil || strings.HasPrefix(object, "^") {
		return r.explain(ctx, fmt.Sprintf("git knows no commit %q", r.Name), "fetch it first, or check its spelling")
	}
	r.Commit = object
	return nil
}

// isTag follows git, which prefers a tag to a branch of the same name.
func (r *Revision) isTag(ctx context.Context) bool {
	return slices.ContainsFunc([]string{r.Name, "refs/" + r.Name, "refs/tags/" + r.Name}, func(ref string) bool {
		if !strings.HasPrefix(ref, "refs/tags/") {
			return false
		}
		_, err := r.line(ctx, "show-ref", "--verify", "--quiet", ref)
		return err == nil
	})
}

func (r *Revision) headExists(ctx context.Context) bool {
	_, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	return err == nil
}

// awaitsFirstCommit reports whether the name is unknown only because nothing has been committed yet.
func (r *Revision) awaitsFirstCommit(ctx context.Context) bool {
	anyRef, err := r.line(ctx, "for-each-ref", "--count=1")
	return err == nil && !r.headExists(ctx) && (r.Name == "HEAD" || anyRef == "")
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
