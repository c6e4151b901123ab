// Package scan compares the names that a controller derives with the markers and schemas of its kinds.
//
// Below it, load reads the code and derive finds the names. This package asks the solver which of them admission already
// makes sure of, and proposes markers for the rest: a refusal for what is certain, and a warning for a guess. It does
// no arithmetic on names itself, and knows nothing of SSA.
package scan

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/scan/models"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{UndeclaredName, ContradictedMarker, EmptyNamePart, InvalidKey, FinalizerLacksDomain, UnmatchedMarker, UnknownName, AffectedSample}

// Options say what to scan, and how.
type Options struct {
	// Tags are build tags for the controller's code.
	Tags    []string
	Helpers []models.Helper
	// Excludes reports whether to leave out what is found in a file. It may be nil.
	Excludes func(file string) bool
	// Accepts reports whether the project has decided to live with a finding. No marker is proposed for its name. It may be nil.
	Accepts func(finding.Finding) bool
	Solve   solve.Options
	// Write inserts the proposed markers. The findings are then those that remain.
	Write bool
	// Traces reports whether the names at a place should get a trace. It may be nil.
	Traces func(finding.Position) bool
}

// Result is the outcome of a scan.
type Result struct {
	// Checked counts the versions of kinds that the code defines or imports from its own project.
	Checked  int
	Names    []derive.Name
	Findings []finding.Finding
	// Additions are the markers to paste or, with Options.Write, those that were inserted.
	Additions []Addition
	// Exceptions are the names that are still open after Options.Write.
	Exceptions []Exception
	// Before and After are the project's CRDs with the declarations that they had, and with the Additions too.
	Before, After []solve.Input

	unknowns  []derive.Unknown
	summaries []summary
}

// Packages scans the Go packages that the patterns name, from the working directory.
func Packages(ctx context.Context, patterns []string, options Options) (*Result, error) {
	program, err := load.Load(ctx, ".", options.Tags, patterns)
	if err != nil {
		return nil, err
	}
	found, err := derive.Find(ctx, program, derive.Options{Helpers: options.Helpers, Traces: options.Traces})
	if err != nil {
		return nil, err
	}
	if excludes := options.Excludes; excludes != nil {
		found.Names = slices.DeleteFunc(found.Names, func(n derive.Name) bool { return excludes(n.Position.File) })
		found.Unknowns = slices.DeleteFunc(found.Unknowns, func(u derive.Unknown) bool { return excludes(u.Position.File) })
		found.Constants = slices.DeleteFunc(found.Constants, func(c derive.Constant) bool { return excludes(c.Position.File) })
	}

	result := &Result{Checked: len(found.Kinds), Names: found.Names, unknowns: found.Unknowns}
	api := loadAPI(found, options)
	api.propose()
	result.Additions, result.Before, result.After = api.additions(), api.wholeInputs(false), api.wholeInputs(true)
	if options.Write && len(result.Additions) > 0 {
		if finding.HasErrors(api.findings) {
			return nil, errors.New("no markers were inserted, because those that are there have errors: run without --write to see them")
		}
		if err := insertMarkers(result.Additions, found); err != nil {
			return nil, err
		}
		// The findings rest on the markers as the generator will read them.
		api = loadAPI(found, options)
		api.propose()
	}
	if options.Write {
		result.Exceptions = api.exceptions()
	}
	result.summaries = api.summarize()

	domain := ""
	for _, v := range api.versions {
		domain = cmp.Or(domain, v.kind.Group)
		result.Findings = slices.Concat(result.Findings, v.checkNames(), v.checkEmptyParts())
		// A version that the controller does not work on has nothing to compare its markers with.
		if len(v.names) > 0 {
			result.Findings = append(result.Findings, v.checkMarkers(found.Unknowns)...)
		}
	}
	result.Findings = slices.Concat(result.Findings, api.findings,
		checkConstants(found.Constants, api.keys, cmp.Or(domain, "example.com")), checkUnknowns(found.Unknowns))
	return result, nil
}
