// Package proofs finds validation that a server accepts, but that cannot do what its author meant.
//
// Each rule has a file, and works in three steps. It reads the syntax of a CEL rule or a pattern for signs of its
// fault, which is cheap and spares nearly all of them the prover. It asks package prove for a proof, or for writes
// that the server's code confirms. Then it tries fixes until one passes the same test. Most of what could be proved
// is harmless, so each rule says beside its logic what it leaves alone.
//
// The package must not know about files or output formats.
package proofs

import (
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/schema"
)

// Checker checks the CRDs of one run, and remembers the answers that they share. It is safe for concurrent use.
type Checker struct {
	Server kube.Version
	// outcomes holds a function that gives the answers to each valueQuestion, and repairs the *repairedPattern of each pattern.
	outcomes, repairs sync.Map
}

// Result is what the proofs say of one CRD.
type Result struct {
	// Findings has one entry for each place. Merge makes one finding of those that share a cause.
	Findings []finding.Finding
	// Undecided counts the questions to which the prover had no answer. Nothing is reported for them.
	Undecided int
}

// Check looks at the served versions of a CRD, whose schemas a server must accept.
// locate returns the position of a path in the manifest.
func (c *Checker) Check(crd *apiextensionsv1.CustomResourceDefinition, locate func(path string) finding.Position) Result {
	var result Result
	var analysed []*analysis
	explained := map[string]bool{}
	for i := range crd.Spec.Versions {
		version := &crd.Spec.Versions[i]
		if !version.Served || schema.OfVersion(version) == nil {
			continue
		}
		twin := slices.IndexFunc(analysed, func(a *analysis) bool { return a.holdsFor(version) })
		if twin < 0 {
			a := newAnalysis(c, crd, version, explained)
			a.run()
			twin, analysed = len(analysed), append(analysed, a)
			result.Undecided += a.undecided
		}
		for _, f := range analysed[twin].findings {
			f.Source = fmt.Sprintf(".spec.versions[%d].schema.openAPIV3Schema%s", i, f.Source)
			f.CRD, f.Version, f.Position = crd.Name, version.Name, locate(f.Source)
			result.Findings = append(result.Findings, f)
		}
	}
	return result
}

// Merge makes one finding of those that share a cause, with the other places as related.
// It keeps the first, so it must be given each CRD's findings in the order that Check returned them.
func Merge(findings []finding.Finding) []finding.Finding {
	var merged []finding.Finding
	firsts := map[string]int{}
	for _, f := range findings {
		i, seen := firsts[f.Fingerprint]
		if !seen {
			firsts[f.Fingerprint], merged = len(merged), append(merged, f)
			continue
		}
		place := finding.Place{Position: f.Position, CRD: f.CRD, Version: f.Version, Path: f.Path, Source: f.Source}
		first := &merged[i]
		isFirst := f.CRD == first.CRD && f.Source == first.Source
		if !isFirst && !slices.Contains(first.Related, place) {
			first.Related = append(first.Related, place)
		}
	}
	return merged
}
