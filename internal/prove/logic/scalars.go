package logic

import (
	"slices"
	"strings"
)

const (
	// maxTrials bounds the values that are tried for one group of related unknowns.
	maxTrials = 3000
	// poolSize is roughly how many values are tried for one unknown.
	poolSize = 12
)

// assignment gives values to the unknowns of a branch whose choices are all settled.
type assignment struct {
	*search
	chosen map[*Var]any
	// sources lists, for each active unknown, the free ones that decide it. A free one is its own source.
	sources map[*Var][]*Var
	// dependents is the reverse of sources.
	dependents map[*Var][]*Var

	trials int
	// exhaustive stays true while every possible value has been tried.
	exhaustive bool
}

// findScalars completes the branch to a model, one group of related unknowns at a time.
func (s *search) findScalars() bool {
	a := &assignment{search: s, chosen: map[*Var]any{}, sources: map[*Var][]*Var{}, dependents: map[*Var][]*Var{}}
	for _, x := range s.active {
		a.sources[x] = a.sourcesOf(x)
		for _, source := range a.sources[x] {
			a.dependents[source] = append(a.dependents[source], x)
		}
	}
	failed, clash := false, gaveUp
	grouped := map[*Var]bool{}
	for _, x := range s.active {
		if grouped[x] || !x.free() {
			continue
		}
		group, why := a.groupOf(x, grouped)
		a.trials, a.exhaustive = maxTrials, true
		if a.choose(group) {
			continue
		}
		if a.exhaustive {
			return s.fail(why)
		}
		// A later group may yet prove the branch dead.
		if !failed {
			failed, clash = true, why.plus(gaveUp)
		}
	}
	if failed {
		return s.fail(clash)
	}
	s.model = &Model{a}
	return true
}

func (x *Var) free() bool { return x.measures == nil && x.function == nil }

func (a *assignment) sourcesOf(x *Var) []*Var {
	switch {
	case x.measures != nil:
		return a.sourcesOf(x.measures)
	case x.function == nil:
		return []*Var{x}
	}
	var sources []*Var
	for _, in := range x.function.Inputs {
		if in.Var != nil {
			sources = append(sources, in.Var)
		} else {
			sources = append(append(sources, in.List.Count()), a.itemsOf(in.List)...)
		}
	}
	return sources
}

func (a *assignment) itemsOf(list *Value) []*Var {
	var items []*Var
	for i := range a.value(list).elements {
		if x := a.scalarOf(list.element(i)); x != nil {
			items = append(items, x)
		}
	}
	return items
}

// groupOf returns the free unknowns that literals tie to x, and the reasons for those literals.
func (a *assignment) groupOf(x *Var, grouped map[*Var]bool) (group []*Var, why reasons) {
	add := func(vars []*Var) {
		for _, y := range vars {
			if !grouped[y] {
				grouped[y], group = true, append(group, y)
			}
		}
	}
	add([]*Var{x})
	for i := 0; i < len(group); i++ {
		for _, dependent := range a.dependents[group[i]] {
			for _, l := range a.literalsOn(dependent) {
				why = why.plus(l.why)
				for _, y := range l.node.atom.vars() {
					add(a.sources[y])
				}
			}
		}
	}
	return group, why
}

func (a *assignment) choose(group []*Var) bool {
	if len(group) == 0 {
		return true
	}
	x := group[0]
	candidates, complete := a.candidates(x, poolSize)
	a.exhaustive = a.exhaustive && complete
	if a.random != nil && !x.natural && len(candidates) > 1 && a.random.IntN(2) == 0 {
		first := a.random.IntN(len(candidates))
		candidates = slices.Concat(candidates[first:], candidates[:first])
	}
	for _, candidate := range candidates {
		a.steps--
		if a.trials--; a.trials < 0 || a.steps < 0 {
			a.exhaustive = false
			break
		}
		a.chosen[x] = candidate
		if a.consistent(x) && a.choose(group[1:]) {
			return true
		}
	}
	delete(a.chosen, x)
	return false
}

// consistent evaluates the literals that x bears on, and whose unknowns all have values.
func (a *assignment) consistent(x *Var) bool {
	for _, dependent := range a.dependents[x] {
		for _, l := range a.literalsOn(dependent) {
			var values []any
			for _, y := range l.node.atom.vars() {
				values = append(values, a.known(y))
			}
			if !slices.Contains(values, nil) && l.node.atom.holds(values) == l.negated {
				return false
			}
		}
	}
	return true
}

// known returns the value of x, or nil if it has none yet or its function fails.
func (a *assignment) known(x *Var) any {
	switch {
	case x.measures != nil:
		if text, ok := a.known(x.measures).(string); ok {
			return float64(len([]rune(text)))
		}
		return nil
	case x.function == nil:
		return a.chosen[x]
	}
	if slices.ContainsFunc(a.sourcesOf(x), func(y *Var) bool { return a.chosen[y] == nil }) {
		return nil
	}
	inputs := make([]any, len(x.function.Inputs))
	for i, in := range x.function.Inputs {
		if in.Var != nil {
			inputs[i] = a.chosen[in.Var]
			continue
		}
		// The function sees only the elements that the branch has, so its verdict proves nothing.
		a.exhaustive = false
		items := []any{}
		for _, item := range a.itemsOf(in.List) {
			items = append(items, a.chosen[item])
		}
		inputs[i] = items
	}
	a.steps -= 2
	return x.function.Eval(inputs)
}

// candidates returns values to try for a free unknown, and whether no other can do.
func (a *assignment) candidates(x *Var, n int) ([]any, bool) {
	switch x.typ {
	case Bool:
		return []any{false, true}, true
	case Int, Real:
		within, _ := a.rangeOf(x, a.known)
		return a.numberCandidates(x, within, n)
	}
	class, _, _ := a.linked(x, isEquality)
	for _, equal := range class[1:] {
		if text := a.known(equal); text != nil {
			return []any{text}, true
		}
	}
	domain, _ := a.domainOf(x)
	length, _ := a.rangeOf(x.Length(), a.known)
	texts, complete := domain.examples(length, n)
	if !complete {
		var guesses []string
		for _, guess := range a.guesses(class) {
			guesses = append(guesses, stretched(guess, int(length.lo))...)
		}
		texts = slices.Concat(texts[:min(1, len(texts))], guesses, texts)
		if n == poolSize {
			texts = append(texts, oddTexts...)
		}
	}
	var candidates []any
	seen := map[string]bool{}
	for _, text := range texts {
		if !seen[text] && length.contains(float64(len([]rune(text)))) {
			seen[text], candidates = true, append(candidates, text)
		}
	}
	return candidates, complete
}

// guesses returns texts that may give the functions of these unknowns the results that the branch needs.
func (a *assignment) guesses(class []*Var) []string {
	var guesses []string
	for _, x := range class {
		for _, result := range a.dependents[x] {
			if result.function == nil {
				continue
			}
			guesses = append(guesses, result.function.Hints...)
			if spell := result.function.Spell; spell != nil {
				within, _ := a.rangeOf(result, a.known)
				numbers, _ := a.numberCandidates(result, within, 2)
				for _, number := range numbers {
					guesses = append(guesses, spell(number.(float64))...)
				}
			}
			if result.typ == Text {
				domain, _ := a.domainOf(result)
				length, _ := a.rangeOf(result.Length(), a.known)
				texts, _ := domain.examples(length, 4)
				for _, text := range texts {
					guesses = append(guesses, text, strings.ToUpper(text), " "+text)
				}
			}
			guesses = append(guesses, oddTexts...)
		}
	}
	return guesses
}
