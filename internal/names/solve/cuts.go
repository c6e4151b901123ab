package solve

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/names/wording"
)

// checkCuts looks for values whose name is good without its cuts, bad with them, and good again if the cut ends are trimmed.
func (p *plan) checkCuts() error {
	cuts := p.Pieces.Find(limit.IsCut)
	if len(cuts) == 0 {
		return nil
	}
	instead := func(replace func(template.Filter, limit.Pieces) limit.Pieces) limit.Pieces {
		return rewriteFilters(p.Pieces, func(f template.Filter, inner limit.Pieces) limit.Pieces {
			if f.Kind == template.Cut {
				return replace(f, inner)
			}
			return inner.Filtered(f)
		})
	}
	uncut := instead(func(_ template.Filter, inner limit.Pieces) limit.Pieces { return inner })
	trimmed := instead(func(f template.Filter, inner limit.Pieces) limit.Pieces {
		return inner.Filtered(f).Filtered(template.Filter{Kind: template.Trim, Chars: "-._"})
	})
	variables := p.Pieces.Find(isVariable)
	longestCut := slices.MaxFunc(cuts, func(a, b *limit.Piece) int { return a.Filter.Length - b.Filter.Length }).Filter.Length
	search := func(valuesOf func(*limit.Piece) *automata.DFA) (map[*limit.Piece]string, bool) {
		on := func(pieces limit.Pieces) *program { return newProgram(pieces, p.languages[0], variables, nil) }
		found, ok := relate(languagesOf(variables, valuesOf), on(p.Pieces), on(uncut), on(trimmed)).example(outcome{false, true, true})
		return assign(variables, found), ok
	}
	chosen, found := search(p.given.chars)
	if found && slices.ContainsFunc(variables, func(v *limit.Piece) bool { return !p.given.of(v).Has(chosen[v]) }) {
		// Counting every value's length makes the search much larger, so it comes second.
		chosen, found = search(func(v *limit.Piece) *automata.DFA {
			if d := p.given.of(v); d.MaxLength <= longestCut {
				return d.Automaton()
			}
			return p.given.chars(v)
		})
	}
	if !found {
		return nil
	}
	return &problem{
		unsafeCut, fmt.Sprintf("a cut can make %s invalid", wording.Child(p.name.Name)),
		fmt.Sprintf("For example, the good name %q is cut to %q.\n", renderWith(uncut, chosen), renderWith(p.Pieces, chosen)) +
			"Add \"| trim -._\" after the cut, here and in the code, or let the generated function shorten the name with fit=hash.",
	}
}
