package gitrev

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Export writes the whole tree into an empty directory, as a checkout would.
// It returns the place there of the working directory.
func (r *Revision) Export(ctx context.Context, dir string) (string, error) {
	// git runs at the top of the work tree, where a relative path would mean another place.
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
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
