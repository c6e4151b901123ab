// Package lint says whether a cluster would accept and serve a set of CRDs.
//
// Each rule has a file. A rule looks either at one CRD, as a subject, or in package crdnames at the names of all.
// A subject is dropped once it is checked, so that memory does not grow with the input. What the server does
// is for package kube to know; this package finds the line at fault and words the advice.
package lint

import (
	"errors"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint/crdnames"
	"github.com/namesake/namesake/internal/lint/helmchart"
	"github.com/namesake/namesake/internal/lint/proofs"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Rules lists the rules of this package.
var Rules = append([]finding.Rule{
	InvalidCRD, crdnames.NameConflict, crdnames.NameConflictOnUpdate, crdnames.BuiltinName, crdnames.AmbiguousName,
	TooLargeForApply, UndeletableObjects, DeadPath, UndeclaredRequired,
	proofs.Unsatisfiable, proofs.DeadRule, proofs.RuleError, proofs.ImmutabilityBypass, proofs.LoosePattern,
	NoServedVersion, IgnoredField, UnknownFormat, DuplicateKey,
	EmptyObject, StatusWithoutSubresource, PlaceholderCABundle, SetOfObjects, OldestKubernetes, RefusedByNewer,
}, helmchart.Rules...)

// crdChecks look at a CRD as a whole, and schemaChecks at each node of its schemas.
var (
	crdChecks = []func(*subject){
		checkValidity, checkStoredSize, checkApplySize, checkUndeletable, checkPaths, checkServed, checkStatusSubresource, checkCABundle,
	}
	schemaChecks = []func(*subject, liveVersion, *schema.Node){checkSatisfiable, checkRequired, checkFormat, checkSet}
)

// Options describe the cluster.
type Options struct {
	Server kube.Version
	// Installed may be nil, for an empty cluster.
	Installed *Cluster
	Progress  manifest.Progress
}

// Result is what lint has to say about a set of files.
type Result struct {
	Findings []finding.Finding
	// Checked counts the CRDs, and Undecided the questions about them to which the prover had no answer.
	Checked, Undecided int
}

// Files checks the CRDs in the files. With an error, it still returns the findings in what it could read.
func Files(files []*manifest.File, opts Options) (Result, error) {
	prover := &proofs.Checker{Server: opts.Server}
	type result struct {
		copy     manifest.Copy
		names    *crdnames.CRD
		findings []finding.Finding
		proved   proofs.Result
	}
	inCharts, files, unreadable := helmchart.Check(files)
	results, err := manifest.Map(files, opts.Progress, func(doc *manifest.Document) (result, bool, error) {
		if !doc.IsCRD() {
			return result{}, false, nil
		}
		s, err := checkDocument(doc, opts)
		r := result{copy: manifest.Copy{Origin: doc.Origin, Name: doc.Name, Digest: doc.Digest()}, findings: s.merged()}
		if s.crd != nil {
			origin := doc.Origin // A method value of doc might keep its content alive.
			r.names = crdnames.NewCRD(s.crd, origin.Position)
			// What a server would do with a schema that it refuses is not worth proving.
			if !slices.ContainsFunc(r.findings, isRefusedSchema) {
				r.proved = prover.Check(s.crd, origin.Position)
			}
		}
		return r, true, err
	})
	results, copyErr := manifest.Distinct(results, func(r result) manifest.Copy { return r.copy })
	out := Result{Checked: len(results) + unreadable}
	var names []*crdnames.CRD
	var proved []finding.Finding
	for _, r := range results {
		out.Findings = append(out.Findings, r.findings...)
		proved = append(proved, r.proved.Findings...)
		out.Undecided += r.proved.Undecided
		if r.names != nil {
			names = append(names, r.names)
		}
	}
	out.Findings = slices.Concat(out.Findings, inCharts, proofs.Merge(proved), crdnames.Check(names, opts.Installed.crdNames()))
	finding.Sort(out.Findings)
	return out, errors.Join(err, copyErr)
}

func isRefusedSchema(f finding.Finding) bool {
	return f.Rule == InvalidCRD.ID && strings.Contains(f.Path, schemaKey)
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
		var empty []*schema.Node
		v.root.Walk(func(n *schema.Node) bool {
			for _, run := range schemaChecks {
				run(s, v, n)
			}
			if holdsNothing(n) {
				empty = append(empty, n)
			}
			return true
		})
		checkEmptyObjects(s, v, empty)
	}
	return s, err
}
