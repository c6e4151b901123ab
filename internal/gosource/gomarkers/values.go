package gomarkers

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/markers"
)

// value is a +namesake:as or keysAs, at a path from the type in which it was found.
type value struct {
	path        schema.Path
	declaration names.Declaration
}

var (
	each = schema.Step{Kind: schema.Each}
	key  = schema.Step{Kind: schema.Key}
)

func below(step schema.Step, values []value) []value {
	moved := slices.Clone(values)
	for i := range moved {
		moved[i].path = slices.Concat(schema.Path{step}, moved[i].path)
	}
	return moved
}

// inType follows syntax rather than go/types, in which "type B A" no longer knows of A and its markers.
func (c *collector) inType(pkg *loader.Package, spec *ast.TypeSpec) []value {
	if found, ok := c.values[spec]; ok {
		return found
	}
	// A schema ends where a type contains itself, and so does this.
	c.values[spec] = nil
	object := pkg.TypesInfo.Defs[spec.Name]
	if object == nil {
		return nil
	}
	inner := c.inExpr(pkg, spec.Type)
	if len(inner) > 0 && !spec.Assign.IsValid() && c.hidesFields(pkg, spec, object.Type()) {
		inner = nil
		for _, m := range c.source(pkg).marks {
			if m.spec == spec && m.node != spec {
				c.reject(m, InvalidMarker.At(m.Position, fmt.Sprintf("+%s is on a field of %s, which writes its own JSON", m.name, spec.Name),
					"The schema has no such field. Put the marker on the type, if its JSON is a string."))
			}
		}
	}
	c.values[spec] = append(c.marked(pkg, spec, object.Type()), inner...)
	return c.values[spec]
}

// hidesFields reports whether controller-gen takes the type's schema from its markers alone.
func (c *collector) hidesFields(pkg *loader.Package, spec *ast.TypeSpec, t types.Type) bool {
	if hasMethod(t, "MarshalJSON") {
		return c.source(pkg).has(spec, "+kubebuilder:validation:Type")
	}
	return hasMethod(t, "MarshalText")
}

func (c *collector) inExpr(pkg *loader.Package, expr ast.Expr) []value {
	switch e := expr.(type) {
	case *ast.Ident:
		return c.inNamed(pkg, e)
	case *ast.SelectorExpr:
		return c.inNamed(pkg, e.Sel)
	case *ast.StarExpr:
		return c.inExpr(pkg, e.X)
	case *ast.ArrayType:
		return below(each, c.inExpr(pkg, e.Elt))
	case *ast.MapType:
		return append(below(key, c.inExpr(pkg, e.Key)), below(each, c.inExpr(pkg, e.Value))...)
	case *ast.StructType:
		var found []value
		for _, field := range e.Fields.List {
			found = append(found, c.inField(pkg, field)...)
		}
		return found
	}
	return nil
}

func (c *collector) inNamed(pkg *loader.Package, name *ast.Ident) []value {
	if pkg, spec := c.declarationOf(pkg, name); spec != nil {
		return c.inType(pkg, spec)
	}
	return nil
}

func (c *collector) inField(pkg *loader.Package, field *ast.Field) []value {
	name, inJSON := jsonName(field)
	var hidden string
	switch {
	case !inJSON:
		hidden = "is not part of the JSON"
	case c.source(pkg).has(field, "+kubebuilder:validation:Schemaless"):
		hidden = "has no schema"
	}
	if hidden != "" {
		for _, m := range c.usable(pkg, field) {
			c.reject(m, InvalidMarker.At(m.Position, fmt.Sprintf("+%s is on a field that %s", m.name, hidden), "The API server cannot check it."))
		}
		return nil
	}
	found := append(c.marked(pkg, field, pkg.TypesInfo.TypeOf(field.Type)), c.inExpr(pkg, field.Type)...)
	if name == "" {
		return found
	}
	return below(schema.Step{Name: name}, found)
}

// marked returns the values that the markers on a field or a type declare.
func (c *collector) marked(pkg *loader.Package, node ast.Node, t types.Type) []value {
	var found []value
	for _, m := range c.usable(pkg, node) {
		v := value{declaration: m.declaration}
		var ok bool
		var help string
		switch m.value.(type) {
		case markers.As:
			help = "It goes on a string, or on a list or map of strings. For a struct, mark the field in it that holds the name."
			v.path, ok = pathToStrings(t)
			if _, isMap := pathToKeys(t); isMap {
				help += "\nFor a map's keys, write +namesake:keysAs."
			}
		case markers.KeysAs:
			help = "It goes on a map. For strings, or a list of them, write +namesake:as."
			v.path, ok = pathToKeys(t)
		default:
			continue
		}
		if ok {
			found = append(found, v)
			continue
		}
		spelled := types.TypeString(t, func(p *types.Package) string { return p.Name() })
		c.reject(m, InvalidMarker.At(m.Position, fmt.Sprintf("+%s does not suit the type %s", m.name, strings.TrimPrefix(spelled, pkg.Name+".")), help))
	}
	return found
}

// maxNesting ends the descent into a type such as "type T []T".
const maxNesting = 32

// descend steps through pointers, lists and maps until it comes to a type that it is told to stop at.
func descend(t types.Type, stop func(types.Type) bool) (schema.Path, bool) {
	var path schema.Path
	for range maxNesting {
		if t == nil || stop(t) {
			return path, t != nil
		}
		container, ok := t.Underlying().(interface{ Elem() types.Type })
		if !ok {
			break
		}
		if _, isPointer := container.(*types.Pointer); !isPointer {
			path = append(path, each)
		}
		t = container.Elem()
	}
	return nil, false
}

// pathToStrings takes a type that writes its own JSON for a string: its schema will tell.
func pathToStrings(t types.Type) (schema.Path, bool) {
	return descend(t, func(t types.Type) bool {
		basic, ok := t.Underlying().(*types.Basic)
		return ok && basic.Info()&types.IsString != 0 || hasMethod(t, "MarshalText") || hasMethod(t, "MarshalJSON")
	})
}

func pathToKeys(t types.Type) (schema.Path, bool) {
	path, ok := descend(t, func(t types.Type) bool {
		_, isMap := t.Underlying().(*types.Map)
		return isMap
	})
	return append(path, key), ok
}

func hasMethod(t types.Type, name string) bool {
	object, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, ok := object.(*types.Func)
	return ok
}
