package automata

import (
	"slices"
	"strings"
)

// Words returns the language of exactly these strings.
func Words(words ...string) (*DFA, error) {
	type edge struct {
		from int
		r    rune
	}
	const root, nowhere = 1, 0
	trie := map[edge]int{}
	ends := map[int]bool{}
	for _, word := range words {
		node := root
		for _, r := range word {
			if trie[edge{node, r}] == nowhere {
				trie[edge{node, r}] = root + 1 + len(trie)
			}
			node = trie[edge{node, r}]
		}
		ends[node] = true
	}
	runes := []rune(strings.Join(words, ""))
	slices.Sort(runes)
	return Build(Distinct(string(slices.Compact(runes))), root,
		func(node int, r rune) int { return trie[edge{node, r}] },
		func(node int) bool { return ends[node] })
}

// Length returns the strings of lo to hi runes. Hi may be Unbounded. To ask about lengths without
// a state for each, use Example.
func Length(lo, hi int) (*DFA, error) {
	last := max(lo, hi+1)
	return Build(oneClass, 0,
		func(n int, _ rune) int { return min(n+1, last) },
		func(n int) bool { return n >= lo && (hi == Unbounded || n <= hi) })
}

// Complement returns the strings that are not in the language.
func (d *DFA) Complement() *DFA {
	c := &DFA{alphabet: d.alphabet, next: d.next, accept: make([]bool, len(d.accept)), dead: -1}
	for state, accepts := range d.accept {
		c.accept[state] = !accepts
		if accepts && d.absorbs(state) {
			c.dead = state
		}
	}
	return c
}

// absorbs reports whether no rune leads out of state.
func (d *DFA) absorbs(state int) bool {
	for class := range d.alphabet.samples {
		if d.stepClass(state, class) != state {
			return false
		}
	}
	return true
}

// Intersect returns the strings that are in both languages.
func (d *DFA) Intersect(e *DFA) (*DFA, error) {
	switch {
	case d.Equal(All):
		return e, nil
	case e.Equal(All), d.Equal(e):
		return d, nil
	}
	nowhere := [2]int{-1, -1}
	return Build(d.alphabet.Refine(e.alphabet), [2]int{}, func(s [2]int, r rune) [2]int {
		if s == nowhere {
			return s
		}
		if s = [2]int{d.Step(s[0], r), e.Step(s[1], r)}; d.Dead(s[0]) || e.Dead(s[1]) {
			return nowhere
		}
		return s
	}, func(s [2]int) bool { return s != nowhere && d.accept[s[0]] && e.accept[s[1]] })
}

// Union returns the strings that are in either language.
func (d *DFA) Union(e *DFA) (*DFA, error) {
	neither, err := d.Complement().Intersect(e.Complement())
	if err != nil {
		return nil, err
	}
	return neither.Complement(), nil
}

// Minus returns the strings of d that are not in e.
func (d *DFA) Minus(e *DFA) (*DFA, error) { return d.Intersect(e.Complement()) }

// SubsetOf reports whether every string of d is in e.
func (d *DFA) SubsetOf(e *DFA) (bool, error) {
	extra, err := d.Minus(e)
	return err == nil && extra.IsEmpty(), err
}

// Concat returns every string of d followed by every string of e.
func (d *DFA) Concat(e *DFA) (*DFA, error) {
	type state struct {
		first  int
		second StateSet
	}
	enter := func(first int, second []int) state {
		if d.accept[first] {
			second = append(second, 0)
		}
		return state{first, NewStateSet(slices.DeleteFunc(second, e.Dead))}
	}
	return Build(d.alphabet.Refine(e.alphabet), enter(0, nil), func(s state, r rune) state {
		second := s.second.States()
		for i := range second {
			second[i] = e.Step(second[i], r)
		}
		return enter(d.Step(s.first, r), second)
	}, func(s state) bool { return slices.ContainsFunc(s.second.States(), e.Accepting) })
}

// between returns the strings that lead from one of the states in from to a state for which to holds.
func (d *DFA) between(from []int, to func(state int) bool) (*DFA, error) {
	return Build(d.alphabet, NewStateSet(from),
		func(s StateSet, r rune) StateSet { return s.Map(func(state int) int { return d.Step(state, r) }) },
		func(s StateSet) bool { return slices.ContainsFunc(s.States(), to) })
}
