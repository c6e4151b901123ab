// Package gomarkers finds the +namesake: markers in Go packages, and turns them into declarations
// for each kind and version.
//
// It knows Go syntax and types, and how controller-gen maps them to JSON. It must not know schemas
// or constraints. It reads comments itself, because controller-tools keeps no marker's position
// and passes over markers that it does not know.
package gomarkers

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/markers"
)

// InvalidMarker is the rule for a marker that cannot be read, or that stands where it means nothing.
var InvalidMarker = finding.Rule{
	ID:       "invalid-marker",
	Severity: finding.Error,
	Summary:  "A +namesake: marker is unknown, malformed or misplaced.",
	Doc: "controller-gen passes over a marker that it does not know, so a slip of the hand would leave a name unconstrained " +
		"without a word. Namesake stops instead, and writes nothing.\n\n" +
		"\"namesake-gen crd -ww\" lists the markers, their arguments and where each one goes.",
}

// Result is what a set of packages declares. If Findings holds an error, it is incomplete.
type Result struct {
	// Kinds has every version of every kind, with declarations or without, sorted by group, name and version.
	Kinds []Kind
	// Keys and Helpers are in the order of the source.
	Keys     []Key
	Helpers  []Helper
	Findings []finding.Finding
}

// Kind is a Go type that becomes one version of a CRD.
type Kind struct {
	Group, Version, Name string
	// Declarations has the type's own +namesake:name markers, then the as and keysAs below it.
	Declarations []names.Declaration
	// Skip is +namesake:skipVersion.
	Skip bool
	// Omitted is +kubebuilder:skipversion: the CRD does not have this version.
	Omitted bool

	// Package is type-checked as far as its types' JSON reaches.
	Package *loader.Package
	Spec    *ast.TypeSpec
	// Position is that of the type's name.
	Position finding.Position
	// Origin leads to the Go source of each node of the version's schema.
	Origin *Origin
}

// Comment is a marker as written, from its plus on.
type Comment struct {
	Text     string
	Position finding.Position
}

// KeyKind says what a Key is. It is also the last word of the marker's name.
type KeyKind string

// The kinds of key.
const (
	Finalizer  KeyKind = "finalizer"
	Annotation KeyKind = "annotation"
	Label      KeyKind = "label"
)

// Key is a finalizer, annotation or label that a package declares. Its arguments have not been checked.
type Key struct {
	Kind       KeyKind
	Name       string
	Legacy     []string
	Var        string
	KeepLegacy bool
	Package    *loader.Package
	Position   finding.Position
}

// Load loads the packages that paths name, as controller-gen does, and collects from them.
// The error is for packages that do not load.
func Load(options goload.Options, paths ...string) (*Result, error) {
	program, checker, err := Open(options, paths...)
	if err != nil {
		return nil, err
	}
	result := Collect(checker, program.Roots)
	return result, goload.Errors(program.Roots)
}

// Open is the first half of Load, for a caller that has more to do with the packages.
func Open(options goload.Options, paths ...string) (*goload.Program, *loader.TypeChecker, error) {
	program, err := goload.Load(options, paths...)
	if err != nil {
		return nil, nil, err
	}
	if len(program.Roots) == 0 {
		return nil, nil, errors.New("no Go packages match " + strings.Join(paths, " "))
	}
	checker := &loader.TypeChecker{NodeFilters: []loader.NodeFilter{crd.Generator{}.CheckFilter()}}
	program.TypeCheck(checker, Needs(program.Roots))
	return program, checker, goload.Errors(program.Roots)
}

// Needs returns the roots that hold a kind or one of our markers. No other has to be type-checked.
func Needs(roots []*loader.Package) []*loader.Package {
	kinds := findKinds(roots)
	return slices.DeleteFunc(slices.Clone(roots), func(root *loader.Package) bool {
		return !slices.ContainsFunc(kinds, func(k Kind) bool { return k.Package == root }) && !HasMarkers(root)
	})
}

// NeedsForObject returns the roots that hold one of our markers, or one that asks for deep copies.
func NeedsForObject(roots []*loader.Package) []*loader.Package {
	return slices.DeleteFunc(slices.Clone(roots), func(root *loader.Package) bool {
		return !hasComment(root, func(c *ast.Comment) bool {
			return isOurs(c) || strings.Contains(c.Text, "+kubebuilder:object:") || strings.Contains(c.Text, "+k8s:deepcopy-gen")
		})
	})
}

// Collect reads the markers of the roots, and of the types that their kinds use.
func Collect(checker *loader.TypeChecker, roots []*loader.Package) *Result {
	c := &collector{dir: currentWorkDir(), sources: map[*loader.Package]*source{}, values: map[*ast.TypeSpec][]value{}, reported: map[*mark]bool{}}
	c.Kinds = findKinds(roots)
	isKind := map[ast.Node]bool{}
	for i := range c.Kinds {
		checker.Check(c.Kinds[i].Package)
		isKind[c.Kinds[i].Spec] = true
		c.kind(&c.Kinds[i])
	}
	for _, root := range roots {
		if HasMarkers(root) {
			checker.Check(root)
			c.root(checker, root, isKind)
		}
	}
	slices.SortStableFunc(c.Kinds, func(a, b Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	finding.Sort(c.Findings)
	return &c.Result
}

type collector struct {
	Result
	dir      workDir
	sources  map[*loader.Package]*source
	values   map[*ast.TypeSpec][]value
	reported map[*mark]bool
}

// reject reports a marker once, however many kinds lead to it.
func (c *collector) reject(m *mark, f finding.Finding) {
	if !c.reported[m] {
		c.reported[m] = true
		c.Findings = append(c.Findings, f)
	}
}

// usable returns the well-formed markers on a type or a field, and reports the others.
func (c *collector) usable(pkg *loader.Package, node ast.Node) []*mark {
	var found []*mark
	for _, m := range c.source(pkg).byNode[node] {
		if m.fault != nil {
			c.reject(m, *m.fault)
		} else {
			found = append(found, m)
		}
	}
	return found
}

func (c *collector) kind(k *Kind) {
	k.Position = c.dir.position(k.Package, k.Spec.Name.Pos())
	k.Origin = &Origin{collector: c}
	k.Origin.addType(k.Package, k.Spec)
	k.Omitted = c.source(k.Package).has(k.Spec, "+kubebuilder:skipversion")
	for _, m := range c.usable(k.Package, k.Spec) {
		switch v := m.value.(type) {
		case markers.SkipVersion:
			k.Skip = true
		case markers.Name:
			if d, fault := names.Parse(names.Arguments(v), m.Position); fault != nil {
				c.reject(m, *fault)
			} else {
				k.Declarations = append(k.Declarations, d)
			}
		}
	}
	for _, v := range c.inType(k.Package, k.Spec) {
		if len(v.path) > 0 && !template.Unconstrainable(v.path) {
			k.Declarations = append(k.Declarations, v.declaration.At(v.path))
		}
	}
}

// root takes a package's keys and helpers, and finds fault even with markers that no kind leads to.
func (c *collector) root(checker *loader.TypeChecker, pkg *loader.Package, isKind map[ast.Node]bool) {
	key := func(kind KeyKind, v markers.Finalizer, m *mark) {
		c.Keys = append(c.Keys, Key{kind, v.Name, v.Legacy, v.Var, v.KeepLegacy, pkg, m.Position})
	}
	for _, m := range c.source(pkg).marks {
		switch v := m.value.(type) {
		case nil:
			c.reject(m, *m.fault)
		case markers.Finalizer:
			key(Finalizer, v, m)
		case markers.Annotation:
			key(Annotation, markers.Finalizer(v), m)
		case markers.Label:
			key(Label, markers.Finalizer(v), m)
		case markers.Helper:
			c.packageHelper(checker, pkg, m, v)
		case markers.As, markers.KeysAs:
			c.inType(pkg, m.spec)
		default:
			if !isKind[m.spec] && !c.methodHelper(pkg, m) {
				c.reject(m, InvalidMarker.At(m.Position, fmt.Sprintf("+%s is on %s, which is not a kind", m.name, m.spec.Name),
					"Move it to the type that embeds metav1.TypeMeta and metav1.ObjectMeta: templates start from there.\n"+
						"That type's package must not have +kubebuilder:skip.\n"+
						"For Go code alone, with no constraint, give func= and enforce=none, or write +namesake:helper on the package."))
			}
		}
	}
}
