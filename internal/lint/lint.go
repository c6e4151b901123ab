// Package lint says whether a cluster would accept and serve a set of CRDs.
//
// Each rule has a file. A rule looks either at one CRD, as a subject, or in package crdnames at the names of all.
// A subject is dropped once it is checked, so that memory does not grow with the input. What the server does
// is for package kube to know; this package finds the line at fault and words the advice.
package lint

import (
	"errors"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint/crdnames"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{
	InvalidCRD, crdnames.NameConflict, crdnames.NameConflictOnUpdate, crdnames.BuiltinName, crdnames.AmbiguousName,
	TooLargeForApply, UndeletableObjects, DeadPath, Unsatisfiable, UndeclaredRequired,
	NoServedVersion, IgnoredField, UnknownFormat, DuplicateKey,
}

// crdChecks look at a CRD as a whole, and schemaChecks at each node of its schemas.
var (
	crdChecks = []func(*subject){
		checkValidity, checkStoredSize, checkApplySize, checkUndeletable, checkPaths, checkServed,
	}
	schemaChecks = []func(*subject, liveVersion, *schema.Node){checkSatisfiable, checkRequired, checkFormat}
)

// Options describe the cluster.
type Options struct {
	Server kube.Version
	// Installed may be nil, for an empty cluster.
	Installed *Cluster
	Progress  manifest.Progress
}

// Files checks the CRDs in the files, and counts them. With an error, it still returns the findings in what it could read.
func Files(files []*manifest.File, opts Options) (findings []finding.Finding, checked int, err error) {
	type result struct {
		copy     manifest.Copy
		names    *crdnames.CRD
		findings []finding.Finding
	}
	results, err := manifest.Map(files, opts.Progress, func(doc *manifest.Document) (result, bool, error) {
		if !doc.IsCRD() {
			return result{}, false, nil
		}
		s, err := checkDocument(doc, opts)
		r := result{copy: manifest.Copy{Origin: doc.Origin, Name: doc.Name, Digest: doc.Digest()}, findings: s.merged()}
		if s.crd != nil {
			origin := doc.Origin // A method value of doc might keep its content alive.
			r.names = crdnames.NewCRD(s.crd, origin.Position)
		}
		return r, true, err
	})
	results, copyErr := manifest.Distinct(results, func(r result) manifest.Copy { return r.copy })
	var names []*crdnames.CRD
	for _, r := range results {
		findings = append(findings, r.findings...)
		if r.names != nil {
			names = append(names, r.names)
		}
	}
	findings = append(findings, crdnames.Check(names, opts.Installed.crdNames())...)
	finding.Sort(findings)
	return findings, len(results), errors.Join(err, copyErr)
}

func checkDocument(doc *manifest.Document, opts Options) (s *subject, err error) {
	s = &subject{doc: doc, server: opts.Server}
	s.crd = decode(s)
	checkDuplicateKeys(s)
	if s.crd == nil {
		return s, nil
	}
	s.installed, err = opts.Installed.definition(doc.Name, s.abridged)
	for _, run := range crdChecks {
		run(s)
	}
	for _, v := range s.servedVersions() {
		v.root.Walk(func(n *schema.Node) bool {
			for _, run := range schemaChecks {
				run(s, v, n)
			}
			return true
		})
	}
	return s, err
}
