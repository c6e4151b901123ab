package gomarkers

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/suggest"
	"github.com/namesake/namesake/markers"
)

// Helper is a name that gets Go code and no constraint, because it is not made from a kind of this project.
type Helper struct {
	Declaration names.Declaration
	Package     *loader.Package
	// Source is the type that the template's paths start from. Nil stands for any metav1.Object.
	Source *types.TypeName
	// IsMethod is set for a +namesake:name on Source itself. A +namesake:helper becomes a function.
	IsMethod bool
}

// packageHelper takes a +namesake:helper.
func (c *collector) packageHelper(checker *loader.TypeChecker, pkg *loader.Package, m *mark, v markers.Helper) {
	d, fault := names.Parse(names.Arguments{
		Template: v.Template, As: v.As, Max: v.Max, Fit: v.Fit, Func: v.Func, Enforce: string(names.EnforceNone),
	}, m.Position)
	switch {
	case fault != nil:
		c.reject(m, *fault)
		return
	case d.Func == "":
		c.reject(m, InvalidMarker.At(m.Position, "+namesake:helper has an empty func", "Give the name of the Go function to generate."))
		return
	}
	helper := Helper{Declaration: d, Package: pkg}
	if v.For != "" {
		var help string
		if helper.Source, help = lookupType(checker, pkg, v.For); helper.Source == nil {
			c.reject(m, InvalidMarker.At(m.Position, fmt.Sprintf("for=%s is not a type that this package can use", v.For), help))
			return
		}
	}
	c.Helpers = append(c.Helpers, helper)
}

// methodHelper takes a +namesake:name on a type that is no kind. It reports false unless the marker
// asks for a method and for no constraint, since nothing could enforce one.
func (c *collector) methodHelper(pkg *loader.Package, m *mark) bool {
	v, isName := m.value.(markers.Name)
	refusesNothing := names.Enforce(v.Enforce) == names.EnforceNone || names.Fit(v.Fit) == names.FitHash && v.Unique == ""
	source, isType := pkg.TypesInfo.Defs[m.spec.Name].(*types.TypeName)
	if !isName || v.Func == "" || !refusesNothing || !isType {
		return false
	}
	if d, fault := names.Parse(names.Arguments(v), m.Position); fault != nil {
		c.reject(m, *fault)
	} else {
		c.Helpers = append(c.Helpers, Helper{Declaration: d, Package: pkg, Source: source, IsMethod: true})
	}
	return true
}

// lookupType finds Listener, corev1.Service or k8s.io/api/core/v1.Service. Where there is no such type, it returns advice.
func lookupType(checker *loader.TypeChecker, pkg *loader.Package, written string) (*types.TypeName, string) {
	home, name := pkg, written
	if dot := strings.LastIndex(written, "."); dot >= 0 {
		imports := importsOf(pkg)
		qualifier := written[:dot]
		home, name = imports[qualifier], written[dot+1:]
		if home == nil {
			return nil, strings.TrimSpace(suggest.Hint(qualifier, slices.Sorted(maps.Keys(imports))) +
				` A file of this package must import the type's package. A blank import does: _ "k8s.io/api/core/v1", with for="k8s.io/api/core/v1.Service".`)
		}
		checker.Check(home)
	}
	found, ok := home.Types.Scope().Lookup(name).(*types.TypeName)
	if !ok || home != pkg && !found.Exported() {
		return nil, strings.TrimSpace(fmt.Sprintf("%s has no such type. %s", home.PkgPath, suggest.Hint(name, home.Types.Scope().Names())))
	}
	return found, ""
}

// importsOf returns a package's imports by their paths, and by the names that its files give them.
func importsOf(pkg *loader.Package) map[string]*loader.Package {
	found := maps.Clone(pkg.Imports())
	for _, file := range pkg.Syntax {
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			switch imported := pkg.Imports()[path]; {
			case imported == nil:
			case spec.Name == nil:
				found[imported.Name] = imported
			default:
				found[spec.Name.Name] = imported
			}
		}
	}
	return found
}
