package interp

import (
	"cmp"
	"go/types"
	"regexp"
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/loss"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

// A Symbol is a value that the code does not fix. It is one of three things: a field of a resource,
// a value from outside any resource, or one that comes from a resource by steps that were lost.
type Symbol struct {
	Typ types.Type

	// Kind and path say which field of which resource this is.
	Kind *resource.Kind
	Path schema.Path
	// Earlier is set within a copy of the spec that the status keeps, to compare with or to clean up after.
	Earlier bool
	// Assigned is set for a field that some code of the project stores to, as a defaulting webhook does.
	Assigned bool
	// Name describes a value from outside.
	Name       string
	ObjectName bool
	// Loss says what could not be followed, and lostIn is the function that a Helper could stand in for, if any.
	Loss   loss.Reason
	LostIn string

	// dependence says what decides a value that is no field, if that is known.
	dependence Dependence
	// sum is set for a number that differs from a field by a constant.
	sum *offsetField
	// IsItem is set for any item of a list.
	IsItem bool

	// isMade is set for an error that the code has made, and isOtherError for one that is known to be none of those.
	isMade, isOtherError bool
	// Status is set for a part of the status, and Lookup for the error of a request for an object, or the items of a list of them.
	Status StatusKey
	Lookup *Lookup

	// foundAt is the key under which the value was found in a map that the code did not make.
	foundAt *Text

	// Printed is how a counter, a clock or a checksum reads in decimal.
	Printed *Part
	// Digest is the size in bytes of a hash, or of the hashes that a hash.Hash makes.
	Digest  int
	Pattern *regexp.Regexp

	// The rest gives every look inside the symbol the same answer.
	children map[string]*Symbol
	object   *object
	table    *Table
	text     *Text
	cases    Value
}

// Unnamed describes a value whose origin is not known, and that may come from a resource after all.
const Unnamed = ""

// HasNoOrigin reports whether calling s a parameter would be a guess.
func (s *Symbol) HasNoOrigin() bool {
	return s.Kind == nil && s.Name == Unnamed && gotypes.IsString(s.Typ)
}

func (s *Symbol) IsLost() bool { return s.Loss.Cause != "" }

// IsField reports whether s is the field of a resource that these JSON names lead to.
func (s *Symbol) IsField(names ...string) bool {
	return s.Kind != nil && slices.Equal(s.Path, schema.Properties(names...))
}

// IsBelow reports whether s lies in one of the top-level fields of a resource, such as "spec".
func (s *Symbol) IsBelow(top string) bool {
	return s.Kind != nil && len(s.Path) > 0 && s.Path[0].Name == top
}

// endsIn reports whether s is an item, value or key in a resource, as kind says.
func (s *Symbol) endsIn(kind schema.StepKind) bool {
	return s.Kind != nil && len(s.Path) > 0 && s.Path[len(s.Path)-1].Kind == kind
}

func (s *Symbol) isObjectName() bool {
	return s.IsField("metadata", "name") || s.IsField("metadata", "namespace")
}

// Outside returns a value that comes from no resource, unless its type says that it is part of one.
func (m *Machine) Outside(typ types.Type, name string) *Symbol {
	if s := m.ResourceOfType(typ); s != nil {
		return s
	}
	return &Symbol{Typ: typ, Name: name}
}

func (m *Machine) lost(typ types.Type, why loss.Reason) *Symbol {
	if s := m.ResourceOfType(typ); s != nil {
		return s
	}
	if object := cmp.Or(gotypes.Pointee(typ), typ); gotypes.IsObjectType(object) {
		// However another object was found, its name is its own.
		_, name := gotypes.NameOf(object)
		return &Symbol{Typ: typ, Name: name}
	}
	return &Symbol{Typ: typ, Loss: why, LostIn: m.describable()}
}

// lostWith returns a value that is made from one that was lost before.
func (m *Machine) lostWith(typ types.Type, cause *Symbol) *Symbol {
	s := m.lost(typ, cause.Loss)
	if s.IsLost() {
		s.LostIn = cause.LostIn
	}
	return s.DependingOn(cause.dependence)
}

// ResourceOfType returns the resource, or the one place in a resource, that has this type. This is what
// finds the resource in a builder's field, a parameter or a cache, without tracing how it got there.
func (m *Machine) ResourceOfType(typ types.Type) *Symbol {
	elem := gotypes.Pointee(typ)
	if elem != nil {
		if s := m.ResourceOfType(elem); s != nil && gotypes.Pointee(elem) == nil {
			return &Symbol{Typ: typ, Kind: s.Kind, Path: s.Path, object: m.objectOf(s)}
		}
		return nil
	}
	named, _ := types.Unalias(typ).(*types.Named)
	home, ok := m.Homes[named]
	if !ok || home.Kind == nil {
		return nil
	}
	s := m.resources[home.Kind]
	if s == nil {
		s = &Symbol{Typ: home.Kind.Typ, Kind: home.Kind}
		m.resources[home.Kind] = s
	}
	for _, step := range home.Steps {
		if step < 0 {
			s = m.elementOf(s)
		} else {
			s = m.fieldOf(s, step)
		}
	}
	return s
}

// objectOf returns the variable that holds a struct of a resource.
func (m *Machine) objectOf(s *Symbol) *object {
	if s.object == nil {
		s.object = m.newObject(s.Typ, Only(s))
		s.object.Guard = nil
	}
	return s.object
}

// Child returns the symbol inside s that key stands for. step extends the path within a resource.
func (m *Machine) Child(s *Symbol, key string, typ types.Type, step schema.Path, name string) *Symbol {
	c := s.children[key]
	switch {
	case c != nil:
		return c
	case s.Kind != nil:
		c = &Symbol{Typ: typ, Kind: s.Kind, Path: slices.Concat(s.Path, step)}
		c.Earlier = s.Earlier || s.IsBelow("status") && s.Kind.IsSpec(typ)
	case s.IsLost():
		c = m.lostWith(typ, s)
	default:
		c = m.Outside(typ, name).DependingOn(m.DependenceOfSymbol(s))
	}
	if s.children == nil {
		s.children = map[string]*Symbol{}
	}
	s.children[key] = c
	return c
}

func (m *Machine) fieldOf(s *Symbol, index int) *Symbol {
	st, ok := s.Typ.Underlying().(*types.Struct)
	if !ok || index >= st.NumFields() {
		return m.lost(gotypes.StringType, loss.Reason{Cause: loss.UnsafeConversion})
	}
	field := st.Field(index)
	if c := s.children[field.Name()]; c != nil {
		return c
	}
	step, serialized := resource.JsonStep(st, index)
	name := field.Name()
	if named, ok := types.Unalias(s.Typ).(*types.Named); ok && field.Embedded() {
		name = named.Obj().Name()
	}
	objectName := name == "Name" && gotypes.IsNamed(s.Typ, gotypes.MetaPackage, "ObjectMeta")
	if objectName {
		name = s.Name + " name"
	}
	c := m.Child(s, field.Name(), field.Type(), step, name)
	c.ObjectName, c.Assigned = objectName, m.writers[field] > 0
	if c.IsBelow("status") && !c.Earlier {
		c.Status.Field = field
	}
	if item := gotypes.ElemType(c.Typ); name == "Items" && gotypes.IsObjectType(item) && m.ResourceOfType(item) == nil {
		c.Lookup = &Lookup{typ: item, Pos: m.Here()}
		m.lookups = append(m.lookups, c.Lookup)
	}
	if d, ok := m.heuristics.DependenceOfMember(s, name); ok {
		c.DependingOn(d)
	}
	if s.Kind != nil && (!serialized || gotypes.IsNamed(field.Type(), gotypes.MetaPackage, "TypeMeta")) {
		c.Kind, c.Path, c.Name = nil, nil, name
	}
	return c
}

// elementOf returns what a pointer points to, or any item of a list or map.
func (m *Machine) elementOf(s *Symbol) *Symbol {
	if elem := gotypes.Pointee(s.Typ); elem != nil {
		return m.Child(s, "*", elem, nil, s.Name)
	}
	item := m.Child(s, "[*]", gotypes.ElemType(s.Typ), schema.Path{{Kind: schema.Each}}, s.Name)
	item.IsItem = true
	return item
}

func (m *Machine) keyOf(s *Symbol) *Symbol {
	key := gotypes.StringType
	if t, ok := s.Typ.Underlying().(*types.Map); ok {
		key = t.Key()
	}
	return m.Child(s, "[key]", key, schema.Path{{Kind: schema.Key}}, "key")
}

// BindName records that an outside string was the key by which a resource was fetched: it is that
// resource's name, in the texts made so far as well.
func (m *Machine) BindName(key Value, kind *resource.Kind) {
	if len(key) != 1 {
		return
	}
	if t := m.AsText(key[0].Term); len(t.Parts) == 1 && t.Parts[0].isPlain() {
		if s := t.Parts[0].Symbol; s.Kind == nil && !s.IsLost() && gotypes.IsString(s.Typ) {
			m.Subject = cmp.Or(m.Subject, kind)
			s.Kind, s.Path = kind, schema.Properties("metadata", "name")
		}
	}
}
