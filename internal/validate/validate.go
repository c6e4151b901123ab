// Package validate says whether the server would accept custom resources, and whether the names in built-in objects can work.
//
// The steps and their order are package admission's. This package pairs each object with its CRD and its stored
// form, and finds the line at fault. Each rule has a file.
package validate

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{
	InvalidObject, UnknownField, MissingCRD, InvalidStatus, UnqualifiedFinalizer, DuplicateFinalizer, DuplicateObject,
	ServerWarning, NoStoredObject, SkippedPolicy, UnusableName, EncryptedObject, UnsubstitutedVariable, lint.DuplicateKey,
}

// Options describe the cluster.
type Options struct {
	CRDs *Catalog
	// Stored may be nil. An object that it holds is checked as an update, and any other as a create.
	Stored   *Store
	Progress manifest.Progress
}

// SkipReason says why a document was not checked against a CRD.
type SkipReason string

// The reasons. Scripts read these words.
const (
	// BuiltIn objects have only their names checked.
	BuiltIn     SkipReason = "built-in"
	NoCRD       SkipReason = "missing-crd"
	Kustomize   SkipReason = "kustomize"
	Encrypted   SkipReason = "encrypted"
	NotAnObject SkipReason = "not-an-object"
)

// Result is the outcome for a set of files.
type Result struct {
	// Findings are sorted. Merge makes them fewer.
	Findings []finding.Finding
	// Checked counts the custom resources that were checked against a CRD, and Skipped the other documents.
	Checked int
	Skipped map[SkipReason]int
	// aboutKind has the fingerprints of the findings that hold for all objects of a kind and version.
	aboutKind map[string]bool
}

// Files checks the objects in the files. With an error, it still returns the result for what it could check.
func Files(files []*manifest.File, opts Options) (*Result, error) {
	patches := kustomizePatches(files)
	outcomes, err := manifest.Map(files, opts.Progress, func(doc *manifest.Document) (*outcome, bool, error) {
		o := &object{doc: doc, kind: opts.CRDs.kindOf(doc)}
		var err error
		switch {
		case isKustomization(doc) || patches[doc.File.Name]:
			o.skipped = Kustomize
		case isEncrypted(doc.Kind):
			o.skipped = Encrypted
			o.addForKind(EncryptedObject.At(doc.Position(".kind"), "the whole document is encrypted, and was not checked", decryptHelp))
		case opts.CRDs.isCustom(doc):
			o.origin, o.id, o.crd = doc.Origin, o.identity(), o.crdName()
			err = o.check(opts)
		case doc.APIVersion == "" || doc.Kind == "":
			o.skipped = NotAnObject
		default:
			o.skipped = BuiltIn
			err = checkBuiltinNames(o, opts.CRDs.server)
		}
		return new(o.outcome), err == nil, err
	})
	r := &Result{Skipped: map[SkipReason]int{}, aboutKind: map[string]bool{}}
	var custom []*outcome
	for _, o := range outcomes {
		r.Findings = append(r.Findings, o.findings...)
		if o.skipped == "" {
			r.Checked++
		} else {
			r.Skipped[o.skipped]++
		}
		if o.aboutKind != "" {
			r.aboutKind[o.aboutKind] = true
		}
		if o.crd != "" {
			custom = append(custom, o)
		}
	}
	r.Findings = append(r.Findings, checkDuplicates(custom)...)
	r.Findings = append(r.Findings, checkMatched(custom, opts.Stored)...)
	r.Findings = append(r.Findings, opts.CRDs.policies.skipped...)
	finding.Sort(r.Findings)
	return r, err
}
