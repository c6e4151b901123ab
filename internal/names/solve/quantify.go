package solve

import "slices"

// literal is a test, with the loops whose items it reads.
type literal struct {
	expr
	loops []*node
}

func (s scope) literal(e expr, reads ...*node) literal {
	l := literal{expr: e}
	for _, loop := range s.loops {
		if slices.ContainsFunc(reads, func(n *node) bool { return n != loop && loop.holds(n) }) {
			l.loops = append(l.loops, loop)
		}
	}
	return l
}

// derived returns the tests that together say that the variant is derived, for the current items.
func (s scope) derived(w *when) []literal {
	var tests []literal
	if w != nil {
		tests = append(tests, literal{expr: w.on[s.self]})
	}
	for _, c := range s.conditions {
		if c.kind != each {
			tests = append(tests, s.literal(s.holds(c), c.node))
		} else if key := s.vars[c.node]; key != "" && !slices.Contains(s.loops, c.node) {
			// The key is another scope's.
			tests = append(tests, s.literal(compare(atom(key), "in", s.ref(c.node)), c.node))
		}
	}
	return tests
}

func negated(tests []literal) []literal {
	out := slices.Clone(tests)
	for i := range out {
		out[i].expr = not(out[i].expr)
	}
	return out
}

// forAll says that for all items of the loops, one of the tests holds.
func (s scope) forAll(loops []*node, tests []literal) expr {
	return s.quantify("all", anyOf, "==", loops, tests)
}

// forSome says that for some items of the loops, all of the tests hold.
func (s scope) forSome(loops []*node, tests []literal) expr {
	return s.quantify("exists", allOf, ">", loops, tests)
}

// quantify keeps each test outside the loops that it does not read, since the server prices a test once for every item.
func (s scope) quantify(macro string, combine func(...expr) expr, sizeTest string, loops []*node, tests []literal) expr {
	var parts []expr
	var inside []literal
	for _, test := range tests {
		if overlap(test.loops, loops) {
			inside = append(inside, test)
		} else {
			parts = append(parts, test.expr)
		}
	}
	for len(loops) > 0 {
		tied := tiedLoops(loops, inside)
		loops = slices.DeleteFunc(slices.Clone(loops), func(n *node) bool { return slices.Contains(tied, n) })
		own := slices.DeleteFunc(slices.Clone(inside), func(l literal) bool { return !overlap(l.loops, tied) })
		switch body := s.quantify(macro, combine, sizeTest, tied[1:], own); {
		case body.text != combine().text:
			parts = append(parts, s.ref(tied[0]).call(macro, atom(s.vars[tied[0]]), body))
		case !neverEmpty(tied[0]):
			parts = append(parts, compare(call("size", s.ref(tied[0])), sizeTest, number(0)))
		}
	}
	return combine(parts...)
}

// tiedLoops returns the first loop and those that must nest in it, in their order.
func tiedLoops(loops []*node, tests []literal) []*node {
	tied := loops[:1]
	for grown := true; grown; {
		next := slices.DeleteFunc(slices.Clone(loops), func(n *node) bool {
			return !slices.ContainsFunc(tied, func(t *node) bool { return t.holds(n) }) &&
				!slices.ContainsFunc(tests, func(l literal) bool { return slices.Contains(l.loops, n) && overlap(l.loops, tied) })
		})
		tied, grown = next, len(next) > len(tied)
	}
	return tied
}

func overlap(a, b []*node) bool {
	return slices.ContainsFunc(a, func(n *node) bool { return slices.Contains(b, n) })
}
