package emit

import (
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// literal is a test, with the loops whose current items it reads.
type literal struct {
	celexpr.Expr
	loops []*limit.Field
}

func (s scope) literal(e celexpr.Expr, reads ...*limit.Field) literal {
	paths := make([]schema.Path, len(reads))
	for i, field := range reads {
		paths[i] = field.Path
	}
	return literal{e, s.loopsAround(paths...)}
}

// loopsAround returns the loops that any of the paths goes into.
func (s scope) loopsAround(paths ...schema.Path) []*limit.Field {
	return slices.DeleteFunc(slices.Clone(s.loops), func(loop *limit.Field) bool {
		return !slices.ContainsFunc(paths, func(path schema.Path) bool { return len(path) > len(loop.Path) && path.HasPrefix(loop.Path) })
	})
}

// inLoop reports whether any of the fields lies in an item of one of the loops.
func (s scope) inLoop(fields ...*limit.Field) bool {
	return len(s.literal(celexpr.True, fields...).loops) > 0
}

func exprsOf(tests []literal) []celexpr.Expr {
	exprs := make([]celexpr.Expr, len(tests))
	for i, test := range tests {
		exprs[i] = test.Expr
	}
	return exprs
}

func outsideLoops(tests []literal) []celexpr.Expr {
	return exprsOf(slices.DeleteFunc(slices.Clone(tests), func(l literal) bool { return len(l.loops) > 0 }))
}

func negated(tests []literal) []literal {
	out := slices.Clone(tests)
	for i := range out {
		out[i].Expr = celexpr.Not(out[i].Expr)
	}
	return out
}

// forAll says that for all items of the loops, one of the tests holds.
func (s scope) forAll(loops []*limit.Field, tests []literal) celexpr.Expr {
	return s.quantify("all", celexpr.Or, "==", loops, tests)
}

// forSome says that for some items of the loops, all of the tests hold.
func (s scope) forSome(loops []*limit.Field, tests []literal) celexpr.Expr {
	return s.quantify("exists", celexpr.And, ">", loops, tests)
}

// quantify keeps each test outside the loops that it does not read, since the server prices a test once for every item.
func (s scope) quantify(macro string, combine func(...celexpr.Expr) celexpr.Expr, sizeTest string, loops []*limit.Field, tests []literal) celexpr.Expr {
	var parts []celexpr.Expr
	var inside []literal
	for _, test := range tests {
		if overlap(test.loops, loops) {
			inside = append(inside, test)
		} else {
			parts = append(parts, test.Expr)
		}
	}
	for len(loops) > 0 {
		tied := tiedLoops(loops, inside)
		loops = slices.DeleteFunc(slices.Clone(loops), func(n *limit.Field) bool { return slices.Contains(tied, n) })
		own := slices.DeleteFunc(slices.Clone(inside), func(l literal) bool { return !overlap(l.loops, tied) })
		switch body := s.quantify(macro, combine, sizeTest, tied[1:], own); {
		case body.Text != combine().Text:
			parts = append(parts, s.ref(tied[0]).Call(macro, s.vars[tied[0]], body))
		case !tied[0].AlwaysHasItems():
			parts = append(parts, celexpr.Compare(s.count(tied[0]), sizeTest, celexpr.Int(0)))
		}
	}
	return combine(parts...)
}

// tiedLoops returns the first loop and those that must nest in it, in their order.
func tiedLoops(loops []*limit.Field, tests []literal) []*limit.Field {
	tied := loops[:1]
	for grown := true; grown; {
		next := slices.DeleteFunc(slices.Clone(loops), func(n *limit.Field) bool {
			return !slices.ContainsFunc(tied, func(t *limit.Field) bool { return t.Contains(n) }) &&
				!slices.ContainsFunc(tests, func(l literal) bool { return slices.Contains(l.loops, n) && overlap(l.loops, tied) })
		})
		tied, grown = next, len(next) > len(tied)
	}
	return tied
}

func overlap(a, b []*limit.Field) bool {
	return slices.ContainsFunc(a, func(n *limit.Field) bool { return slices.Contains(b, n) })
}

// collect lists a value for the items that pass the tests.
func (s scope) collect(loops []*limit.Field, tests []literal, value celexpr.Expr) celexpr.Expr {
	if len(loops) == 0 {
		return value
	}
	args := []celexpr.Expr{s.vars[loops[0]]}
	here := slices.DeleteFunc(slices.Clone(tests), func(l literal) bool { return len(l.loops) == 0 || l.loops[len(l.loops)-1] != loops[0] })
	if filter := celexpr.And(exprsOf(here)...); filter.Text != celexpr.True.Text {
		args = append(args, filter)
	}
	return s.ref(loops[0]).Call("map", append(args, s.collect(loops[1:], tests, value))...)
}
