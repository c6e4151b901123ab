package derive

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A term is one thing that a Go expression can evaluate to.
type term interface{ isTerm() }

type (
	number  int64
	boolean bool
	// null is a nil pointer, slice, map, function or interface.
	null struct{}
	// absent stands in a map for a key that is not set.
	absent struct{}
	tuple  struct{ values []value }

	closure struct {
		fn       *ssa.Function
		bindings []value
	}
	// boxed is a value of a known type inside an interface.
	boxed struct {
		typ   types.Type
		inner term
	}
	// length is len(of) + offset.
	length struct {
		of     term
		offset int64
	}
	// cursor is the index of one item of a list, where the item's position is not known.
	cursor struct{ at pointer }
)

func (number) isTerm()   {}
func (boolean) isTerm()  {}
func (null) isTerm()     {}
func (absent) isTerm()   {}
func (literal) isTerm()  {}
func (boxed) isTerm()    {}
func (length) isTerm()   {}
func (cursor) isTerm()   {}
func (pointer) isTerm()  {}
func (*tuple) isTerm()   {}
func (*closure) isTerm() {}
func (*text) isTerm()    {}
func (*symbol) isTerm()  {}
func (*record) isTerm()  {}
func (*list) isTerm()    {}
func (*table) isTerm()   {}

// An option is a term, and the condition under which an expression has it.
type option struct {
	guard guard
	term  term
}

// A value is everything that an expression can evaluate to. Guards tie the options of different values
// together, so that the prefix from one branch never meets the suffix from another.
type value []option

// maxOptions bounds the product of independent branches.
const maxOptions = 24

func only(t term) value { return value{{term: t}} }

// sole returns the term of a value that has no alternatives, if it is a T.
func sole[T term](v value) (T, bool) {
	if len(v) != 1 {
		var zero T
		return zero, false
	}
	t, ok := unbox(v[0].term).(T)
	return t, ok
}

func unbox(t term) term {
	if b, ok := t.(boxed); ok {
		return b.inner
	}
	return t
}

func (v value) under(g guard) value {
	if len(g) == 0 {
		return v
	}
	out := make(value, len(v))
	for i, o := range v {
		out[i] = option{o.guard.and(g...), o.term}
	}
	return out
}

// feasible drops the options that cannot occur on the path being run.
func (m *machine) feasible(v value) value {
	ruledOut := func(o option) bool { return m.conflict(m.path, o.guard) }
	if len(v) < 2 || !slices.ContainsFunc(v, ruledOut) {
		return v
	}
	if kept := slices.DeleteFunc(slices.Clone(v), ruledOut); len(kept) > 0 {
		return kept
	}
	return v
}

// within runs do as if g held too, unless it cannot.
func (m *machine) within(g guard, do func()) {
	if m.conflict(m.path, g) {
		return
	}
	saved := m.path
	m.path = m.path.and(g...)
	do()
	m.path = saved
}

// visit calls do for each option of v, on the path on which v has that option.
func (m *machine) visit(v value, do func(term)) {
	if len(v) == 1 {
		do(v[0].term)
		return
	}
	for _, o := range v {
		m.within(o.guard, func() { do(o.term) })
	}
}

// each is visit for operations that have a result.
func (m *machine) each(v value, do func(term) value) value {
	if len(v) == 1 {
		return do(v[0].term)
	}
	var out value
	for _, o := range v {
		m.within(o.guard, func() { out = append(out, m.feasible(do(o.term)).under(o.guard)...) })
	}
	return m.join(out)
}

// join makes a value of options that come from different branches.
func (m *machine) join(options value) value {
	if len(options) == 0 {
		return nil
	}
	if slices.ContainsFunc(options, func(o option) bool { _, ok := o.term.(*list); return ok }) {
		return only(m.mergeLists(options))
	}
	var v value
	for _, o := range options {
		if i := slices.IndexFunc(v, func(p option) bool { return sameTerm(o.term, p.term) }); i >= 0 {
			v[i].guard = v[i].guard.common(o.guard)
		} else {
			v = append(v, o)
		}
	}
	v = m.findDefault(withoutCommon(v))
	if len(v) > maxOptions {
		v = v[:maxOptions]
		if _, ok := v[0].term.(*text); ok {
			v[maxOptions-1] = option{term: m.lostText(Reason{Cause: TooManyAlternatives})}
		}
	}
	return v
}

// withoutCommon drops the literals that do not tell the options apart.
func withoutCommon(v value) value {
	shared := v[0].guard
	for _, o := range v[1:] {
		shared = shared.common(o.guard)
	}
	for i := range v {
		v[i].guard = v[i].guard.minus(shared)
	}
	return v
}

func sameTerm(a, b term) bool {
	switch a := a.(type) {
	case *text:
		b, ok := b.(*text)
		return ok && a.key == b.key && a.site == b.site && a.shortened == b.shortened
	case boxed:
		b, ok := b.(boxed)
		return ok && sameTerm(a.inner, b.inner) && types.Identical(a.typ, b.typ)
	}
	return a == b
}

// maxTaintDepth is how far derived looks through pointers and fields.
const maxTaintDepth = 5

// derived reports whether anything in the values comes from a resource.
func derived(values ...value) bool { return derivedWithin(maxTaintDepth, values...) }

func derivedWithin(depth int, values ...value) bool {
	for _, v := range values {
		if slices.ContainsFunc(v, func(o option) bool { return termDerived(depth, unbox(o.term)) }) {
			return true
		}
	}
	return false
}

func termDerived(depth int, t term) bool {
	switch t := t.(type) {
	case *symbol:
		return t.kind != nil || t.isLost()
	case *text:
		return slices.ContainsFunc(t.symbols(), func(s *symbol) bool { return termDerived(depth, s) })
	case pointer:
		return depth > 0 && derivedWithin(depth-1, t.object.value)
	case *list:
		return slices.ContainsFunc(t.items, func(i item) bool { return termDerived(depth, i.at) })
	case *record:
		for _, v := range t.fields {
			if depth > 0 && derivedWithin(depth-1, v) {
				return true
			}
		}
		return t.base != nil && termDerived(depth, t.base)
	}
	return false
}
