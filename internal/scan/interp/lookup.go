package interp

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/resource"
)

// Whether an object exists depends on progress, but only if the controller makes it or waits for it.
// This file records the objects that a run looks for, and decides which of them may never be there.

// A Lookup is a request for an object by its name, or with no name, for a list of all that there are.
type Lookup struct {
	typ  types.Type
	name Value
	Pos  token.Pos
	// isAwaited is set if, while the object is missing, the controller waits, or makes one of its type.
	isAwaited bool
	// IsOptional is set, at the end of the run, if it is up to someone else whether the object ever exists.
	IsOptional bool
}

// Kind returns the kind of the object.
func (l *Lookup) Kind() string {
	if pkg, name := gotypes.NameOf(l.typ); pkg != gotypes.UnstructuredPackage {
		return name
	}
	return "object"
}

// LookUp notes that a call has asked for an object by name, and returns the call's result.
func (m *Machine) LookUp(result Value, typ types.Type, name Value) Value {
	last := result
	if results, ok := Sole[*Tuple](result); ok && len(results.Values) > 0 {
		last = results.Values[len(results.Values)-1]
	}
	own := m.ResourceOfType(typ)
	if err, ok := Sole[*Symbol](last); ok && gotypes.IsError(err.Typ) && (own == nil || m.Subject != nil && own.Kind != m.Subject) {
		err.Lookup = &Lookup{typ: typ, name: name, Pos: m.Here()}
		m.lookups = append(m.lookups, err.Lookup)
	}
	return result
}

// settleLookups decides which of the objects that the run has looked for are optional.
func (m *Machine) settleLookups() {
	type child struct{ target, name string }
	children := map[child]bool{}
	for _, use := range m.Uses {
		children[child{use.Target, use.Text.Key}], children[child{use.Target, ""}] = true, true
	}
	for _, l := range m.lookups {
		target := m.targetOf(l.typ)
		mayBeChild := l.name == nil && children[child{target, ""}] || slices.ContainsFunc(l.name, func(o Option) bool {
			name := m.AsText(o.Term)
			return children[child{target, name.Key}] || children[child{"", name.Key}] || name.FirstLost() != nil ||
				slices.ContainsFunc(name.Symbols(), func(s *Symbol) bool { return m.DependenceOfSymbol(s) == OnProgress })
		})
		l.IsOptional = !l.isAwaited && !mayBeChild && !m.heuristics.IsByproduct(l.typ)
	}
}

// noteCreation marks the lookups that have found nothing on the way to making an object of their type.
func (m *Machine) noteCreation(typ types.Type) {
	for _, l := range m.Path {
		if s := m.MeaningOf(l).Fact.Field; l > 0 && s != nil && s.Lookup != nil && s.Lookup.name != nil && types.Identical(s.Lookup.typ, typ) {
			s.Lookup.isAwaited = true
		}
	}
}

// IsNotFound returns whether the error of a lookup says that there is no such object.
func (m *Machine) IsNotFound(err *Symbol) Literal {
	return m.literalFor(fact{Field: err, Test: resource.IsTrue})
}

// await marks the lookups that have found nothing, if the controller is to wait where the guards hold, or with holds unset, where they do not.
func (m *Machine) await(ways []Guard, holds bool, seen map[Literal]bool) {
	for _, l := range slices.Concat(ways...) {
		if !holds {
			l = -l
		}
		meaning := m.MeaningOf(l)
		if seen[l] || !meaning.ReadsState {
			continue
		}
		seen[l] = true
		m.await(meaning.Ways, l > 0, seen)
		if s := meaning.Fact.Field; s != nil && s.Lookup != nil {
			isMissing := l < 0
			if gotypes.IsError(s.Typ) {
				isMissing = l > 0 && !m.Path.Has(-m.IsNotFound(s))
			}
			s.Lookup.isAwaited = s.Lookup.isAwaited || isMissing
		}
	}
}
