// Package models stands in for the library functions whose bodies are not loaded: strings, collections, hashes,
// the Kubernetes clients, and the helpers that a project describes.
//
// A model says what a function does, in the terms of package interp. It must not guess what a project means by
// calling it. A function without a model makes its result unknown, which is always safe.
package models

import (
	"slices"

	"github.com/namesake/namesake/internal/scan/interp"
)

// A model stands in for a function whose body is not run. It returns nil to decline.
type model func(m *interp.Machine, in interp.Invocation) interp.Value

// A registry holds models by the full name of their function: path.Function or path.Type.Method.
type registry map[string]model

func (r registry) add(do model, names ...string) {
	for _, name := range names {
		r[name] = do
	}
}

// families model the functions that are known by their signature or the form of their name.
var families = []model{deepCopy, accessor, applyConfiguration, client, checksum, byShape}

// New returns all the models, and those of the helpers that a project has described. Check the helpers first.
func New(helpers []Helper) interp.Library {
	byName := registry{}
	byName.addCollections()
	byName.addSets()
	byName.addStrings()
	byName.addGenerated()
	byName.addKubernetes()
	byName.addErrors()
	byName.addConditions()
	described := map[string]*Helper{}
	for _, h := range slices.Concat(libraryHelpers, helpers) {
		described[h.Func] = &h
	}
	return interp.Library{
		Replace: func(m *interp.Machine, in interp.Invocation) interp.Value {
			if h := described[in.Name]; h != nil {
				return callHelper(m, h, in)
			}
			return generatedHelper(m, in)
		},
		Call: func(m *interp.Machine, in interp.Invocation) interp.Value {
			if do := byName[in.Name]; do != nil {
				if v := do(m, in); v != nil {
					return v
				}
			}
			for _, do := range families {
				if v := do(m, in); v != nil {
					return v
				}
			}
			return nil
		},
	}
}
