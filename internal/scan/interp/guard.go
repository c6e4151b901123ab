package interp

import (
	"encoding/binary"
	"go/token"
	"slices"

	"github.com/namesake/namesake/internal/scan/resource"
)

// A Literal is a condition, or with a minus sign its negation. The high bits of its magnitude give its class.
type Literal int32

const (
	// repeated marks the condition "this loop runs": what it guards may happen any number of times.
	repeated Literal = 1 << 29
	// compound marks a conjunction of other literals, so that the conjunction can be negated.
	compound Literal = 1 << 30
)

// Index is the same for a literal and its negation, and grows with each new literal.
func (l Literal) Index() int { return int(max(l, -l) &^ (repeated | compound)) }

// A Guard is a conjunction: a sorted set of literals that all hold. Guards are never changed in place.
type Guard []Literal

func (g Guard) Has(l Literal) bool {
	_, ok := slices.BinarySearch(g, l)
	return ok
}

// And returns the union of g and more, which is sorted too.
func (g Guard) And(more ...Literal) Guard {
	if len(g) == 0 {
		return more
	}
	if g.Implies(more) {
		return g
	}
	all := make(Guard, 0, len(g)+len(more))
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
func (g Guard) selectBy(h Guard, in bool) Guard {
	var kept Guard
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

func (g Guard) Minus(h Guard) Guard {
	if len(h) == 0 {
		return g
	}
	return g.selectBy(h, false)
}

func (g Guard) Common(h Guard) Guard { return g.selectBy(h, true) }

// commonTo returns the literals that are in each of the guards, of which there is at least one.
func commonTo(guards []Guard) Guard {
	shared := guards[0]
	for _, g := range guards[1:] {
		shared = shared.Common(g)
	}
	return shared
}

func (g Guard) Implies(h Guard) bool {
	return !slices.ContainsFunc(h, func(l Literal) bool { return !g.Has(l) })
}

func (g Guard) Repeats() bool {
	return slices.ContainsFunc(g, func(l Literal) bool { return l >= repeated && l < compound })
}

// A fact is a test of one symbol.
type fact struct {
	Field  *Symbol
	Test   resource.TestKind
	text   string
	number int64
}

// A Meaning is what a positive literal stands for: a fact, a disjunction of other guards, or with neither a
// condition that is not modelled.
type Meaning struct {
	Fact       fact
	Ways       []Guard
	Dependence Dependence
	// IsProgressOnly is set if every test within the literal depends on progress.
	IsProgressOnly bool
	// ReadsState is set if some test within the literal is of the resource's status, or of whether an object exists.
	ReadsState bool
	// isSearch is set if some test within the literal compares two values that both vary, as a search by name does.
	isSearch bool
	// Pos is where the code first makes the test.
	Pos token.Pos
}

// logic hands out literals and remembers what they mean.
type logic struct {
	// meanings is indexed by literal.index.
	meanings []Meaning
	// work counts the literals that were compared.
	work      int
	literals  map[fact]Literal
	compounds map[string]Literal
}

func newLogic() logic {
	return logic{meanings: make([]Meaning, 1), literals: map[fact]Literal{}, compounds: map[string]Literal{}}
}

// define returns a new literal.
func (c *logic) define(m Meaning) Literal {
	m.IsProgressOnly = m.Dependence == OnProgress || len(m.Ways) > 0
	for _, way := range m.Ways {
		for _, l := range way {
			m.Dependence = max(m.Dependence, c.MeaningOf(l).Dependence)
			m.ReadsState = m.ReadsState || c.MeaningOf(l).ReadsState
			m.isSearch = m.isSearch || c.MeaningOf(l).isSearch
			m.IsProgressOnly = m.IsProgressOnly && c.MeaningOf(l).IsProgressOnly
		}
	}
	if m.IsProgressOnly {
		m.Dependence = OnProgress
	}
	c.meanings = append(c.meanings, m)
	return Literal(len(c.meanings) - 1)
}

func (c *logic) MeaningOf(l Literal) *Meaning { return &c.meanings[l.Index()] }

// members returns the conjunction that a compound literal stands for.
func (c *logic) members(l Literal) Guard { return c.MeaningOf(l).Ways[0] }

// Repetition returns the literal "this loop runs", for a loop that does so while all the conditions hold.
func (c *logic) Repetition(conditions ...Literal) Literal {
	if len(conditions) == 0 {
		return c.define(Meaning{Dependence: OnProgress}) | repeated
	}
	return c.define(Meaning{Ways: []Guard{conditions}}) | repeated
}

// not returns the literal that holds when g, which is not empty, does not.
func (c *logic) not(g Guard) Literal {
	if len(g) == 1 {
		return -g[0]
	}
	var key []byte
	for _, l := range g {
		key = binary.AppendVarint(key, int64(l))
	}
	l, ok := c.compounds[string(key)]
	if !ok {
		l = c.define(Meaning{Ways: []Guard{g}}) | compound
		c.compounds[string(key)] = l
	}
	return -l
}

// Assume returns g together with l.
func (c *logic) Assume(g Guard, l Literal) Guard {
	if l >= compound {
		return g.And(c.members(l)...)
	}
	return g.And(l)
}

// Conflict reports whether a and b cannot both hold. It may miss a conflict, but never sees a false one.
func (c *logic) Conflict(a, b Guard) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	c.work += len(b)
	for _, l := range b {
		if a.Has(-l) {
			return true
		}
	}
	return c.refutes(a, b) || c.refutes(b, a)
}

// refutes reports whether a denies a conjunction that a and b together affirm. Such denials sort first.
func (c *logic) refutes(a, b Guard) bool {
next:
	for _, l := range a {
		if l > -compound {
			break
		}
		c.work++
		// The latest literal is the least likely to hold.
		for _, x := range slices.Backward(c.members(l)) {
			if !b.Has(x) && !a.Has(x) {
				continue next
			}
		}
		return true
	}
	return false
}

// either returns a literal that holds just when one of the ways does. conflict can see through it for the ways
// of a || b || c, each of which denies those before it.
func (c *logic) either(ways []Guard) Literal {
	slices.SortStableFunc(ways, func(a, b Guard) int { return len(a) - len(b) })
	var none Guard
	for _, way := range ways {
		own := way.Minus(none)
		if len(own) != 1 || own[0] <= -compound || !way.Implies(none) {
			return c.define(Meaning{Ways: ways})
		}
		none = none.And(-own[0])
	}
	return c.not(none)
}

// anyOf returns a guard that holds just when one of the guards does.
func (c *logic) anyOf(guards []Guard) Guard {
	if len(guards) == 1 {
		return guards[0]
	}
	shared := commonTo(guards)
	ways := make([]Guard, len(guards))
	for i, g := range guards {
		ways[i] = g.Minus(shared)
		if len(ways[i]) == 0 {
			return shared
		}
	}
	if len(ways) == 2 && len(ways[0]) == 1 && len(ways[1]) == 1 && ways[0][0] == -ways[1][0] {
		return shared
	}
	return c.Assume(shared, c.either(ways))
}

func (f fact) AsTest() resource.Test {
	return resource.Test{Path: f.Field.Path, Kind: f.Test, Text: f.text, Number: f.number}
}
