package encode

import (
	"github.com/namesake/namesake/internal/prove/logic"
)

// list is a CEL list, or the keys of a map: a sequence of segments.
type list struct {
	segments []segment
	// whole is set if the list is one in the resource, as it stands.
	whole *place
	// literal is set if the list is written out in the rule.
	literal *snippet
	// unordered is set for a set or a map list, whose equality ignores order.
	unordered bool
}

// segment is one item, or one for each element of a value. A filter may leave any of them out.
type segment struct {
	// over is nil for a single item.
	over *logic.Value
	// with holds if the element gives an item, and k holds for that.
	with     func(element *logic.Value, k continuation) logic.Formula
	filtered bool
}

func single(t term) segment {
	return segment{with: func(_ *logic.Value, k continuation) logic.Formula { return k(t) }}
}

func (e *encoder) items(p place) *list {
	return &list{whole: &p, unordered: p.view.ListType == "set" || p.view.ListType == "map", segments: []segment{{
		over: p.Value,
		with: func(element *logic.Value, k continuation) logic.Formula { return e.read(p.element(element), k) },
	}}}
}

func (e *encoder) keys(p place) *list {
	l := &list{}
	for _, name := range p.fieldNames() {
		l.segments = append(l.segments, segment{filtered: true, with: func(_ *logic.Value, k continuation) logic.Formula {
			return logic.And(p.member(name, anyPlace), k(constantText(name)))
		}})
	}
	if p.sort.stored.Other() != nil {
		l.segments = append(l.segments, segment{over: p.Value, with: func(element *logic.Value, k continuation) logic.Formula {
			key := unknownText(element.Key())
			key.origin = mapKey{of: p.Value, entry: p.element(element)}
			return k(key)
		}})
	}
	return l
}

func listOf(l *list) term {
	t := term{kind: listTerm, list: l}
	switch {
	case l.literal != nil:
		t.snippet = *l.literal
	case l.whole != nil:
		t.snippet = opaqueOperand(logic.Hash("list", l.whole.ID(), l.whole.view.Digest))
		item := l.whole.view.Other()
		if prefix := scalarPrefixes[item.Type]; prefix != 0 && !item.Nullable && (item.Format == "" || item.Type != "string") {
			t.snippet.operands[0] = operand{Input: logic.Input{List: l.whole.Value}, id: l.whole.ID(), prefix: listPrefix(prefix)}
		}
	default:
		t.snippet = opaqueOperand(l.id())
		// The type of its items decides that of sum() and its like.
		for _, item := range l.itemCases() {
			if prefix := map[string]byte{intType: 'i', doubleType: 'd'}[item.unit]; prefix != 0 {
				t.snippet.operands[0].prefix = listPrefix(prefix)
			}
		}
	}
	return t
}

func listPrefix(item byte) byte { return item - 'a' + 'A' }

var scalarPrefixes = map[string]byte{"string": 's', "integer": 'i', "number": 'd', "boolean": 'b'}

// id is equal for lists that are built alike.
func (l *list) id() uint64 {
	if l.whole != nil {
		return logic.Hash("list", l.whole.ID())
	}
	id := logic.Hash("list")
	for _, s := range l.segments {
		id = logic.Hash("", id, s.some(func(t term) logic.Formula { return logic.Flag(t.snippet.id()) }).ID())
	}
	return id
}

func (s segment) some(k continuation) logic.Formula {
	if s.over == nil {
		return s.with(nil, k)
	}
	return s.over.Some(func(element *logic.Value) logic.Formula { return s.with(element, k) })
}

func (l *list) some(k continuation) logic.Formula {
	cases := make([]logic.Formula, len(l.segments))
	for i, s := range l.segments {
		cases[i] = s.some(k)
	}
	return logic.Or(cases...)
}

// itemCases returns a term for each kind of item that the list can have.
func (l *list) itemCases() []term {
	var items []term
	l.some(func(item term) logic.Formula {
		items = append(items, item)
		return logic.False
	})
	return items
}

func (l *list) every(k continuation) logic.Formula {
	return logic.Not(l.some(func(t term) logic.Formula { return logic.Not(k(t)) }))
}

// through returns the list of what step makes of each item. If it filters, it may make nothing.
func (l *list) through(filters bool, step func(item term, k continuation) logic.Formula) *list {
	out := &list{}
	for _, s := range l.segments {
		out.segments = append(out.segments, segment{over: s.over, filtered: s.filtered || filters, with: func(element *logic.Value, k continuation) logic.Formula {
			return s.with(element, func(item term) logic.Formula { return step(item, k) })
		}})
	}
	return out
}

func (e *encoder) contains(l *list, wanted term) logic.Formula {
	// One atom for all the constants of a literal makes a long list as cheap as an enum.
	if wanted.kind == textTerm && wanted.text != nil && l.literal != nil && len(l.literal.operands) == 0 {
		var texts []string
		for _, item := range l.itemCases() {
			if item.kind == textTerm {
				texts = append(texts, item.constant)
			}
		}
		return wanted.text.In(texts...)
	}
	return l.some(func(item term) logic.Formula { return e.equalTerms(item, wanted) })
}

func (e *encoder) containsAll(l, wanted *list) logic.Formula {
	return wanted.every(func(item term) logic.Formula { return e.contains(l, item) })
}

func (e *encoder) sizeOf(l *list) logic.Sum {
	total := logic.Num(0)
	for _, s := range l.segments {
		switch {
		case s.over == nil:
			total = total.Plus(1, e.indicator(s.some(anyTerm)))
		case !s.filtered:
			total = total.Plus(1, s.over.Count().Sum())
		default:
			exists, all := s.some(anyTerm), s.over.Count().Sum()
			n := e.world.Var(logic.Hash("count", exists.ID(), s.over.ID()), logic.Int)
			total = total.Plus(1, n.Given(func() logic.Formula {
				none := s.over.All(func(element *logic.Value) logic.Formula { return s.with(element, anyTerm) })
				return logic.And(logic.AtMost(logic.Num(0), n.Sum()), logic.AtMost(n.Sum(), all),
					logic.Iff(logic.AtMost(logic.Num(1), n.Sum()), exists), logic.Iff(logic.AtMost(all, n.Sum()), none))
			}).Sum())
		}
	}
	return total
}

// maxCounted is the largest size of a filtered list that is spelled out as so many distinct elements.
const maxCounted = 4

// atLeast says that a list has n items or more. It returns false if the list's size says so just as well.
func (l *list) atLeast(n float64) (logic.Formula, bool) {
	if l == nil || len(l.segments) != 1 || l.segments[0].over == nil || !l.segments[0].filtered || n > maxCounted {
		return logic.False, false
	}
	s := l.segments[0]
	var more func(chosen []*logic.Value) logic.Formula
	more = func(chosen []*logic.Value) logic.Formula {
		if float64(len(chosen)) >= n {
			return logic.True
		}
		return s.over.Some(func(element *logic.Value) logic.Formula {
			var all []logic.Formula
			for _, other := range chosen {
				if other == element {
					return logic.False
				}
				all = append(all, logic.Not(logic.Same(element, other)))
			}
			return logic.And(append(all, s.with(element, anyTerm), more(append(chosen[:len(chosen):len(chosen)], element)))...)
		})
	}
	return more(nil), true
}

// atMost compares two numbers.
func (e *encoder) atMost(a, b term) logic.Formula {
	if exact, ok := compareRounded(a, b); ok {
		return exact
	}
	if limit, ok := b.number.Constant(); ok {
		if more, ok := a.countedList().atLeast(float64(int64(limit)) + 1); ok && limit >= 0 {
			return logic.Not(more)
		}
	}
	if limit, ok := a.number.Constant(); ok {
		if enough, ok := b.countedList().atLeast(limit); ok {
			return enough
		}
	}
	return logic.AtMost(a.number, b.number)
}
