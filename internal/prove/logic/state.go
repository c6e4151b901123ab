package logic

import "slices"

// reasons is the set of decisions, by their depth, that a fact or a dead end rests on.
type reasons [8]uint64

const maxDepth = len(reasons{})*64 - 1

// gaveUp, which takes the place of depth 0, marks a dead end that proves nothing.
var gaveUp = decision(0)

func decision(depth int) (r reasons) {
	r[depth/64] = 1 << (depth % 64)
	return r
}

func (r reasons) plus(s reasons) reasons {
	for i := range r {
		r[i] |= s[i]
	}
	return r
}

func (r reasons) minus(s reasons) reasons {
	for i := range r {
		r[i] &^= s[i]
	}
	return r
}

func (r reasons) has(s reasons) bool { return r.plus(s) == r }

// fact is a formula that holds on the current branch.
type fact struct {
	Formula
	why reasons
}

// valueState is what the current branch knows about a Value.
type valueState struct {
	kinds   Kinds
	why     reasons
	present bool
	// elements holds, for each element that the branch has given the value, the reasons for it.
	elements   []reasons
	universals []fact
}

// varState is what the current branch knows about a Var.
type varState struct {
	active   bool
	literals []fact
}

// state is one branch of the search. Every change to it can be undone.
type state struct {
	facts  map[uint64]reasons
	values map[*Value]*valueState
	vars   map[*Var]*varState
	// active lists the unknowns that the branch speaks of, in the order in which it met them.
	active  []*Var
	choices []*choice
	trail   []func()

	steps int
	// charged holds the automata that steps has been charged for.
	charged map[*language]bool
	// clash is set when a step returns false.
	clash reasons
}

// choice is a disjunction or an existential that the branch must satisfy.
type choice struct {
	fact
	settled bool
}

// set assigns to a part of the state, until the search backs out of the branch.
func set[T any](s *state, place *T, value T) {
	before := *place
	s.trail = append(s.trail, func() { *place = before })
	*place = value
}

func (s *state) undoTo(mark int) {
	for _, undo := range slices.Backward(s.trail[mark:]) {
		undo()
	}
	s.trail = s.trail[:mark]
}

func (s *state) fail(why reasons) bool {
	s.clash = why
	return false
}

func (s *state) value(v *Value) *valueState {
	vs := s.values[v]
	if vs == nil {
		vs = &valueState{kinds: v.possibleKinds()}
		s.values[v] = vs
	}
	return vs
}

func (s *state) literalsOn(x *Var) []fact {
	if xs := s.vars[x]; xs != nil {
		return xs.literals
	}
	return nil
}

// assume adds f to the branch, and reports whether the branch is still open.
func (s *state) assume(f Formula, why reasons) bool {
	if s.steps--; s.steps < 0 {
		return s.fail(gaveUp)
	}
	if _, known := s.facts[f.ID()]; known || f == True {
		return true
	}
	if against, known := s.facts[^f.ID()]; known || f == False {
		return s.fail(why.plus(against))
	}
	s.facts[f.ID()] = why
	s.trail = append(s.trail, func() { delete(s.facts, f.ID()) })

	switch n := f.node; {
	case n.atom != nil:
		return s.assumeLiteral(fact{f, why})
	case n.define != nil:
		defined := n.define()
		return s.assume(Formula{defined.node, defined.negated != f.negated}, why)
	case f.negated:
		set(s, &s.choices, append(s.choices, &choice{fact: fact{f, why}}))
	case n.body != nil:
		list := s.value(n.list)
		set(s, &list.universals, append(list.universals, fact{f, why}))
		for i, exists := range list.elements {
			if !s.assume(n.instance(n.list.element(i)), why.plus(exists)) {
				return false
			}
		}
	default:
		for _, part := range n.parts {
			if !s.assume(part, why) {
				return false
			}
		}
	}
	return true
}

func (s *state) assumeLiteral(l fact) bool {
	if a, ok := l.node.atom.(kindAtom); ok {
		if l.negated {
			return s.narrow(a.value, ^a.kinds, l.why)
		}
		return s.narrow(a.value, a.kinds, l.why)
	}
	vars := l.node.atom.vars()
	for _, x := range vars {
		if !s.activate(x) {
			return false
		}
		xs := s.vars[x]
		set(s, &xs.literals, append(xs.literals, l))
	}
	switch a := l.node.atom.(type) {
	case equalAtom:
		return s.checkText(a.a) && (l.negated || s.assume(Equal(a.a.Length().Sum(), a.b.Length().Sum()), l.why))
	case memberAtom, patternAtom:
		return s.checkText(vars[0])
	case row, multipleAtom:
		return s.checkNumber(vars[0])
	}
	return true
}

// activate brings in an unknown with its axiom, and the unknowns that it is computed from.
func (s *state) activate(x *Var) bool {
	xs := s.vars[x]
	if xs == nil {
		xs = &varState{}
		s.vars[x] = xs
	}
	if xs.active {
		return true
	}
	set(s, &xs.active, true)
	set(s, &s.active, append(s.active, x))
	if x.measures != nil && !s.activate(x.measures) {
		return false
	}
	if x.function != nil {
		for _, in := range x.function.Inputs {
			if in.Var != nil && !s.activate(in.Var) || in.List != nil && !s.activate(in.List.Count()) {
				return false
			}
		}
	}
	return x.axiom == nil || s.assume(x.axiom(), reasons{})
}

// narrow rules out kinds of v. Once v must exist, so must its parent, and its Sort has its say.
func (s *state) narrow(v *Value, kinds Kinds, why reasons) bool {
	vs := s.value(v)
	if vs.kinds&kinds != vs.kinds {
		set(s, &vs.kinds, vs.kinds&kinds)
		set(s, &vs.why, vs.why.plus(why))
	}
	if vs.kinds == 0 {
		return s.fail(vs.why.plus(why))
	}
	if vs.present || vs.kinds&Absent != 0 {
		return true
	}
	set(s, &vs.present, true)
	why = why.plus(vs.why)
	if v.isField && !s.narrow(v.parent, Object, why) {
		return false
	}
	if v.axiom.node == nil {
		v.axiom = v.sort.Axiom(v)
	}
	return s.assume(v.axiom, why)
}

// grow gives a list one more element, distinct from those that it has.
func (s *state) grow(list *Value, why reasons) (*Value, bool) {
	vs := s.value(list)
	element, all := list.element(len(vs.elements)), why
	for _, earlier := range vs.elements {
		all = all.plus(earlier)
	}
	set(s, &vs.elements, append(vs.elements, why))
	if !s.assume(AtMost(Num(float64(len(vs.elements))), list.Count().Sum()), all) ||
		!s.narrow(list, List|Object, why) || !s.narrow(element, Present, why) {
		return nil, false
	}
	for _, u := range vs.universals {
		if !s.assume(u.node.instance(element), u.why.plus(why)) {
			return nil, false
		}
	}
	return element, true
}
