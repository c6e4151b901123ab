package bdd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A truthTable is a function of five variables: bit i is its value for the assignment whose bits are i.
type truthTable uint32

var variableTables = []truthTable{0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000}

func draw(t *Table, r *rand.Rand, depth int) (Formula, truthTable) {
	if depth == 0 {
		v := r.IntN(len(variableTables))
		return t.Var(Variable(v)), variableTables[v]
	}
	f, a := draw(t, r, depth-1)
	g, b := draw(t, r, r.IntN(depth))
	switch r.IntN(3) {
	case 0:
		return t.And(f, t.Not(g)), a &^ b
	case 1:
		return t.Or(f, g), a | b
	}
	return t.Implies(f, g), ^a | b
}

func tableOf(cubes [][]Literal) (all truthTable) {
	for _, cube := range cubes {
		one := ^truthTable(0)
		for _, l := range cube {
			if l.Negated {
				one &^= variableTables[l.Variable]
			} else {
				one &= variableTables[l.Variable]
			}
		}
		all |= one
	}
	return all
}

func TestAgainstTruthTables(t *testing.T) {
	table, r := NewTable(), rand.New(rand.NewPCG(1, 2))
	seen := map[truthTable]Formula{}
	isLast := func(v Variable) bool { return v == 4 }
	for range 2000 {
		// Work that is given up must leave no trace.
		table.Within(r.IntN(30), func() { draw(table, r, 5) })
		f, want := draw(table, r, 4)
		if before, ok := seen[want]; ok && before != f {
			t.Fatalf("%x has two formulas", want)
		}
		seen[want] = f
		swapped := want<<16 | want>>16
		for f, want := range map[Formula]truthTable{f: want, table.Exists(f, isLast): want | swapped, table.ForAll(f, isLast): want & swapped} {
			if got := tableOf(table.Cover(f, f)); got != want {
				t.Fatalf("got %x, want %x", got, want)
			}
		}

		g, free := draw(table, r, 2)
		cubes := table.Cover(f, table.Or(f, g))
		isCover := func(cubes [][]Literal) bool { return want&^tableOf(cubes) == 0 && tableOf(cubes)&^(want|free) == 0 }
		if !isCover(cubes) {
			t.Fatalf("%v is not between %x and %x", cubes, want, want|free)
		}
		for i, cube := range cubes {
			others := slices.Delete(slices.Clone(cubes), i, i+1)
			if isCover(others) {
				t.Fatalf("%v does not need %v", cubes, cube)
			}
			for j := range cube {
				if isCover(append(slices.Clip(others), slices.Delete(slices.Clone(cube), j, j+1))) {
					t.Fatalf("%v does not need %v in %v", cubes, cube[j], cube)
				}
			}
		}
	}
}

func TestWithinGivesUpAndLeavesTheTableSound(t *testing.T) {
	table := NewTable()
	// Pairs whose variables lie far apart need a diagram of exponential size.
	pairs := func(n Variable) Formula {
		f := False
		for v := range n {
			f = table.Or(f, table.And(table.Var(v), table.Var(100+v)))
		}
		return f
	}
	if table.Within(20, func() { pairs(60) }) {
		t.Error("finished within 20 steps")
	}
	if f := pairs(6); len(table.Cover(f, f)) != 6 {
		t.Errorf("got %v, want six pairs", table.Cover(f, f))
	}
}
