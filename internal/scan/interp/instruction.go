package interp

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/loss"
)

// perform runs an instruction that has no result.
func (m *Machine) perform(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Store:
		v := m.get(instr.Val)
		m.carry(instr, v)
		m.noteStore(instr, v)
		if load, ok := instr.Val.(*ssa.UnOp); ok && load.Op == token.MUL && gotypes.IsObjectType(load.Type()) {
			if p, ok := Sole[Pointer](m.get(load.X)); ok && p.path == "" {
				p.Object.moved = true
			}
		}
		m.Visit(m.get(instr.Addr), func(t Term) {
			if p, ok := m.AsPointer(t); ok {
				m.heuristics.BeforeStore(m, p)
				m.store(p, m.roleOf(instr.Addr), m.feasible(v))
			}
		})
	case *ssa.MapUpdate:
		m.EachMap(m.get(instr.Map), func(t *Table) { m.Put(t, m.get(instr.Key), m.get(instr.Value)) })
	case *ssa.Go:
		m.call(instr)
	case *ssa.Defer:
		m.call(instr)
	}
}

// evaluate runs an instruction that has a result. It returns nil for "anything".
func (m *Machine) evaluate(v ssa.Value) Value {
	switch v := v.(type) {
	case *ssa.Alloc:
		return Only(m.NewCell(gotypes.Pointee(v.Type()), Only(Zero(gotypes.Pointee(v.Type())))))
	case *ssa.Call:
		return m.call(v)
	case *ssa.BinOp:
		return m.binary(v)
	case *ssa.UnOp:
		return m.unary(v)
	case *ssa.FieldAddr:
		return m.Each(m.get(v.X), func(t Term) Value {
			if p, ok := m.AsPointer(t); ok {
				return Only(p.Member(v.Field))
			}
			return nil
		})
	case *ssa.Field:
		return m.member(m.get(v.X), v.Field)
	case *ssa.IndexAddr:
		return m.Each(m.get(v.X), func(t Term) Value { return m.ItemAt(t, m.get(v.Index)) })
	case *ssa.Index:
		if gotypes.IsString(v.X.Type()) {
			return m.Opaque(v.Type(), loss.PickedCharacters.About(gotypes.DisplayName(m.Frame.Fn)), m.get(v.X))
		}
		return m.Load(m.ItemAt(m.NewCell(v.X.Type(), m.get(v.X)), m.get(v.Index)))
	case *ssa.Lookup:
		found, ok := m.index(m.get(v.X), m.get(v.Index), gotypes.ElemType(v.X.Type()))
		if v.CommaOk {
			return Only(&Tuple{[]Value{found, ok}})
		}
		return found
	case *ssa.Slice:
		return m.Each(m.get(v.X), func(t Term) Value { return m.slice(t, v.Type(), m.getOptional(v.Low), m.getOptional(v.High)) })
	case *ssa.MakeSlice:
		return m.makeList(v.Type(), m.get(v.Len))
	case *ssa.MakeMap:
		return Only(m.NewMap(v.Type()))
	case *ssa.MakeClosure:
		return Only(&closure{v.Fn.(*ssa.Function), m.getAll(v.Bindings)})
	case *ssa.MakeInterface:
		return Box(m.get(v.X), v.X.Type())
	case *ssa.TypeAssert:
		return m.assert(v)
	case *ssa.Extract:
		return m.Each(m.get(v.Tuple), func(t Term) Value {
			if t, ok := t.(*Tuple); ok && v.Index < len(t.Values) {
				return m.feasible(t.Values[v.Index])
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
		if gotypes.IsString(from) == gotypes.IsString(to) {
			return m.get(v.X)
		}
		// Runes that are only counted and cut stay the text that they were.
		if _, isText := Sole[*Text](m.get(v.X)[:1]); isText && gotypes.IsString(to) || gotypes.IsString(from) && onlyMeasured(v) {
			return m.EachText(m.get(v.X), func(t *Text) *Text { return t })
		}
		return m.Opaque(to, loss.FromCharacters.About(gotypes.DisplayName(m.Frame.Fn)), m.get(v.X))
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

func (m *Machine) getOptional(v ssa.Value) Value {
	if v == nil {
		return nil
	}
	return m.get(v)
}

// Opaque returns the result of an operation that is not modelled.
func (m *Machine) Opaque(typ types.Type, why loss.Reason, operands ...Value) Value {
	result := m.Outside(typ, Unnamed)
	if Derived(operands...) {
		result = m.lost(typ, why)
	}
	return Only(result.DependingOn(m.DependenceOf(operands...)))
}

func Box(v Value, typ types.Type) Value {
	out := make(Value, len(v))
	for i, o := range v {
		out[i] = Option{o.Guard, Boxed{typ, Unbox(o.Term)}}
	}
	return out
}

func (m *Machine) unary(op *ssa.UnOp) Value {
	x := m.get(op.X)
	switch op.Op {
	case token.MUL:
		v := m.Load(x)
		if use := m.roleOf(op.X).Use; use != nil {
			// The code may go on to write to the map without storing it back.
			m.UseMap(v, use)
		}
		return v
	case token.NOT:
		return m.Each(x, func(t Term) Value { return Only(m.Negate(t)) })
	}
	return nil
}

func (m *Machine) Negate(t Term) Term {
	l, known := m.Truth(t)
	if l == 0 {
		return boolean(!known)
	}
	return -l
}
