package interp

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/loss"
)

// A Term is one thing that a Go expression can evaluate to.
type Term interface{ isTerm() }

type (
	Number  int64
	boolean bool
	// Null is a nil pointer, slice, map, function or interface.
	Null struct{}
	// Absent stands in a map for a key that is not set.
	Absent struct{}
	Tuple  struct{ Values []Value }

	closure struct {
		fn       *ssa.Function
		bindings []Value
	}
	// Boxed is a value of a known type inside an interface.
	Boxed struct {
		Typ   types.Type
		Inner Term
	}
	// Length is len(of) + offset.
	Length struct {
		Of     Term
		offset int64
	}
	// cursor is the index of one item of a list, where the item's position is not known.
	cursor struct{ at Pointer }
)

func (Number) isTerm()   {}
func (boolean) isTerm()  {}
func (Null) isTerm()     {}
func (Absent) isTerm()   {}
func (Literal) isTerm()  {}
func (Boxed) isTerm()    {}
func (Length) isTerm()   {}
func (cursor) isTerm()   {}
func (Pointer) isTerm()  {}
func (*Tuple) isTerm()   {}
func (*closure) isTerm() {}
func (*Text) isTerm()    {}
func (*Symbol) isTerm()  {}
func (*Record) isTerm()  {}
func (*List) isTerm()    {}
func (*Table) isTerm()   {}

// An Option is a term, and the condition under which an expression has it.
type Option struct {
	Guard Guard
	Term  Term
}

// A Value is everything that an expression can evaluate to. Guards tie the options of different values
// together, so that the prefix from one branch never meets the suffix from another.
type Value []Option

// maxOptions bounds the product of independent branches.
const maxOptions = 24

func Only(t Term) Value { return Value{{Term: t}} }

// Sole returns the term of a value that has no alternatives, if it is a T.
func Sole[T Term](v Value) (T, bool) {
	if len(v) != 1 {
		var zero T
		return zero, false
	}
	t, ok := Unbox(v[0].Term).(T)
	return t, ok
}

func Unbox(t Term) Term {
	if b, ok := t.(Boxed); ok {
		return b.Inner
	}
	return t
}

func (v Value) Under(g Guard) Value {
	if len(g) == 0 {
		return v
	}
	out := make(Value, len(v))
	for i, o := range v {
		out[i] = Option{o.Guard.And(g...), o.Term}
	}
	return out
}

// feasible drops the options that cannot occur on the path being run.
func (m *Machine) feasible(v Value) Value {
	ruledOut := func(o Option) bool { return m.Conflict(m.Path, o.Guard) }
	if len(v) < 2 || !slices.ContainsFunc(v, ruledOut) {
		return v
	}
	if kept := slices.DeleteFunc(slices.Clone(v), ruledOut); len(kept) > 0 {
		return kept
	}
	return v
}

// Within runs do as if g held too, unless it cannot.
func (m *Machine) Within(g Guard, do func()) {
	if m.Conflict(m.Path, g) {
		return
	}
	saved := m.Path
	m.Path = m.Path.And(g...)
	do()
	m.Path = saved
}

// Visit calls do for each option of v, on the path on which v has that option.
func (m *Machine) Visit(v Value, do func(Term)) {
	if len(v) == 1 {
		do(v[0].Term)
		return
	}
	for _, o := range v {
		m.Within(o.Guard, func() { do(o.Term) })
	}
}

// Each is visit for operations that have a result.
func (m *Machine) Each(v Value, do func(Term) Value) Value {
	if len(v) == 1 {
		return do(v[0].Term)
	}
	var out Value
	for _, o := range v {
		m.Within(o.Guard, func() { out = append(out, m.feasible(do(o.Term)).Under(o.Guard)...) })
	}
	return m.Join(out)
}

// Join makes a value of options that come from different branches.
func (m *Machine) Join(options Value) Value {
	if len(options) == 0 {
		return nil
	}
	if slices.ContainsFunc(options, func(o Option) bool { _, ok := o.Term.(*List); return ok }) {
		return Only(m.mergeLists(options))
	}
	if !slices.ContainsFunc(options, func(o Option) bool { return !sameTerm(o.Term, options[0].Term) }) {
		return Only(options[0].Term)
	}
	var v Value
	var guards [][]Guard
	for _, o := range options {
		if i := slices.IndexFunc(v, func(p Option) bool { return sameTerm(o.Term, p.Term) }); i >= 0 {
			guards[i] = append(guards[i], o.Guard)
		} else {
			v, guards = append(v, o), append(guards, []Guard{o.Guard})
		}
	}
	for i := range v {
		v[i].Guard = m.anyOf(guards[i])
	}
	v = m.heuristics.JoinDefault(m, WithoutCommon(v))
	if len(v) > maxOptions && !slices.ContainsFunc(v, func(o Option) bool { return !isTruthValue(o.Term) }) {
		// To drop options of a test would drop ways past it.
		return Only(m.define(Meaning{Ways: m.waysTo(v, true)}))
	}
	if len(v) > maxOptions {
		v = eachTypeFirst(v)[:maxOptions]
		if _, ok := v[0].Term.(*Text); ok {
			v[maxOptions-1] = Option{Term: m.LostText(loss.Reason{Cause: loss.TooManyAlternatives})}
		}
	}
	return v
}

// eachTypeFirst moves the first option of each type in an interface to the front. The one way in which a step
// says "go on" often comes after dozens in which it fails.
func eachTypeFirst(v Value) Value {
	var first, rest Value
	for _, o := range v {
		b, isBoxed := o.Term.(Boxed)
		if isBoxed && !slices.ContainsFunc(first, func(seen Option) bool { return types.Identical(seen.Term.(Boxed).Typ, b.Typ) }) {
			first = append(first, o)
		} else {
			rest = append(rest, o)
		}
	}
	return append(first, rest...)
}

func isTruthValue(t Term) bool {
	_, isConstant := t.(boolean)
	_, isLiteral := t.(Literal)
	return isConstant || isLiteral
}

// WithoutCommon drops the literals that do not tell the options apart.
func WithoutCommon(v Value) Value {
	shared := v[0].Guard
	for _, o := range v[1:] {
		shared = shared.Common(o.Guard)
	}
	for i := range v {
		v[i].Guard = v[i].Guard.Minus(shared)
	}
	return v
}

func sameTerm(a, b Term) bool {
	switch a := a.(type) {
	case *Text:
		b, ok := b.(*Text)
		return ok && a.Key == b.Key && a.Site == b.Site && a.Shortened == b.Shortened
	case Boxed:
		b, ok := b.(Boxed)
		return ok && sameTerm(a.Inner, b.Inner) && types.Identical(a.Typ, b.Typ)
	}
	return a == b
}

// maxTaintDepth is how far derived looks through pointers and fields.
const maxTaintDepth = 5

// Derived reports whether anything in the values comes from a resource.
func Derived(values ...Value) bool { return derivedWithin(maxTaintDepth, values...) }

func derivedWithin(depth int, values ...Value) bool {
	for _, v := range values {
		if slices.ContainsFunc(v, func(o Option) bool { return termDerived(depth, Unbox(o.Term)) }) {
			return true
		}
	}
	return false
}

func termDerived(depth int, t Term) bool {
	switch t := t.(type) {
	case *Symbol:
		return t.Kind != nil || t.IsLost()
	case *Text:
		return slices.ContainsFunc(t.Symbols(), func(s *Symbol) bool { return termDerived(depth, s) })
	case Pointer:
		return depth > 0 && derivedWithin(depth-1, t.Object.value)
	case *List:
		return slices.ContainsFunc(t.Items, func(i Item) bool { return termDerived(depth, i.At) })
	case *Record:
		for _, v := range t.Fields {
			if depth > 0 && derivedWithin(depth-1, v) {
				return true
			}
		}
		return t.Base != nil && termDerived(depth, t.Base)
	}
	return false
}
