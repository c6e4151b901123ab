package diff

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Set holds CRDs by name.
type Set map[string]*Entry

// Entry is a CRD that is decoded only if it turns out to have changed.
type Entry struct {
	*manifest.Document
	// webhookPatch is set if a kustomize patch beside the CRD gives it a conversion webhook, as kubebuilder's layout does.
	webhookPatch bool
}

func isWebhookPatch(d *manifest.Document) bool {
	return d.Kind == "CustomResourceDefinition" && !d.IsCRD() && bytes.Contains(d.JSON, []byte(`"strategy":"Webhook"`))
}

// Read returns the CRDs in two lists of files. A file that both have, under whatever name, is parsed once.
func Read(oldFiles, newFiles []*manifest.File, progress manifest.Progress) (old, next Set, err error) {
	newSums, oldSums := checksums(newFiles), checksums(oldFiles)
	twins := map[[sha256.Size]byte]*manifest.File{}
	for i, sum := range slices.Backward(newSums) {
		if sum != nil {
			twins[*sum] = newFiles[i]
		}
	}
	shared := map[*manifest.File]bool{}
	toParse := slices.Clone(newFiles)
	for i, sum := range oldSums {
		if sum != nil && twins[*sum] != nil {
			shared[twins[*sum]] = true
		} else {
			toParse = append(toParse, oldFiles[i])
		}
	}
	docs, readErr := manifest.Map(toParse, progress, func(d *manifest.Document) (*manifest.Document, bool, error) {
		return d, d.IsCRD() || isWebhookPatch(d), nil
	})

	isNew := map[*manifest.File]bool{}
	for _, file := range newFiles {
		isNew[file] = true
	}
	var oldDocs, newDocs []*manifest.Document
	for _, d := range docs {
		if isNew[d.File] {
			newDocs = append(newDocs, d)
		}
		if !isNew[d.File] || shared[d.File] {
			oldDocs = append(oldDocs, d)
		}
	}
	old, oldErr := newSet(oldDocs)
	next, newErr := newSet(newDocs)
	if oldErr != nil && newErr != nil && oldErr.Error() == newErr.Error() {
		oldErr = nil
	}
	return old, next, errors.Join(readErr, oldErr, newErr)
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

func newSet(docs []*manifest.Document) (Set, error) {
	patched := map[string]bool{}
	docs = slices.DeleteFunc(docs, func(d *manifest.Document) bool {
		isPatch := isWebhookPatch(d)
		patched[d.Name] = patched[d.Name] || isPatch
		return isPatch
	})
	docs, err := manifest.Distinct(docs, func(d *manifest.Document) manifest.Copy {
		return manifest.Copy{Origin: d.Origin, Name: d.Name, Digest: d.Digest()}
	})
	set := make(Set, len(docs))
	for _, d := range docs {
		if d.Name == "" {
			err = errors.Join(err, &manifest.Error{Position: d.Position(".metadata"), Err: errors.New("this CRD has no metadata.name, by which to find its other version")})
		}
		set[d.Name] = &Entry{d, patched[d.Name]}
	}
	return set, err
}

// pair is the two sides of a CRD that has changed. Either may be nil. Their definitions have the server's defaults.
type pair struct {
	old, next    *manifest.CRD
	webhookPatch bool
	server       kube.Version
	changes      []*change
	shapes       map[*version]*canonical.Node
}

// newPair returns nil if the spec has not changed. Labels and annotations mean nothing to the users of a CRD.
func newPair(old, next *Entry) (*pair, error) {
	if old != nil && next != nil && old.APIVersion == next.APIVersion && bytes.Equal(old.Member("spec"), next.Member("spec")) {
		return nil, nil
	}
	p := &pair{webhookPatch: next != nil && next.webhookPatch, shapes: map[*version]*canonical.Node{}}
	var oldErr, newErr error
	p.old, oldErr = decode(old)
	p.next, newErr = decode(next)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	return p, nil
}

func decode(d *Entry) (*manifest.CRD, error) {
	if d == nil {
		return nil, nil
	}
	crd, err := d.CRD()
	if err != nil {
		return nil, err
	}
	crd.Def = kube.DefaultedCRD(crd.Def)
	return crd, nil
}
