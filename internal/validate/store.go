package validate

import (
	"errors"
	"fmt"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Store is the objects that a cluster holds.
type Store struct {
	objects map[Identity]storedObject
	// first is where the first object is.
	first manifest.Origin
}

type storedObject struct {
	identity Identity
	copy     manifest.Copy
	load     func() (*manifest.Document, error)
}

// ReadStore reads the custom resources in the files. With an error, it still returns those that it could read.
func ReadStore(files []*manifest.File, crds *Catalog, progress manifest.Progress) (*Store, error) {
	objects, err := manifest.Map(files, progress, func(doc *manifest.Document) (storedObject, bool, error) {
		o := object{doc: doc, kind: crds.kindOf(doc)}
		stored := storedObject{o.identity(), manifest.Copy{Origin: doc.Origin, Name: o.title(), Digest: doc.Digest()}, doc.Reloader()}
		return stored, crds.isCustom(doc) && doc.Name != "", nil
	})
	errs := []error{err}
	s := &Store{objects: make(map[Identity]storedObject, len(objects))}
	for i, o := range objects {
		if i == 0 {
			s.first = o.copy.Origin
		}
		if first, ok := s.objects[o.identity]; !ok {
			s.objects[o.identity] = o
		} else if first.copy.Digest != o.copy.Digest {
			errs = append(errs, &manifest.Error{Position: o.copy.Position(".metadata.name"), Err: fmt.Errorf(
				"the stored %s differs from its copy at %s", o.copy.Name, first.copy.Position(".metadata.name"))})
		}
	}
	return s, errors.Join(errs...)
}

// Len returns the number of objects.
func (s *Store) Len() int { return len(s.objects) }

// formOf returns the stored form of an object at the object's version, or nil if it is new.
func (s *Store) formOf(o *object) (map[string]any, error) {
	if s == nil {
		return nil, nil
	}
	stored, ok := s.objects[o.identity()]
	if !ok {
		return nil, nil
	}
	doc, err := stored.load()
	if err != nil {
		return nil, err
	}
	if doc.APIVersion != o.doc.APIVersion && o.kind.webhook {
		return nil, &manifest.Error{Position: doc.Position(".apiVersion"), Err: fmt.Errorf(
			"only the conversion webhook can turn the stored %s into %s: get it from the cluster at that version", o.title(), o.doc.APIVersion)}
	}
	content, err := doc.Object()
	if err == nil {
		content["apiVersion"], content["kind"] = o.doc.APIVersion, o.doc.Kind
	}
	return content, err
}
