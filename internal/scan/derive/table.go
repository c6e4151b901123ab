package derive

import (
	"cmp"
	"go/types"
	"slices"
)

// A table is a map.
type table struct {
	typ     types.Type
	entries []*entry
	// base is the map that the entries are laid over, if the code did not make it.
	base *symbol
	// open is set when the map may have keys besides those of its entries.
	open   bool
	guard  guard
	frozen bool
	// use is how Kubernetes reads the map, once it has been put into an object.
	use *mapUse
}

type entry struct {
	key     term
	keyText *text
	// value has the option absent on the paths that do not set the key.
	value value
}

// isCarriedOver reports whether a value was found under the entry's own key in another map, which has thus chosen the key.
func (e *entry) isCarriedOver(o option) bool {
	t, ok := o.term.(*text)
	if _, constant := e.keyText.constant(); !ok || constant || len(t.parts) != 1 || !t.parts[0].isPlain() {
		return false
	}
	at := t.parts[0].symbol.foundAt
	return at != nil && at.key == e.keyText.key
}

func (m *machine) newMap(typ types.Type) *table {
	return &table{typ: typ, guard: m.path, frozen: m.initializing}
}

// asMap returns the map that t is, or nil.
func (m *machine) asMap(t term) *table {
	switch t := unbox(t).(type) {
	case *table:
		return t
	case *symbol:
		if _, ok := t.typ.Underlying().(*types.Map); ok && t.table == nil {
			t.table = &table{typ: t.typ, base: t, open: true}
		}
		return t.table
	}
	return nil
}

func (m *machine) eachMap(v value, do func(*table)) {
	m.visit(v, func(t term) {
		if t := m.asMap(t); t != nil {
			do(t)
		}
	})
}

func (t *table) find(key *text) *entry {
	if i := slices.IndexFunc(t.entries, func(e *entry) bool { return e.keyText.key == key.key }); i >= 0 {
		return t.entries[i]
	}
	return nil
}

func (m *machine) put(t *table, key, v value) {
	if t.frozen && !m.initializing {
		return
	}
	if isString(elemType(t.typ)) {
		v = m.each(v, func(x term) value {
			if _, deleted := x.(absent); deleted {
				return only(x)
			}
			return only(m.asEntry(x))
		})
	}
	if word, _ := constString(key); word == "name" && types.IsInterface(elemType(t.typ)) {
		// This may be the metadata of an unstructured object.
		v = m.each(v, func(x term) value {
			if b, ok := x.(boxed); ok && isString(b.typ) {
				x = boxed{b.typ, m.asText(b).at(&site{pos: m.here(), guard: m.path})}
			}
			return only(x)
		})
	}
	m.visit(key, func(k term) {
		keyText := m.asEntry(k)
		if _, constant := keyText.constant(); !constant {
			t.open = true
		}
		e := t.find(keyText)
		if e == nil {
			if len(t.entries) >= maxItems {
				t.open, t.base = true, cmp.Or(t.base, m.outside(t.typ, unnamed))
				return
			}
			if _, ok := k.(*text); ok {
				k = keyText
			}
			e = &entry{key: k, keyText: keyText, value: only(absent{})}
			t.entries = append(t.entries, e)
		}
		e.value = m.overlay(e.value, m.path.minus(t.guard), v)
	})
}

// asEntry notes where a string first went into a map. Copies from map to map keep that place.
func (m *machine) asEntry(x term) *text {
	t := m.asText(x)
	if t.site != nil && t.site.entry {
		return t
	}
	return t.at(&site{pos: m.here(), guard: m.path, entry: true})
}

// lookup returns t[key], with the option absent where the key is not set.
func (m *machine) lookup(t *table, key term) value {
	keyText := m.asText(key)
	word, constant := keyText.constant()
	v := only(absent{})
	if e := t.find(keyText); e != nil {
		v = m.feasible(e.value)
	} else if !constant && t.base == nil && len(t.entries) < maxOptions {
		v = nil
		guards := m.exclusive(len(t.entries) + 1)
		for i, e := range t.entries {
			v = append(v, e.value.under(guards[i])...)
		}
		v = m.join(append(v, option{guards[len(t.entries)], absent{}}))
	}
	if !t.open {
		return v
	}
	return m.each(v, func(x term) value {
		if _, missing := x.(absent); !missing {
			return only(x)
		}
		var other *symbol
		switch {
		case t.base == nil && constant && isString(elemType(t.typ)) && slices.ContainsFunc(t.entries, func(e *entry) bool { return derived(e.value) }):
			// In a map that was made for the resource, this is no value from outside.
			other = m.lost(elemType(t.typ), MissingKey.About(word))
		case t.base == nil:
			other = m.outside(elemType(t.typ), unnamed)
		case t.base.kind == nil:
			other = m.child(t.base, keyText.key, elemType(t.typ), nil, word)
		case key == term(m.keyOf(t.base)):
			return only(m.elementOf(t.base))
		case constant && isString(elemType(t.typ)):
			other = m.outside(elemType(t.typ), word)
		default:
			other = m.lost(elemType(t.typ), OneEntry.About(t.base.path.String()))
		}
		other.foundAt = keyText
		set := m.fresh()
		return value{{guard{set}, other}, {guard{-set}, absent{}}}
	})
}

// index is the expression container[key] on a map: the value, and whether it is there.
func (m *machine) index(container, key value, elem types.Type) (v, ok value) {
	found := m.each(container, func(c term) value {
		if t := m.asMap(c); t != nil {
			return m.each(key, func(k term) value { return m.lookup(t, k) })
		}
		return only(absent{})
	})
	v = m.each(found, func(x term) value {
		if _, missing := x.(absent); missing {
			return only(zero(elem))
		}
		return only(x)
	})
	ok = m.each(found, func(x term) value {
		_, missing := x.(absent)
		return only(boolean(!missing))
	})
	return v, ok
}

// A pair is one step of a range over a map.
type pair struct {
	guard      guard
	key, value value
}

func (m *machine) pairs(v value) []pair {
	var all []pair
	for _, o := range v {
		t := m.asMap(o.term)
		if t == nil {
			continue
		}
		if t.base != nil {
			all = append(all, pair{o.guard.and(m.repetition()), only(m.keyOf(t.base)), only(m.elementOf(t.base))})
		}
		for _, e := range t.entries {
			options := m.feasible(e.value)
			present := slices.DeleteFunc(slices.Clone(options), func(o option) bool { return o.term == absent{} })
			if len(present) == 0 {
				continue
			}
			g := o.guard
			if len(present) < len(options) {
				when := present[0].guard
				for _, p := range present[1:] {
					when = when.common(p.guard)
				}
				if len(when) == 0 {
					when = guard{m.fresh()}
				}
				g = g.and(when...)
			}
			all = append(all, pair{g, only(e.key), present})
		}
	}
	return all
}

// copyMap is maps.Copy.
func (m *machine) copyMap(dst *table, src value) {
	for _, p := range m.pairs(src) {
		m.within(p.guard, func() { m.put(dst, p.key, p.value) })
	}
}
