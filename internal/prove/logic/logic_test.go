package logic

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

// plain is a sort without axioms: an object of such values, a list of them, or a scalar.
type plain Kinds

func (p plain) Kinds() Kinds       { return Kinds(p) }
func (plain) Whole() bool          { return true }
func (plain) Axiom(*Value) Formula { return True }
func (plain) Element() Sort        { return plain(Number) }
func (plain) Field(name string) Sort {
	return map[string]Sort{"a": plain(Number), "b": plain(Number), "s": plain(String), "l": plain(List)}[name]
}

// claim is one statement twice: as a formula, and as a test of a concrete document.
type claim struct {
	formula Formula
	holds   func(document) bool
}

type document struct {
	a, b int64
	s    string
	l    []int64
}

var someTexts = []string{"", "a", "b", "ab", "ba", "abb"}

func randomClaim(r *rand.Rand, root *Value, depth int) claim {
	a, b, s, l := root.Field("a").Number().Sum(), root.Field("b").Number().Sum(), root.Field("s").Text(), root.Field("l")
	n := int64(r.IntN(4))
	limit := Num(float64(n))
	if depth > 0 {
		p, q := randomClaim(r, root, depth-1), randomClaim(r, root, depth-1)
		return []claim{
			{And(p.formula, q.formula), func(d document) bool { return p.holds(d) && q.holds(d) }},
			{And(p.formula, Not(q.formula)), func(d document) bool { return p.holds(d) && !q.holds(d) }},
			{Or(p.formula, q.formula), func(d document) bool { return p.holds(d) || q.holds(d) }},
			{Iff(p.formula, q.formula), func(d document) bool { return p.holds(d) == q.holds(d) }},
		}[r.IntN(4)]
	}
	pattern := []string{"^a", "b$", "^(ab)*$"}[r.IntN(3)]
	return []claim{
		{AtMost(a, limit), func(d document) bool { return d.a <= n }},
		{Less(a.Plus(2, b), limit), func(d document) bool { return d.a+2*d.b < n }},
		{Equal(a, b), func(d document) bool { return d.a == d.b }},
		{root.Field("b").Number().MultipleOf(2), func(d document) bool { return d.b%2 == 0 }},
		{s.Matches(pattern), func(d document) bool { return regexp.MustCompile(pattern).MatchString(d.s) }},
		{s.In("a", "ab"), func(d document) bool { return d.s == "a" || d.s == "ab" }},
		{AtMost(s.Length().Sum(), a), func(d document) bool { return int64(len([]rune(d.s))) <= d.a }},
		{AtMost(l.Count().Sum(), Num(1)), func(d document) bool { return len(d.l) <= 1 }},
		{l.Some(func(e *Value) Formula { return Equal(e.Number().Sum(), a) }), func(d document) bool { return slices.Contains(d.l, d.a) }},
		{l.All(func(e *Value) Formula { return AtMost(e.Number().Sum(), limit) }), func(d document) bool { return len(d.l) == 0 || slices.Max(d.l) <= n }},
	}[r.IntN(10)]
}

// TestSolveAgainstEnumeration checks that no small document satisfies an impossible formula, and that every model does.
func TestSolveAgainstEnumeration(t *testing.T) {
	var documents []document
	for i := range 25 * len(someTexts) {
		for _, l := range [][]int64{nil, {0}, {2}, {0, 3}, {1, 1}} {
			documents = append(documents, document{int64(i%5 - 1), int64(i/5%5 - 1), someTexts[i/25], l})
		}
	}
	counts := map[Outcome]int{}
	for seed := range uint64(1200) {
		r := rand.New(rand.NewPCG(seed, 0))
		root := NewWorld().Document("root", plain(Object))
		p, q := randomClaim(r, root, 2), randomClaim(r, root, 2)
		holds := func(d document) bool { return p.holds(d) && q.holds(d) }
		goal := And(p.formula, q.formula)
		for _, name := range []string{"a", "b", "s", "l"} {
			goal = And(goal, root.Field(name).Is(Present))
		}
		outcome, model := Solve(goal, int(seed%2))
		counts[outcome]++
		if i := slices.IndexFunc(documents, holds); outcome == Impossible && i >= 0 {
			t.Errorf("seed %d is impossible, but %v satisfies it", seed, documents[i])
		}
		if outcome != Possible {
			continue
		}
		value, _ := model.JSON(root)
		object := value.(map[string]any)
		d := document{a: object["a"].(int64), b: object["b"].(int64), s: object["s"].(string)}
		for _, item := range object["l"].([]any) {
			d.l = append(d.l, item.(int64))
		}
		if !holds(d) {
			t.Errorf("seed %d: the model %v does not satisfy the formula", seed, d)
		}
	}
	if counts[Impossible] < 50 || counts[Possible] < 50 || counts[Unknown] > 12 {
		t.Errorf("outcomes %v: want many proofs, many models and few others", counts)
	}
}

// TestSolveEnds asks for a list in which every item has a larger one.
func TestSolveEnds(t *testing.T) {
	l := NewWorld().Document("root", plain(Object)).Field("l")
	endless := l.All(func(a *Value) Formula {
		return l.Some(func(b *Value) Formula { return Less(a.Number().Sum(), b.Number().Sum()) })
	})
	if outcome, _ := Solve(And(l.Is(List), AtMost(Num(1), l.Count().Sum()), endless), 0); outcome != Unknown {
		t.Errorf("outcome %v, want Unknown", outcome)
	}
}
