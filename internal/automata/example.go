package automata

import "slices"

// maxExampleWork bounds the length of an example times the states of its automaton.
const maxExampleWork = 1 << 26

// Shortest returns the plainest of the shortest strings, or false if the language is empty.
func (d *DFA) Shortest() (string, bool) {
	if d.IsEmpty() {
		return "", false
	}
	return string(d.finish(0, d.distances(), nil)), true
}

// Example returns a shortest string of lo to hi runes, or false if there is none. Hi may be Unbounded.
func (d *DFA) Example(lo, hi int) (string, bool, error) {
	if longest := d.MaxLength(); d.IsEmpty() || longest != Unbounded && lo > longest || hi != Unbounded && lo > hi {
		return "", false, nil
	}
	if lo > maxExampleWork/len(d.next) {
		return "", false, ErrTooComplex
	}
	// rest[k][state] is the fewest runes, but k at least, that lead from state to acceptance, or -1.
	rest := [][]int32{d.distances()}
	for k := 1; k <= lo; k++ {
		row := make([]int32, len(d.accept))
		for state := range row {
			row[state] = -1
			for class := range d.alphabet.samples {
				if n := rest[k-1][d.stepClass(state, class)]; n >= 0 && (row[state] < 0 || n+1 < row[state]) {
					row[state] = n + 1
				}
			}
		}
		rest = append(rest, row)
	}
	if n := int(rest[lo][0]); n < 0 || hi != Unbounded && n > hi {
		return "", false, nil
	}
	var text []rune
	state := 0
	for k := lo; k > 0; k-- {
		state, text = d.approach(state, rest[k][state]-1, rest[k-1], text)
	}
	return string(d.finish(state, rest[0], text)), true, nil
}

// approach appends the plainest rune that leads to a state at the wanted distance.
func (d *DFA) approach(state int, want int32, distance []int32, text []rune) (int, []rune) {
	i := slices.IndexFunc(d.alphabet.samples, func(r rune) bool { return distance[d.Step(state, r)] == want })
	return d.stepClass(state, i), append(text, d.alphabet.samples[i])
}

func (d *DFA) finish(state int, distance []int32, text []rune) []rune {
	for distance[state] > 0 {
		state, text = d.approach(state, distance[state]-1, distance, text)
	}
	return text
}

// distances returns, for each state, the fewest runes that lead to acceptance, or -1.
func (d *DFA) distances() []int32 {
	sources := make([][]int32, len(d.accept))
	for i, to := range d.next {
		sources[to] = append(sources[to], int32(i/len(d.alphabet.samples)))
	}
	distance := make([]int32, len(d.accept))
	var queue []int32
	for state, accepts := range d.accept {
		if accepts {
			queue = append(queue, int32(state))
		} else {
			distance[state] = -1
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, from := range sources[queue[0]] {
			if distance[from] < 0 {
				distance[from] = distance[queue[0]] + 1
				queue = append(queue, from)
			}
		}
	}
	return distance
}

// MinLength returns the length of the shortest string, or 0 if the language is empty.
func (d *DFA) MinLength() int { return max(0, int(d.distances()[0])) }

// MaxLength returns the length of the longest string, Unbounded, or 0 if the language is empty.
func (d *DFA) MaxLength() int {
	const unvisited, onPath = -3, -2
	longest := slices.Repeat([]int{unvisited}, len(d.accept))
	var visit func(state int) int
	visit = func(state int) int {
		switch longest[state] {
		case onPath:
			return Unbounded
		case unvisited:
			longest[state] = onPath
			n := 0
			for class := range d.alphabet.samples {
				if to := d.stepClass(state, class); to != d.dead {
					further := visit(to)
					if further == Unbounded {
						return Unbounded
					}
					n = max(n, further+1)
				}
			}
			longest[state] = n
		}
		return longest[state]
	}
	return visit(0)
}

// Enumerate returns all strings of the language, the shortest first, or false if there are more than limit.
func (d *DFA) Enumerate(limit int) ([]string, bool) {
	if d.MaxLength() == Unbounded {
		return nil, false
	}
	var all []string
	for rest := d; !rest.IsEmpty(); {
		next, _ := rest.Shortest()
		word, err := Words(next)
		if err == nil {
			rest, err = rest.Minus(word)
		}
		if all = append(all, next); err != nil || len(all) > limit {
			return nil, false
		}
	}
	return all, true
}
