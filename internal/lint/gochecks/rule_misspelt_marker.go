package gochecks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/suggest"
)

// MisspeltMarker is a +kubebuilder: marker that no generator reads, and that is close to one which a generator does.
var MisspeltMarker = finding.Rule{
	ID: "misspelt-marker", Severity: finding.Warning,
	Summary: "A +kubebuilder: marker is misspelt, so controller-gen ignores it.",
	Doc: "controller-gen passes over a marker that it does not know, so the CRD lacks what the marker was meant to say. " +
		"Correcting it can tighten the schema: \"namesake diff\" shows whether that breaks users.\n\n" +
		"A marker that resembles no known one is left alone, because it may be another tool's. This rule needs the Go source: use --from.",
}

func checkMarkers(pkgs []*loader.Package, own *markers.Registry) ([]finding.Finding, error) {
	var standard markers.Registry
	for _, generator := range []genall.Generator{crd.Generator{}, deepcopy.Generator{}, rbac.Generator{}, webhook.Generator{}} {
		if err := generator.RegisterMarkers(&standard); err != nil {
			return nil, err
		}
	}
	known := knownMarkers{}
	for _, definition := range standard.AllDefinitions() {
		known[definition.Name] = definition
	}
	if own != nil {
		for _, definition := range own.AllDefinitions() {
			known[definition.Name] = definition
		}
	}

	var findings []finding.Finding
	for _, pkg := range pkgs {
		seen := map[string]int{}
		for _, comment := range gomarkers.Comments(pkg) {
			typed, advice := known.correct(comment.Text)
			if advice == "" {
				continue
			}
			f := MisspeltMarker.At(comment.Position, fmt.Sprintf("+%s is no marker that controller-gen knows, so it has no effect", typed), advice)
			f.Fingerprint = finding.Fingerprint(f.Rule, pkg.PkgPath, comment.Text, fmt.Sprint(seen[comment.Text]))
			seen[comment.Text]++
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// knownMarkers are definitions by name.
type knownMarkers map[string]*markers.Definition

// correct returns the name in a marker as it was typed, and what to write instead. The advice is empty if nothing is wrong.
func (known knownMarkers) correct(text string) (typed, advice string) {
	// The name ends at the first "=", unless its last word is really the first argument: +kubebuilder:resource:path=x.
	whole, _, hasValue := strings.Cut(text[1:], "=")
	withoutLastWord := whole[:max(0, strings.LastIndex(whole, ":"))]
	if known[whole] != nil || hasValue && known[withoutLastWord] != nil {
		return "", ""
	}
	words := strings.FieldsFunc(whole, func(r rune) bool { return r == ':' || r == '.' || r == ' ' })
	if len(words) < 2 {
		return "", ""
	}
	if _, isOurs := suggest.Closest(words[0], []string{"kubebuilder"}); !isOurs {
		return "", ""
	}
	// The longest start that resembles a name wins. What follows it is an argument, or a value that lacks its "=".
	for end := len(words); end >= 2; end-- {
		definition := known.nearest(words[1:end])
		rest := words[end:]
		switch {
		case definition == nil:
		case strings.HasSuffix(definition.Name, ":UniqueItems"):
			return whole, "Use +listType=set, or +listType=map for objects: the server refuses a CRD with UniqueItems, however it is spelt."
		case len(rest) == 0 && definition.Name == strings.TrimRight(whole, " "):
			return whole, fmt.Sprintf("Remove the space after +%s.", definition.Name)
		case len(rest) == 0:
			return strings.TrimRight(whole, " "), fmt.Sprintf("Did you mean +%s?", definition.Name)
		case definition.AnonymousField() && !hasValue:
			value := whole
			for _, word := range words[:end] {
				_, value, _ = strings.Cut(value, word)
			}
			return whole, fmt.Sprintf(`Write the value after "=": +%s=%s`, definition.Name, strings.TrimLeft(value, ": "))
		case !definition.AnonymousField() && !definition.Empty() && len(rest) == 1 && hasValue:
			return strings.TrimRight(strings.TrimSuffix(whole, rest[0]), ":. "), fmt.Sprintf("Did you mean +%s:%s=...?", definition.Name, rest[0])
		}
	}
	return "", ""
}

// nearest returns the marker that the words after "kubebuilder" resemble. People both add and forget the word
// "validation", and it would make all those markers alike, so names are compared without it.
func (known knownMarkers) nearest(words []string) *markers.Definition {
	if _, isValidation := suggest.Closest(words[0], []string{"validation"}); isValidation {
		words = words[1:]
	}
	byShortName := map[string]*markers.Definition{}
	for _, name := range slices.Sorted(maps.Keys(known)) {
		if short, ok := strings.CutPrefix(name, "kubebuilder:"); ok {
			byShortName[strings.TrimPrefix(short, "validation:")] = known[name]
		}
	}
	typed := strings.Join(words, ":")
	near, ok := suggest.Closest(typed, slices.Sorted(maps.Keys(byShortName)))
	if !ok || suggest.Distance(typed, near) > maxSlips {
		return nil
	}
	return byShortName[near]
}

// maxSlips keeps another tool's long marker from passing for a misspelling of one that shares most of its letters.
const maxSlips = 2
