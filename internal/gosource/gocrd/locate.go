package gocrd

import (
	"regexp"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
)

var namesPath = regexp.MustCompile(`^\.?spec\.names\.(\w+)(?:\[(\d+)\])?$`)

// Locate returns the place in Go source that a path in a CRD, such as .spec.names.shortNames[0],
// comes from: the value in a marker, or else the kind's type, after which the defaults are named.
func (s *Set) Locate(def *apiextensionsv1.CustomResourceDefinition, path string) finding.Position {
	kinds := slices.DeleteFunc(slices.Clone(s.Kinds), func(k gomarkers.Kind) bool {
		return k.Group != def.Spec.Group || k.Name != def.Spec.Names.Kind
	})
	// The storage version comes first: it is the one that is being worked on.
	storage := slices.IndexFunc(kinds, func(k gomarkers.Kind) bool {
		return slices.ContainsFunc(def.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return v.Storage && v.Name == k.Version
		})
	})
	if storage < 0 {
		return finding.Position{}
	}
	kinds[0], kinds[storage] = kinds[storage], kinds[0]

	argument, value := resourceArgument(def.Spec.Names, path)
	if argument == "" {
		return kinds[0].Position
	}
	pattern := regexp.MustCompile(`^\+kubebuilder:resource.*[:,]\s*` + argument + `=(?:[^=]*?[^\w=-])??(` + regexp.QuoteMeta(value) + `)(?:$|[^\w=-])`)
	for _, k := range kinds {
		for _, marker := range k.Markers {
			if at := pattern.FindStringSubmatchIndex(marker.Text); at != nil {
				marker.Position.Column += at[2]
				return marker.Position
			}
		}
	}
	return kinds[0].Position
}

// resourceArgument returns the argument of +kubebuilder:resource that sets a path, if one does, and the value there.
func resourceArgument(names apiextensionsv1.CustomResourceDefinitionNames, path string) (argument, value string) {
	m := namesPath.FindStringSubmatch(path)
	if m == nil {
		return "", ""
	}
	i, _ := strconv.Atoi(m[2]) // a list's first item stands for the list
	switch {
	case m[1] == "plural":
		return "path", names.Plural
	case m[1] == "singular":
		return "singular", names.Singular
	case m[1] == "shortNames" && i < len(names.ShortNames):
		return "shortName", names.ShortNames[i]
	case m[1] == "categories" && i < len(names.Categories):
		return "categories", names.Categories[i]
	}
	return "", ""
}
