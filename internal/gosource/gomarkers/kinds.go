package gomarkers

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

const metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

// findKinds returns the types that controller-gen makes versions of: those that embed TypeMeta and
// ObjectMeta, and their namesakes in the same group. It needs only syntax.
func findKinds(roots []*loader.Package) []Kind {
	type groupKind struct{ group, name string }
	names := map[string]bool{}
	isObject := map[*ast.TypeSpec]bool{}
	for _, root := range roots {
		loader.EachType(root, func(file *ast.File, _ *ast.GenDecl, spec *ast.TypeSpec) {
			if embeds(file, spec, "TypeMeta") && embeds(file, spec, "ObjectMeta") {
				names[spec.Name.Name], isObject[spec] = true, true
			}
		})
	}

	var kinds []Kind
	objects := map[groupKind]bool{}
	for _, root := range roots {
		var specs []*ast.TypeSpec
		loader.EachType(root, func(_ *ast.File, _ *ast.GenDecl, spec *ast.TypeSpec) {
			if names[spec.Name.Name] {
				specs = append(specs, spec)
			}
		})
		if specs == nil {
			continue
		}
		group, version, skip := groupVersion(root)
		if skip {
			continue
		}
		for _, spec := range specs {
			kinds = append(kinds, Kind{Group: group, Version: version, Name: spec.Name.Name, Package: root, Spec: spec})
			if isObject[spec] {
				objects[groupKind{group, spec.Name.Name}] = true
			}
		}
	}
	return slices.DeleteFunc(kinds, func(k Kind) bool { return !objects[groupKind{k.Group, k.Name}] })
}

func embeds(file *ast.File, spec *ast.TypeSpec, name string) bool {
	body, ok := spec.Type.(*ast.StructType)
	return ok && slices.ContainsFunc(body.Fields.List, func(field *ast.Field) bool {
		if field.Names != nil {
			return false
		}
		switch t := field.Type.(type) {
		case *ast.Ident:
			return t.Name == name && importsMetaAs(file, ".")
		case *ast.SelectorExpr:
			qualifier, ok := t.X.(*ast.Ident)
			return ok && t.Sel.Name == name && importsMetaAs(file, qualifier.Name)
		}
		return false
	})
}

func importsMetaAs(file *ast.File, name string) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		return path == metaPackage && (spec.Name == nil && name == "v1" || spec.Name != nil && spec.Name.Name == name)
	})
}

// groupVersion has a registry of its own, because the run's lacks these markers unless crd is part of it.
func groupVersion(pkg *loader.Package) (group, version string, skip bool) {
	collector := &ctmarkers.Collector{Registry: packageMarkers}
	// The collector visits every node of the files that it is given.
	files := slices.DeleteFunc(slices.Clone(pkg.Syntax), func(file *ast.File) bool {
		return !fileHas(file, func(c *ast.Comment) bool {
			return strings.Contains(c.Text, "+groupName") || strings.Contains(c.Text, "+versionName") || strings.Contains(c.Text, "+kubebuilder:skip")
		})
	})
	few := &loader.Package{Package: &packages.Package{Syntax: files}}
	values, _ := ctmarkers.PackageMarkers(collector, few) // a malformed one is for the crd generator to report
	if group, ok := values.Get("groupName").(string); ok {
		if version, ok = values.Get("versionName").(string); !ok {
			version = pkg.Name
		}
		return group, version, values.Get("kubebuilder:skip") != nil
	}
	return "", "", values.Get("kubebuilder:skip") != nil
}

var packageMarkers = mustRegister(func(into *ctmarkers.Registry) error {
	return ctmarkers.RegisterAll(into,
		ctmarkers.Must(ctmarkers.MakeDefinition("groupName", ctmarkers.DescribesPackage, "")),
		ctmarkers.Must(ctmarkers.MakeDefinition("versionName", ctmarkers.DescribesPackage, "")),
		ctmarkers.Must(ctmarkers.MakeDefinition("kubebuilder:skip", ctmarkers.DescribesPackage, struct{}{})))
})

func mustRegister(register func(*ctmarkers.Registry) error) *ctmarkers.Registry {
	registry := &ctmarkers.Registry{}
	if err := register(registry); err != nil {
		panic(err) // the definitions are constant
	}
	return registry
}
