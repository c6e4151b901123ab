package derive

import (
	"go/token"
	"go/types"
	"slices"
)

// A site is one use of a string as a name.
type site struct {
	pos token.Pos
	// guard holds whenever the use happens.
	guard guard
	// entry is set for a key or value of a map.
	entry bool
	// generated is set for generateName.
	generated bool
}

func (t *text) at(s *site) *text {
	u := *t
	u.site = s
	return &u
}

func mergeSites(a, b *site) *site {
	if a == nil || b == nil {
		return nil
	}
	merged := *b
	merged.guard = a.guard.common(b.guard)
	return &merged
}

// A nameUse is a string that is used as a target. The target is empty where the child's kind is not known.
type nameUse struct {
	text   *text
	target string
	guard  guard
}

// siteFor returns the place to report for a setter. An option such as WithName sets the name of every
// kind of child, so the place is the call that passes it, in the function that made the object.
func (m *machine) siteFor(o *object) token.Pos {
	if f := o.maker; f != nil && !f.done && f.fn.Syntax() != nil && f.pos.IsValid() {
		return f.pos
	}
	return m.here()
}

func (m *machine) store(p pointer, r role, v value) {
	if r == (role{}) {
		m.write(p, v)
		return
	}
	m.storeAt(p, r, v, m.here())
}

func (m *machine) storeAt(p pointer, r role, v value, pos token.Pos) {
	switch {
	case r.names:
		v = m.withUseSite(r, v, pos)
	case r.content:
		m.readContent(p.object, v)
	case r.meta:
		v = m.metaWithUseSite(v, p.elemType(), pos)
	default:
		m.recordAtOnce(r, v)
	}
	m.write(p, v)
}

// recordAtOnce reports a value at once, without following the object that takes it.
func (m *machine) recordAtOnce(r role, v value) {
	switch {
	case r.names:
		m.recordUse(m.withUseSite(r, v, m.here()), "")
	case r.target != "":
		m.useString(v, r)
	default:
		m.useMap(v, r.use)
	}
}

func (m *machine) withUseSite(r role, v value, pos token.Pos) value {
	return m.eachText(v, func(t *text) *text { return t.at(&site{pos: pos, guard: m.path, generated: r.generates}) })
}

// metaWithUseSite makes a site of an ObjectMeta that is copied whole from a resource, name included.
func (m *machine) metaWithUseSite(v value, typ types.Type, pos token.Pos) value {
	index := fieldIndex(typ, "Name")
	return m.each(v, func(t term) value {
		name := m.member(only(t), index)
		if len(name) != 1 || soleField(name[0].term) == nil || m.asText(name[0].term).site != nil {
			return only(t)
		}
		return m.updated(only(t), typ, []rune{rune(index)}, nil, m.withUseSite(nameRole, name, pos))
	})
}

func (m *machine) useString(v value, r role) {
	m.visit(v, func(t term) {
		switch t := unbox(t).(type) {
		case *list:
			for _, i := range t.items {
				m.within(i.guard, func() { m.useString(m.read(i.at), r) })
			}
			return
		case null:
			return
		case *symbol:
			if !isString(t.typ) {
				return
			}
		}
		m.recordUse(m.withUseSite(r, only(t), m.here()), r.target)
	})
}

func (m *machine) useMap(v value, use *mapUse) {
	if use == nil {
		return
	}
	m.eachMap(v, func(t *table) {
		t.use = use
		if used := (usedMap{t, use}); !m.mapSeen[used] {
			m.mapSeen[used] = true
			m.maps = append(m.maps, used)
		}
	})
}

type usedMap struct {
	table *table
	use   *mapUse
}

// recordUse records the options of v that have been put to use as names.
func (m *machine) recordUse(v value, target string) {
	m.visit(v, func(t term) {
		if t, ok := unbox(t).(*text); ok && t.site != nil && !m.conflict(m.path, t.site.guard) {
			m.uses = append(m.uses, nameUse{t, target, m.path.and(t.site.guard...)})
		}
	})
}

// passToLibrary notes that code out of sight gets an object. Its name is read now, because the variable may be used again.
func (m *machine) passToLibrary(p pointer, method string) {
	if method == "Get" || method == "Delete" {
		p.object.lookedUp = true
		return
	}
	if p.object.lookedUp && slices.Contains(changeMethods, method) {
		return
	}
	p.object.used = true
	if slices.Contains(writeMethods, method) && m.holdsMeta(p.elemType()) {
		m.recordObjects(m.read(p), p.elemType())
	}
}

var (
	writeMethods = []string{"Create", "CreateOrUpdate", "CreateOrPatch", "Apply"}
	// changeMethods work on an object that exists. If the code has fetched it, someone else has named it.
	changeMethods = []string{"Update", "Patch", "MergeFrom", "MergeFromWithOptions", "StrategicMergeFrom"}
)
