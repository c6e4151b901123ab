// Package diff judges the changes between two sets of CRDs by what they accept, not by their text.
//
// A change is safe only with an argument, and breaking only with a witness that the server's code has
// confirmed or with a reason that no object could show. Anything else is unproven, and so is a difference
// that no rule has claimed.
//
// The work has three steps. Each pair of CRDs is walked for changes (resource.go, schema.go), and each rule judges
// its own, with a proof from package prove where it can. The changes are then grouped by cause, and each cause
// that is still unproven is searched for one witness (findings.go).
//
// The package must not know about git, flags, output formats, or the wording of the server's errors.
package diff

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{
	CRDRemoved, VersionRemoved, StorageChanged, ScopeChanged, NamesChanged, SubresourceChanged, SelectableFieldRemoved, UpgradeRefused,
	FieldRemoved, TypeChanged, RequiredChanged, ConstraintChanged, ValidationRuleChanged, DefaultChanged, MergeChanged, CompatibleChange,
	UnjudgedChange, NotCompared,
}

// Options tune a comparison.
type Options struct {
	// Server is the version whose refusals of the upgrade, and of stored objects, count. The zero value is the newest.
	Server kube.Version
	// All asks for the safe changes too.
	All bool
	// ReleaseNotes does so too, and gives each finding the notes that tell users of it.
	ReleaseNotes bool
}

// Compare returns a finding for each cause of change between two sets, and the number of CRDs in either.
// Safe findings are notes. The others are errors, unless only a cluster could tell what the change does.
func Compare(old, next *Set, opts Options) (findings []finding.Finding, compared int, err error) {
	if opts.Server == 0 {
		opts.Server = kube.Newest
	}
	names := old.Names()
	var added []*manifest.Document
	for _, name := range slices.DeleteFunc(next.Names(), old.Has) {
		names, added = append(names, name), append(added, next.crds[name])
	}
	changes := make([][]*change, len(names))
	searches := shortlist{byCause: map[groupKey][]candidate{}}
	err = inParallel(len(names), func(i int) error {
		p, err := newPair(names[i], old, next, opts)
		if p == nil {
			return err
		}
		changes[i] = p.compare(added)
		if !opts.All && !opts.ReleaseNotes {
			changes[i] = slices.DeleteFunc(changes[i], (*change).isSafe)
		}
		searches.offer(i, changes[i])
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	groups := groupByCause(slices.Concat(slices.Concat(changes...), nameConflicts(old.crds, next.crds)))
	findings = make([]finding.Finding, len(groups))
	err = inParallel(len(groups), func(i int) error {
		findings[i] = groups[i].finding(opts.ReleaseNotes)
		return nil
	})
	findings = append(findings, changedXRDs(old, next)...)
	finding.Sort(findings)
	return findings, len(names), err
}

// inParallel returns the error with the lowest index, so that it is the same on every run.
func inParallel(n int, work func(i int) error) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, n)
	for i := range n {
		workers.Go(func() error { errs[i] = work(i); return nil })
	}
	_ = workers.Wait() // The errors are in errs.
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func versionPath(i int) string { return fmt.Sprintf(".spec.versions[%d]", i) }
