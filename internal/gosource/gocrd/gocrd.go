// Package gocrd makes CRDs of Go types, exactly as controller-gen does, but hands them over as
// values, with the declarations of the same types.
//
// It drives controller-tools' parser. It must not know what becomes of the declarations, or of the CRDs.
package gocrd

import (
	"cmp"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
)

// Set is the CRDs of a run, in controller-gen's order, and what their types declare.
type Set struct {
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Roots are the packages that were asked for.
	Roots []*loader.Package
	*gomarkers.Result
}

// ErrPackages says that the packages hold errors, which goload.Errors returns.
var ErrPackages = errors.New("the Go packages have errors")

// Build makes the CRDs of the roots. The parser brings the options, and must be new.
func Build(parser *crd.Parser, roots []*loader.Package, maxDescLen *int) (*Set, error) {
	return build(parser, roots, maxDescLen, func([]schema.GroupKind) {})
}

// build calls prepare once the kinds are known, and before their CRDs are made.
func build(parser *crd.Parser, roots []*loader.Package, maxDescLen *int, prepare func(kinds []schema.GroupKind)) (*Set, error) {
	crd.AddKnownTypes(parser)
	needed := gomarkers.Needs(roots)
	for _, root := range roots {
		if slices.Contains(needed, root) {
			parser.NeedPackage(root)
		} else if _, err := markers.PackageMarkers(parser.Collector, root); err != nil {
			root.AddError(err)
		}
	}
	if goload.Errors(roots) != nil {
		return nil, ErrPackages
	}

	set := &Set{Roots: roots}
	if metav1 := crd.FindMetav1(roots); metav1 != nil {
		kinds := crd.FindKubeKinds(parser, metav1)
		prepare(kinds)
		set.CRDs = make([]*apiextensionsv1.CustomResourceDefinition, len(kinds))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, kind := range kinds {
			parser.NeedCRDFor(kind, maxDescLen)
			def := parser.CustomResourceDefinitions[kind]
			group.Go(func() (err error) {
				set.CRDs[i], err = finish(def)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	if goload.Errors(roots) != nil {
		return nil, ErrPackages
	}
	set.Result = gomarkers.Collect(parser.Checker, append(needed, importedVersions(parser, roots)...))
	return set, nil
}

func finish(def apiextensionsv1.CustomResourceDefinition) (*apiextensionsv1.CustomResourceDefinition, error) {
	crd.FixTopLevelMetadata(def)
	// The way through the internal version respells defaults and examples.
	converted, err := crd.AsVersion(def, apiextensionsv1.SchemeGroupVersion)
	if err != nil {
		return nil, err
	}
	return converted.(*apiextensionsv1.CustomResourceDefinition), nil
}

// importedVersions returns the packages that gave a CRD a version without being roots, which
// happens when one version of an API uses a type of another.
func importedVersions(parser *crd.Parser, roots []*loader.Package) []*loader.Package {
	var found []*loader.Package
	for pkg, gv := range parser.GroupVersions {
		for kind, def := range parser.CustomResourceDefinitions {
			if kind.Group == gv.Group && parser.LookupType(pkg, kind.Kind) != nil && !slices.Contains(roots, pkg) &&
				slices.ContainsFunc(def.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == gv.Version }) {
				found = append(found, pkg)
				break
			}
		}
	}
	slices.SortFunc(found, func(a, b *loader.Package) int { return cmp.Compare(a.ID, b.ID) })
	return found
}
