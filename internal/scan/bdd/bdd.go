// Package bdd holds boolean formulas as reduced, ordered binary decision diagrams. Two formulas of one Table
// are equivalent just if they are equal. The package does not know what the variables stand for.
package bdd

import (
	"maps"
	"slices"
)

// Formula is a boolean function of the variables of a Table.
type Formula int32

// The constants.
const (
	False Formula = iota
	True
)

// Variable identifies a variable. Formulas stay small if the variables that belong together are close in value.
type Variable int32

// A node is the formula "if variable then high else low".
type node struct {
	variable  Variable
	low, high Formula
}

// Var returns the formula that is true when v is.
func (t *Table) Var(v Variable) Formula { return t.make(v, False, True) }

// cofactors returns f with v false, and with v true. No variable of f may come before v.
func (t *Table) cofactors(f Formula, v Variable) (low, high Formula) {
	if n := t.nodes[f]; n.variable == v {
		return n.low, n.high
	}
	return f, f
}

// If returns yes where the condition holds, and no elsewhere.
func (t *Table) If(condition, yes, no Formula) Formula {
	switch {
	case condition == True || yes == no:
		return yes
	case condition == False:
		return no
	case yes == True && no == False:
		return condition
	}
	operands := [3]Formula{condition, yes, no}
	known := &t.results[hash(int32(condition), yes, no)%cachedResults]
	if known.operands == operands && known.generation == t.generation {
		return known.formula
	}
	t.steps--
	if t.steps < 0 {
		return False
	}
	v := min(t.nodes[condition].variable, t.nodes[yes].variable, t.nodes[no].variable)
	c0, c1 := t.cofactors(condition, v)
	y0, y1 := t.cofactors(yes, v)
	n0, n1 := t.cofactors(no, v)
	f := t.make(v, t.If(c0, y0, n0), t.If(c1, y1, n1))
	*known = result{operands, f, t.generation}
	return f
}

// Not returns the negation.
func (t *Table) Not(f Formula) Formula { return t.If(f, False, True) }

// And returns the conjunction.
func (t *Table) And(f, g Formula) Formula { return t.If(f, g, False) }

// Or returns the disjunction.
func (t *Table) Or(f, g Formula) Formula { return t.If(f, True, g) }

// Implies returns the formula that holds where g does, or f does not.
func (t *Table) Implies(f, g Formula) Formula { return t.If(f, g, True) }

// Exists returns the formula that holds where f does for some values of the chosen variables.
func (t *Table) Exists(f Formula, chosen func(Variable) bool) Formula {
	return t.eliminate(f, chosen, t.Or)
}

// ForAll returns the formula that holds where f does for all values of the chosen variables.
func (t *Table) ForAll(f Formula, chosen func(Variable) bool) Formula {
	return t.eliminate(f, chosen, t.And)
}

// Assume returns f with the chosen variables true.
func (t *Table) Assume(f Formula, chosen func(Variable) bool) Formula {
	return t.eliminate(f, chosen, func(_, high Formula) Formula { return high })
}

func (t *Table) eliminate(f Formula, chosen func(Variable) bool, combine func(low, high Formula) Formula) Formula {
	done := map[Formula]Formula{False: False, True: True}
	var walk func(Formula) Formula
	walk = func(f Formula) Formula {
		if result, ok := done[f]; ok {
			return result
		}
		n := t.nodes[f]
		low, high := walk(n.low), walk(n.high)
		if chosen(n.variable) {
			done[f] = combine(low, high)
		} else {
			done[f] = t.make(n.variable, low, high)
		}
		return done[f]
	}
	return walk(f)
}

// Variables returns the variables that f depends on, in order.
func (t *Table) Variables(f Formula) []Variable {
	found := map[Variable]bool{}
	t.Assume(f, func(v Variable) bool {
		found[v] = true
		return false
	})
	return slices.Sorted(maps.Keys(found))
}

// Literal is a variable or its negation.
type Literal struct {
	Variable Variable
	Negated  bool
}

// Cover returns a formula in disjunctive normal form that lower implies and that implies upper, and from which
// neither a conjunction nor a literal can be left out. It is the algorithm of Minato and Morreale.
func (t *Table) Cover(lower, upper Formula) [][]Literal {
	cubes, _ := t.cover(lower, upper)
	return cubes
}

func (t *Table) cover(lower, upper Formula) ([][]Literal, Formula) {
	t.steps--
	switch {
	case lower == False || t.steps < 0:
		return nil, False
	case upper == True:
		return [][]Literal{nil}, True
	}
	v := min(t.nodes[lower].variable, t.nodes[upper].variable)
	lower0, lower1 := t.cofactors(lower, v)
	upper0, upper1 := t.cofactors(upper, v)
	negative, covered0 := t.cover(t.And(lower0, t.Not(upper1)), upper0)
	positive, covered1 := t.cover(t.And(lower1, t.Not(upper0)), upper1)
	rest := t.Or(t.And(lower0, t.Not(covered0)), t.And(lower1, t.Not(covered1)))
	either, covered := t.cover(rest, t.And(upper0, upper1))

	var cubes [][]Literal
	for _, cube := range negative {
		cubes = append(cubes, append([]Literal{{v, true}}, cube...))
	}
	for _, cube := range positive {
		cubes = append(cubes, append([]Literal{{v, false}}, cube...))
	}
	return append(cubes, either...), t.Or(t.make(v, covered0, covered1), covered)
}
