package derive

import (
	"go/types"
	"maps"
	"slices"
)

// An object is a variable. There is one heap for all branches: a store on a branch adds an option
// under that branch's guard, and a load leaves out the options that its own path rules out.
type object struct {
	typ   types.Type
	value value
	// guard held when the object was made, so a store need not repeat it.
	guard guard
	// maker is the call that made the object.
	maker *frame
	// frozen objects belong to package-level variables, which every run shares.
	frozen bool
	// lookedUp and used tell an object that only names something to fetch or delete from one that is written.
	lookedUp, used bool
	// moved is set once the object has been assigned, whole, to another.
	moved bool
	// kind is what SetKind said of an unstructured object, and name what SetName did.
	kind, name value
}

// A pointer leads to an object, or to a field within it. Each rune of path is an index.
type pointer struct {
	object *object
	path   string
}

func (p pointer) member(index int) pointer { return pointer{p.object, p.path + string(rune(index))} }

func (p pointer) elemType() types.Type {
	t := p.object.typ
	for _, index := range p.path {
		t = memberType(t, int(index))
	}
	return t
}

// A record is a struct or an array. Fields that were never stored read from base, or without one as zero.
type record struct {
	typ    types.Type
	base   *symbol
	fields map[int]value
}

func zero(t types.Type) term {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return &record{typ: t}
	}
	switch {
	case isString(t):
		return constText("")
	case isBasic(t, types.IsNumeric):
		return number(0)
	case isBasic(t, types.IsBoolean):
		return boolean(false)
	}
	return null{}
}

func (m *machine) newObject(typ types.Type, v value) *object {
	o := &object{typ: typ, value: v, guard: m.path, maker: m.frame, frozen: m.initializing}
	if m.holdsMeta(typ) {
		m.objects = append(m.objects, o)
	}
	return o
}

func (m *machine) newCell(typ types.Type, v value) pointer {
	return pointer{object: m.newObject(typ, v)}
}

// asPointer returns where t points. It fails for nil.
func (m *machine) asPointer(t term) (pointer, bool) {
	switch t := unbox(t).(type) {
	case pointer:
		return t, true
	case *symbol:
		if pointee(t.typ) == nil {
			break
		}
		if t.object == nil {
			t.object = m.objectOf(m.elementOf(t))
		}
		return pointer{object: t.object}, true
	}
	return pointer{}, false
}

// member reads a field of a struct, or an element of an array.
func (m *machine) member(v value, index int) value {
	return m.each(v, func(t term) value {
		switch t := t.(type) {
		case *record:
			if field, ok := t.fields[index]; ok {
				return m.feasible(field)
			}
			if t.base == nil {
				return only(zero(memberType(t.typ, index)))
			}
			return m.member(only(t.base), index)
		case *symbol:
			if _, ok := t.typ.Underlying().(*types.Array); ok {
				return only(m.elementOf(t))
			}
			if carried := m.carriedBy(t, index); carried != nil {
				return carried
			}
			return only(m.fieldOf(t, index))
		}
		return nil
	})
}

// field reads the fields with these names, one within the other, from a struct of type typ.
func (m *machine) field(v value, typ types.Type, names ...string) value {
	for _, name := range names {
		i := fieldIndex(typ, name)
		if i < 0 {
			return nil
		}
		v, typ = m.member(v, i), memberType(typ, i)
	}
	return v
}

func (m *machine) read(p pointer) value {
	v := m.feasible(p.object.value)
	for _, index := range p.path {
		v = m.member(v, int(index))
	}
	return v
}

func (m *machine) load(address value) value {
	return m.each(address, func(t term) value {
		if p, ok := m.asPointer(t); ok {
			return m.read(p)
		}
		return nil
	})
}

func (m *machine) write(p pointer, v value) {
	if o := p.object; !o.frozen || m.initializing {
		o.value = m.updated(o.value, o.typ, []rune(p.path), m.path.minus(o.guard), v)
	}
}

// updated returns old, with v at path while g holds.
func (m *machine) updated(old value, typ types.Type, path []rune, g guard, v value) value {
	if len(path) == 0 {
		return m.overlay(old, g, v)
	}
	index := int(path[0])
	out := slices.Clone(old)
	for i, o := range old {
		if m.conflict(m.path, o.guard) {
			continue
		}
		r := &record{typ: typ, fields: map[int]value{}}
		switch t := o.term.(type) {
		case *record:
			r.base = t.base
			maps.Copy(r.fields, t.fields)
		case *symbol:
			r.base = t
		}
		field, ok := r.fields[index]
		if !ok {
			field = m.member(only(r), index)
		}
		r.fields[index] = m.updated(field, memberType(typ, index), path[1:], g.minus(o.guard), v)
		out[i].term = r
	}
	return out
}

// overlay returns v while g holds, and old otherwise.
func (m *machine) overlay(old value, g guard, v value) value {
	if len(g) == 0 {
		return v
	}
	out := slices.Clone(v.under(g))
	for _, o := range old {
		// What the old option's guard says already need not be denied again.
		switch rest := g.minus(o.guard); {
		case m.conflict(g, o.guard):
			out = append(out, o)
		case len(rest) > 0:
			out = append(out, option{m.assume(o.guard, m.not(rest)), o.term})
		}
	}
	return m.join(out)
}

// havoc accounts for code that scan does not see, and that may fill in what p points to.
func (m *machine) havoc(p pointer, unknown func(types.Type) *symbol) {
	typ := p.elemType()
	switch typ.Underlying().(type) {
	case *types.Struct:
		m.replaceAt(p, m.rebased(m.read(p), unknown(typ)))
	case *types.Map, *types.Array:
	default:
		if old := m.read(p); !slices.ContainsFunc(old, func(o option) bool { _, ok := o.term.(*list); return ok }) {
			m.replaceAt(p, only(unknown(typ)))
		}
	}
}

// replaceAt writes on every path at once, so that a change of knowledge adds no options.
func (m *machine) replaceAt(p pointer, v value) {
	if o := p.object; !o.frozen || m.initializing {
		if len(o.value) > 1 && p.path == "" {
			m.write(p, v)
			return
		}
		o.value = m.updated(o.value, o.typ, []rune(p.path), nil, v)
	}
}

// rebased returns v with the fields that were never stored read from base.
func (m *machine) rebased(v value, base *symbol) value {
	out := slices.Clone(v)
	for i, o := range v {
		r, ok := o.term.(*record)
		if !ok || r.base != nil {
			continue
		}
		if _, isStruct := r.typ.Underlying().(*types.Struct); !isStruct {
			continue
		}
		fields := map[int]value{}
		for index, field := range r.fields {
			fields[index] = m.rebased(field, m.fieldOf(base, index))
		}
		out[i].term = &record{typ: r.typ, base: base, fields: fields}
	}
	return out
}
