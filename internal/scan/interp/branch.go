package interp

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/resource"
)

// branch follows the sides of the If that ends b, each under the path condition on which it is taken.
//
// For example, say that ok is false under the guard a, and is the literal x under !a. Then "if ok" has one way to its
// true side, {!a, x}, and two to its false side, {a} and {!a, !x}. A path condition is a conjunction, so a side with
// several ways gets one literal for their disjunction. It also gets the negation of each way to the other side,
// here !(!a && x), because Conflict can use that to rule out the options of other values.
func (m *Machine) branch(b *ssa.BasicBlock, condition Value) {
	ways := [2][]Guard{m.waysTo(condition, true), m.waysTo(condition, false)}
	failsForGood := m.failsForGood(ways)
	for side, to := range b.Succs {
		own, other := ways[side], ways[1-side]
		graph, otherIndex := m.Frame.Flow, b.Succs[1-side].Index
		otherFails := graph.Failing[otherIndex] && !graph.Failing[to.Index]
		if graph.Waits[to.Index] {
			m.await(own, true, map[Literal]bool{})
		}
		switch {
		case len(own) == 0:
			// This side is never taken.
		case failsForGood && len(other) > 0:
			m.Frame.hasFailed = m.Frame.hasFailed || graph.DeadEnd[to.Index]
			m.follow(b, to, m.Path.And(m.sideGuard(own, other)...))
		case graph.Failing[to.Index] && !graph.Failing[b.Index] && !failsForGood:
			// This side only leads to an error.
		case len(other) == 0, otherFails && len(condition) == 1:
			m.follow(b, to, m.Path)
		case otherFails, graph.DeadEnd[otherIndex] && !graph.DeadEnd[to.Index]:
			// The test still chooses among the options of other values, such as the one that came with "ok".
			checked := m.sideGuard(own, other)
			m.recordPrecondition(checked)
			m.follow(b, to, m.Path.And(checked...))
		default:
			m.follow(b, to, m.Path.And(m.sideGuard(own, other)...))
		}
	}
}

// waysTo returns the guards, beyond the path condition, under which a boolean has the wanted value.
func (m *Machine) waysTo(condition Value, wanted bool) []Guard {
	var ways []Guard
	for _, o := range condition {
		g := o.Guard
		switch l, constant := m.Truth(o.Term); {
		case l != 0 && wanted:
			g = m.Assume(g, l)
		case l != 0:
			g = m.Assume(g, -l)
		case constant != wanted:
			continue
		}
		if !m.Conflict(m.Path, g) {
			ways = append(ways, g.Minus(m.Path))
		}
	}
	return ways
}

// sideGuard returns the guard of the side that the ways in own lead to, and those in other do not.
func (m *Machine) sideGuard(own, other []Guard) Guard {
	shared := commonTo(own)
	// The ways need not cover all cases, since those that end in an error are gone.
	g := m.anyOf(own)
	for _, way := range other {
		switch rest := way.Minus(shared); {
		case m.Conflict(shared, way):
		case len(rest) > 0:
			g = m.Assume(g, m.not(rest))
		case len(shared) == 0:
			// What tells the sides apart was lost on the way.
			g = g.And(m.opaqueCondition(m.dependenceOfGuard(slices.Concat(own...))))
		}
	}
	return g
}

// recordPrecondition notes that the code is about to go on under g, and that without g it comes to a dead end.
func (m *Machine) recordPrecondition(g Guard) {
	for _, l := range g {
		m.preconditions[l] = append(m.preconditions[l], m.Path.And(g...))
	}
}

// WithoutPreconditions drops the literals without which the controller only fails or starts over. They are no conditions for a name.
func (m *Machine) WithoutPreconditions(g Guard) Guard {
	return slices.DeleteFunc(slices.Clone(g), func(l Literal) bool { return slices.ContainsFunc(m.preconditions[l], g.Implies) })
}

// Truth returns the literal for a boolean term or, with the literal 0, its constant value.
func (m *Machine) Truth(t Term) (Literal, bool) {
	switch t := t.(type) {
	case boolean:
		return 0, bool(t)
	case Literal:
		return t, false
	case *Symbol:
		return m.literalFor(fact{Field: t, Test: resource.IsTrue}), false
	}
	return m.OpaqueTest(t), false
}

// literalFor returns the literal of a fact. The same question about the same value always gets the same one.
func (m *Machine) literalFor(f fact) Literal {
	l, ok := m.literals[f]
	if !ok {
		l = m.define(Meaning{Fact: f, Dependence: m.DependenceOfSymbol(f.Field), ReadsState: m.isState(f.Field), Pos: m.Here()})
		m.literals[f] = l
	}
	return l
}

// opaqueCondition returns a new literal of which nothing is known but what it depends on.
func (m *Machine) opaqueCondition(d Dependence) Literal {
	return m.define(Meaning{Dependence: max(d, OnUnknown), Pos: m.Here()})
}

// OpaqueTest returns a new literal for a test of these operands that is not modelled.
func (m *Machine) OpaqueTest(operands ...Term) Literal {
	d := onNothing
	for _, t := range operands {
		d = max(d, m.DependenceOfTerm(maxDependenceDepth, t))
	}
	return m.opaqueCondition(d)
}

// exclusive returns n guards of which exactly one holds.
func (m *Machine) exclusive(n int, d Dependence) []Guard {
	guards := make([]Guard, n)
	var rest Guard
	for i := range n {
		guards[i] = rest
		if i < n-1 {
			l := m.opaqueCondition(d)
			guards[i], rest = rest.And(l), rest.And(-l)
		}
	}
	return guards
}

// repetitionOver returns the literal "this loop runs" for a loop over the list or map s.
func (m *Machine) repetitionOver(s *Symbol) Literal {
	return m.Repetition(m.literalFor(fact{Field: s, Test: resource.IsNonEmpty}))
}
