package interp

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/resource"
)

// A test of the status depends on progress, but only if the controller brings about that state for every resource.
// This file records the stores to the status, from which derive can tell.

// A StatusKey is a field in the status, or with Condition set, the state of one of its conditions.
type StatusKey struct {
	Field     *types.Var
	Condition string
}

// A StatusStore is a value that some run has put into the status, and the condition on which it did.
type StatusStore struct {
	Guard Guard
	Term  Term
}

// noteStore records a store to a field of a struct that the status is made of.
func (m *Machine) noteStore(store *ssa.Store, v Value) {
	if field := fieldAt(store.Addr); m.statusFields[field] {
		m.StoreStatus(StatusKey{Field: field}, v)
	}
}

// StoreStatus records that the code sets a part of the status.
func (m *Machine) StoreStatus(key StatusKey, v Value) {
	m.Visit(v, func(t Term) {
		g := m.WithoutPreconditions(m.Path)
		if !slices.ContainsFunc(m.StatusStores[key], func(s StatusStore) bool { return sameTerm(s.Term, t) && g.Implies(s.Guard) }) {
			m.StatusStores[key] = append(m.StatusStores[key], StatusStore{g, t})
		}
	})
}

// ConditionIs returns whether the status has the condition of this type in a state such as "True".
func (m *Machine) ConditionIs(condition, state string) Literal {
	s := &Symbol{Typ: gotypes.StringType, Name: condition, dependence: OnProgress, Status: StatusKey{Condition: condition}}
	return m.literalFor(fact{Field: s, Test: resource.EqualsText, text: state})
}

// isState reports whether s is in the status of the resource that is being reconciled, or tells if another object exists.
func (m *Machine) isState(s *Symbol) bool {
	return s.Lookup != nil || s.Status != StatusKey{} && (s.Kind == nil || m.Subject == nil || s.Kind == m.Subject)
}

// Passes returns whether a term would pass the test that a literal makes of a field.
func (m *Machine) Passes(t Term, l Literal) Term {
	switch f := m.MeaningOf(l).Fact; f.Test {
	case resource.IsTrue:
		return t
	case resource.IsPresent:
		return m.Negate(m.Equal(t, Null{}))
	case resource.IsNonEmpty:
		if t == (Null{}) {
			return boolean(false)
		}
		return m.NonEmpty(t)
	case resource.EqualsText:
		return m.equalString(t, f.text)
	case resource.EqualsNumber:
		return m.Equal(t, Number(f.number))
	default:
		if n, ok := t.(Number); ok {
			return boolean(int64(n) > f.number)
		}
		if exceeds, ok := m.exceeds(t, f.number); ok {
			return exceeds
		}
		return m.OpaqueTest(t)
	}
}

// findStatusFields returns the fields of the project's structs that the kinds have in their status.
func (p *project) findStatusFields() map[*types.Var]bool {
	fields := map[*types.Var]bool{}
	var add func(typ types.Type, kind *resource.Kind)
	add = func(typ types.Type, kind *resource.Kind) {
		switch t := typ.Underlying().(type) {
		case *types.Pointer:
			add(t.Elem(), kind)
		case *types.Struct:
			for field := range t.Fields() {
				if !fields[field] && p.Own[field.Pkg()] != nil && !kind.IsSpec(typ) {
					fields[field] = true
					add(field.Type(), kind)
				}
			}
		}
	}
	for _, kind := range p.Kinds {
		if i := gotypes.FieldIndex(kind.Typ, "Status"); i >= 0 {
			add(gotypes.MemberType(kind.Typ, i), kind)
		}
	}
	return fields
}
