package logic

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// maxListLength bounds the lists and objects that a model spells out.
const maxListLength = 20_000

// Model is a way to satisfy a formula.
type Model struct{ a *assignment }

// JSON returns the value that the model gives v, in which numbers are int64 or float64.
// It returns false if v is absent.
func (m *Model) JSON(v *Value) (any, bool) {
	b := builder{assignment: m.a, spares: map[*Var][]any{}}
	return b.build(v, 0), m.a.kindOf(v) != Absent
}

func (s *state) kindOf(v *Value) Kinds {
	vs := s.value(v)
	if !vs.present {
		return Absent
	}
	return vs.kinds & -vs.kinds
}

// scalarOf returns the unknown that holds the value of v, or nil if v is no string, number or boolean.
func (s *state) scalarOf(v *Value) *Var {
	switch s.kindOf(v) {
	case String:
		return v.Text()
	case Number:
		return v.Number()
	case Boolean:
		return v.Bool()
	}
	return nil
}

type builder struct {
	*assignment
	// spares holds further values for the unknowns of an element that is repeated to fill a list.
	spares map[*Var][]any
	// wanted is how many repeats the list that is being filled needs.
	wanted int
}

// build returns the value of v or, from 1 on, a repeat of it that differs where it can.
func (b *builder) build(v *Value, repeat int) any {
	if x := b.scalarOf(v); x != nil {
		value := b.scalar(x, repeat)
		if number, ok := value.(float64); ok && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt64 {
			return int64(number)
		}
		return value
	}
	switch b.kindOf(v) {
	case Object:
		object := map[string]any{}
		b.eachElement(v, repeat, func(element *Value, repeat int) {
			object[b.scalar(element.Key(), repeat).(string)] = b.build(element, repeat)
		})
		for _, name := range slices.Sorted(maps.Keys(v.fields)) {
			if field := v.fields[name]; b.kindOf(field) != Absent {
				object[name] = b.build(field, repeat)
			}
		}
		return object
	case List:
		return b.buildList(v, repeat)
	}
	return nil
}

func (b *builder) buildList(v *Value, repeat int) []any {
	type placed struct {
		index int
		item  any
	}
	list := []any{}
	var pinned []placed
	b.eachElement(v, repeat, func(element *Value, nth int) {
		if index, ok := b.chosen[element.Index()].(float64); ok && nth == repeat {
			pinned = append(pinned, placed{int(min(index, maxListLength)), b.build(element, nth)})
		} else {
			list = append(list, b.build(element, nth))
		}
	})
	slices.SortStableFunc(pinned, func(p, q placed) int { return cmp.Compare(p.index, q.index) })
	for _, p := range pinned {
		list = slices.Insert(list, min(p.index, len(list)), p.item)
	}
	return list
}

// eachElement visits the elements that the branch has, then repeats of the last until there are enough.
func (b *builder) eachElement(v *Value, repeat int, visit func(element *Value, repeat int)) {
	have := len(b.value(v).elements)
	for i := range have {
		visit(v.element(i), repeat)
	}
	count, _ := b.chosen[v.Count()].(float64)
	if have == 0 || count > maxListLength {
		return
	}
	b.wanted = max(b.wanted, int(count))
	for i := 1; i <= int(count)-have; i++ {
		visit(v.element(have-1), repeat+i)
	}
}

func (b *builder) scalar(x *Var, repeat int) any {
	if b.chosen[x] == nil {
		candidates, _ := b.candidates(x, 1)
		b.chosen[x] = candidates[0]
	}
	if repeat == 0 {
		return b.chosen[x]
	}
	if _, ok := b.spares[x]; !ok {
		b.spares[x] = b.sparesFor(x)
	}
	if spares := b.spares[x]; repeat <= len(spares) {
		return spares[repeat-1]
	}
	return b.chosen[x]
}

// sparesFor returns values that x could have had, and that the model does not use.
func (b *builder) sparesFor(x *Var) []any {
	original := b.chosen[x]
	used := map[any]bool{}
	for _, value := range b.chosen {
		used[value] = true
	}
	delete(b.chosen, x)
	candidates, _ := b.candidates(x, b.wanted+len(used))
	var spares []any
	for _, candidate := range candidates {
		b.chosen[x] = candidate
		if !used[candidate] && b.consistent(x) {
			spares = append(spares, candidate)
		}
	}
	b.chosen[x] = original
	return spares
}
