package patch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/namesfile"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/suggest"
)

// Source is where the declarations come from.
type Source interface {
	// declared returns the kinds that have declarations, each with the place of one.
	declared() map[schema.GroupKind]finding.Position
	// speaksFor reports whether a lack of declarations for this kind means that there are none.
	speaksFor(schema.GroupKind) bool
	versions(*apiextensionsv1.CustomResourceDefinition) (map[string]solve.Version, []finding.Finding)
}

// FromGo is the markers of Go types.
func FromGo(kinds []gomarkers.Kind) Source { return goSource(gocrd.Declarations(kinds)) }

type goSource map[schema.GroupKind]map[string]solve.Version

func (s goSource) declared() map[schema.GroupKind]finding.Position {
	found := map[schema.GroupKind]finding.Position{}
	for kind, versions := range s {
		for _, name := range slices.Sorted(maps.Keys(versions)) {
			if len(versions[name].Declarations) > 0 {
				found[kind] = versions[name].Position
			}
		}
	}
	return found
}

func (s goSource) speaksFor(kind schema.GroupKind) bool { return s[kind] != nil }

func (s goSource) versions(def *apiextensionsv1.CustomResourceDefinition) (map[string]solve.Version, []finding.Finding) {
	versions := map[string]solve.Version{}
	var findings []finding.Finding
	for name, v := range s[constrain.KindOf(def)] {
		if slices.Contains(versionNames(def), name) {
			versions[name] = v
		} else if len(v.Declarations) > 0 {
			findings = append(findings, noSuchVersion(def, name, v.Position))
		}
	}
	return versions, findings
}

// FromNames is the content of names files. It speaks for every kind: one that it leaves out has no declarations.
func FromNames(kinds []namesfile.Kind) Source {
	s := namesSource{}
	for _, k := range kinds {
		k.Entries = slices.Concat(s[k.GroupKind].Entries, k.Entries)
		s[k.GroupKind] = k
	}
	return s
}

type namesSource map[schema.GroupKind]namesfile.Kind

func (s namesSource) declared() map[schema.GroupKind]finding.Position {
	found := map[schema.GroupKind]finding.Position{}
	for kind, k := range s {
		if len(k.Entries) > 0 {
			found[kind] = k.Position
		}
	}
	return found
}

func (namesSource) speaksFor(schema.GroupKind) bool { return true }

func (s namesSource) versions(def *apiextensionsv1.CustomResourceDefinition) (map[string]solve.Version, []finding.Finding) {
	kind := s[constrain.KindOf(def)]
	var findings []finding.Finding
	for _, e := range kind.Entries {
		for _, name := range e.Versions {
			if !slices.Contains(versionNames(def), name) {
				f := noSuchVersion(def, name, e.Position)
				f.Severity = finding.Error
				findings = append(findings, f)
			}
		}
	}
	versions := map[string]solve.Version{}
	for _, version := range def.Spec.Versions {
		isNamed := func(e namesfile.Entry) bool { return slices.Contains(e.Versions, version.Name) }
		v := solve.Version{Skip: slices.ContainsFunc(kind.Entries, func(e namesfile.Entry) bool { return e.Skip && isNamed(e) })}
		for _, e := range kind.Entries {
			if !e.Skip && (isNamed(e) || e.Versions == nil && version.Served && !v.Skip) {
				v.Declarations = append(v.Declarations, e.Declaration)
			}
		}
		versions[version.Name] = v
	}
	return versions, findings
}

func versionNames(def *apiextensionsv1.CustomResourceDefinition) []string {
	var names []string
	for _, v := range def.Spec.Versions {
		names = append(names, v.Name)
	}
	return names
}

func noSuchVersion(def *apiextensionsv1.CustomResourceDefinition, name string, pos finding.Position) finding.Finding {
	f := Unmatched.At(pos, fmt.Sprintf("the CRD %s has no version %s", def.Name, name), "It has "+strings.Join(versionNames(def), ", ")+".")
	f.CRD, f.Version = def.Name, name
	return f
}

// unmatched reports the kinds that have declarations and no CRD.
func unmatched(declared map[schema.GroupKind]finding.Position, crds []*crd) []finding.Finding {
	missing := maps.Clone(declared)
	var others []string
	for _, c := range crds {
		kind := constrain.KindOf(c.Def)
		if _, ok := declared[kind]; !ok {
			others = append(others, kind.String())
		}
		delete(missing, kind)
	}
	var findings []finding.Finding
	for kind, pos := range missing {
		f := Unmatched.At(pos, fmt.Sprintf("names are declared for %s, which is not among the CRDs", kind), "Add the file that holds its CRD to the paths.")
		f.Fingerprint = finding.Fingerprint(f.Rule, kind.String())
		if near, ok := misspelt(kind, others); ok {
			f.Severity, f.Help = finding.Error, fmt.Sprintf("Did you mean %q?", near)
		} else if len(missing) == len(declared) {
			f.Severity = finding.Error
		}
		findings = append(findings, f)
	}
	return findings
}

// misspelt compares kind and group apart, since a long group in common makes any two kinds look alike.
func misspelt(kind schema.GroupKind, candidates []string) (string, bool) {
	for _, candidate := range candidates {
		other := schema.ParseGroupKind(candidate)
		_, nearKind := suggest.Closest(kind.Kind, []string{other.Kind})
		_, nearGroup := suggest.Closest(kind.Group, []string{other.Group})
		if nearKind && kind.Group == other.Group || nearGroup && kind.Kind == other.Kind {
			return candidate, true
		}
	}
	return "", false
}
