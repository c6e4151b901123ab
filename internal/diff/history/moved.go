package history

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/gitrev"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// addMoved adds to old the CRDs that only seem to be new, because the base has them outside the paths that were read.
func (r *Reader) addMoved(ctx context.Context, base *gitrev.Revision, old, next *diff.Set) error {
	seemNew := slices.DeleteFunc(next.Names(), old.Has)
	if len(seemNew) == 0 {
		return nil
	}
	departed, err := r.departed(ctx, base, seemNew)
	if err != nil {
		return err
	}
	departed = slices.DeleteFunc(departed, func(d *manifest.Document) bool { return old.Has(d.Name) })
	// If the paths held nothing at the base, whole directories have moved. A CRD of theirs that did not arrive is removed.
	movedDirs := map[string]bool{}
	for _, d := range departed {
		if next.Has(d.Name) && len(old.Names()) == 0 {
			movedDirs[path.Dir(d.File.Name)] = true
		}
	}
	return old.Add(slices.DeleteFunc(departed, func(d *manifest.Document) bool {
		return !next.Has(d.Name) && !movedDirs[path.Dir(d.File.Name)]
	}))
}

// departed searches the base's directories that mention one of the names. It returns their CRDs that are no longer in
// the same file today. A copy that is still in its place, such as one in test data, is not where a CRD came from.
func (r *Reader) departed(ctx context.Context, base *gitrev.Revision, names []string) ([]*manifest.Document, error) {
	matches, err := base.Containing(ctx, names, manifest.Extensions)
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, match := range matches {
		if !slices.Contains(dirs, path.Dir(match)) {
			dirs = append(dirs, path.Dir(match))
		}
	}
	files, _, err := r.files(ctx, base, dirs, func(name string) bool { return manifest.IsManifestName(name) && slices.Contains(dirs, path.Dir(name)) })
	if err != nil {
		return nil, err
	}
	var departed []*manifest.Document
	for _, file := range files {
		crds := crdsIn(file)
		if len(crds) == 0 {
			continue
		}
		onDisk, _ := manifest.Finder{}.Find(strings.TrimPrefix(file.Name, base.Name+":")) // A file that is gone holds no CRD.
		remaining := map[string]bool{}
		for _, d := range crdsIn(onDisk...) {
			remaining[d.Name] = true
		}
		departed = append(departed, slices.DeleteFunc(crds, func(d *manifest.Document) bool { return remaining[d.Name] })...)
	}
	return departed, nil
}

// crdsIn reads files that the user did not name, so one that does not parse, such as a Helm template, is no error.
func crdsIn(files ...*manifest.File) []*manifest.Document {
	crds, _ := manifest.Map(files, nil, func(d *manifest.Document) (*manifest.Document, bool, error) { return d, d.IsCRD(), nil })
	return crds
}
