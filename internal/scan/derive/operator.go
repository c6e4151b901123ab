package derive

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/schema"
)

func (m *machine) binary(op *ssa.BinOp) value {
	x, y := m.get(op.X), m.get(op.Y)
	if op.Op == token.ADD && isString(op.Type()) {
		return m.concat(x, y)
	}
	return m.each(x, func(a term) value {
		return m.each(y, func(b term) value {
			switch op.Op {
			case token.EQL:
				return only(m.equal(a, b))
			case token.NEQ:
				return only(m.negate(m.equal(a, b)))
			case token.LSS:
				return only(m.less(op, a, b, false))
			case token.GTR:
				return only(m.less(op, b, a, false))
			case token.GEQ:
				return only(m.negate(m.less(op, a, b, true)))
			case token.LEQ:
				return only(m.negate(m.less(op, b, a, true)))
			}
			if !isInteger(op.Type()) {
				return nil
			}
			return only(m.arithmetic(op.Op, a, b))
		})
	})
}

func (m *machine) arithmetic(op token.Token, a, b term) term {
	i, aKnown := a.(number)
	j, bKnown := b.(number)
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
	if x, ok := a.(length); ok && op == token.ADD {
		if y, ok := b.(length); ok && measuresString(x) && measuresString(y) {
			return length{newText(slices.Concat(m.asText(x.of).parts, m.asText(y.of).parts)...), x.offset + y.offset}
		}
	}
	return m.outside(intType, "number")
}

func (m *machine) add(t term, n number) term {
	switch t := t.(type) {
	case number:
		return t + n
	case length:
		if l, ok := t.of.(*list); ok && l.exact() {
			return number(len(l.items)) + number(t.offset) + n
		}
		return length{t.of, t.offset + int64(n)}
	}
	if n == 0 {
		return t
	}
	return m.counter()
}

func (m *machine) lengthOf(t term) term {
	switch t := t.(type) {
	case null:
		return length{of: &list{}}
	case *text:
		if s, ok := t.constant(); ok {
			return number(len(s))
		}
	}
	return length{of: t}
}

func measuresString(l length) bool {
	s, isSymbol := l.of.(*symbol)
	_, isText := l.of.(*text)
	return isText || isSymbol && isString(s.typ)
}

// settled returns the length of a list as a number, where it is known.
func (m *machine) settled(t term) term {
	if l, ok := t.(length); ok {
		return m.add(l, 0)
	}
	return t
}

// nonEmpty returns whether a string, list or map has anything in it.
func (m *machine) nonEmpty(t term) term {
	switch t := t.(type) {
	case *symbol:
		if t.isObjectName() {
			return boolean(true)
		}
		if t.table == nil || len(t.table.entries) == 0 {
			return m.literalFor(fact{field: t, test: IsNonEmpty})
		}
	case *list:
		if t.exact() || slices.ContainsFunc(t.items, func(i item) bool { return len(i.guard) == 0 }) {
			return boolean(len(t.items) > 0)
		}
	case *text:
		if len(t.parts) == 1 && t.parts[0].isPlain() {
			return m.nonEmpty(t.parts[0].symbol)
		}
		filled := func(p part) bool {
			return p.kind == literalPart || p.hasAlphanumericEnds() || p.kind == orPart && m.nonEmpty(p.inner) == term(boolean(true))
		}
		if len(t.parts) == 0 || slices.ContainsFunc(t.parts, filled) {
			return boolean(len(t.parts) > 0)
		}
	}
	return m.fresh()
}

func (m *machine) equal(a, b term) term {
	a, b = m.settled(a), m.settled(b)
	if isConstant(a) {
		a, b = b, a
	}
	switch b := b.(type) {
	case null:
		if s, ok := a.(*symbol); ok {
			if pointee(s.typ) != nil && s.endsIn(schema.Each) {
				// The server admits no null among the items.
				return boolean(false)
			}
			return -m.literalFor(fact{field: s, test: IsPresent})
		}
		if l, ok := a.(*list); ok && m.nonEmpty(l) != term(boolean(true)) {
			return m.fresh()
		}
		return boolean(a == term(b))
	case *record:
		if s, ok := a.(*symbol); ok && isConstant(b) {
			return -m.literalFor(fact{field: s, test: IsPresent})
		}
	case boolean:
		if b {
			return a
		}
		return m.negate(a)
	case number:
		switch a := a.(type) {
		case number:
			return boolean(a == b)
		case length:
			if int64(b) == a.offset {
				return m.negate(m.nonEmpty(a.of))
			}
		case *symbol:
			return m.literalFor(fact{field: a, test: EqualsNumber, number: int64(b)})
		}
	case *text:
		if word, ok := b.constant(); ok {
			return m.equalString(a, word)
		}
	}
	return m.fresh()
}

func isConstant(t term) bool {
	switch t := t.(type) {
	case null, boolean, number:
		return true
	case *record:
		return t.base == nil && len(t.fields) == 0
	case *text:
		_, ok := t.constant()
		return ok
	}
	return false
}

func (m *machine) equalString(a term, word string) term {
	if word == "" {
		return m.negate(m.nonEmpty(a))
	}
	t := m.asText(a)
	if s, ok := t.constant(); ok {
		return boolean(s == word)
	}
	if len(t.parts) == 1 && t.parts[0].isPlain() {
		return m.literalFor(fact{field: t.parts[0].symbol, test: EqualsText, text: word})
	}
	return m.fresh()
}

// less returns whether a < b. With negated, the instruction op yields the opposite.
func (m *machine) less(op *ssa.BinOp, a, b term, negated bool) term {
	a, b = m.settled(a), m.settled(b)
	i, aKnown := a.(number)
	j, bKnown := b.(number)
	if aKnown && bKnown {
		return boolean(i < j)
	}
	if s, ok := b.(*symbol); ok && aKnown && i == 0 && s.printed != nil {
		// A counter is never negative.
		return m.negate(m.equal(s, i))
	}
	if l, ok := b.(length); ok {
		limit := int64(i) - l.offset
		if aKnown && limit == 0 {
			return m.nonEmpty(l.of)
		}
		if long, ok := m.isLong(op, l, limit, aKnown, !negated); ok {
			return boolean(long)
		}
	}
	if l, ok := a.(length); ok {
		limit := int64(j) - l.offset - 1
		if bKnown && limit == 0 {
			return m.negate(m.nonEmpty(l.of))
		}
		if long, ok := m.isLong(op, l, limit, bKnown, negated); ok {
			return boolean(!long)
		}
	}
	return m.fresh()
}
