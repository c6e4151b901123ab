package encode

import (
	"github.com/namesake/namesake/internal/prove/logic"
)

// equal says that two places hold equal values. It takes the old schema's view, so that
// self == oldSelf is the same formula under both.
func (e *encoder) equal(a, b place) logic.Formula {
	if a.Value == b.Value {
		return logic.True
	}
	a, b = a.asStored(), b.asStored()
	id := logic.Hash("equal", logic.Hash("", a.ID())+logic.Hash("", b.ID()))
	var cases []logic.Formula
	both := func(kind logic.Kinds, f func() logic.Formula) {
		if a.sort.Kinds()&b.sort.Kinds()&kind != 0 {
			cases = append(cases, logic.And(a.Is(kind|logic.Absent), b.Is(kind|logic.Absent), f()))
		}
	}
	composite := func(kind logic.Kinds, f func(a, b place) logic.Formula) {
		both(kind, func() logic.Formula {
			return logic.Lazy(logic.Hash("", id, uint64(kind)), func() logic.Formula { return f(a, b) })
		})
	}
	both(logic.String, func() logic.Formula { return logic.EqualText(a.Text(), b.Text()) })
	both(logic.Number, func() logic.Formula { return logic.Equal(a.Number().Sum(), b.Number().Sum()) })
	both(logic.Boolean, func() logic.Formula { return logic.Iff(a.Bool().IsTrue(), b.Bool().IsTrue()) })
	composite(logic.Object, e.equalObjects)
	composite(logic.List, func(a, b place) logic.Formula { return e.equalLists(e.items(a), e.items(b)) })
	both(logic.Null, func() logic.Formula { return logic.True })
	return logic.Or(cases...)
}

func (e *encoder) equalObjects(a, b place) logic.Formula {
	var all []logic.Formula
	for _, name := range a.view.Names {
		all = append(all, e.equalMembers(a, b, name))
	}
	if a.view.Other() != nil {
		within := func(a, b place) logic.Formula {
			return a.everyElement(func(x place) logic.Formula {
				return b.someElement(func(y place) logic.Formula { return logic.And(logic.EqualText(x.Key(), y.Key()), e.equal(x, y)) })
			})
		}
		all = append(all, logic.Equal(a.Count().Sum(), b.Count().Sum()), within(a, b), within(b, a))
	}
	return logic.And(all...)
}

func (e *encoder) equalMembers(a, b place, name string) logic.Formula {
	return logic.Or(
		logic.And(logic.Not(a.member(name, anyPlace)), logic.Not(b.member(name, anyPlace))),
		a.member(name, func(x place) logic.Formula {
			return b.member(name, func(y place) logic.Formula { return e.equal(x, y) })
		}))
}

// equalLists knows that equal lists have the same items. Whether they are in the same order is left open.
func (e *encoder) equalLists(a, b *list) logic.Formula {
	within := func(a, b *list) logic.Formula { return e.containsAll(b, a) }
	size := e.sizeOf(a)
	ordered := logic.Or(logic.AtMost(size, logic.Num(1)), logic.Flag(logic.Hash("same order", a.id()+b.id())))
	if a.unordered {
		ordered = logic.True
	}
	return logic.And(logic.Equal(size, e.sizeOf(b)), within(a, b), within(b, a), ordered)
}

// equalTerms is CEL's ==, for which values of different types are unequal.
func (e *encoder) equalTerms(a, b term) logic.Formula {
	switch {
	case a.kind == opaqueTerm || b.kind == opaqueTerm:
		if a.snippet.id() > b.snippet.id() {
			a, b = b, a
		}
		return e.calculate(compose("(%s == %s)", a.snippet, b.snippet), true, isTrue)
	case a.kind != b.kind:
		return logic.False
	}
	switch a.kind {
	case boolTerm:
		return logic.Iff(a.truth, b.truth)
	case numberTerm:
		return logic.And(e.atMost(a, b), e.atMost(b, a))
	case textTerm:
		return equalTexts(a, b)
	case listTerm:
		if a.list.whole != nil && b.list.whole != nil {
			return e.equal(*a.list.whole, *b.list.whole)
		}
		return e.equalLists(a.list, b.list)
	case objectTerm:
		return e.equal(a.place, b.place)
	case optionalTerm:
		if a.inner == nil || b.inner == nil {
			return logic.Const(a.inner == b.inner)
		}
		return e.equalTerms(*a.inner, *b.inner)
	}
	return logic.Const(a.constant == b.constant)
}

func equalTexts(a, b term) logic.Formula {
	switch {
	case a.text == nil && b.text == nil:
		return logic.Const(a.constant == b.constant)
	case a.text == nil:
		return b.text.In(a.constant)
	case b.text == nil:
		return a.text.In(b.constant)
	case a.origin == lowerCase{b.text}:
		return logic.Not(b.text.Matches("[A-Z]"))
	case b.origin == lowerCase{a.text}:
		return logic.Not(a.text.Matches("[A-Z]"))
	}
	return logic.EqualText(a.text, b.text)
}
