package helpergen

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// access is the Go expression for the value at a JSON path.
type access struct {
	expr string
	typ  types.Type
	// guards are the pointers on the way, outermost first. Expr panics if one of them is nil.
	guards []guard
}

type guard struct {
	expr string
	// path is the JSON path of the parent that is absent while the pointer is nil.
	path schema.Path
}

// resolve follows a path from the receiver, or from the argument that stands for its innermost list item.
func (m *method) resolve(path schema.Path) (access, *problem) {
	innermost := -1
	for i, step := range path {
		if step.Kind != schema.Property {
			innermost = i
		}
	}
	m.readsReceiver = m.readsReceiver || innermost < 0
	if m.kind == nil {
		return m.metadataGetter(path)
	}
	a := access{expr: m.receiver, typ: m.kind.Type()}
	for i, step := range path {
		if pointer, ok := a.typ.Underlying().(*types.Pointer); ok {
			a.guards = append(a.guards, guard{a.expr, path[:i]})
			a.typ = pointer.Elem()
			if !isStruct(a.typ) {
				a.expr = "(*" + a.expr + ")"
			}
		}
		var p *problem
		if step.Kind == schema.Property {
			a, p = m.property(a, path[:i+1])
		} else {
			a.typ, p = element(a.typ, path[:i+1])
		}
		if p == nil && i == innermost {
			a.guards = nil
			a.expr, p = m.itemArgument(path[:i+1], a.typ)
		}
		if p != nil {
			return access{}, p
		}
	}
	return a, nil
}

// element returns the type of the items, values or keys that the path's last step stands for.
func element(container types.Type, path schema.Path) (types.Type, *problem) {
	keys := path[len(path)-1].Kind == schema.Key
	switch t := container.Underlying().(type) {
	case *types.Map:
		if keys {
			return t.Key(), nil
		}
		return t.Elem(), nil
	case interface{ Elem() types.Type }: // a slice or an array
		if !keys {
			return t.Elem(), nil
		}
		return nil, problemf("[key] is every key of a map. Write [*] for a list's items.", "%s is a list, not a map", path[:len(path)-1].Dotless())
	}
	return nil, problemf("", "%s is neither a list nor a map", path[:len(path)-1].Dotless())
}

// property moves from a struct or a map to what it holds under the path's last name.
func (m *method) property(a access, path schema.Path) (access, *problem) {
	name, parent := path[len(path)-1].Name, path[:len(path)-1]
	switch t := a.typ.Underlying().(type) {
	case *types.Map:
		return access{fmt.Sprintf("%s[%q]", a.expr, name), t.Elem(), a.guards}, nil
	case *types.Slice, *types.Array:
		return a, problemf(fmt.Sprintf("Write %s[*]%s for the field of every item.", parent, path[len(parent):]), "%s is a list", parent.Dotless())
	}
	var known []string
	for _, field := range jsonFields(a.typ, nil) {
		if field.name == name {
			return m.selectField(a, field.hops, path)
		}
		known = append(known, field.name)
	}
	return a, problemf(suggest.Hint(name, known), "%s has no field %s", m.kind.Name(), path.Dotless())
}

func (m *method) selectField(a access, hops []*types.Var, path schema.Path) (access, *problem) {
	for i, hop := range hops {
		if !hop.Exported() && hop.Pkg() != m.file.pkg {
			if hop.Embedded() && i < len(hops)-1 && isStruct(hop.Type()) {
				continue
			}
			return a, problemf("", "%s is the unexported field %s of another package", path.Dotless(), hop.Name())
		}
		a.expr, a.typ = m.selector(a, hop), hop.Type()
		// An inlined struct has no key in JSON, so without it the field is absent, and no parent is.
		if pointer, ok := a.typ.Underlying().(*types.Pointer); ok && i < len(hops)-1 {
			a.expr, a.typ = "namesakeValue("+a.expr+")", pointer.Elem()
		}
	}
	return a, nil
}

// selector returns c.Name where c.ObjectMeta.Name means the same.
func (m *method) selector(a access, field *types.Var) string {
	outer := a
	if embedder, ok := m.embedders[a.expr]; ok {
		if found, _, _ := types.LookupFieldOrMethod(embedder.typ, true, m.file.pkg, field.Name()); found == field {
			outer = embedder
		}
	}
	expr := outer.expr + "." + field.Name()
	if field.Embedded() && isStruct(field.Type()) {
		m.embedders[expr] = outer
	}
	return expr
}

// jsonField is a field as JSON sees it. Its hops lead through the inlined structs to the Go field.
type jsonField struct {
	name string
	hops []*types.Var
}

// jsonFields lists the fields of a struct as controller-gen does, a struct's own before those that it inlines.
func jsonFields(t types.Type, via []*types.Var) []jsonField {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	s, ok := t.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	var own, inlined []jsonField
	for i := range s.NumFields() {
		tag, tagged := reflect.StructTag(s.Tag(i)).Lookup("json")
		options := strings.Split(tag, ",")
		hops := append(slices.Clip(via), s.Field(i))
		switch {
		case !tagged || tag == "-" || slices.Contains(via, s.Field(i)):
		case options[0] == "" || slices.Contains(options[1:], "inline"):
			inlined = append(inlined, jsonFields(s.Field(i).Type(), hops)...)
		default:
			own = append(own, jsonField{options[0], hops})
		}
	}
	return append(own, inlined...)
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

// scalar is an access that ends at a string or an integer.
type scalar struct {
	access
	// elem is typ, less any pointer.
	elem             types.Type
	pointer, integer bool
}

func (m *method) resolveScalar(path schema.Path) (scalar, *problem) {
	a, p := m.resolve(path)
	if p != nil {
		return scalar{}, p
	}
	s := scalar{access: a, elem: a.typ}
	if pointer, ok := a.typ.Underlying().(*types.Pointer); ok {
		s.elem, s.pointer = pointer.Elem(), true
	}
	basic, ok := s.elem.Underlying().(*types.Basic)
	if !ok || basic.Info()&(types.IsString|types.IsInteger) == 0 {
		return s, problemf("A name is built from strings and integers. Pass anything else as {param NAME}.",
			"%s has the Go type %s", path.Dotless(), types.TypeString(a.typ, (*types.Package).Name))
	}
	s.integer = basic.Info()&types.IsInteger != 0
	for _, marshal := range []string{"MarshalJSON", "MarshalText"} {
		if found, _, _ := types.LookupFieldOrMethod(s.elem, true, nil, marshal); found != nil && s.integer {
			return s, problemf("Pass its text as {param NAME}.", "%s is an integer with a %s method, so its value is not what the schema sees", path.Dotless(), marshal)
		}
	}
	return s, nil
}

// value returns Go for the scalar, with a nil pointer read as the zero value.
func (s scalar) value() string {
	if s.pointer {
		return "namesakeValue(" + s.expr + ")"
	}
	return s.expr
}

// text returns Go for the scalar's value as a string.
func (s scalar) text(from *imports) string {
	switch {
	case s.integer:
		return from.std("fmt") + `.Sprintf("%d", ` + s.value() + ")"
	case types.Identical(s.elem, types.Typ[types.String]):
		return s.value()
	}
	return "string(" + s.value() + ")"
}

// isSet returns the Go condition under which "or" takes the scalar.
func (s scalar) isSet() string {
	var all []string
	for _, g := range s.guards {
		all = append(all, g.expr+" != nil")
	}
	switch {
	case s.integer && s.pointer:
		all = append(all, s.expr+" != nil")
	case s.integer:
		all = append(all, s.expr+" != 0")
	default:
		all = append(all, s.value()+` != ""`)
	}
	return strings.Join(all, " && ")
}
