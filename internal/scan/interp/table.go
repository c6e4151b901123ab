package interp

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/loss"
)

// A Table is a map.
type Table struct {
	typ     types.Type
	entries []*entry
	// Base is the map that the entries are laid over, if the code did not make it.
	Base *Symbol
	// Open is set when the map may have keys besides those of its entries.
	Open   bool
	guard  Guard
	frozen bool
	// Use is how Kubernetes reads the map, once it has been put into an object.
	Use *MapUse
}

type entry struct {
	key     Term
	keyText *Text
	// value has the option absent on the paths that do not set the key.
	value Value
}

// isCarriedOver reports whether a value was found under the entry's own key in another map, which has thus chosen the key.
func (e *entry) isCarriedOver(o Option) bool {
	t, ok := o.Term.(*Text)
	if _, constant := e.keyText.Constant(); !ok || constant || len(t.Parts) != 1 || !t.Parts[0].isPlain() {
		return false
	}
	at := t.Parts[0].Symbol.foundAt
	return at != nil && at.Key == e.keyText.Key
}

func (m *Machine) NewMap(typ types.Type) *Table {
	return &Table{typ: typ, guard: m.Path, frozen: m.initializing}
}

// asMap returns the map that t is, or nil.
func (m *Machine) asMap(t Term) *Table {
	switch t := Unbox(t).(type) {
	case *Table:
		return t
	case *Symbol:
		if _, ok := t.Typ.Underlying().(*types.Map); ok && t.table == nil {
			t.table = &Table{typ: t.Typ, Base: t, Open: true}
		}
		return t.table
	}
	return nil
}

func (m *Machine) EachMap(v Value, do func(*Table)) {
	m.Visit(v, func(t Term) {
		if t := m.asMap(t); t != nil {
			do(t)
		}
	})
}

func (t *Table) find(key *Text) *entry {
	if i := slices.IndexFunc(t.entries, func(e *entry) bool { return e.keyText.Key == key.Key }); i >= 0 {
		return t.entries[i]
	}
	return nil
}

func (m *Machine) Put(t *Table, key, v Value) {
	if t.frozen && !m.initializing {
		return
	}
	if gotypes.IsString(gotypes.ElemType(t.typ)) {
		v = m.Each(v, func(x Term) Value {
			if _, deleted := x.(Absent); deleted {
				return Only(x)
			}
			return Only(m.asEntry(x))
		})
	}
	if word, _ := ConstString(key); word == "name" && types.IsInterface(gotypes.ElemType(t.typ)) {
		// This may be the metadata of an unstructured object.
		v = m.Each(v, func(x Term) Value {
			if b, ok := x.(Boxed); ok && gotypes.IsString(b.Typ) {
				x = Boxed{b.Typ, m.AsText(b).At(&Site{Pos: m.Here(), Guard: m.Path, Calls: m.callChain()})}
			}
			return Only(x)
		})
	}
	m.Visit(key, func(k Term) {
		keyText := m.asEntry(k)
		if _, constant := keyText.Constant(); !constant {
			t.Open = true
		}
		e := t.find(keyText)
		if e == nil {
			if len(t.entries) >= MaxItems {
				t.Open, t.Base = true, cmp.Or(t.Base, m.Outside(t.typ, Unnamed))
				return
			}
			if _, ok := k.(*Text); ok {
				k = keyText
			}
			e = &entry{key: k, keyText: keyText, value: Only(Absent{})}
			t.entries = append(t.entries, e)
		}
		e.value = m.Overlay(e.value, m.Path.Minus(t.guard), v)
	})
}

// asEntry notes where a string first went into a map. Copies from map to map keep that place.
func (m *Machine) asEntry(x Term) *Text {
	t := m.AsText(x)
	if t.Site != nil && t.Site.Entry {
		return t
	}
	return t.At(&Site{Pos: m.Here(), Guard: m.Path, Calls: m.callChain(), Entry: true})
}

// lookup returns t[key], with the option absent where the key is not set.
func (m *Machine) lookup(t *Table, key Term) Value {
	keyText := m.AsText(key)
	word, constant := keyText.Constant()
	v := Only(Absent{})
	if e := t.find(keyText); e != nil {
		v = m.feasible(e.value)
	} else if !constant && t.Base == nil && len(t.entries) < maxOptions {
		v = nil
		guards := m.exclusive(len(t.entries)+1, m.heuristics.DependenceOfEntry(m, t, keyText))
		for i, e := range t.entries {
			v = append(v, e.value.Under(guards[i])...)
		}
		v = m.Join(append(v, Option{guards[len(t.entries)], Absent{}}))
	}
	if !t.Open {
		return v
	}
	return m.Each(v, func(x Term) Value {
		if _, missing := x.(Absent); !missing {
			return Only(x)
		}
		var other *Symbol
		switch {
		case t.Base == nil && constant && gotypes.IsString(gotypes.ElemType(t.typ)) && slices.ContainsFunc(t.entries, func(e *entry) bool { return Derived(e.value) }):
			// In a map that was made for the resource, this is no value from outside.
			other = m.lost(gotypes.ElemType(t.typ), loss.MissingKey.About(word))
		case t.Base == nil:
			other = m.Outside(gotypes.ElemType(t.typ), Unnamed)
		case t.Base.Kind == nil:
			other = m.Child(t.Base, keyText.Key, gotypes.ElemType(t.typ), nil, word)
		case key == Term(m.keyOf(t.Base)):
			return Only(m.elementOf(t.Base))
		case constant && gotypes.IsString(gotypes.ElemType(t.typ)):
			other = m.Outside(gotypes.ElemType(t.typ), word)
		default:
			other = m.lost(gotypes.ElemType(t.typ), loss.OneEntry.About(t.Base.Path.String()))
		}
		other.foundAt = keyText
		set := m.opaqueCondition(m.heuristics.DependenceOfEntry(m, t, keyText))
		other.DependingOn(m.heuristics.DependenceOfEntry(m, t, keyText))
		return Value{{Guard{set}, other}, {Guard{-set}, Absent{}}}
	})
}

// index is the expression container[key] on a map: the value, and whether it is there.
func (m *Machine) index(container, key Value, elem types.Type) (v, ok Value) {
	found := m.Each(container, func(c Term) Value {
		if t := m.asMap(c); t != nil {
			return m.Each(key, func(k Term) Value { return m.lookup(t, k) })
		}
		return Only(Absent{})
	})
	v = m.Each(found, func(x Term) Value {
		if _, missing := x.(Absent); missing {
			return Only(Zero(elem))
		}
		return Only(x)
	})
	ok = m.Each(found, func(x Term) Value {
		_, missing := x.(Absent)
		return Only(boolean(!missing))
	})
	return v, ok
}

// A pair is one step of a range over a map.
type pair struct {
	Guard      Guard
	Key, Value Value
}

func (m *Machine) Pairs(v Value) []pair {
	var all []pair
	for _, o := range v {
		t := m.asMap(o.Term)
		if t == nil {
			continue
		}
		if t.Base != nil {
			all = append(all, pair{o.Guard.And(m.repetitionOver(t.Base)), Only(m.keyOf(t.Base)), Only(m.elementOf(t.Base))})
		}
		for _, e := range t.entries {
			options := m.feasible(e.value)
			present := slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return o.Term == Absent{} })
			if len(present) == 0 {
				continue
			}
			g := o.Guard
			if len(present) < len(options) {
				var ways []Guard
				for _, p := range present {
					ways = append(ways, p.Guard)
				}
				when := m.anyOf(ways)
				if len(when) == 0 {
					when = Guard{m.opaqueCondition(OnProgress)}
				}
				g = g.And(when...)
			}
			all = append(all, pair{g, Only(e.key), present})
		}
	}
	return all
}

// CopyMap is maps.Copy.
func (m *Machine) CopyMap(dst *Table, src Value) {
	for _, p := range m.Pairs(src) {
		m.Within(p.Guard, func() { m.Put(dst, p.Key, p.Value) })
	}
}
