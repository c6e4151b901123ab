package interp

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

func (m *Machine) binary(op *ssa.BinOp) Value {
	x, y := m.get(op.X), m.get(op.Y)
	if op.Op == token.ADD && gotypes.IsString(op.Type()) {
		return m.Concat(x, y)
	}
	return m.Each(x, func(a Term) Value {
		return m.Each(y, func(b Term) Value {
			switch op.Op {
			case token.EQL:
				return Only(m.Equal(a, b))
			case token.NEQ:
				return Only(m.Negate(m.Equal(a, b)))
			case token.LSS:
				return Only(m.less(op, a, b, false))
			case token.GTR:
				return Only(m.less(op, b, a, false))
			case token.GEQ:
				return Only(m.Negate(m.less(op, a, b, true)))
			case token.LEQ:
				return Only(m.Negate(m.less(op, b, a, true)))
			}
			if !gotypes.IsInteger(op.Type()) {
				return Only(m.Outside(op.Type(), Unnamed).DependingOn(m.DependenceOf(x, y)))
			}
			return Only(m.arithmetic(op.Op, a, b))
		})
	})
}

func (m *Machine) arithmetic(op token.Token, a, b Term) Term {
	i, aKnown := a.(Number)
	j, bKnown := b.(Number)
	switch {
	case op == token.ADD && bKnown:
		return m.add(a, j)
	case op == token.ADD && aKnown:
		return m.add(b, i)
	case op == token.SUB && bKnown:
		return m.add(a, -j)
	case op == token.MUL && aKnown && bKnown:
		return i * j
	case op == token.QUO && aKnown && bKnown && j != 0:
		return i / j
	}
	if x, ok := a.(Length); ok && op == token.ADD {
		if y, ok := b.(Length); ok && MeasuresString(x) && MeasuresString(y) {
			return Length{NewText(slices.Concat(m.AsText(x.Of).Parts, m.AsText(y.Of).Parts)...), x.offset + y.offset}
		}
	}
	return m.Outside(gotypes.IntType, "number").DependingOn(m.DependenceOf(Only(a), Only(b)))
}

func (m *Machine) lengthOf(t Term) Term {
	switch t := t.(type) {
	case Null:
		return Length{Of: &List{}}
	case *Text:
		if s, ok := t.Constant(); ok {
			return Number(len(s))
		}
	}
	return Length{Of: t}
}

func MeasuresString(l Length) bool {
	s, isSymbol := l.Of.(*Symbol)
	_, isText := l.Of.(*Text)
	return isText || isSymbol && gotypes.IsString(s.Typ)
}

// Settled returns the length of a list as a number, where it is known.
func (m *Machine) Settled(t Term) Term {
	if l, ok := t.(Length); ok {
		return m.add(l, 0)
	}
	return t
}

// NonEmpty returns whether a string, list or map has anything in it.
func (m *Machine) NonEmpty(t Term) Term {
	switch t := t.(type) {
	case *Symbol:
		if t.isObjectName() {
			return boolean(true)
		}
		if t.table == nil || len(t.table.entries) == 0 {
			return m.literalFor(fact{Field: t, Test: resource.IsNonEmpty})
		}
	case *List:
		if t.exact() || slices.ContainsFunc(t.Items, func(i Item) bool { return len(i.Guard) == 0 }) {
			return boolean(len(t.Items) > 0)
		}
		var ways []Guard
		for _, i := range t.Items {
			ways = append(ways, i.Guard)
		}
		return m.define(Meaning{Ways: ways})
	case *Text:
		if len(t.Parts) == 1 && t.Parts[0].isPlain() {
			return m.NonEmpty(t.Parts[0].Symbol)
		}
		filled := func(p Part) bool {
			return p.Kind == LiteralPart || p.hasAlphanumericEnds() || p.Kind == OrPart && m.NonEmpty(p.Inner) == Term(boolean(true))
		}
		if len(t.Parts) == 0 || slices.ContainsFunc(t.Parts, filled) {
			return boolean(len(t.Parts) > 0)
		}
	}
	return m.OpaqueTest(t)
}

func (m *Machine) Equal(a, b Term) Term {
	if equal, known := equalErrors(a, b); known {
		return boolean(equal)
	}
	a, b = m.Settled(a), m.Settled(b)
	if IsConstant(a) {
		a, b = b, a
	}
	switch b := b.(type) {
	case Null:
		if s, ok := a.(*Symbol); ok {
			if gotypes.Pointee(s.Typ) != nil && s.endsIn(schema.Each) {
				// The server admits no null among the items.
				return boolean(false)
			}
			return -m.literalFor(fact{Field: s, Test: resource.IsPresent})
		}
		if l, ok := a.(*List); ok && len(l.Items) == 0 {
			// An empty list may or may not be nil.
			return m.opaqueCondition(OnProgress)
		} else if ok {
			return m.Negate(m.NonEmpty(l))
		}
		return boolean(a == Term(b))
	case *Record:
		if s, ok := a.(*Symbol); ok && IsConstant(b) {
			return -m.literalFor(fact{Field: s, Test: resource.IsPresent})
		}
	case boolean:
		if b {
			return a
		}
		return m.Negate(a)
	case Number:
		switch a := a.(type) {
		case Number:
			return boolean(a == b)
		case Length:
			if int64(b) == a.offset {
				return m.Negate(m.NonEmpty(a.Of))
			}
		case *Symbol:
			return m.equalNumber(a, int64(b))
		case cursor:
			if b >= 0 {
				return m.somePasses()
			}
		}
	case *Text:
		if word, ok := b.Constant(); ok {
			return m.equalString(a, word)
		}
	}
	test := m.OpaqueTest(a, b)
	m.MeaningOf(test).isSearch = !IsConstant(b) && m.MeaningOf(test).Dependence != OnSetting
	return test
}

func IsConstant(t Term) bool {
	switch t := t.(type) {
	case Null, boolean, Number:
		return true
	case *Record:
		return t.Base == nil && len(t.Fields) == 0
	case *Text:
		_, ok := t.Constant()
		return ok
	}
	return false
}

func (m *Machine) equalString(a Term, word string) Term {
	if word == "" {
		return m.Negate(m.NonEmpty(a))
	}
	t := m.AsText(a)
	if s, ok := t.Constant(); ok {
		return boolean(s == word)
	}
	if len(t.Parts) == 1 && t.Parts[0].Kind == OrPart && len(t.Parts[0].Filters) == 0 {
		return m.orEquals(t.Parts[0], word)
	}
	if len(t.Parts) == 1 && t.Parts[0].isPlain() {
		return m.literalFor(fact{Field: t.Parts[0].Symbol, Test: resource.EqualsText, text: word})
	}
	return m.OpaqueTest(a)
}

// less returns whether a < b. With negated, the instruction op yields the opposite.
func (m *Machine) less(op *ssa.BinOp, a, b Term, negated bool) Term {
	a, b = m.Settled(a), m.Settled(b)
	i, aKnown := a.(Number)
	j, bKnown := b.(Number)
	if aKnown && bKnown {
		return boolean(i < j)
	}
	_, aCounts := a.(cursor)
	_, bCounts := b.(cursor)
	if aCounts && bKnown && j > 0 || bCounts && aKnown && i >= 0 {
		return m.somePasses()
	}
	if aKnown {
		if l, ok := m.exceeds(b, int64(i)); ok {
			return l
		}
	}
	if bKnown {
		if l, ok := m.exceeds(a, int64(j)-1); ok {
			return -l
		}
	}
	if l, ok := b.(Length); ok {
		limit := int64(i) - l.offset
		if aKnown && limit == 0 {
			return m.NonEmpty(l.Of)
		}
		if long, ok := m.heuristics.IsTooLong(m, op, l, limit, aKnown, !negated); ok {
			return boolean(long)
		}
	}
	if l, ok := a.(Length); ok {
		limit := int64(j) - l.offset - 1
		if bKnown && limit == 0 {
			return m.Negate(m.NonEmpty(l.Of))
		}
		if long, ok := m.heuristics.IsTooLong(m, op, l, limit, bKnown, negated); ok {
			return boolean(!long)
		}
	}
	return m.OpaqueTest(a, b)
}

// orEquals returns whether a field, or its fallback while it is empty, is a word that is not empty.
func (m *Machine) orEquals(or Part, word string) Term {
	fieldEquals := m.literalFor(fact{Field: or.Symbol, Test: resource.EqualsText, text: word})
	isEmpty := Guard{-m.literalFor(fact{Field: or.Symbol, Test: resource.IsNonEmpty})}
	switch l, holds := m.Truth(m.equalString(or.Inner, word)); {
	case l != 0:
		return m.define(Meaning{Ways: []Guard{{fieldEquals}, isEmpty.And(l)}})
	case holds:
		return m.define(Meaning{Ways: []Guard{{fieldEquals}, isEmpty}})
	}
	return fieldEquals
}
