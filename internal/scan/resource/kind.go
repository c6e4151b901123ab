// Package resource finds the custom resources that a project defines as Go types, and states conditions on their
// fields. It must not know function bodies, markers of names, or schemas.
package resource

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/schema"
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

	Typ *types.Named
	// fields holds the results of UnsharedField, by path.
	fields map[string]*Field
}

func (k *Kind) IsSpec(typ types.Type) bool {
	i := gotypes.FieldIndex(k.Typ, "Spec")
	return i >= 0 && types.Identical(gotypes.MemberType(k.Typ, i), typ)
}

// A Home is where a struct type sits in a resource. Each step is a field's index, or -1 for an element.
// A type that sits in several places has a home without a kind.
type Home struct {
	Kind  *Kind
	Steps []int
}

// FindKinds returns the project's kinds, and the homes of their types.
func FindKinds(program *load.Program) ([]*Kind, map[*types.Named]Home) {
	var kinds []*Kind
	homes := map[*types.Named]Home{}
	own := map[*types.Package]bool{}
	for _, p := range program.Packages {
		own[p.SSA.Pkg] = true
		for _, typ := range NamedTypes(p) {
			if !gotypes.IsObjectType(typ) {
				continue
			}
			kind := &Kind{
				Name:     typ.Obj().Name(),
				Group:    groupOf(p),
				Version:  marker(p, versionMarker, p.SSA.Pkg.Name()),
				Package:  p.SSA.Pkg.Path(),
				Position: PositionOf(program, typ.Obj().Pos()),
				Editable: p.Editable,
				Typ:      typ,
				fields:   map[string]*Field{},
			}
			kinds = append(kinds, kind)
			homes[typ] = Home{Kind: kind}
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
					homes[named] = Home{kind, slices.Clone(steps)}
				case len(h.Steps) == 0:
					return
				default:
					homes[named] = Home{}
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
			settle(kind, gotypes.ElemType(u), append(steps, -1))
		}
	}
	for _, kind := range kinds {
		settle(kind, kind.Typ, nil)
	}
	findUnsharedFields(program, homes)
	return kinds, homes
}

// maxHomeDepth ends the walk through a type that contains itself without a struct in between.
const maxHomeDepth = 40

// NamedTypes returns the types that p declares, less the generic ones, sorted by name.
func NamedTypes(p *load.Package) []*types.Named {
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
	if c, ok := p.SSA.Members["GroupName"].(*ssa.NamedConst); ok && gotypes.IsString(c.Type()) {
		fallback = constant.StringVal(c.Value.Value)
	}
	return marker(p, groupMarker, fallback)
}

// JsonStep returns what a struct field adds to a JSON path, which for an inlined struct is nothing.
func JsonStep(st *types.Struct, index int) (step schema.Path, serialized bool) {
	field := st.Field(index)
	name, _, _ := strings.Cut(reflect.StructTag(st.Tag(index)).Get("json"), ",")
	switch {
	case name != "":
	case field.Embedded() && gotypes.IsNamed(field.Type(), gotypes.MetaPackage, "ObjectMeta"):
		name = "metadata"
	case field.Embedded():
		return nil, field.Exported()
	default:
		name = field.Name()
	}
	return schema.Properties(name), field.Exported() && name != "-"
}

// AnyObject is the target for a kind that has no row of its own.
const AnyObject = "Subdomain"

func (k *Kind) Target() string {
	if k.Group == "" {
		return AnyObject
	}
	return k.Name + "." + k.Group
}

func PositionOf(program *load.Program, pos token.Pos) finding.Position {
	p := program.Position(pos)
	if relative, err := filepath.Rel(program.Dir, p.Filename); err == nil && filepath.IsLocal(relative) {
		p.Filename = relative
	}
	return finding.Position{File: p.Filename, Line: p.Line, Column: p.Column}
}
