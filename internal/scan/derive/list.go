package derive

import (
	"go/types"
	"slices"
)

// A list is a slice. Lists are never changed once made, but the variables that hold their items are.
type list struct{ items []item }

// An item is in its list while its guard holds. Under a guard that repeats, it stands for any number of items.
type item struct {
	guard guard
	at    pointer
}

// maxItems bounds a list, and with it the passes of a loop.
const maxItems = 96

// exact reports whether the length of the list and the position of each item are known.
func (l *list) exact() bool {
	return !slices.ContainsFunc(l.items, func(i item) bool { return len(i.guard) > 0 })
}

func (m *machine) asList(t term) *list {
	switch t := unbox(t).(type) {
	case *list:
		return t
	case *symbol:
		elem := m.elementOf(t)
		if elem.object == nil || pointee(elem.typ) != nil {
			return &list{[]item{{guard{m.repetition()}, m.newCell(elem.typ, only(elem))}}}
		}
		return &list{[]item{{guard{m.repetition()}, pointer{object: elem.object}}}}
	}
	return &list{}
}

// listOf returns the items that a slice can have on the path being run.
func (m *machine) listOf(v value) *list {
	var l *list
	if len(v) == 1 {
		l = m.asList(v[0].term)
	} else {
		l = m.mergeLists(v)
	}
	if l.exact() {
		return l
	}
	return &list{slices.DeleteFunc(slices.Clone(l.items), func(i item) bool { return m.conflict(m.path, i.guard) })}
}

// mergeLists makes one list of the lists of several branches. Keeping them apart would double the
// options at every conditional append.
func (m *machine) mergeLists(options value) *list {
	if !slices.ContainsFunc(options, func(o option) bool { return o.term != options[0].term }) && len(options) > 0 {
		return m.asList(options[0].term)
	}
	type tally struct {
		count      int
		own, whole guard
	}
	var order []pointer
	tallies := map[pointer]*tally{}
	var shared guard
	for n, o := range options {
		if n == 0 {
			shared = o.guard
		}
		shared = shared.common(o.guard)
		for _, i := range m.asList(o.term).items {
			m.steps++
			t := tallies[i.at]
			if t == nil {
				tallies[i.at] = &tally{1, i.guard, i.guard.and(o.guard...)}
				order = append(order, i.at)
				continue
			}
			t.count, t.own, t.whole = t.count+1, t.own.common(i.guard), t.whole.common(i.guard.and(o.guard...))
		}
	}
	merged := &list{}
	for _, at := range order[:min(len(order), maxItems)] {
		t := tallies[at]
		g := t.own
		if t.count < len(options) {
			if g = t.whole.minus(shared); len(g) == 0 {
				g = guard{m.fresh()}
			}
		}
		merged.items = append(merged.items, item{g, at})
	}
	return merged
}

func (m *machine) appendLists(values ...value) value {
	joined := &list{}
	for _, v := range values {
		joined.items = append(joined.items, m.listOf(v).items...)
	}
	if len(joined.items) > maxItems {
		joined.items = joined.items[:maxItems]
		joined.items[maxItems-1].guard = guard{m.repetition()}
	}
	return only(joined)
}

// arguments returns the values of a variadic parameter, if their number is known.
func (m *machine) arguments(v value) ([]value, bool) {
	l := m.listOf(v)
	if !l.exact() {
		return nil, false
	}
	values := make([]value, len(l.items))
	for i, item := range l.items {
		values[i] = m.read(item.at)
	}
	return values, true
}

// itemAt returns the address of container[index], for a slice or a pointer to an array.
func (m *machine) itemAt(container term, index value) value {
	n, constant := sole[number](index)
	if p, ok := m.asPointer(container); ok {
		if constant && n >= 0 && n < maxItems {
			return only(p.member(int(n)))
		}
		container = m.sliceOfArray(p)
	}
	if s, ok := container.(*symbol); ok {
		elem := m.elementOf(s)
		if constant && s.kind != nil {
			elem = &symbol{typ: elem.typ, loss: OneItem.About(s.path.String())}
		}
		if pointee(elem.typ) != nil {
			return only(m.newCell(elem.typ, only(elem)))
		}
		return only(pointer{object: m.objectOf(elem)})
	}
	l := m.asList(container)
	if c, ok := sole[cursor](index); ok && slices.ContainsFunc(l.items, func(i item) bool { return i.at == c.at }) {
		return only(c.at)
	}
	if constant && n >= 0 && int(n) < len(l.items) && (&list{l.items[:n+1]}).exact() {
		return only(l.items[n].at)
	}
	var v value
	for i, g := range m.exclusive(min(len(l.items), maxOptions)) {
		v = append(v, option{g, l.items[i].at})
	}
	return v
}

func (m *machine) sliceOfArray(p pointer) term {
	if s, ok := sole[*symbol](m.read(p)); ok {
		return s
	}
	array, ok := p.elemType().Underlying().(*types.Array)
	if !ok {
		return null{}
	}
	l := &list{}
	for i := range min(int(array.Len()), maxItems) {
		l.items = append(l.items, item{at: p.member(i)})
	}
	if array.Len() > maxItems {
		l.items[maxItems-1].guard = guard{m.repetition()}
	}
	return l
}

// makeList is make([]T, size).
func (m *machine) makeList(typ types.Type, size value) value {
	elem := elemType(typ)
	n, ok := sole[number](size)
	if !ok || n > maxItems {
		return only(&list{[]item{{guard{m.repetition()}, m.newCell(elem, only(zero(elem)))}}})
	}
	l := &list{}
	for range n {
		l.items = append(l.items, item{at: m.newCell(elem, only(zero(elem)))})
	}
	return only(l)
}

// slice is x[low:high]. A bound that is left out is nil.
func (m *machine) slice(x term, typ types.Type, low, high value) value {
	from, fromKnown := sole[number](low)
	to, toKnown := sole[number](high)
	fromKnown = fromKnown || low == nil
	if _, isText := x.(*text); isText || isString(typ) {
		return m.substring(m.asText(x), low, high)
	}
	if p, ok := m.asPointer(x); ok {
		x = m.sliceOfArray(p)
	}
	if s, ok := x.(*symbol); ok && s.digest > 0 {
		if toKnown && fromKnown {
			return only(&symbol{typ: typ, name: s.name, loss: s.loss, digest: int(to - from)})
		}
		return only(s)
	}
	l, ok := x.(*list)
	if !ok {
		return only(x)
	}
	if high == nil {
		to, toKnown = number(len(l.items)), true
	}
	switch {
	case low == nil && high == nil:
		return only(l)
	case toKnown && to == 0:
		return only(&list{})
	case l.exact() && fromKnown && toKnown && 0 <= from && from <= to && int(to) <= len(l.items):
		return only(&list{l.items[from:to]})
	}
	some := &list{}
	for _, i := range l.items {
		some.items = append(some.items, item{i.guard.and(m.repetition()), i.at})
	}
	return only(some)
}

func (m *machine) substring(t *text, low, high value) value {
	if low != nil {
		from, ok := sole[number](low)
		if !ok || from < 0 || from > 0 && (len(t.parts) == 0 || int(from) > len(t.parts[0].literal)) {
			return only(m.lostIfDerived(t, Reason{Cause: DroppedStart}))
		}
		if from > 0 {
			parts := slices.Clone(t.parts)
			parts[0].literal = parts[0].literal[from:]
			t = t.withParts(parts...)
			if high != nil {
				high = m.each(high, func(to term) value { return only(m.add(to, -from)) })
			}
		}
	}
	if high == nil {
		return only(t)
	}
	return m.each(high, func(to term) value {
		switch to := to.(type) {
		case number:
			return only(t.cut(int(to)))
		case length:
			if to.offset == 0 && m.asText(to.of).key == t.key {
				return only(t)
			}
		}
		return only(m.lostIfDerived(t, Reason{Cause: VariableCut}))
	})
}

// lostIfDerived gives up on a string. One that owes nothing to a resource is still a fair parameter.
func (m *machine) lostIfDerived(t *text, why Reason) *text {
	if s := t.firstLost(); s != nil {
		return m.asText(m.lostWith(stringType, s))
	}
	if derived(only(t)) {
		return m.lostText(why)
	}
	name := unnamed
	if symbols := t.symbols(); len(symbols) > 0 {
		name = symbols[0].name
	}
	return m.asText(m.outside(stringType, name))
}
