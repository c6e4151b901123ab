package solve

import (
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
)

// maxSteps bounds each search for one name.
const maxSteps = 400_000

// relation is every way to fill the slots of a name, as a graph. Up to three programs run side by
// side, so that a search can ask for values on which they differ.
type relation struct {
	programs []*program
	slots    []*automata.DFA
	alphabet *automata.Alphabet
	// points[0] is the start, and each point comes after the one that it was first reached from.
	points []point
}

// position is how far the slots are filled, and what each program has made of that.
type position struct {
	// slot is len(slots) at the end of the name.
	slot int
	// value is the state of the slot's own automaton.
	value  int
	states [3]automata.StateSet
}

type point struct {
	position
	// next has the point for each sample of the alphabet, or nowhere if the slot cannot take that rune.
	next []int
	// exit is the point where the next slot starts, or nowhere if this one cannot end here.
	exit int
	// from and by are the first edge into the point. by is endOfSlot for an exit.
	from int
	by   rune
}

const (
	nowhere   = -1
	endOfSlot = -1
)

func relate(slots []*automata.DFA, programs ...*program) *relation {
	g := &relation{programs: programs, slots: slots, alphabet: programs[0].alphabet}
	for _, p := range programs {
		g.alphabet = g.alphabet.Refine(p.alphabet)
	}
	for _, values := range slots {
		g.alphabet = g.alphabet.Refine(values.Alphabet())
	}
	ids := map[position]int{}
	reach := func(at position, from int, by rune) int {
		id, seen := ids[at]
		if !seen {
			id = len(g.points)
			ids[at], g.points = id, append(g.points, point{position: at, exit: nowhere, from: from, by: by})
		}
		return id
	}
	begin := func(slot int, states [3]automata.StateSet) position {
		for i, p := range programs {
			states[i] = p.run(slot, states[i])
		}
		return position{slot: slot, states: states}
	}
	start := automata.NewStateSet([]int{0})
	reach(begin(0, [3]automata.StateSet{start, start, start}), nowhere, 0)

	for id := 0; id < len(g.points); id++ {
		if id > maxSteps {
			panic(automata.ErrTooComplex)
		}
		at := g.points[id].position
		if at.slot == len(slots) {
			continue
		}
		values := slots[at.slot]
		if values.Accepting(at.value) {
			exit := reach(begin(at.slot+1, at.states), id, endOfSlot)
			g.points[id].exit = exit
		}
		next := make([]int, len(g.alphabet.Samples()))
		for class, r := range g.alphabet.Samples() {
			to := position{slot: at.slot, value: values.Step(at.value, r)}
			if next[class] = nowhere; values.Dead(to.value) {
				continue
			}
			for i, p := range programs {
				to.states[i] = mapStates(at.states[i], func(state int) int { return p.slots[at.slot].step(state, r) })
			}
			next[class] = reach(to, id, r)
		}
		g.points[id].next = next
	}
	return g
}

// outcome says which of the programs accept a name.
type outcome [3]bool

var (
	good = outcome{true}
	bad  = outcome{false}
)

func (g *relation) endsIn(id int, want outcome) bool {
	if g.points[id].slot < len(g.slots) {
		return false
	}
	for i, p := range g.programs {
		if p.accepts(g.points[id].states[i]) != want[i] {
			return false
		}
	}
	return true
}

// example returns the shortest values of the slots that have the outcome.
func (g *relation) example(want outcome) ([]string, bool) {
	for id := range g.points {
		if !g.endsIn(id, want) {
			continue
		}
		values := make([]string, len(g.slots))
		for p := g.points[id]; p.from != nowhere; p = g.points[p.from] {
			if p.by != endOfSlot {
				values[p.slot] = string(p.by) + values[p.slot]
			}
		}
		return values, true
	}
	return nil, false
}

// leadsTo says for each point whether some way on from it has the outcome.
func (g *relation) leadsTo(want outcome) []bool {
	sources := make([][]int, len(g.points))
	leads := make([]bool, len(g.points))
	var queue []int
	for id, p := range g.points {
		for _, to := range append(slices.Clip(p.next), p.exit) {
			if to != nowhere {
				sources[to] = append(sources[to], id)
			}
		}
		if g.endsIn(id, want) {
			queue, leads[id] = append(queue, id), true
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, from := range sources[queue[0]] {
			if !leads[from] {
				queue, leads[from] = append(queue, from), true
			}
		}
	}
	return leads
}

// entries returns the points at which a slot starts, among those that pass the test.
func (g *relation) entries(slot int, test []bool) []int {
	if slot == 0 {
		return []int{0}
	}
	var found []int
	for _, p := range g.points {
		if p.slot == slot-1 && p.exit != nowhere && test[p.exit] {
			found = append(found, p.exit)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// between returns the values of a slot that lead from one of the points in from to an exit for which to holds.
// It follows only the points that are useful.
func (g *relation) between(from []int, useful []bool, to func(exit int) bool) *automata.DFA {
	samples := g.alphabet.Samples()
	return limit.Must(automata.Build(g.alphabet, automata.NewStateSet(from), func(at automata.StateSet, r rune) automata.StateSet {
		class := slices.Index(samples, r)
		var next []int
		for _, id := range at.States() {
			if to := g.points[id].next[class]; to != nowhere && useful[to] {
				next = append(next, to)
			}
		}
		return automata.NewStateSet(next)
	}, func(at automata.StateSet) bool {
		return slices.ContainsFunc(at.States(), func(id int) bool { return g.points[id].exit != nowhere && to(g.points[id].exit) })
	}))
}

// project returns the values of one slot with which some values of the others make a good name.
func (g *relation) project(slot int) *automata.DFA {
	leads := g.leadsTo(good)
	return g.between(g.entries(slot, leads), leads, func(exit int) bool { return leads[exit] })
}

// badProducts returns the bad values as a union of products, with one language for each slot, or false if that takes more than most.
func (g *relation) badProducts(most int) ([][]*automata.DFA, bool) {
	leads := g.leadsTo(bad)
	var products [][]*automata.DFA
	var extend func(product []*automata.DFA, from int) bool
	extend = func(product []*automata.DFA, from int) bool {
		if len(product) == len(g.slots)-1 {
			products = append(products, append(slices.Clip(product), g.between([]int{from}, leads, func(exit int) bool { return leads[exit] })))
			return len(products) <= most
		}
		entries := g.entries(len(product)+1, leads)
		return len(entries) <= most && !slices.ContainsFunc(entries, func(entry int) bool {
			values := g.between([]int{from}, leads, func(exit int) bool { return exit == entry })
			return !values.IsEmpty() && !extend(append(slices.Clip(product), values), entry)
		})
	}
	if !leads[0] {
		return nil, true
	}
	ok := extend(nil, 0)
	return products, ok
}
