package derive

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// carry remembers a name that a constructor puts into a struct. A worker that is kept between
// reconciliations is built in one run and used in another.
func (m *machine) carry(store *ssa.Store, v value) {
	field := fieldAt(store.Addr)
	if field == nil || m.own[field.Pkg()] == nil {
		return
	}
	if !m.canCarry(field) {
		m.writtenFromResource[field] = m.writtenFromResource[field] || isString(field.Type()) && derived(v)
		return
	}
	known := m.carried[field]
	for _, o := range v {
		isNew := !slices.ContainsFunc(known, func(k option) bool { return sameTerm(k.term, o.term) })
		if s, unknown := o.term.(*symbol); isNew && len(known) < maxImplementations && (!unknown || s.kind != nil) {
			known = append(known, option{term: o.term})
		}
	}
	m.carried[field] = known
}

func (m *machine) canCarry(field *types.Var) bool {
	_, name := nameOf(field.Type())
	return m.writers[field] == 1 && (isString(field.Type()) || isStringMap(field.Type()) || name == "NamespacedName")
}

// carriedBy returns what a field of an unknown struct must hold, or nil.
func (m *machine) carriedBy(s *symbol, index int) value {
	st, ok := s.typ.Underlying().(*types.Struct)
	// A field with a tag is also filled by decoding.
	if !ok || s.kind != nil || index >= st.NumFields() || m.own[st.Field(index).Pkg()] == nil || st.Tag(index) != "" {
		return nil
	}
	if m.writtenFromResource[st.Field(index)] {
		// Which of its writers filled it is not known, and it is no value from outside.
		m.fieldOf(s, index).name = unnamed
		return nil
	}
	known := slices.Clone(m.carried[st.Field(index)])
	if len(known) == 0 {
		m.missed = append(m.missed, st.Field(index))
		return nil
	}
	field := m.fieldOf(s, index)
	if field.cases == nil {
		for i, g := range m.exclusive(len(known)) {
			known[i].guard = g
		}
		field.cases = known
	}
	return m.feasible(field.cases)
}
