package gocrd

import (
	"slices"
	"strings"
	"sync"

	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/schema"
)

// markerWords lists the last words of the markers that set a keyword, where they are not the keyword itself.
var markerWords = map[string][]string{
	"required":                             {"required", "optional"},
	"x-kubernetes-embedded-resource":       {"EmbeddedResource", "XEmbeddedResource"},
	"x-kubernetes-int-or-string":           {"XIntOrString"},
	"x-kubernetes-list-map-keys":           {"listMapKey"},
	"x-kubernetes-list-type":               {"listType"},
	"x-kubernetes-map-type":                {"mapType", "structType"},
	"x-kubernetes-preserve-unknown-fields": {"PreserveUnknownFields", "XPreserveUnknownFields"},
	// These make a rule without spelling it out. One that is spelled out is found by its text.
	rulesKeyword: {"ExactlyOneOf", "AtMostOneOf", "AtLeastOneOf", "immutable"},
}

const rulesKeyword = "x-kubernetes-validations"

var crdMarkers = sync.OnceValue(func() *markers.Registry {
	var registry markers.Registry
	if err := crdmarkers.Register(&registry); err != nil {
		panic(err) // the definitions are constant
	}
	return &registry
})

// locateInSchema returns the marker that sets the keyword at source, or else the nearest field on the way there.
// It passes over what the user cannot edit, so a fault in a dependency's type is shown at the field that has that type.
func locateInSchema(origin *gomarkers.Origin, root *schema.Node, source string) finding.Position {
	node, rest := root.AtSource(source)
	keyword, item := splitKeyword(rest)
	path := node.Path
	if keyword == "required" && item < len(node.Required) {
		path = path.Field(node.Required[item])
	}
	for _, step := range path {
		child := origin.Child(step)
		if child == nil {
			return nearestEditable(origin)
		}
		origin = child
	}

	candidates := markersOf(origin)
	if keyword == rulesKeyword && item < len(node.XValidations) {
		for _, marker := range candidates {
			if marker.rule() == node.XValidations[item].Rule {
				return marker.Position
			}
		}
	}
	words := append([]string{keyword}, markerWords[keyword]...)
	for _, marker := range candidates {
		lastWord := marker.definition.Name[strings.LastIndex(marker.definition.Name, ":")+1:]
		if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, lastWord) }) {
			return marker.Position
		}
	}
	return nearestEditable(origin)
}

func nearestEditable(origin *gomarkers.Origin) finding.Position {
	for ; origin != nil; origin = origin.Parent {
		for _, declaration := range origin.Declarations {
			if !declaration.IsDependency {
				return declaration.Position
			}
		}
	}
	return finding.Position{}
}

// knownMarker is a marker that the crd generator reads.
type knownMarker struct {
	gomarkers.Comment
	definition *markers.Definition
}

// markersOf returns the markers that shape a node, in the order in which they prevail: those that a list has for
// its items, the field's, and its types'.
func markersOf(origin *gomarkers.Origin) []knownMarker {
	var found []knownMarker
	collect := func(origin *gomarkers.Origin, forItems bool) {
		for _, declaration := range origin.Declarations {
			for _, comment := range declaration.Markers {
				definition := lookup(crdMarkers(), comment.Text)
				if definition != nil && !declaration.IsDependency && strings.HasPrefix(definition.Name, crdmarkers.ValidationItemsPrefix) == forItems {
					found = append(found, knownMarker{comment, definition})
				}
			}
		}
	}
	if origin.IsElement {
		collect(origin.Parent, true)
	}
	collect(origin, false)
	return found
}

// lookup returns the definition of a marker, whatever it is meant to describe, or nil.
func lookup(registry *markers.Registry, text string) *markers.Definition {
	for _, target := range []markers.TargetType{markers.DescribesField, markers.DescribesType, markers.DescribesPackage} {
		if definition := registry.Lookup(text, target); definition != nil {
			return definition
		}
	}
	return nil
}

// rule returns the CEL text of an XValidation marker, and "" for any other.
func (m knownMarker) rule() string {
	value, _ := m.definition.Parse(m.Text) // a malformed one has kept the CRD from being built
	validation, _ := value.(crdmarkers.XValidation)
	return validation.Rule
}
