// Package crdtest runs manifests as test cases for CRDs, says which CEL rules no case has tried, and writes cases for those.
//
// In one file, the first write of an object is a create, and each later one replaces what is stored. Comments above a
// document say what is expected. The package asks validate for the server's answers, and prove for new cases.
package crdtest

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/validate"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{TestFailed, AccidentalRefusal, UntestedRule}

// Result is the outcome of some test files.
type Result struct {
	Findings []finding.Finding
	// Cases counts the writes that were checked.
	Cases int
}

// Run runs each file on an empty cluster, and marks in coverage, unless that is nil, the rules that refused a write.
// With an error, it still returns the result of the files that it could run.
func Run(files []*manifest.File, crds *validate.Catalog, coverage *Coverage) (Result, error) {
	results, errs := make([]Result, len(files)), make([]error, len(files))
	inParallel(len(files), func(i int) { results[i], errs[i] = runFile(files[i], crds, coverage) })
	var all Result
	for _, result := range results {
		all.Findings, all.Cases = append(all.Findings, result.Findings...), all.Cases+result.Cases
	}
	return all, errors.Join(errs...)
}

func inParallel(count int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // No function above fails.
}

func runFile(file *manifest.File, crds *validate.Catalog, coverage *Coverage) (Result, error) {
	steps, err := readSteps(file)
	if err != nil {
		return Result{}, err
	}
	if !slices.ContainsFunc(steps, func(s *step) bool { return !s.stored }) {
		return Result{}, &manifest.Error{Position: finding.Position{File: file.Name}, Err: errors.New("the file has no test case")}
	}
	var result Result
	cluster := &cluster{crds: crds, coverage: coverage, objects: map[validate.Identity]map[string]any{}}
	for _, s := range steps {
		answer, err := cluster.write(s)
		if err != nil {
			return result, err
		}
		if !s.stored {
			result.Cases++
			result.Findings = append(result.Findings, compare(s, answer)...)
			result.Findings = append(result.Findings, checkAccidentalRefusal(s, answer)...)
		}
	}
	return result, nil
}
