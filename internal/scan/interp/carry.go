package interp

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// fieldContents is what runs have stored in the fields of the project's structs.
type fieldContents struct {
	// values holds what was stored in the fields that only one place stores to.
	values map[*types.Var]Value
	// fromResource holds the other fields to which some place has stored a part of a resource.
	fromResource map[*types.Var]bool
}

func newFieldContents() fieldContents {
	return fieldContents{map[*types.Var]Value{}, map[*types.Var]bool{}}
}

func (c fieldContents) Has(field *types.Var) bool {
	return len(c.values[field]) > 0 || c.fromResource[field]
}

// carry remembers a name that a constructor puts into a struct. A worker that is kept between
// reconciliations is built in one run and used in another.
func (m *Machine) carry(store *ssa.Store, v Value) {
	field := fieldAt(store.Addr)
	if field == nil || m.Own[field.Pkg()] == nil {
		return
	}
	if !m.canCarry(field) {
		m.stored.fromResource[field] = m.stored.fromResource[field] || gotypes.IsString(field.Type()) && Derived(v)
		return
	}
	known := m.stored.values[field]
	for _, o := range v {
		isNew := !slices.ContainsFunc(known, func(k Option) bool { return sameTerm(k.Term, o.Term) })
		if s, unknown := o.Term.(*Symbol); isNew && len(known) < maxImplementations && (!unknown || s.Kind != nil) {
			known = append(known, Option{Term: o.Term})
		}
	}
	m.stored.values[field] = known
}

func (m *Machine) canCarry(field *types.Var) bool {
	_, name := gotypes.NameOf(field.Type())
	return m.writers[field] == 1 && (gotypes.IsString(field.Type()) || gotypes.IsStringMap(field.Type()) || name == "NamespacedName")
}

// carriedBy returns what a field of an unknown struct must hold, or nil.
func (m *Machine) carriedBy(s *Symbol, index int) Value {
	st, ok := s.Typ.Underlying().(*types.Struct)
	// A field with a tag is also filled by decoding.
	if !ok || s.Kind != nil || index >= st.NumFields() || m.Own[st.Field(index).Pkg()] == nil || st.Tag(index) != "" {
		return nil
	}
	if m.Known.fromResource[st.Field(index)] {
		// Which of its writers filled it is not known, and it is no value from outside.
		m.fieldOf(s, index).Name = Unnamed
		return nil
	}
	known := slices.Clone(m.Known.values[st.Field(index)])
	if len(known) == 0 {
		m.Missed = append(m.Missed, st.Field(index))
		return nil
	}
	field := m.fieldOf(s, index)
	if field.cases == nil {
		for i, g := range m.exclusive(len(known), OnProgress) {
			known[i].Guard = g
		}
		field.cases = known
	}
	return m.feasible(field.cases)
}

// ShareStores lets the runs that follow read what those so far have stored.
func (m *Machine) ShareStores() { m.Known, m.stored = m.stored, newFieldContents() }
