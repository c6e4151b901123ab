package manifest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"
)

// CRD is a CustomResourceDefinition from a file.
type CRD struct {
	Origin
	// Def is the CRD as written: it has no defaults, and may be invalid.
	Def *apiextensionsv1.CustomResourceDefinition
	// Digest is equal for copies that differ only in layout, comments and the order of keys.
	Digest [sha256.Size]byte
}

// IsCRD reports whether the document is a CustomResourceDefinition of any API version, and not a
// kustomize patch for one.
func (d *Document) IsCRD() bool {
	if d.Kind != "CustomResourceDefinition" {
		return false
	}
	// A mistyped apiVersion is still meant as a CRD; a kind of that name in someone's own group is not.
	if group, _, ok := strings.Cut(d.APIVersion, "/"); ok && !strings.HasPrefix(group, "apiext") {
		return false
	}
	return !d.isPatch()
}

// isPatch recognises a patch by what it lacks. A CRD whose spec is misspelt or misindented lacks the same,
// but has other keys at the top.
func (d *Document) isPatch() bool {
	identifying, other := 0, 0
	for key, value := range members(d.JSON) {
		switch string(key) {
		case "$patch":
			return true
		case "apiVersion", "kind", "metadata", "status":
		case "spec":
			for key, value := range members(value) {
				switch string(key) {
				case "group":
					identifying++
				case "names":
					for key := range members(value) {
						if string(key) == "kind" || string(key) == "plural" {
							identifying++
						}
					}
				case "scope", "versions":
					other++
				}
			}
		default:
			return false
		}
	}
	return identifying == 0 || identifying+other == 1
}

// Digest is equal for documents that differ only in layout, comments and the order of keys.
func (d *Document) Digest() [sha256.Size]byte { return sha256.Sum256(d.JSON) }

// CRD decodes a document for which IsCRD holds. It ignores unknown fields: Faults lists those.
func (d *Document) CRD() (*CRD, error) {
	if want := apiextensionsv1.SchemeGroupVersion.String(); d.APIVersion != want {
		return nil, &Error{d.Position(".apiVersion"), fmt.Errorf("CRD %s has apiVersion %q; servers since 1.22 take only %s", d.Name, d.APIVersion, want)}
	}
	def := &apiextensionsv1.CustomResourceDefinition{}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(d.JSON, def); err != nil {
		for _, fault := range d.Faults() {
			if fault.Kind == WrongType {
				return nil, &Error{d.Position(fault.Path), fmt.Errorf("CRD %s: %s", d.Name, fault.Message)}
			}
		}
		return nil, &Error{d.Position(""), fmt.Errorf("CRD %s: %w", d.Name, err)}
	}
	return &CRD{Origin: d.Origin, Def: def, Digest: d.Digest()}, nil
}

// ReadCRDs returns the CRDs in the files, in order, and skips other documents. Identical copies count once, and
// differing copies are an error. With an error, it still returns the CRDs that it could read.
func ReadCRDs(files []*File, progress Progress) ([]*CRD, error) {
	crds, err := Map(files, progress, func(d *Document) (*CRD, bool, error) {
		if !d.IsCRD() {
			return nil, false, nil
		}
		crd, err := d.CRD()
		return crd, err == nil, err
	})
	crds, copyErr := Distinct(crds, func(c *CRD) Copy { return Copy{c.Origin, c.Def.Name, c.Digest} })
	return crds, errors.Join(err, copyErr)
}

// Copy is what Distinct needs to know of a CRD.
type Copy struct {
	Origin
	Name   string
	Digest [sha256.Size]byte
}

// Distinct keeps the first of the items that stand for one CRD. Its error names each copy that differs from the first.
func Distinct[T any](items []T, identify func(T) Copy) ([]T, error) {
	var kept []T
	var errs []error
	firsts := make(map[string]Copy, len(items))
	for _, item := range items {
		c := identify(item)
		first, seen := firsts[c.Name]
		switch {
		case !seen || c.Name == "":
			firsts[c.Name], kept = c, append(kept, item)
		case first.Digest != c.Digest:
			errs = append(errs, &Error{c.Position(".metadata.name"), fmt.Errorf(
				"CRD %s differs from its copy at %s: name only one of them, or leave one out with --exclude", c.Name, first.Position(".metadata.name"))})
		}
	}
	return kept, errors.Join(errs...)
}
