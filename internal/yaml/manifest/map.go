package manifest

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Progress is told how many of the files are done. Calls may be concurrent.
type Progress func(done, total int)

// Map calls visit on every document, in parallel, and returns the results that visit keeps, in the order of
// the input. Only a few files are in memory at a time. An error stops nothing: Map returns all of them, joined,
// with the other results. progress may be nil.
func Map[T any](files []*File, progress Progress, visit func(*Document) (result T, keep bool, err error)) ([]T, error) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var all outcome[T]
	all.parts = make([]outcome[T], len(files))
	for i, file := range files {
		text, spans, err := file.split()
		if err != nil {
			all.parts[i].err = err
			continue
		}
		parts := make([]outcome[T], len(spans))
		all.parts[i].parts = parts
		var left atomic.Int64
		left.Store(int64(len(spans)))
		for j, s := range spans {
			workers.Go(func() error {
				docs, err := readSpan(file, s, text[s.start:s.end])
				parts[j] = outcome[T]{err: err, parts: visitAll(docs, visit)}
				if left.Add(-1) == 0 && progress != nil {
					progress(i+1, len(files))
				}
				return nil
			})
		}
	}
	_ = workers.Wait() // Errors are in the outcomes.
	results, errs := all.collect(nil, nil)
	return results, errors.Join(withoutRepeats(errs)...)
}

// visitAll spreads the items of a List over all processors, since one List may be the whole input.
func visitAll[T any](docs []*Document, visit func(*Document) (T, bool, error)) []outcome[T] {
	outcomes := make([]outcome[T], len(docs))
	one := func(i int) {
		outcomes[i].result, outcomes[i].keep, outcomes[i].err = visit(docs[i])
		docs[i] = nil // Its content need not stay in memory until the last item is done.
	}
	if len(docs) == 1 {
		one(0)
		return outcomes
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range docs {
		workers.Go(func() error { one(i); return nil })
	}
	_ = workers.Wait() // Errors are in the outcomes.
	return outcomes
}

// outcome is what became of a file, a top-level document or an object.
type outcome[T any] struct {
	result T
	keep   bool
	err    error
	parts  []outcome[T]
}

func (o *outcome[T]) collect(results []T, errs []error) ([]T, []error) {
	if o.keep {
		results = append(results, o.result)
	}
	if o.err != nil {
		errs = append(errs, o.err)
	}
	for i := range o.parts {
		results, errs = o.parts[i].collect(results, errs)
	}
	return results, errs
}

// withoutRepeats keeps the first of the errors that one file has for one cause, as in a Helm template of many documents.
func withoutRepeats(errs []error) []error {
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(errs, func(err error) bool {
		key := [2]string{"", err.Error()}
		if placed, ok := errors.AsType[*Error](err); ok {
			key = [2]string{placed.File, placed.Err.Error()}
		}
		echo := seen[key]
		seen[key] = true
		return echo
	})
}
