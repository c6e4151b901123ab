package derive

import (
	"encoding/binary"
	"slices"
)

// A literal is a condition, or with a minus sign its negation. The high bits of its magnitude give its class.
type literal int32

const (
	// repeated marks the condition "this loop runs": what it guards may happen any number of times.
	repeated literal = 1 << 29
	// compound marks a conjunction of other literals, so that the conjunction can be negated.
	compound literal = 1 << 30
)

// A guard is a sorted set of literals that all hold. Guards are never changed in place.
type guard []literal

func (g guard) has(l literal) bool {
	_, ok := slices.BinarySearch(g, l)
	return ok
}

// and returns the union of g and more, which is sorted too.
func (g guard) and(more ...literal) guard {
	if len(g) == 0 {
		return more
	}
	if g.implies(more) {
		return g
	}
	all := make(guard, 0, len(g)+len(more))
	for _, l := range more {
		n, found := slices.BinarySearch(g, l)
		all, g = append(all, g[:n]...), g[n:]
		if !found {
			all = append(all, l)
		}
	}
	return append(all, g...)
}

// selectBy returns the literals of g whose membership of h is as given: the intersection for true, and the difference for false.
func (g guard) selectBy(h guard, in bool) guard {
	var kept guard
	for _, l := range g {
		for len(h) > 0 && h[0] < l {
			h = h[1:]
		}
		if (len(h) > 0 && h[0] == l) == in {
			kept = append(kept, l)
		}
	}
	return kept
}

func (g guard) minus(h guard) guard {
	if len(h) == 0 {
		return g
	}
	return g.selectBy(h, false)
}

func (g guard) common(h guard) guard { return g.selectBy(h, true) }

func (g guard) implies(h guard) bool {
	return !slices.ContainsFunc(h, func(l literal) bool { return !g.has(l) })
}

func (g guard) repeats() bool {
	return slices.ContainsFunc(g, func(l literal) bool { return l >= repeated && l < compound })
}

// A fact is the meaning of a literal: the same question about the same value always gets the same literal.
type fact struct {
	field  *symbol
	test   TestKind
	text   string
	number int64
}

// logic hands out literals and remembers what they mean.
type logic struct {
	last literal
	// work counts the literals that were compared.
	work      int
	literals  map[fact]literal
	facts     map[literal]fact
	compounds map[string]literal
	members   map[literal]guard
}

func newLogic() logic {
	return logic{
		literals:  map[fact]literal{},
		facts:     map[literal]fact{},
		compounds: map[string]literal{},
		members:   map[literal]guard{},
	}
}

// fresh returns a condition about which nothing is known.
func (c *logic) fresh() literal {
	c.last++
	return c.last
}

func (c *logic) repetition() literal { return c.fresh() | repeated }

func (c *logic) literalFor(f fact) literal {
	l, ok := c.literals[f]
	if !ok {
		l = c.fresh()
		c.literals[f], c.facts[l] = l, f
	}
	return l
}

// not returns the literal that holds when g, which is not empty, does not.
func (c *logic) not(g guard) literal {
	if len(g) == 1 {
		return -g[0]
	}
	var key []byte
	for _, l := range g {
		key = binary.AppendVarint(key, int64(l))
	}
	l, ok := c.compounds[string(key)]
	if !ok {
		l = c.fresh() | compound
		c.compounds[string(key)], c.members[l] = l, g
	}
	return -l
}

// assume returns g together with l.
func (c *logic) assume(g guard, l literal) guard {
	if l >= compound {
		return g.and(c.members[l]...)
	}
	return g.and(l)
}

// exclusive returns n guards of which exactly one holds.
func (c *logic) exclusive(n int) []guard {
	guards := make([]guard, n)
	var rest guard
	for i := range n {
		guards[i] = rest
		if i < n-1 {
			l := c.fresh()
			guards[i], rest = rest.and(l), rest.and(-l)
		}
	}
	return guards
}

// conflict reports whether a and b cannot both hold. It may miss a conflict, but never sees a false one.
func (c *logic) conflict(a, b guard) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	c.work += len(b)
	for _, l := range b {
		if a.has(-l) {
			return true
		}
	}
	return c.refutes(a, b) || c.refutes(b, a)
}

// refutes reports whether a denies a conjunction that a and b together affirm. Such denials sort first.
func (c *logic) refutes(a, b guard) bool {
next:
	for _, l := range a {
		if l > -compound {
			break
		}
		c.work++
		// The latest literal is the least likely to hold.
		for _, x := range slices.Backward(c.members[-l]) {
			if !b.has(x) && !a.has(x) {
				continue next
			}
		}
		return true
	}
	return false
}

// either returns a literal that holds just when one of the ways does. It is exact for the ways of
// a || b || c, each of which denies those before it.
func (c *logic) either(ways []guard) literal {
	slices.SortStableFunc(ways, func(a, b guard) int { return len(a) - len(b) })
	var none guard
	for _, way := range ways {
		own := way.minus(none)
		if len(own) != 1 || own[0] <= -compound || !way.implies(none) {
			return c.fresh()
		}
		none = none.and(-own[0])
	}
	return c.not(none)
}
