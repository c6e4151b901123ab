package solve

import (
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/template"
)

// program runs a name through a target. Some pieces are slots, which the caller fills one rune at a
// time. All other pieces take all of their values at once, so the program's state is a set of
// machine states, and a name is good only if every one of them is.
type program struct {
	chars *automata.DFA
	// stages[i] comes before slot i, and the last stage ends the name.
	stages [][]func(states automata.StateSet) automata.StateSet
	// slots[i] reads slot i.
	slots []machine
	// alphabet tells apart all runes that the target or a filter does.
	alphabet *automata.Alphabet
}

// newProgram compiles a name. valuesOf gives the values of the variable pieces that are not among slots.
func newProgram(pieces limit.Pieces, chars *automata.DFA, slots []*limit.Piece, valuesOf func(*limit.Piece) *automata.DFA) *program {
	p := &program{chars: chars, stages: make([][]func(automata.StateSet) automata.StateSet, 1), alphabet: chars.Alphabet()}
	for _, f := range pieces.Find(func(p *limit.Piece) bool { return p.Kind == limit.FilterPiece }) {
		special := f.Filter.Old + f.Filter.Chars
		if f.Filter.Kind == template.Lower {
			special = upperCase
		}
		p.alphabet = p.alphabet.Refine(automata.Distinct(special))
	}
	p.compile(pieces, targetMachine{chars}, slots, valuesOf)
	return p
}

func (p *program) compile(pieces limit.Pieces, m machine, slots []*limit.Piece, valuesOf func(*limit.Piece) *automata.DFA) {
	add := func(step func(automata.StateSet) automata.StateSet) {
		p.stages[len(p.stages)-1] = append(p.stages[len(p.stages)-1], step)
	}
	mapEach := func(image func(state int) int) {
		add(func(states automata.StateSet) automata.StateSet { return mapStates(states, image) })
	}
	for _, part := range pieces {
		switch {
		case part.Kind == limit.TextPiece:
			mapEach(func(state int) int { return feed(m, state, part.Text) })
		case part.Kind == limit.FilterPiece:
			inner := &filterMachine{filter: part.Filter, out: m, ids: map[filterState]int{}}
			mapEach(inner.enter)
			p.compile(part.Inner, inner, slots, valuesOf)
			mapEach(inner.leave)
		case slices.Contains(slots, part):
			p.slots, p.stages = append(p.slots, m), append(p.stages, nil)
		default:
			add(p.everyValue(m, valuesOf(part)))
		}
	}
}

// rejectedState is the state of a program in which some value of the unknown pieces is refused. The empty set stands for it,
// since a program that is still running has at least one state.
const rejectedState automata.StateSet = ""

func mapStates(states automata.StateSet, image func(state int) int) automata.StateSet {
	next := states.States()
	for i := range next {
		if next[i] = image(next[i]); next[i] == refused {
			return rejectedState
		}
	}
	return automata.NewStateSet(next)
}

// everyValue returns the step that reads all strings of a language at once.
func (p *program) everyValue(m machine, values *automata.DFA) func(automata.StateSet) automata.StateSet {
	samples := p.alphabet.Refine(values.Alphabet()).Samples()
	known := map[automata.StateSet]automata.StateSet{}
	explore := func(states automata.StateSet) automata.StateSet {
		type pair struct{ value, state int }
		var queue []pair
		var ends []int
		seen := map[pair]bool{}
		for _, state := range states.States() {
			queue, seen[pair{0, state}] = append(queue, pair{0, state}), true
		}
		for ; len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			if at.state == refused {
				return rejectedState
			}
			if values.Accepting(at.value) {
				ends = append(ends, at.state)
			}
			for _, r := range samples {
				if value := values.Step(at.value, r); !values.Dead(value) {
					if next := (pair{value, m.step(at.state, r)}); !seen[next] {
						queue, seen[next] = append(queue, next), true
					}
				}
			}
			if len(seen) > maxSteps {
				panic(automata.ErrTooComplex)
			}
		}
		return automata.NewStateSet(ends)
	}
	return func(states automata.StateSet) automata.StateSet {
		if _, ok := known[states]; !ok {
			known[states] = explore(states)
		}
		return known[states]
	}
}

func (p *program) run(stage int, states automata.StateSet) automata.StateSet {
	for _, step := range p.stages[stage] {
		states = step(states)
	}
	return states
}

func (p *program) accepts(states automata.StateSet) bool {
	return states != rejectedState && !slices.ContainsFunc(states.States(), func(state int) bool { return !p.chars.Accepting(state) })
}
