// Package lint says whether a cluster would accept and serve a set of CRDs.
//
// Each rule has a file. A rule looks either at one CRD, as a subject, or at the names of all CRDs, as members.
// A subject is dropped once it is checked, so that memory does not grow with the input. What the server does
// is for package kube to know; this package finds the line at fault and words the advice.
package lint

import (
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{
	InvalidCRD, NameConflict, NameConflictOnUpdate,
	BuiltinName, AmbiguousName, TooLargeForApply, UndeletableObjects, DeadPath, Unsatisfiable, UndeclaredRequired,
	NoServedVersion, IgnoredField, UnknownFormat, DuplicateKey,
}

// crdChecks look at a CRD as a whole, and schemaChecks at each node of its schemas.
var (
	crdChecks = []func(*subject){
		checkValidity, checkStoredSize, checkApplySize, checkUndeletable, checkPaths, checkServed,
	}
	schemaChecks = []func(*subject, *schemaNode){checkSatisfiable, checkRequired, checkFormat}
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
		member   *member
		findings []finding.Finding
	}
	results, err := manifest.Map(files, opts.Progress, func(doc *manifest.Document) (result, bool, error) {
		if !doc.IsCRD() {
			return result{}, false, nil
		}
		s, err := checkDocument(doc, opts)
		r := result{copy: manifest.Copy{Origin: doc.Origin, Name: doc.Name, Digest: doc.Digest()}, findings: s.placed()}
		if s.crd != nil {
			origin := doc.Origin // A method value of doc might keep its content alive.
			r.member = newMember(s.crd, origin.Position)
		}
		return r, true, err
	})
	results, copyErr := manifest.Distinct(results, func(r result) manifest.Copy { return r.copy })
	var members []*member
	for _, r := range results {
		if findings = append(findings, r.findings...); r.member != nil {
			members = append(members, r.member)
		}
	}
	findings = append(findings, checkNames(members, opts.Installed)...)
	finding.Sort(findings)
	return findings, len(results), errors.Join(err, copyErr)
}

func checkDocument(doc *manifest.Document, opts Options) (s *subject, err error) {
	s = &subject{doc: doc, server: opts.Server, findings: DuplicateKeys(doc)}
	if s.crd = decode(s); s.crd == nil {
		return s, nil
	}
	s.installed, err = opts.Installed.definition(doc.Name, s.abridged)
	for _, run := range crdChecks {
		run(s)
	}
	s.walkSchemas(func(n *schemaNode) {
		for _, run := range schemaChecks {
			run(s, n)
		}
	})
	return s, err
}

// Locator returns the place that stands for a path in a CRD, such as ".spec.names.shortNames[0]".
type Locator func(crd *apiextensionsv1.CustomResourceDefinition, path string) finding.Position

// NameRules lists the rules that Names runs.
var NameRules = []finding.Rule{NameConflict, NameConflictOnUpdate, BuiltinName, AmbiguousName}

// Names checks only the names of CRDs that are in memory, as for a fresh cluster. The findings are sorted.
func Names(crds []*apiextensionsv1.CustomResourceDefinition, locate Locator) []finding.Finding {
	var members []*member
	for _, crd := range crds {
		members = append(members, newMember(crd, func(path string) finding.Position { return locate(crd, path) }))
	}
	findings := checkNames(members, nil)
	finding.Sort(findings)
	return findings
}

func checkNames(members []*member, cluster *Cluster) []finding.Finding {
	set := newNameSet(members, cluster)
	return slices.Concat(checkConflicts(set), checkOwnShortNames(set), checkKubectlNames(set))
}
