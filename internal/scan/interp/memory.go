package interp

import (
	"go/types"
	"maps"
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// An object is a variable. There is one heap for all branches: a store on a branch adds an option
// under that branch's guard, and a load leaves out the options that its own path rules out.
type object struct {
	Typ   types.Type
	value Value
	// Guard held when the object was made, so a store need not repeat it.
	Guard Guard
	// maker is the call that made the object.
	maker *frame
	// builder is the outermost call that did nothing but fill the object in and return it, or nil.
	builder *callChain
	// frozen objects belong to package-level variables, which every run shares.
	frozen bool
	// LookedUpOn holds the path conditions on which the object names something to fetch or delete. used is set if it does more than that.
	LookedUpOn []Guard
	used       bool
	// writes holds the path conditions on which the object is sent to the server to be created.
	writes []Guard
	// moved is set once the object has been assigned, whole, to another.
	moved bool
	// Kind is what SetKind said of an unstructured object, and Name what SetName did.
	Kind, Name Value
}

func (o *object) isLookedUp() bool { return len(o.LookedUpOn) > 0 }

// A Pointer leads to an object, or to a field within it. Each rune of path is an index.
type Pointer struct {
	Object *object
	path   string
}

func (p Pointer) Member(index int) Pointer { return Pointer{p.Object, p.path + string(rune(index))} }

func (p Pointer) ElemType() types.Type {
	t := p.Object.Typ
	for _, index := range p.path {
		t = gotypes.MemberType(t, int(index))
	}
	return t
}

// A Record is a struct or an array. Fields that were never stored read from base, or without one as zero.
type Record struct {
	Typ    types.Type
	Base   *Symbol
	Fields map[int]Value
}

func Zero(t types.Type) Term {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return &Record{Typ: t}
	}
	switch {
	case gotypes.IsString(t):
		return ConstText("")
	case gotypes.IsBasic(t, types.IsNumeric):
		return Number(0)
	case gotypes.IsBasic(t, types.IsBoolean):
		return boolean(false)
	}
	return Null{}
}

func (m *Machine) newObject(typ types.Type, v Value) *object {
	o := &object{Typ: typ, value: v, Guard: m.Path, maker: m.Frame, frozen: m.initializing}
	if m.holdsMeta(typ) {
		m.Objects = append(m.Objects, o)
	}
	return o
}

func (m *Machine) NewCell(typ types.Type, v Value) Pointer {
	return Pointer{Object: m.newObject(typ, v)}
}

// AsPointer returns where t points. It fails for nil.
func (m *Machine) AsPointer(t Term) (Pointer, bool) {
	switch t := Unbox(t).(type) {
	case Pointer:
		return t, true
	case *Symbol:
		if gotypes.Pointee(t.Typ) == nil {
			break
		}
		if t.object == nil {
			t.object = m.objectOf(m.elementOf(t))
		}
		return Pointer{Object: t.object}, true
	}
	return Pointer{}, false
}

// member reads a field of a struct, or an element of an array.
func (m *Machine) member(v Value, index int) Value {
	return m.Each(v, func(t Term) Value {
		switch t := t.(type) {
		case *Record:
			if field, ok := t.Fields[index]; ok {
				return m.feasible(field)
			}
			if t.Base == nil {
				return Only(Zero(gotypes.MemberType(t.Typ, index)))
			}
			return m.member(Only(t.Base), index)
		case *Symbol:
			if _, ok := t.Typ.Underlying().(*types.Array); ok {
				return Only(m.elementOf(t))
			}
			if carried := m.carriedBy(t, index); carried != nil {
				return carried
			}
			return Only(m.fieldOf(t, index))
		}
		return nil
	})
}

// Field reads the fields with these names, one within the other, from a struct of type typ.
func (m *Machine) Field(v Value, typ types.Type, names ...string) Value {
	for _, name := range names {
		i := gotypes.FieldIndex(typ, name)
		if i < 0 {
			return nil
		}
		v, typ = m.member(v, i), gotypes.MemberType(typ, i)
	}
	return v
}

func (m *Machine) Read(p Pointer) Value {
	v := m.feasible(p.Object.value)
	for _, index := range p.path {
		v = m.member(v, int(index))
	}
	return v
}

func (m *Machine) Load(address Value) Value {
	return m.Each(address, func(t Term) Value {
		if p, ok := m.AsPointer(t); ok {
			return m.Read(p)
		}
		return nil
	})
}

func (m *Machine) Write(p Pointer, v Value) {
	if o := p.Object; !o.frozen || m.initializing {
		o.value = m.updated(o.value, o.Typ, []rune(p.path), m.Path.Minus(o.Guard), v)
	}
}

// updated returns old, with v at path while g holds.
func (m *Machine) updated(old Value, typ types.Type, path []rune, g Guard, v Value) Value {
	if len(path) == 0 {
		return m.Overlay(old, g, v)
	}
	index := int(path[0])
	out := slices.Clone(old)
	for i, o := range old {
		if m.Conflict(m.Path, o.Guard) {
			continue
		}
		r := &Record{Typ: typ, Fields: map[int]Value{}}
		switch t := o.Term.(type) {
		case *Record:
			r.Base = t.Base
			maps.Copy(r.Fields, t.Fields)
		case *Symbol:
			r.Base = t
		}
		field, ok := r.Fields[index]
		if !ok {
			field = m.member(Only(r), index)
		}
		r.Fields[index] = m.updated(field, gotypes.MemberType(typ, index), path[1:], g.Minus(o.Guard), v)
		out[i].Term = r
	}
	return out
}

// Overlay returns v while g holds, and old otherwise.
func (m *Machine) Overlay(old Value, g Guard, v Value) Value {
	if len(g) == 0 {
		return v
	}
	out := slices.Clone(v.Under(g))
	for _, o := range old {
		// What the old option's guard says already need not be denied again.
		switch rest := g.Minus(o.Guard); {
		case m.Conflict(g, o.Guard):
			out = append(out, o)
		case len(rest) > 0:
			out = append(out, Option{m.Assume(o.Guard, m.not(rest)), o.Term})
		}
	}
	return m.Join(out)
}

// Havoc accounts for code that scan does not see, and that may fill in what p points to.
func (m *Machine) Havoc(p Pointer, unknown func(types.Type) *Symbol) {
	typ := p.ElemType()
	switch typ.Underlying().(type) {
	case *types.Struct:
		m.ReplaceAt(p, m.rebased(m.Read(p), unknown(typ)))
	case *types.Map, *types.Array:
	default:
		if old := m.Read(p); !slices.ContainsFunc(old, func(o Option) bool { _, ok := o.Term.(*List); return ok }) {
			m.ReplaceAt(p, Only(unknown(typ)))
		}
	}
}

// ReplaceAt writes on every path at once, so that a change of knowledge adds no options.
func (m *Machine) ReplaceAt(p Pointer, v Value) {
	if o := p.Object; !o.frozen || m.initializing {
		if len(o.value) > 1 && p.path == "" {
			m.Write(p, v)
			return
		}
		o.value = m.updated(o.value, o.Typ, []rune(p.path), nil, v)
	}
}

// rebased returns v with the fields that were never stored read from base.
func (m *Machine) rebased(v Value, base *Symbol) Value {
	out := slices.Clone(v)
	for i, o := range v {
		r, ok := o.Term.(*Record)
		if !ok || r.Base != nil {
			continue
		}
		if _, isStruct := r.Typ.Underlying().(*types.Struct); !isStruct {
			continue
		}
		fields := map[int]Value{}
		for index, field := range r.Fields {
			fields[index] = m.rebased(field, m.fieldOf(base, index))
		}
		out[i].Term = &Record{Typ: r.Typ, Base: base, Fields: fields}
	}
	return out
}
