package derive

import (
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/load"
)

// Kind is one version of a custom resource that the project defines.
type Kind struct {
	Name    string
	Group   string
	Version string
	// Package is the import path of the Go type, and Position its declaration.
	Package  string
	Position finding.Position
	// Editable is unset when the type's source is not the user's to change.
	Editable bool

	typ *types.Named
}

func (k *Kind) isSpec(typ types.Type) bool {
	i := fieldIndex(k.typ, "Spec")
	return i >= 0 && types.Identical(memberType(k.typ, i), typ)
}

// A home is where a struct type sits in a resource. Each step is a field's index, or -1 for an element.
// A type that sits in several places has a home without a kind.
type home struct {
	kind  *Kind
	steps []int
}

// findKinds returns the project's kinds, and the homes of their types.
func findKinds(program *load.Program) ([]*Kind, map[*types.Named]home) {
	var kinds []*Kind
	homes := map[*types.Named]home{}
	own := map[*types.Package]bool{}
	for _, p := range program.Packages {
		own[p.SSA.Pkg] = true
		for _, typ := range namedTypes(p) {
			if !isObjectType(typ) {
				continue
			}
			kind := &Kind{
				Name:     typ.Obj().Name(),
				Group:    groupOf(p),
				Version:  marker(p, versionMarker, p.SSA.Pkg.Name()),
				Package:  p.SSA.Pkg.Path(),
				Position: positionOf(program, typ.Obj().Pos()),
				Editable: p.Editable,
				typ:      typ,
			}
			kinds = append(kinds, kind)
			homes[typ] = home{kind: kind}
		}
	}
	var settle func(kind *Kind, t types.Type, steps []int)
	settle = func(kind *Kind, t types.Type, steps []int) {
		if named, ok := types.Unalias(t).(*types.Named); ok && len(steps) > 0 {
			if !own[named.Obj().Pkg()] {
				return
			}
			if _, isStruct := named.Underlying().(*types.Struct); isStruct {
				switch h, seen := homes[named]; {
				case !seen:
					homes[named] = home{kind, slices.Clone(steps)}
				case len(h.steps) == 0:
					return
				default:
					homes[named] = home{}
				}
			}
		}
		if len(steps) > maxHomeDepth {
			return
		}
		switch u := t.Underlying().(type) {
		case *types.Struct:
			for i := range u.NumFields() {
				settle(kind, u.Field(i).Type(), append(steps, i))
			}
		case *types.Pointer, *types.Slice, *types.Map:
			settle(kind, elemType(u), append(steps, -1))
		}
	}
	for _, kind := range kinds {
		settle(kind, kind.typ, nil)
	}
	return kinds, homes
}

// maxHomeDepth ends the walk through a type that contains itself without a struct in between.
const maxHomeDepth = 40

// namedTypes returns the types that p declares, less the generic ones, sorted by name.
func namedTypes(p *load.Package) []*types.Named {
	var all []*types.Named
	scope := p.SSA.Pkg.Scope()
	for _, name := range scope.Names() {
		if obj, ok := scope.Lookup(name).(*types.TypeName); ok && !obj.IsAlias() {
			if named, ok := obj.Type().(*types.Named); ok && named.TypeParams().Len() == 0 {
				all = append(all, named)
			}
		}
	}
	return all
}

var (
	groupMarker   = regexp.MustCompile(`^//\s*\+groupName="?([^\s"]+)`)
	versionMarker = regexp.MustCompile(`^//\s*\+versionName="?([^\s"]+)`)
)

func marker(p *load.Package, re *regexp.Regexp, fallback string) string {
	for _, file := range p.Files {
		for _, group := range file.Comments {
			if i := slices.IndexFunc(group.List, func(c *ast.Comment) bool { return re.MatchString(c.Text) }); i >= 0 {
				return re.FindStringSubmatch(group.List[i].Text)[1]
			}
		}
	}
	return fallback
}

func groupOf(p *load.Package) string {
	fallback := ""
	if c, ok := p.SSA.Members["GroupName"].(*ssa.NamedConst); ok && isString(c.Type()) {
		fallback = constant.StringVal(c.Value.Value)
	}
	return marker(p, groupMarker, fallback)
}
