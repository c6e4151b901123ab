package automata

import (
	"slices"
	"strings"
)

// maxEliminated bounds the states of an automaton that is written out state by state, which grows exponentially.
const maxEliminated = 40

// choice is a regular expression as its alternatives, each of which can stand in a concatenation. Nil matches nothing.
type choice []string

func (c choice) String() string {
	rest := slices.DeleteFunc(slices.Clone(c), func(s string) bool { return s == "" })
	switch {
	case len(c) == 1:
		return c[0]
	case len(rest) < len(c):
		return group(strings.Join(rest, "|")) + "?"
	}
	return "(" + strings.Join(c, "|") + ")"
}

// group adds parentheses unless the expression is one rune or one class.
func group(s string) string {
	isClass := strings.HasPrefix(s, "[") && strings.Index(s, "]") == len(s)-1
	if isClass || len(strings.TrimPrefix(s, `\`)) == 1 {
		return s
	}
	return "(" + s + ")"
}

// eliminate writes any small automaton as an expression, by taking out one state after another.
func (d *DFA) eliminate() (string, bool) {
	n := len(d.accept)
	if n > maxEliminated || d.IsEmpty() {
		return "", false
	}
	start, end := n, n+1
	edges := make([][]choice, n+2)
	var remaining []int
	for from := range edges {
		edges[from] = make([]choice, n+2)
		if from >= n || from == d.dead {
			continue
		}
		remaining = append(remaining, from)
		for to := range n {
			if set := d.alphabet.set(func(class int) bool { return d.stepClass(from, class) == to }); len(set) > 0 && to != d.dead {
				edges[from][to] = choice{set.String()}
			}
		}
		if d.accept[from] {
			edges[from][end] = choice{""}
		}
	}
	edges[start][0] = choice{""}

	// paths counts the edges that taking out a state would make.
	paths := func(state int) int {
		in, out := 0, 0
		for other := range edges {
			if other != state {
				in, out = in+len(edges[other][state]), out+len(edges[state][other])
			}
		}
		return in * out
	}
	for len(remaining) > 0 {
		state := slices.MinFunc(remaining, func(a, b int) int { return paths(a) - paths(b) })
		remaining = slices.DeleteFunc(remaining, func(s int) bool { return s == state })
		loop := ""
		if self := edges[state][state]; self != nil {
			loop = group(strings.Join(self, "|")) + "*"
		}
		outgoing := edges[state]
		edges[state], outgoing[state] = make([]choice, n+2), nil
		for _, row := range edges {
			for to, out := range outgoing {
				if row[state] == nil || out == nil {
					continue
				}
				path := row[state].String() + loop + out.String()
				if len(path) > maxRegexLength {
					return "", false
				}
				row[to] = append(row[to], path)
			}
			row[state] = nil
		}
	}
	return edges[start][end].String(), true
}
