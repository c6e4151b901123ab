package diff

import (
	"crypto/sha256"
	"errors"
	"maps"
	"slices"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Set is one side of a comparison. Its CRDs are decoded only if they turn out to have changed.
type Set struct {
	// crds and xrds are by name.
	crds, xrds map[string]*manifest.Document
	// patchedWebhooks has the names of the CRDs to which a kustomization adds a conversion webhook.
	patchedWebhooks map[string]bool
}

// Names returns the names of the CRDs, in order.
func (s *Set) Names() []string { return slices.Sorted(maps.Keys(s.crds)) }

// Has reports whether the set has a CRD of this name.
func (s *Set) Has(name string) bool { return s.crds[name] != nil }

// Document returns the CRD of this name, or nil.
func (s *Set) Document(name string) *manifest.Document { return s.crds[name] }

// Add puts CRDs into the set. Copies among them that differ are an error.
func (s *Set) Add(crds []*manifest.Document) error {
	crds, err := manifest.Distinct(crds, func(d *manifest.Document) manifest.Copy {
		return manifest.Copy{Origin: d.Origin, Name: d.Name, Digest: d.Digest()}
	})
	for _, d := range crds {
		if d.Name == "" {
			err = errors.Join(err, &manifest.Error{Position: d.Position(".metadata"), Err: errors.New("this CRD has no metadata.name, by which to find its other version")})
		}
		s.crds[d.Name] = d
	}
	return err
}

// Read returns the CRDs in two lists of files. A file that both have, under whatever name, is parsed once.
func Read(oldFiles, newFiles []*manifest.File, progress manifest.Progress) (old, next *Set, err error) {
	twins := identicalFiles(oldFiles, newFiles)
	onlyOld := slices.DeleteFunc(slices.Clone(oldFiles), func(file *manifest.File) bool { return twins[file] != nil })
	docs, readErr := manifest.Map(slices.Concat(newFiles, onlyOld), progress, func(d *manifest.Document) (*manifest.Document, bool, error) {
		return d, d.IsCRD() || isXRD(d) || isWebhookPatch(d) || listsPatches(d), nil
	})
	byFile := map[*manifest.File][]*manifest.Document{}
	for _, d := range docs {
		byFile[d.File] = append(byFile[d.File], d)
	}
	for file, twin := range twins {
		byFile[file] = byFile[twin]
	}
	old, oldErr := newSet(oldFiles, byFile)
	next, newErr := newSet(newFiles, byFile)
	if oldErr != nil && newErr != nil && oldErr.Error() == newErr.Error() {
		oldErr = nil
	}
	return old, next, errors.Join(readErr, oldErr, newErr)
}

func newSet(files []*manifest.File, byFile map[*manifest.File][]*manifest.Document) (*Set, error) {
	set := &Set{crds: map[string]*manifest.Document{}, xrds: map[string]*manifest.Document{}, patchedWebhooks: patchedWebhooks(files, byFile)}
	var crds []*manifest.Document
	for _, file := range files {
		for _, d := range byFile[file] {
			if d.IsCRD() {
				crds = append(crds, d)
			} else if isXRD(d) {
				set.xrds[d.Name] = d
			}
		}
	}
	return set, set.Add(crds)
}

// identicalFiles returns, for each old file that has one, the first new file with the same content.
func identicalFiles(oldFiles, newFiles []*manifest.File) map[*manifest.File]*manifest.File {
	bySum := map[[sha256.Size]byte]*manifest.File{}
	for i, sum := range slices.Backward(checksums(newFiles)) {
		if sum != nil {
			bySum[*sum] = newFiles[i]
		}
	}
	twins := map[*manifest.File]*manifest.File{}
	for i, sum := range checksums(oldFiles) {
		if sum != nil && bySum[*sum] != nil {
			twins[oldFiles[i]] = bySum[*sum]
		}
	}
	return twins
}

// checksums has nil for a file that cannot be read. Parsing it will say why.
func checksums(files []*manifest.File) []*[sha256.Size]byte {
	sums := make([]*[sha256.Size]byte, len(files))
	_ = inParallel(len(files), func(i int) error {
		data, err := files[i].Bytes()
		if err == nil {
			sums[i] = new(sha256.Sum256(data))
		}
		return err
	})
	return sums
}
