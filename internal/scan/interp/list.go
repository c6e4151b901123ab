package interp

import (
	"go/types"
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/loss"
)

// A List is a slice. Lists are never changed once made, but the variables that hold their items are.
type List struct{ Items []Item }

// An Item is in its list while its guard holds. Under a guard that repeats, it stands for any number of items.
type Item struct {
	Guard Guard
	At    Pointer
}

// MaxItems bounds a list, and with it the passes of a loop.
const MaxItems = 96

// exact reports whether the length of the list and the position of each item are known.
func (l *List) exact() bool {
	return !slices.ContainsFunc(l.Items, func(i Item) bool { return len(i.Guard) > 0 })
}

func (m *Machine) asList(t Term) *List {
	switch t := Unbox(t).(type) {
	case *List:
		return t
	case *Symbol:
		elem := m.elementOf(t)
		if elem.object == nil || gotypes.Pointee(elem.Typ) != nil {
			return &List{[]Item{{Guard{m.repetitionOver(t)}, m.NewCell(elem.Typ, Only(elem))}}}
		}
		return &List{[]Item{{Guard{m.repetitionOver(t)}, Pointer{Object: elem.object}}}}
	}
	return &List{}
}

// ListOf returns the items that a slice can have on the path being run.
func (m *Machine) ListOf(v Value) *List {
	var l *List
	if len(v) == 1 {
		l = m.asList(v[0].Term)
	} else {
		l = m.mergeLists(v)
	}
	if l.exact() {
		return l
	}
	return &List{slices.DeleteFunc(slices.Clone(l.Items), func(i Item) bool { return m.Conflict(m.Path, i.Guard) })}
}

// mergeLists makes one list of the lists of several branches. Keeping them apart would double the
// options at every conditional append.
func (m *Machine) mergeLists(options Value) *List {
	if !slices.ContainsFunc(options, func(o Option) bool { return o.Term != options[0].Term }) && len(options) > 0 {
		return m.asList(options[0].Term)
	}
	type tally struct {
		own  Guard
		ways []Guard
	}
	var order []Pointer
	tallies := map[Pointer]*tally{}
	var shared Guard
	for n, o := range options {
		if n == 0 {
			shared = o.Guard
		}
		shared = shared.Common(o.Guard)
		for _, i := range m.asList(o.Term).Items {
			m.steps++
			t := tallies[i.At]
			if t == nil {
				tallies[i.At] = &tally{i.Guard, []Guard{i.Guard.And(o.Guard...)}}
				order = append(order, i.At)
				continue
			}
			t.own, t.ways = t.own.Common(i.Guard), append(t.ways, i.Guard.And(o.Guard...))
		}
	}
	merged := &List{}
	for _, at := range order[:min(len(order), MaxItems)] {
		t := tallies[at]
		g := t.own
		if len(t.ways) < len(options) {
			g = m.anyOf(t.ways).Minus(shared)
		}
		if len(t.ways) < len(options) && len(g) == 0 {
			g = Guard{m.opaqueCondition(OnProgress)}
		}
		merged.Items = append(merged.Items, Item{g, at})
	}
	return merged
}

func (m *Machine) AppendLists(values ...Value) Value {
	joined := &List{}
	for _, v := range values {
		joined.Items = append(joined.Items, m.ListOf(v).Items...)
	}
	if len(joined.Items) > MaxItems {
		joined.Items = joined.Items[:MaxItems]
		joined.Items[MaxItems-1].Guard = Guard{m.Repetition()}
	}
	return Only(joined)
}

// Filter returns the items of a list for which the function test returns wanted.
func (m *Machine) Filter(list, test Value, wanted bool) Value {
	kept := &List{}
	for _, i := range m.ListOf(list).Items {
		m.Within(i.Guard, func() {
			answer := m.CallBack(test, m.Read(i.At))
			if len(answer) == 0 {
				answer = Only(m.opaqueCondition(OnUnknown))
			}
			if ways := m.waysTo(answer, wanted); len(ways) > 0 {
				kept.Items = append(kept.Items, Item{i.Guard.And(m.anyOf(ways)...), i.At})
			}
		})
	}
	return Only(kept)
}

// Arguments returns the values of a variadic parameter, if their number is known.
func (m *Machine) Arguments(v Value) ([]Value, bool) {
	l := m.ListOf(v)
	if !l.exact() {
		return nil, false
	}
	values := make([]Value, len(l.Items))
	for i, item := range l.Items {
		values[i] = m.Read(item.At)
	}
	return values, true
}

// ItemAt returns the address of container[index], for a slice or a pointer to an array.
func (m *Machine) ItemAt(container Term, index Value) Value {
	n, constant := Sole[Number](index)
	if p, ok := m.AsPointer(container); ok {
		if constant && n >= 0 && n < MaxItems {
			return Only(p.Member(int(n)))
		}
		container = m.sliceOfArray(p)
	}
	if s, ok := container.(*Symbol); ok {
		elem := m.elementOf(s)
		if constant && s.Kind != nil {
			elem = &Symbol{Typ: elem.Typ, Loss: loss.OneItem.About(s.Path.String())}
		}
		if gotypes.Pointee(elem.Typ) != nil {
			return Only(m.NewCell(elem.Typ, Only(elem)))
		}
		return Only(Pointer{Object: m.objectOf(elem)})
	}
	l := m.asList(container)
	if c, ok := Sole[cursor](index); ok && slices.ContainsFunc(l.Items, func(i Item) bool { return i.At == c.at }) {
		return Only(c.at)
	}
	if constant && n >= 0 && int(n) < len(l.Items) && (&List{l.Items[:n+1]}).exact() {
		return Only(l.Items[n].At)
	}
	var v Value
	// An index that is not known is taken to go through all the items, unless the resource or a setting chooses it.
	chosenBy := m.DependenceOf(index)
	if chosenBy != OnResource && chosenBy != OnSetting {
		chosenBy = OnProgress
	}
	for i, g := range m.exclusive(min(len(l.Items), maxOptions), chosenBy) {
		v = append(v, Option{g, l.Items[i].At})
	}
	return v
}

func (m *Machine) sliceOfArray(p Pointer) Term {
	if s, ok := Sole[*Symbol](m.Read(p)); ok {
		return s
	}
	array, ok := p.ElemType().Underlying().(*types.Array)
	if !ok {
		return Null{}
	}
	l := &List{}
	for i := range min(int(array.Len()), MaxItems) {
		l.Items = append(l.Items, Item{At: p.Member(i)})
	}
	if array.Len() > MaxItems {
		l.Items[MaxItems-1].Guard = Guard{m.Repetition()}
	}
	return l
}

// makeList is make([]T, size).
func (m *Machine) makeList(typ types.Type, size Value) Value {
	elem := gotypes.ElemType(typ)
	n, ok := Sole[Number](size)
	if !ok || n > MaxItems {
		hasItems := m.Repetition()
		length, _ := Sole[Length](size)
		if _, ofMap := length.Of.(*Table); !ofMap {
			hasItems = m.repetitionBelow(0, size)
		}
		return Only(&List{[]Item{{Guard{hasItems}, m.NewCell(elem, Only(Zero(elem)))}}})
	}
	l := &List{}
	for range n {
		l.Items = append(l.Items, Item{At: m.NewCell(elem, Only(Zero(elem)))})
	}
	return Only(l)
}

// slice is x[low:high]. A bound that is left out is nil.
func (m *Machine) slice(x Term, typ types.Type, low, high Value) Value {
	from, fromKnown := Sole[Number](low)
	to, toKnown := Sole[Number](high)
	fromKnown = fromKnown || low == nil
	if _, isText := x.(*Text); isText || gotypes.IsString(typ) {
		return m.Substring(m.AsText(x), low, high)
	}
	if p, ok := m.AsPointer(x); ok {
		x = m.sliceOfArray(p)
	}
	if s, ok := x.(*Symbol); ok && s.Digest > 0 {
		if toKnown && fromKnown {
			return Only(&Symbol{Typ: typ, Name: s.Name, Loss: s.Loss, Digest: int(to - from)})
		}
		return Only(s)
	}
	l, ok := x.(*List)
	if !ok {
		return Only(x)
	}
	if high == nil {
		to, toKnown = Number(len(l.Items)), true
	}
	switch {
	case low == nil && high == nil:
		return Only(l)
	case toKnown && to == 0:
		return Only(&List{})
	case l.exact() && fromKnown && toKnown && 0 <= from && from <= to && int(to) <= len(l.Items):
		return Only(&List{l.Items[from:to]})
	}
	some := &List{}
	for _, i := range l.Items {
		some.Items = append(some.Items, Item{i.Guard.And(m.Repetition()), i.At})
	}
	return Only(some)
}

func (m *Machine) Substring(t *Text, low, high Value) Value {
	if low != nil {
		from, ok := Sole[Number](low)
		if !ok || from < 0 || from > 0 && (len(t.Parts) == 0 || int(from) > len(t.Parts[0].Literal)) {
			return Only(m.LostIfDerived(t, loss.Reason{Cause: loss.DroppedStart}))
		}
		if from > 0 {
			parts := slices.Clone(t.Parts)
			parts[0].Literal = parts[0].Literal[from:]
			t = t.WithParts(parts...)
			if high != nil {
				high = m.Each(high, func(to Term) Value { return Only(m.add(to, -from)) })
			}
		}
	}
	if high == nil {
		return Only(t)
	}
	return m.Each(high, func(to Term) Value {
		switch to := to.(type) {
		case Number:
			return Only(t.Cut(int(to)))
		case Length:
			if to.offset == 0 && m.AsText(to.Of).Key == t.Key {
				return Only(t)
			}
		}
		return Only(m.LostIfDerived(t, loss.Reason{Cause: loss.VariableCut}))
	})
}

// LostIfDerived gives up on a string. One that owes nothing to a resource is still a fair parameter.
func (m *Machine) LostIfDerived(t *Text, why loss.Reason) *Text {
	if s := t.FirstLost(); s != nil {
		return m.AsText(m.lostWith(gotypes.StringType, s))
	}
	if Derived(Only(t)) {
		return m.LostText(why)
	}
	name := Unnamed
	if symbols := t.Symbols(); len(symbols) > 0 {
		name = symbols[0].Name
	}
	return m.AsText(m.Outside(gotypes.StringType, name))
}
