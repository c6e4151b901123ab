package interp

import (
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/resource"
)

// An offsetField is an integer field of a resource, plus a constant.
type offsetField struct {
	field  *Symbol
	offset int64
}

// asOffsetField returns the field that t is, give or take a constant.
func asOffsetField(t Term) (offsetField, bool) {
	s, ok := t.(*Symbol)
	switch {
	case ok && s.Kind != nil:
		return offsetField{field: s}, true
	case ok && s.sum != nil:
		return *s.sum, true
	}
	return offsetField{}, false
}

// Counter returns a number of which only is known that it changes from one pass of a loop to the next.
func (m *Machine) Counter() *Symbol {
	return &Symbol{Typ: gotypes.IntType, Name: "index", dependence: OnProgress}
}

// ordinal returns a counter that takes each value from first to below end. Without a field, end is a constant.
func (m *Machine) ordinal(first int64, end offsetField) *Symbol {
	index := m.Counter()
	if first >= 0 {
		index.Printed = &Part{Kind: OrdinalPart, Symbol: end.field, Size: int(end.offset), First: int(first)}
	}
	return index
}

// asOrdinal returns the values that t counts through, if it is an ordinal.
func asOrdinal(t Term) (first int64, end offsetField, ok bool) {
	s, ok := t.(*Symbol)
	if !ok || s.Printed == nil || s.Printed.Kind != OrdinalPart {
		return 0, offsetField{}, false
	}
	return int64(s.Printed.First), offsetField{s.Printed.Symbol, int64(s.Printed.Size)}, true
}

// add returns t + n.
func (m *Machine) add(t Term, n Number) Term {
	switch t := t.(type) {
	case Number:
		return t + n
	case Length:
		if l, ok := t.Of.(*List); ok && l.exact() {
			return Number(len(l.Items)) + Number(t.offset) + n
		}
		return Length{t.Of, t.offset + int64(n)}
	}
	if n == 0 {
		return t
	}
	if first, end, ok := asOrdinal(t); ok {
		return m.ordinal(first+int64(n), offsetField{end.field, end.offset + int64(n)})
	}
	result := m.Counter().DependingOn(m.DependenceOf(Only(t)))
	if sum, ok := asOffsetField(t); ok {
		result.sum = &offsetField{sum.field, sum.offset + int64(n)}
	}
	return result
}

// exceeds returns the literal for t > n, if t is a symbol.
func (m *Machine) exceeds(t Term, n int64) (Literal, bool) {
	if sum, ok := asOffsetField(t); ok {
		return m.literalFor(fact{Field: sum.field, Test: resource.ExceedsNumber, number: n - sum.offset}), true
	}
	if first, _, ok := asOrdinal(t); ok && n == first {
		return m.isLaterPass(t.(*Symbol)), true
	}
	if _, _, ok := asOrdinal(t); ok && n > 0 {
		return m.somePasses(), true
	}
	if s, ok := t.(*Symbol); ok {
		return m.literalFor(fact{Field: s, Test: resource.ExceedsNumber, number: n}), true
	}
	return 0, false
}

// somePasses returns a literal for a test that picks passes of a loop by their index. A template goes through all the items
// and numbers, so it says too much of a name that is derived behind such a test.
func (m *Machine) somePasses() Literal { return m.opaqueCondition(OnResource) }

// isLaterPass returns the literal for "this ordinal is not the first". It can only hold if the loop has a second pass.
func (m *Machine) isLaterPass(index *Symbol) Literal {
	first, end, _ := asOrdinal(index)
	key := fact{Field: index, Test: resource.ExceedsNumber, number: first}
	if _, known := m.literals[key]; !known && end.field != nil {
		hasSecond, _ := m.exceeds(end.field, first+1-end.offset)
		m.literals[key] = m.define(Meaning{Ways: []Guard{Guard{hasSecond}.And(m.opaqueCondition(OnProgress))}, Dependence: OnProgress})
	}
	return m.literalFor(key)
}

// equalNumber returns whether s == n.
func (m *Machine) equalNumber(s *Symbol, n int64) Term {
	if first, _, ok := asOrdinal(s); ok && n < first {
		return boolean(false)
	} else if ok && n == first {
		return -m.isLaterPass(s)
	}
	if sum, ok := asOffsetField(s); ok {
		s, n = sum.field, n-sum.offset
	}
	return m.literalFor(fact{Field: s, Test: resource.EqualsNumber, number: n})
}

// soleOffsetField returns the one field among the options of a bound. The others may be constants, as a default is.
func soleOffsetField(bound Value) (end offsetField, found bool) {
	for _, o := range bound {
		sum, isField := asOffsetField(o.Term)
		_, isNumber := o.Term.(Number)
		switch {
		case isField && (!found || sum == end):
			end, found = sum, true
		case !isNumber:
			return offsetField{}, false
		}
	}
	return end, found
}
