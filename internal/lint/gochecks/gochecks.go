// Package gochecks has the rules of lint that need the Go types behind a CRD: a marker that controller-gen
// passes over, and a field whose schema does not match what Go can hold.
//
// The generator runs them too, so the package must not import object admission.
package gochecks

import (
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/schema"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{MisspeltMarker, UndecodableDuration, UnsignedAsInt32}

// All runs the rules on the Go source of a set of CRDs. own has the markers of the running program, and may be nil.
func All(set *gocrd.Set, own *markers.Registry) ([]finding.Finding, error) {
	findings, err := checkMarkers(set.Roots, own)
	findings = append(findings, checkFields(set)...)
	finding.Sort(findings)
	return findings, err
}

// field is a node of a schema, with the Go source of it.
type field struct {
	*schema.Node
	origin *gomarkers.Origin
	// declaration is the struct field that is the node, or that holds it as an element.
	declaration gomarkers.Declaration
	// isDecodedOnWrite is set if a webhook decodes each object of the kind before the server stores it.
	isDecodedOnWrite bool
}

func (f field) hasGoType(name string) bool { return slices.Contains(f.origin.TypeNames, name) }

// fieldChecks each return a finding about the field, if it has their fault.
var fieldChecks = []func(field) (finding.Finding, bool){checkDuration, checkUnsigned}

// checkFields compares the schema of each served version with the Go types that the user can edit. It passes over
// a deprecated version, whose schema nobody tightens. A project can have dozens of fields with one fault and
// one fix, so each rule has one finding for an API group, with the other Go fields as related places.
func checkFields(set *gocrd.Set) []finding.Finding {
	var findings []finding.Finding
	add := func(f finding.Finding, group string) {
		f.Fingerprint = finding.Fingerprint(f.Rule, group)
		i := slices.IndexFunc(findings, func(first finding.Finding) bool { return first.Fingerprint == f.Fingerprint })
		if i < 0 {
			findings = append(findings, f)
			return
		}
		first := &findings[i]
		if first.Position != f.Position && !slices.ContainsFunc(first.Related, func(p finding.Place) bool { return p.Position == f.Position }) {
			first.Related = append(first.Related, finding.Place{Position: f.Position, CRD: f.CRD, Version: f.Version, Path: f.Path})
		}
	}
	webhooks := webhooksIn(set.Roots)
	for _, def := range set.CRDs {
		isDecoded := slices.ContainsFunc(webhooks, func(w webhook.Config) bool { return decodesEachWrite(w, def) })
		for _, version := range def.Spec.Versions {
			kind, ok := set.KindOf(def, version.Name)
			if !ok || !version.Served || version.Deprecated || version.Schema == nil {
				continue
			}
			walk(field{Node: schema.Root(schema.OfVersion(&version)), origin: kind.Origin, isDecodedOnWrite: isDecoded}, func(at field) {
				for _, check := range fieldChecks {
					if f, found := check(at); found {
						f.CRD, f.Version, f.Path = def.Name, version.Name, at.Path.String()
						add(f, def.Spec.Group)
					}
				}
			})
		}
	}
	return findings
}

func walk(parent field, visit func(field)) {
	for _, node := range parent.Children() {
		child := field{Node: node, origin: parent.origin.Child(node.Step()), declaration: parent.declaration, isDecodedOnWrite: parent.isDecodedOnWrite}
		if child.origin == nil {
			continue
		}
		if !child.origin.IsElement {
			child.declaration = child.origin.Declarations[0]
		}
		if !child.declaration.IsDependency {
			visit(child)
			walk(child, visit)
		}
	}
}

// markers returns validation markers for the field's declaration, one to a line.
func (f field) markers(arguments ...string) string {
	prefix := "  // +kubebuilder:validation:"
	if f.Parent.IsList() {
		prefix += "items:"
	}
	text := prefix + strings.Join(arguments, "\n"+prefix)
	if f.Parent.IsMap() {
		text += "\nPut them on a type of their own for the map's values."
	}
	return text
}
