package derive

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// perform runs an instruction that has no result.
func (m *machine) perform(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Store:
		v := m.get(instr.Val)
		m.carry(instr, v)
		if load, ok := instr.Val.(*ssa.UnOp); ok && load.Op == token.MUL && isObjectType(load.Type()) {
			if p, ok := sole[pointer](m.get(load.X)); ok && p.path == "" {
				p.object.moved = true
			}
		}
		m.visit(m.get(instr.Addr), func(t term) {
			if p, ok := m.asPointer(t); ok {
				m.noteDefault(p)
				m.store(p, m.roleOf(instr.Addr), m.feasible(v))
			}
		})
	case *ssa.MapUpdate:
		m.eachMap(m.get(instr.Map), func(t *table) { m.put(t, m.get(instr.Key), m.get(instr.Value)) })
	case *ssa.Go:
		m.call(instr)
	case *ssa.Defer:
		m.call(instr)
	}
}

// evaluate runs an instruction that has a result. It returns nil for "anything".
func (m *machine) evaluate(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Alloc:
		return only(m.newCell(pointee(v.Type()), only(zero(pointee(v.Type())))))
	case *ssa.Call:
		return m.call(v)
	case *ssa.BinOp:
		return m.binary(v)
	case *ssa.UnOp:
		return m.unary(v)
	case *ssa.FieldAddr:
		return m.each(m.get(v.X), func(t term) value {
			if p, ok := m.asPointer(t); ok {
				return only(p.member(v.Field))
			}
			return nil
		})
	case *ssa.Field:
		return m.member(m.get(v.X), v.Field)
	case *ssa.IndexAddr:
		return m.each(m.get(v.X), func(t term) value { return m.itemAt(t, m.get(v.Index)) })
	case *ssa.Index:
		if isString(v.X.Type()) {
			return m.opaque(v.Type(), PickedCharacters.About(displayName(m.frame.fn)), m.get(v.X))
		}
		return m.load(m.itemAt(m.newCell(v.X.Type(), m.get(v.X)), m.get(v.Index)))
	case *ssa.Lookup:
		found, ok := m.index(m.get(v.X), m.get(v.Index), elemType(v.X.Type()))
		if v.CommaOk {
			return only(&tuple{[]value{found, ok}})
		}
		return found
	case *ssa.Slice:
		return m.each(m.get(v.X), func(t term) value { return m.slice(t, v.Type(), m.getOptional(v.Low), m.getOptional(v.High)) })
	case *ssa.MakeSlice:
		return m.makeList(v.Type(), m.get(v.Len))
	case *ssa.MakeMap:
		return only(m.newMap(v.Type()))
	case *ssa.MakeClosure:
		return only(&closure{v.Fn.(*ssa.Function), m.getAll(v.Bindings)})
	case *ssa.MakeInterface:
		return box(m.get(v.X), v.X.Type())
	case *ssa.TypeAssert:
		return m.assert(v)
	case *ssa.Extract:
		return m.each(m.get(v.Tuple), func(t term) value {
			if t, ok := t.(*tuple); ok && v.Index < len(t.values) {
				return m.feasible(t.values[v.Index])
			}
			return nil
		})
	case *ssa.Range:
		return m.get(v.X)
	case *ssa.ChangeType:
		return m.get(v.X)
	case *ssa.ChangeInterface:
		return m.get(v.X)
	case *ssa.MultiConvert:
		return m.get(v.X)
	case *ssa.Convert:
		from, to := v.X.Type(), v.Type()
		if isString(from) == isString(to) {
			return m.get(v.X)
		}
		// Runes that are only counted and cut stay the text that they were.
		if _, isText := sole[*text](m.get(v.X)[:1]); isText && isString(to) || isString(from) && onlyMeasured(v) {
			return m.eachText(m.get(v.X), func(t *text) *text { return t })
		}
		return m.opaque(to, FromCharacters.About(displayName(m.frame.fn)), m.get(v.X))
	}
	return nil
}

// onlyMeasured reports whether all that happens to a slice is len, slicing, and conversion to a string.
func onlyMeasured(v ssa.Value) bool {
	return !slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.Convert:
			return false
		case *ssa.Slice:
			return !onlyMeasured(use)
		case *ssa.Call:
			builtin, ok := use.Call.Value.(*ssa.Builtin)
			return !ok || builtin.Name() != "len"
		}
		return true
	})
}

func (m *machine) getOptional(v ssa.Value) value {
	if v == nil {
		return nil
	}
	return m.get(v)
}

// opaque returns the result of an operation that is not modelled.
func (m *machine) opaque(typ types.Type, why Reason, operands ...value) value {
	if derived(operands...) {
		return only(m.lost(typ, why))
	}
	return only(m.outside(typ, unnamed))
}

func box(v value, typ types.Type) value {
	out := make(value, len(v))
	for i, o := range v {
		out[i] = option{o.guard, boxed{typ, unbox(o.term)}}
	}
	return out
}

func (m *machine) unary(op *ssa.UnOp) value {
	x := m.get(op.X)
	switch op.Op {
	case token.MUL:
		v := m.load(x)
		if use := m.roleOf(op.X).use; use != nil {
			// The code may go on to write to the map without storing it back.
			m.useMap(v, use)
		}
		return v
	case token.NOT:
		return m.each(x, func(t term) value { return only(m.negate(t)) })
	}
	return nil
}

func (m *machine) negate(t term) term {
	l, known := m.truth(t)
	if l == 0 {
		return boolean(!known)
	}
	return -l
}

func (m *machine) assert(a *ssa.TypeAssert) value {
	x := m.concrete(m.get(a.X))
	want, wantsInterface := a.AssertedType.Underlying().(*types.Interface)
	fits := func(b boxed) bool {
		if wantsInterface {
			return types.Implements(b.typ, want)
		}
		return types.Identical(b.typ, a.AssertedType)
	}
	v := m.each(x, func(t term) value {
		switch t := t.(type) {
		case boxed:
			switch {
			case fits(t) && wantsInterface:
				return only(t)
			case fits(t):
				return only(t.inner)
			}
		case *symbol:
			if t.kind != nil {
				return only(m.lost(a.AssertedType, InsideInterface.About(t.path.String())))
			}
			return only(m.child(t, a.AssertedType.String(), a.AssertedType, nil, t.name))
		}
		if a.CommaOk {
			return only(zero(a.AssertedType))
		}
		return nil
	})
	if !a.CommaOk {
		return v
	}
	ok := m.each(x, func(t term) value {
		switch t := t.(type) {
		case boxed:
			return only(boolean(fits(t)))
		case null:
			return only(boolean(false))
		}
		return only(m.fresh())
	})
	return only(&tuple{[]value{v, ok}})
}

// maxImplementations is the most types that an unknown value of an interface is tried as.
const maxImplementations = 12

// concrete replaces an unknown value of one of the project's interfaces by one of each type that implements it.
func (m *machine) concrete(v value) value {
	return m.each(v, func(t term) value {
		s, ok := t.(*symbol)
		if !ok {
			return only(t)
		}
		if s.cases == nil {
			s.cases = only(s)
			if all := m.implementations(s.typ); len(all) > 0 && len(all) <= maxImplementations {
				s.cases = nil
				for i, g := range m.exclusive(len(all)) {
					s.cases = append(s.cases, option{g, boxed{all[i], m.outside(all[i], s.name)}})
				}
			}
		}
		return m.feasible(s.cases)
	})
}
