package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	apiversion "k8s.io/apimachinery/pkg/version"
)

// RulesSkipped reports whether err is only the server's remark that other errors kept it from running CEL rules.
func RulesSkipped(err *field.Error) bool {
	return strings.HasPrefix(err.Detail, "some validation rules were not checked")
}

// warningList collects the warnings that the server's code attaches to a request.
type warningList []string

func (w *warningList) AddWarning(_, text string) { *w = append(*w, text) }

// inStableOrder sorts errors by field and drops repeats. The server's order follows Go's map iteration.
func inStableOrder(errs field.ErrorList) field.ErrorList {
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

// deprecationWarning returns what the server says on every request to a deprecated version.
func deprecationWarning(spec *apiextensionsv1.CustomResourceDefinitionSpec, v *apiextensionsv1.CustomResourceDefinitionVersion) string {
	if !v.Deprecated {
		return ""
	}
	if v.DeprecationWarning != nil {
		return *v.DeprecationWarning
	}
	successor := v.Name
	for _, other := range spec.Versions {
		if other.Served && !other.Deprecated && apiversion.CompareKubeAwareVersionStrings(other.Name, successor) > 0 {
			successor = other.Name
		}
	}
	text := fmt.Sprintf("%s/%s %s is deprecated", spec.Group, v.Name, spec.Names.Kind)
	if successor != v.Name {
		text += fmt.Sprintf("; use %s/%s %s", spec.Group, successor, spec.Names.Kind)
	}
	return text
}
