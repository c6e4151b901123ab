package solve

import (
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/template"
)

// refused is the state, in every machine, of a name that nothing can save.
const refused = -1

// machine reads a name one rune at a time.
type machine interface {
	step(state int, r rune) int
}

func feed(m machine, state int, text string) int {
	for _, r := range text {
		state = m.step(state, r)
	}
	return state
}

// targetMachine is the automaton of a target.
type targetMachine struct{ chars *automata.DFA }

func (m targetMachine) step(state int, r rune) int {
	if state != refused {
		state = m.chars.Step(state, r)
	}
	if state == refused || m.chars.Dead(state) {
		return refused
	}
	return state
}

// filterMachine reads what goes into a filter, and feeds what comes out to another machine. Running
// the target behind its filters spares computing what a filter does to a whole language.
type filterMachine struct {
	filter template.Filter
	out    machine
	states []filterState
	ids    map[filterState]int
}

type filterState struct {
	// out is the state of the machine behind the filter, if the input ends here.
	out int
	// held is that state if the characters that trim holds back turn out not to be the last.
	held int
	// count is the runes that cut has let through, or 1 once trim has left the start.
	count int
	// pending is input that may yet become the old text of replace.
	pending string
}

func (m *filterMachine) id(s filterState) int {
	if s.out == refused {
		return refused
	}
	id, seen := m.ids[s]
	if !seen {
		id = len(m.states)
		m.ids[s], m.states = id, append(m.states, s)
	}
	return id
}

func (m *filterMachine) enter(out int) int {
	if m.filter.Kind == template.Trim {
		return m.id(filterState{out: out, held: out})
	}
	return m.id(filterState{out: out})
}

func (m *filterMachine) leave(state int) int {
	if state == refused {
		return refused
	}
	return feed(m.out, m.states[state].out, m.states[state].pending)
}

func (m *filterMachine) step(state int, r rune) int {
	if state == refused {
		return refused
	}
	s := m.states[state]
	switch f := m.filter; {
	case f.Kind == template.Lower:
		s.out = feed(m.out, s.out, f.Apply(string(r)))
	case f.Kind == template.Replace:
		for s.pending += string(r); !strings.HasPrefix(f.Old, s.pending); {
			first, size := utf8.DecodeRuneInString(s.pending)
			s.out, s.pending = m.out.step(s.out, first), s.pending[size:]
		}
		if s.pending == f.Old {
			s.out, s.pending = feed(m.out, s.out, f.New), ""
		}
	case f.Kind == template.Cut:
		if s.count < f.Length {
			s.out, s.count = m.out.step(s.out, r), s.count+1
		}
	case !strings.ContainsRune(f.Chars, r):
		s.held = m.out.step(s.held, r)
		s.out, s.count = s.held, 1
	case s.count > 0:
		s.held = m.out.step(s.held, r)
	}
	return m.id(s)
}
