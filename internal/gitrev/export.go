package gitrev

import (
	"context"
	"os"
	"path/filepath"
)

// Export writes the whole tree into an empty directory, as a checkout would.
// It returns the place there of a directory of the revision, which is spelled as for Lookup.
func (r *Revision) Export(ctx context.Context, dir, inside string) (string, error) {
	below, err := r.Lookup(ctx, inside)
	if err != nil {
		return "", err
	}
	// git runs at the top of the work tree, where a relative path would mean another place.
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	tree := filepath.Join(dir, "tree")
	for _, args := range [][]string{{"read-tree", r.Commit}, {"checkout-index", "--all", "--prefix=" + filepath.ToSlash(tree) + "/"}} {
		// A split index would put its other half into the repository, and a sparse checkout would leave files out.
		cmd := r.command(ctx, append([]string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}, args...)...)
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(dir, "index"))
		if _, err := output(cmd); err != nil {
			return "", err
		}
	}
	return filepath.Join(tree, filepath.FromSlash(below)), nil
}
