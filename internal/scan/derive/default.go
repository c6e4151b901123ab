package derive

import (
	"cmp"
	"go/types"
	"slices"
)

// findDefault recognizes "this field if it is set, else that", however the code spells it, and makes
// one text of the two.
func (m *machine) findDefault(v value) value {
	if len(v) < 2 {
		return v
	}
	for i, o := range v {
		field := soleField(o.term)
		if field == nil {
			continue
		}
		rest, chosen := slices.Delete(slices.Clone(v), i, i+1), m.saysSet(o.guard, field)
		if slices.ContainsFunc(rest, func(p option) bool {
			return !isFallback(p.term) || !m.saysUnset(p.guard, field) && (!chosen || p.guard.implies(o.guard))
		}) {
			continue
		}
		rest = m.findDefault(withoutCommon(rest))
		for j, p := range rest {
			rest[j].term = orElse(m.asText(o.term), m.asText(p.term))
		}
		return rest
	}
	return v
}

// soleField returns the string field of a resource that t is, unchanged.
func soleField(t term) *symbol {
	s, _ := t.(*symbol)
	if x, ok := t.(*text); ok && len(x.parts) == 1 && x.parts[0].isPlain() {
		s = x.parts[0].symbol
	}
	if s == nil || s.kind == nil || !isString(s.typ) {
		return nil
	}
	return s
}

func isFallback(t term) bool {
	switch t := t.(type) {
	case *text:
		return t.firstLost() == nil
	case *symbol:
		return !t.isLost() && isString(t.typ)
	}
	return false
}

// saysSet reports whether g says that field or its parents are set, and nothing else.
func (m *machine) saysSet(g guard, field *symbol) bool {
	return len(g) > 0 && !slices.ContainsFunc(g, func(l literal) bool {
		f, ok := m.facts[l]
		return !ok || f.test != IsPresent && f.test != IsNonEmpty || f.field.kind != field.kind ||
			!field.path.HasPrefix(f.field.path)
	})
}

// saysUnset reports whether g says, among other things, that field or one of its parents is not set.
func (m *machine) saysUnset(g guard, field *symbol) bool {
	return slices.ContainsFunc(g, func(l literal) bool { return l < 0 && m.saysSet(m.assume(nil, -l), field) })
}

// withoutUnset leaves out the fields that g says are not set. Where one has a fallback, that takes its place.
func (m *machine) withoutUnset(t *text, g guard) *text {
	var parts []part
	for _, p := range t.parts {
		if p.inner != nil {
			p.inner = m.withoutUnset(p.inner, g)
		}
		isField := p.kind == orPart || p.kind == symbolPart && p.symbol.kind != nil && isString(p.symbol.typ)
		if !isField || !m.saysUnset(g, p.symbol) {
			parts = append(parts, p)
			continue
		}
		fallback := cmp.Or(p.inner, constText(""))
		for _, f := range p.filters {
			fallback = m.filtered(fallback, f)
		}
		parts = append(parts, fallback.parts...)
	}
	return t.withParts(parts...)
}

// A resourceField is a path in a kind.
type resourceField struct {
	kind *Kind
	path string
}

// noteDefault is called before a store. It remembers a field of a resource that the code fills in while it is unset.
func (m *machine) noteDefault(p pointer) {
	named, _ := types.Unalias(p.object.typ).(*types.Named)
	if _, inResource := m.homes[named]; !inResource {
		return
	}
	for _, o := range m.read(p) {
		if s, ok := o.term.(*symbol); ok && s.kind != nil && m.saysUnset(m.path, s) {
			m.defaulted[resourceField{s.kind, s.path.String()}] = true
		}
	}
}
