// Package automata decides questions about regular languages: does one include another, how long
// are its strings, what is a short example, and which regular expression would a person write for it.
//
// A language is a *DFA, which is minimal, immutable and safe for concurrent use. Strings are
// sequences of runes, and lengths count runes, as in a CRD schema. Any operation that would need
// more than MaxStates states returns ErrTooComplex at once. The package does no I/O, and knows
// nothing of Kubernetes.
package automata

import (
	"fmt"
	"slices"
)

// MaxStates is the size beyond which an automaton is not built.
const MaxStates = 50_000

// Unbounded stands for a greatest length where there is none.
const Unbounded = -1

// ErrTooComplex is returned in place of an automaton of more than MaxStates states.
var ErrTooComplex = fmt.Errorf("the automaton needs more than %d states", MaxStates)

// DFA is a regular language, as its minimal deterministic automaton. Its start state is 0.
type DFA struct {
	alphabet *Alphabet
	// next holds one row for each state, with one column for each class of the alphabet.
	next   []int32
	accept []bool
	// dead is the state from which nothing is accepted, or -1.
	dead int
}

// All is every string, and None is no string.
var (
	All  = &DFA{alphabet: oneClass, next: []int32{0}, accept: []bool{true}, dead: -1}
	None = &DFA{alphabet: oneClass, next: []int32{0}, accept: []bool{false}, dead: 0}
)

// Build returns the language of a deterministic machine. Step is called with one rune of each class
// of the alphabet, and must treat the others in that class alike.
func Build[S comparable](alphabet *Alphabet, start S, step func(S, rune) S, accept func(S) bool) (*DFA, error) {
	ids := map[S]int32{start: 0}
	states := []S{start}
	d := &DFA{alphabet: alphabet}
	for i := 0; i < len(states); i++ {
		if len(states) > MaxStates {
			return nil, ErrTooComplex
		}
		d.accept = append(d.accept, accept(states[i]))
		for _, r := range alphabet.samples {
			to := step(states[i], r)
			id, seen := ids[to]
			if !seen {
				id = int32(len(states))
				ids[to] = id
				states = append(states, to)
			}
			d.next = append(d.next, id)
		}
	}
	return d.minimize(), nil
}

// Alphabet returns the classes of runes that the language tells apart.
func (d *DFA) Alphabet() *Alphabet { return d.alphabet }

// States returns the number of states.
func (d *DFA) States() int { return len(d.accept) }

// Step returns the state that r leads to.
func (d *DFA) Step(state int, r rune) int { return d.stepClass(state, d.alphabet.classOf(r)) }

func (d *DFA) stepClass(state, class int) int {
	return int(d.next[state*len(d.alphabet.samples)+class])
}

// Accepting reports whether a string that ends in state is in the language.
func (d *DFA) Accepting(state int) bool { return d.accept[state] }

// Dead reports whether no string that passes through state is in the language.
func (d *DFA) Dead(state int) bool { return state == d.dead }

// Matches reports whether s is in the language.
func (d *DFA) Matches(s string) bool {
	state := 0
	for _, r := range s {
		state = d.Step(state, r)
	}
	return d.accept[state]
}

// IsEmpty reports whether the language has no string.
func (d *DFA) IsEmpty() bool { return d.dead == 0 }

// Equal reports whether the two languages have the same strings.
func (d *DFA) Equal(e *DFA) bool {
	// minimize numbers states and classes in one fixed order.
	return slices.Equal(d.accept, e.accept) && slices.Equal(d.next, e.next) &&
		slices.Equal(d.alphabet.starts, e.alphabet.starts) && slices.Equal(d.alphabet.classes, e.alphabet.classes)
}
