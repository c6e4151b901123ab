// Package markers defines the +namesake: markers for any program built on controller-tools.
//
// A marker's value holds its arguments as they were written. This package does not know what a
// template or a target means, and no marker changes a schema by itself: package generator does that.
package markers

import ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

// Name is +namesake:name, on the type of a kind: one name that the controller derives from it.
type Name struct {
	Template string
	As       []string
	Max      *int   `marker:",optional"`
	When     string `marker:",optional"`
	Unique   string `marker:",optional"`
	Fit      string `marker:",optional"`
	Enforce  string `marker:",optional"`
	Func     string `marker:",optional"`
	Message  string `marker:",optional"`
}

// As is +namesake:as, on a field or a type: the targets for which its strings are used unchanged.
type As []string

// KeysAs is +namesake:keysAs, on a field or a type: the targets for which a map's keys are used.
type KeysAs []string

// SkipVersion is +namesake:skipVersion, on the type of a kind: this version declares no names on purpose.
type SkipVersion struct{}

// Helper is +namesake:helper, on a package: a Go function for a name that is made from a kind of
// another project, or from a built-in one. Nothing is constrained.
type Helper struct {
	Template string
	As       []string
	Func     string
	For      string `marker:",optional"`
	Max      *int   `marker:",optional"`
	Fit      string `marker:",optional"`
}

// Finalizer is +namesake:finalizer, on a package: a finalizer, and the names that it had before.
type Finalizer struct {
	Name       string
	Legacy     []string `marker:",optional"`
	Var        string
	KeepLegacy bool `marker:",optional"`
}

// Annotation is +namesake:annotation, on a package: an annotation key, and the names that it had before.
type Annotation Finalizer

// Label is +namesake:label, on a package: a label key, and the names that it had before.
type Label Finalizer

// Register adds every marker, with its help, to a registry.
func Register(into *ctmarkers.Registry) error {
	valueTargets := []ctmarkers.TargetType{ctmarkers.DescribesField, ctmarkers.DescribesType}
	onType := []ctmarkers.TargetType{ctmarkers.DescribesType}
	onPackage := []ctmarkers.TargetType{ctmarkers.DescribesPackage}
	for _, m := range []struct {
		name    string
		targets []ctmarkers.TargetType
		value   interface {
			Help() *ctmarkers.DefinitionHelp
		}
	}{
		{"namesake:name", onType, Name{}},
		{"namesake:as", valueTargets, As{}},
		{"namesake:keysAs", valueTargets, KeysAs{}},
		{"namesake:skipVersion", onType, SkipVersion{}},
		{"namesake:helper", onPackage, Helper{}},
		{"namesake:finalizer", onPackage, Finalizer{}},
		{"namesake:annotation", onPackage, Annotation{}},
		{"namesake:label", onPackage, Label{}},
	} {
		for _, target := range m.targets {
			def, err := ctmarkers.MakeDefinition(m.name, target, m.value)
			if err != nil {
				return err
			}
			if err := into.Register(def); err != nil {
				return err
			}
			into.AddHelp(def, m.value.Help())
		}
	}
	return nil
}
