package kube

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// RulesSkipped reports whether err is only the server's remark that other errors kept it from running CEL rules.
func RulesSkipped(err *field.Error) bool {
	return strings.HasPrefix(err.Detail, "some validation rules were not checked")
}

// SortErrors sorts errors by field and drops repeats. The server's order follows Go's map iteration.
func SortErrors(errs field.ErrorList) field.ErrorList {
	last := func(err *field.Error) int {
		if RulesSkipped(err) {
			return 1
		}
		return 0
	}
	compare := func(a, b *field.Error) int {
		if c := cmp.Or(cmp.Compare(last(a), last(b)), cmp.Compare(a.Field, b.Field)); c != 0 {
			return c
		}
		return cmp.Compare(a.ErrorBody(), b.ErrorBody())
	}
	slices.SortFunc(errs, compare)
	return slices.CompactFunc(errs, func(a, b *field.Error) bool { return compare(a, b) == 0 })
}
