package derive

import (
	"cmp"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// A symbol is a value that the code does not fix. It is one of three things: a field of a resource,
// a value from outside any resource, or one that comes from a resource by steps that were lost.
type symbol struct {
	typ types.Type

	// kind and path say which field of which resource this is.
	kind *Kind
	path string
	// optional holds the paths, up to this one, that a resource may leave out.
	optional []string
	// earlier is set within a copy of the spec that the status keeps, to compare with or to clean up after.
	earlier bool
	// name describes a value from outside.
	name       string
	objectName bool
	// loss says what could not be followed, and lostIn is the function that a Helper could stand in for, if any.
	loss, lostIn string

	// foundAt is the key under which the value was found in a map that the code did not make.
	foundAt *text

	// printed is how a counter, a clock or a checksum reads in decimal.
	printed *part
	// digest is the size in bytes of a hash, or of the hashes that a hash.Hash makes.
	digest  int
	pattern *regexp.Regexp

	// The rest gives every look inside the symbol the same answer.
	children map[string]*symbol
	object   *object
	table    *table
	text     *text
	cases    value
}

// unnamed describes a value whose origin is not known, and that may come from a resource after all.
const unnamed = ""

// isStray reports whether calling s a parameter would be a guess.
func (s *symbol) isStray() bool { return s.kind == nil && s.name == unnamed && isString(s.typ) }

func (s *symbol) isObjectName() bool {
	return s.kind != nil && (s.path == ".metadata.name" || s.path == ".metadata.namespace")
}

// outside returns a value that comes from no resource, unless its type says that it is part of one.
func (m *machine) outside(typ types.Type, name string) *symbol {
	if s := m.resourceOfType(typ); s != nil {
		return s
	}
	return &symbol{typ: typ, name: name}
}

func (m *machine) lost(typ types.Type, why string) *symbol {
	if s := m.resourceOfType(typ); s != nil {
		return s
	}
	if object := cmp.Or(pointee(typ), typ); isObjectType(object) {
		// However another object was found, its name is its own.
		_, name := nameOf(object)
		return &symbol{typ: typ, name: name}
	}
	return &symbol{typ: typ, loss: why, lostIn: m.describable()}
}

// lostWith returns a value that is made from one that was lost before.
func (m *machine) lostWith(typ types.Type, cause *symbol) *symbol {
	s := m.lost(typ, cause.loss)
	if s.loss != "" {
		s.lostIn = cause.lostIn
	}
	return s
}

func (m *machine) counter() *symbol { return &symbol{typ: intType, name: "index"} }

// resourceOfType returns the resource, or the one place in a resource, that has this type. This is what
// finds the resource in a builder's field, a parameter or a cache, without tracing how it got there.
func (m *machine) resourceOfType(typ types.Type) *symbol {
	elem := pointee(typ)
	if elem != nil {
		if s := m.resourceOfType(elem); s != nil && pointee(elem) == nil {
			return &symbol{typ: typ, kind: s.kind, path: s.path, optional: s.optional, object: m.objectOf(s)}
		}
		return nil
	}
	named, _ := types.Unalias(typ).(*types.Named)
	home, ok := m.homes[named]
	if !ok || home.kind == nil {
		return nil
	}
	s := m.resources[home.kind]
	if s == nil {
		s = &symbol{typ: home.kind.typ, kind: home.kind}
		m.resources[home.kind] = s
	}
	for _, step := range home.steps {
		if step < 0 {
			s = m.elementOf(s)
		} else {
			s = m.fieldOf(s, step)
		}
	}
	return s
}

// objectOf returns the variable that holds a struct of a resource.
func (m *machine) objectOf(s *symbol) *object {
	if s.object == nil {
		s.object = m.newObject(s.typ, only(s))
		s.object.guard = nil
	}
	return s.object
}

// child returns the symbol inside s that key stands for. step extends the path within a resource.
func (m *machine) child(s *symbol, key string, typ types.Type, step, name string) *symbol {
	c := s.children[key]
	switch {
	case c != nil:
		return c
	case s.kind != nil:
		c = &symbol{typ: typ, kind: s.kind, path: s.path + step, optional: s.optional}
		c.earlier = s.earlier || strings.HasPrefix(s.path, ".status") && s.kind.isSpec(typ)
	case s.loss != "":
		c = m.lostWith(typ, s)
	default:
		c = m.outside(typ, name)
	}
	if s.children == nil {
		s.children = map[string]*symbol{}
	}
	s.children[key] = c
	return c
}

func (m *machine) fieldOf(s *symbol, index int) *symbol {
	st, ok := s.typ.Underlying().(*types.Struct)
	if !ok || index >= st.NumFields() {
		return m.lost(stringType, "it reads a value through an unsafe conversion")
	}
	field := st.Field(index)
	if c := s.children[field.Name()]; c != nil {
		return c
	}
	step, optional := jsonStep(st, index)
	name := field.Name()
	if named, ok := types.Unalias(s.typ).(*types.Named); ok && field.Embedded() {
		name = named.Obj().Name()
	}
	objectName := name == "Name" && isNamed(s.typ, metaPackage, "ObjectMeta")
	if objectName {
		name = s.name + " name"
	}
	c := m.child(s, field.Name(), field.Type(), step, name)
	c.objectName = objectName
	switch {
	case s.kind == nil:
	case step == ".-" || !field.Exported() || isNamed(field.Type(), metaPackage, "TypeMeta"):
		c.kind, c.name = nil, name
	case optional && step != "":
		c.optional = append(slices.Clone(s.optional), c.path)
	}
	return c
}

// jsonStep returns what a struct field adds to a JSON path, which for an inlined struct is nothing.
func jsonStep(st *types.Struct, index int) (step string, optional bool) {
	field := st.Field(index)
	name, options, _ := strings.Cut(reflect.StructTag(st.Tag(index)).Get("json"), ",")
	switch {
	case name != "":
	case field.Embedded() && isNamed(field.Type(), metaPackage, "ObjectMeta"):
		name = "metadata"
	case field.Embedded():
		return "", false
	default:
		name = field.Name()
	}
	return schema.Properties(name).String(), strings.Contains(options, "omit") || pointee(field.Type()) != nil
}

// elementOf returns what a pointer points to, or any item of a list or map.
func (m *machine) elementOf(s *symbol) *symbol {
	if elem := pointee(s.typ); elem != nil {
		return m.child(s, "*", elem, "", s.name)
	}
	return m.child(s, "[*]", elemType(s.typ), "[*]", s.name)
}

func (m *machine) keyOf(s *symbol) *symbol {
	key := stringType
	if t, ok := s.typ.Underlying().(*types.Map); ok {
		key = t.Key()
	}
	return m.child(s, "[key]", key, "[key]", "key")
}

// bindName records that an outside string was the key by which a resource was fetched: it is that
// resource's name, in the texts made so far as well.
func (m *machine) bindName(key value, kind *Kind) {
	if len(key) != 1 {
		return
	}
	if t := m.asText(key[0].term); len(t.parts) == 1 && t.parts[0].isPlain() {
		if s := t.parts[0].symbol; s.kind == nil && s.loss == "" && isString(s.typ) {
			s.kind, s.path = kind, ".metadata.name"
		}
	}
}
