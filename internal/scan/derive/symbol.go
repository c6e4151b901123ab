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
	path schema.Path
	// earlier is set within a copy of the spec that the status keeps, to compare with or to clean up after.
	earlier bool
	// name describes a value from outside.
	name       string
	objectName bool
	// loss says what could not be followed, and lostIn is the function that a Helper could stand in for, if any.
	loss   Reason
	lostIn string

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

// hasNoOrigin reports whether calling s a parameter would be a guess.
func (s *symbol) hasNoOrigin() bool { return s.kind == nil && s.name == unnamed && isString(s.typ) }

func (s *symbol) isLost() bool { return s.loss.Cause != "" }

// isField reports whether s is the field of a resource that these JSON names lead to.
func (s *symbol) isField(names ...string) bool {
	return s.kind != nil && slices.Equal(s.path, schema.Properties(names...))
}

// isBelow reports whether s lies in one of the top-level fields of a resource, such as "spec".
func (s *symbol) isBelow(top string) bool {
	return s.kind != nil && len(s.path) > 0 && s.path[0].Name == top
}

// endsIn reports whether s is an item, value or key in a resource, as kind says.
func (s *symbol) endsIn(kind schema.StepKind) bool {
	return s.kind != nil && len(s.path) > 0 && s.path[len(s.path)-1].Kind == kind
}

func (s *symbol) isObjectName() bool {
	return s.isField("metadata", "name") || s.isField("metadata", "namespace")
}

// outside returns a value that comes from no resource, unless its type says that it is part of one.
func (m *machine) outside(typ types.Type, name string) *symbol {
	if s := m.resourceOfType(typ); s != nil {
		return s
	}
	return &symbol{typ: typ, name: name}
}

func (m *machine) lost(typ types.Type, why Reason) *symbol {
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
	if s.isLost() {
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
			return &symbol{typ: typ, kind: s.kind, path: s.path, object: m.objectOf(s)}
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
func (m *machine) child(s *symbol, key string, typ types.Type, step schema.Path, name string) *symbol {
	c := s.children[key]
	switch {
	case c != nil:
		return c
	case s.kind != nil:
		c = &symbol{typ: typ, kind: s.kind, path: slices.Concat(s.path, step)}
		c.earlier = s.earlier || s.isBelow("status") && s.kind.isSpec(typ)
	case s.isLost():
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
		return m.lost(stringType, Reason{Cause: UnsafeConversion})
	}
	field := st.Field(index)
	if c := s.children[field.Name()]; c != nil {
		return c
	}
	step, serialized := jsonStep(st, index)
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
	if s.kind != nil && (!serialized || isNamed(field.Type(), metaPackage, "TypeMeta")) {
		c.kind, c.path, c.name = nil, nil, name
	}
	return c
}

// jsonStep returns what a struct field adds to a JSON path, which for an inlined struct is nothing.
func jsonStep(st *types.Struct, index int) (step schema.Path, serialized bool) {
	field := st.Field(index)
	name, _, _ := strings.Cut(reflect.StructTag(st.Tag(index)).Get("json"), ",")
	switch {
	case name != "":
	case field.Embedded() && isNamed(field.Type(), metaPackage, "ObjectMeta"):
		name = "metadata"
	case field.Embedded():
		return nil, field.Exported()
	default:
		name = field.Name()
	}
	return schema.Properties(name), field.Exported() && name != "-"
}

// elementOf returns what a pointer points to, or any item of a list or map.
func (m *machine) elementOf(s *symbol) *symbol {
	if elem := pointee(s.typ); elem != nil {
		return m.child(s, "*", elem, nil, s.name)
	}
	return m.child(s, "[*]", elemType(s.typ), schema.Path{{Kind: schema.Each}}, s.name)
}

func (m *machine) keyOf(s *symbol) *symbol {
	key := stringType
	if t, ok := s.typ.Underlying().(*types.Map); ok {
		key = t.Key()
	}
	return m.child(s, "[key]", key, schema.Path{{Kind: schema.Key}}, "key")
}

// bindName records that an outside string was the key by which a resource was fetched: it is that
// resource's name, in the texts made so far as well.
func (m *machine) bindName(key value, kind *Kind) {
	if len(key) != 1 {
		return
	}
	if t := m.asText(key[0].term); len(t.parts) == 1 && t.parts[0].isPlain() {
		if s := t.parts[0].symbol; s.kind == nil && !s.isLost() && isString(s.typ) {
			s.kind, s.path = kind, schema.Properties("metadata", "name")
		}
	}
}
