package gocrd

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/schema"
)

var (
	namesPath   = regexp.MustCompile(`^\.?spec\.names\.(\w+)(?:\[(\d+)\])?$`)
	versionPath = regexp.MustCompile(`^\.?spec\.versions\[(\d+)\]\.?(.*)$`)
	// keywordPath takes "enum" and "2" from "enum[2]", and "subresources.scale" from "subresources.scale.specReplicasPath".
	keywordPath = regexp.MustCompile(`^((?:subresources\.)?[\w-]*)(?:\[(\d+)\])?`)
)

// versionMarkers names the marker that sets each part of a version. Each item of a list has a marker of its own.
var versionMarkers = map[string]string{
	"additionalPrinterColumns": "+kubebuilder:printcolumn",
	"selectableFields":         "+kubebuilder:selectablefield",
	"subresources.scale":       "+kubebuilder:subresource:scale",
	"subresources.status":      "+kubebuilder:subresource:status",
	"served":                   "+kubebuilder:unservedversion",
	"storage":                  "+kubebuilder:storageversion",
	"deprecated":               "+kubebuilder:deprecatedversion",
	"deprecationWarning":       "+kubebuilder:deprecatedversion",
}

// KindOf returns the Go type of a version of a CRD.
func (s *Set) KindOf(def *apiextensionsv1.CustomResourceDefinition, version string) (gomarkers.Kind, bool) {
	for _, k := range s.Kinds {
		if k.Group == def.Spec.Group && k.Name == def.Spec.Names.Kind && k.Version == version {
			return k, true
		}
	}
	return gomarkers.Kind{}, false
}

// Locate returns the place in Go source that a path in one of the set's CRDs, such as .spec.names.shortNames[0], comes from.
// That is a marker if one sets it, and else the field or type. The zero position means that there is no such type.
func (s *Set) Locate(def *apiextensionsv1.CustomResourceDefinition, path string) finding.Position {
	return s.locate(def, "", path)
}

// locate takes the version by its name if that is given, because a file may list the versions in another order.
func (s *Set) locate(def *apiextensionsv1.CustomResourceDefinition, versionName, path string) finding.Position {
	m := versionPath.FindStringSubmatch(path)
	if m == nil {
		return s.locateOutsideVersions(def, path)
	}
	index, _ := strconv.Atoi(m[1])
	if versionName != "" {
		index = slices.IndexFunc(def.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == versionName })
	}
	if index < 0 || index >= len(def.Spec.Versions) {
		return s.locateOutsideVersions(def, path)
	}
	version := &def.Spec.Versions[index]
	kind, ok := s.KindOf(def, version.Name)
	if !ok {
		return finding.Position{}
	}
	if source, inSchema := strings.CutPrefix(m[2], "schema.openAPIV3Schema"); inSchema && version.Schema != nil {
		return locateInSchema(kind.Origin, schema.Root(schema.OfVersion(version)), source)
	}
	keyword, item := splitKeyword(m[2])
	if markers := markersWithPrefix(kind, versionMarkers[keyword]); versionMarkers[keyword] != "" && item < len(markers) {
		return markers[item].Position
	}
	return kind.Position
}

func splitKeyword(path string) (keyword string, item int) {
	m := keywordPath.FindStringSubmatch(path)
	item, _ = strconv.Atoi(m[2]) // a list's first item stands for the list
	return m[1], item
}

func markersWithPrefix(kind gomarkers.Kind, prefix string) []gomarkers.Comment {
	return slices.DeleteFunc(slices.Clone(kind.Origin.Declarations[0].Markers), func(c gomarkers.Comment) bool { return !strings.HasPrefix(c.Text, prefix) })
}

// locateOutsideVersions returns the value in +kubebuilder:resource, or else the kind's type, after which the defaults are named.
func (s *Set) locateOutsideVersions(def *apiextensionsv1.CustomResourceDefinition, path string) finding.Position {
	var kinds []gomarkers.Kind
	for _, version := range def.Spec.Versions {
		switch kind, ok := s.KindOf(def, version.Name); {
		case ok && version.Storage:
			// It comes first, as the one that is being worked on.
			kinds = slices.Insert(kinds, 0, kind)
		case ok:
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return finding.Position{}
	}
	argument, value := resourceArgument(def.Spec, path)
	if argument == "" {
		return kinds[0].Position
	}
	pattern := regexp.MustCompile(`[:,]\s*` + argument + `=(?:[^=]*?[^\w=-])??(` + regexp.QuoteMeta(value) + `)(?:$|[^\w=-])`)
	for _, kind := range kinds {
		for _, marker := range markersWithPrefix(kind, "+kubebuilder:resource") {
			if at := pattern.FindStringSubmatchIndex(marker.Text); at != nil {
				marker.Position.Column += at[2]
				return marker.Position
			}
		}
	}
	return kinds[0].Position
}

// resourceArgument returns the argument of +kubebuilder:resource that sets a path, if one does, and the value there.
func resourceArgument(spec apiextensionsv1.CustomResourceDefinitionSpec, path string) (argument, value string) {
	if path == ".spec.scope" {
		return "scope", string(spec.Scope)
	}
	m, names := namesPath.FindStringSubmatch(path), spec.Names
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
