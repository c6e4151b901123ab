package bdd

import "math"

// Table owns formulas. A large controller takes tens of millions of operations, so it does without Go's maps.
type Table struct {
	nodes []node
	// slots finds a node by its hash, with linear probing. False marks a free slot, and at least half are free.
	slots []Formula
	// results remembers the last result of If for each hash. Those of an earlier generation may name nodes that are gone.
	results    [cachedResults]result
	generation int32
	// steps is the work that is left.
	steps int
}

const cachedResults = 1 << 16

type result struct {
	operands   [3]Formula
	formula    Formula
	generation int32
}

// NewTable returns a table that holds only the constants.
func NewTable() *Table {
	leaf := node{variable: math.MaxInt32}
	return &Table{nodes: []node{leaf, leaf}, slots: make([]Formula, 16), steps: math.MaxInt}
}

// Within calls compute, and reports whether that took at most so many steps. If not, the formulas that it made are gone.
func (t *Table) Within(steps int, compute func()) bool {
	before := len(t.nodes)
	t.steps = steps
	compute()
	finished := t.steps >= 0
	t.steps = math.MaxInt
	if !finished {
		// The newest node goes first, because no other had to probe past it.
		for last := len(t.nodes) - 1; last >= before; last-- {
			*t.slotOf(t.nodes[last]) = False
		}
		t.nodes = t.nodes[:before]
		t.generation++
	}
	return finished
}

// make returns the one formula "if v then high else low".
func (t *Table) make(v Variable, low, high Formula) Formula {
	if low == high {
		return low
	}
	if 2*len(t.nodes) >= len(t.slots) {
		t.slots = make([]Formula, 2*len(t.slots))
		for f := True + 1; int(f) < len(t.nodes); f++ {
			*t.slotOf(t.nodes[f]) = f
		}
	}
	n := node{v, low, high}
	slot := t.slotOf(n)
	if *slot == False {
		*slot, t.nodes = Formula(len(t.nodes)), append(t.nodes, n)
	}
	return *slot
}

// slotOf returns the slot that holds n, or else the one that would.
func (t *Table) slotOf(n node) *Formula {
	for i := hash(int32(n.variable), n.low, n.high); ; i++ {
		if slot := &t.slots[i&(len(t.slots)-1)]; *slot == False || t.nodes[*slot] == n {
			return slot
		}
	}
}

// hash mixes three numbers by Fibonacci hashing. It is never negative.
func hash(a int32, b, c Formula) int {
	const goldenRatio = 0x9e3779b97f4a7c15
	return int((((uint64(uint32(a))*goldenRatio+uint64(b))*goldenRatio + uint64(c)) * goldenRatio) >> 33)
}
