package solve

import (
	"maps"
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
)

// The most cases that one name's characters are split into, before the rule is no longer readable.
const (
	maxProducts        = 6
	maxRepresentatives = 6
)

// characterTests returns what one language asks of the fields, beyond what they are given to hold.
//
// Most often that is the projection on each field. Where fields depend on each other, as when one of
// two must be non-empty, the bad cases are listed. Failing that, as under a cut, the test builds the name.
func (p *plan) characterTests(i int) []limit.Test {
	if len(p.projections[i]) == 0 {
		return nil
	}
	if tests, ok := p.fieldByField(i); ok {
		return tests
	}
	return []limit.Test{p.wholeName(p.languages[i])}
}

func (p *plan) fieldByField(i int) ([]limit.Test, bool) {
	var tests []limit.Test
	narrowed := maps.Clone(p.given)
	for _, field := range limit.FieldsOf(p.Pieces.Find(limit.IsField)) {
		projection := p.projections[i][field]
		if p.given[field].Within(projection) {
			continue
		}
		match, ok := limit.NewMatch(field, projection, p.given[field])
		if !ok {
			return nil, false
		}
		tests = append(tests, match)
		narrowed[field] = p.given[field].And(limit.AnyLength(projection))
	}

	g, slots := p.relation(p.languages[i], narrowed.chars)
	products, ok := g.badProducts(maxProducts)
	if !ok {
		return nil, false
	}
	for _, product := range products {
		// A name is outside the product if one of its fields is outside its own language there.
		var outside limit.AnyMatch
		for at, slot := range slots {
			if narrowed[slot.Field].Within(product[at]) {
				continue
			}
			match, ok := limit.NewMatch(slot.Field, product[at].Complement(), narrowed[slot.Field])
			if !ok {
				return nil, false
			}
			outside = append(outside, match)
		}
		if len(outside) == 0 {
			return nil, false
		}
		tests = append(tests, outside)
	}
	return tests, true
}

// wholeName returns the test that builds the name and matches it, once for each representative of the unknown pieces.
func (p *plan) wholeName(chars *automata.DFA) limit.NameMatch {
	pattern, ok := limit.PatternFor(chars, automata.All)
	if !ok {
		panic(automata.ErrTooComplex)
	}
	test := limit.NameMatch{Pattern: pattern}
	for _, chosen := range p.representatives(chars) {
		test.Names = append(test.Names, fill(p.Pieces, chosen))
	}
	return test
}

// fill returns the pieces with text in place of the unknown pieces.
func fill(pieces limit.Pieces, chosen map[*limit.Piece]string) limit.Pieces {
	var out limit.Pieces
	for _, p := range pieces {
		switch {
		case limit.IsUnknown(p):
			out = out.Then(limit.Pieces{{Text: chosen[p]}})
		case p.Kind == limit.FilterPiece:
			out = out.Then(fill(p.Inner, chosen).Filtered(p.Filter))
		default:
			out = out.Then(limit.Pieces{p})
		}
	}
	return out
}

// representatives finds a few values of the unknown pieces such that a name which is good with all of them is good with any.
// It refines by counterexamples: each round finds fields that pass so far and should not, and adds the values that make their name bad.
func (p *plan) representatives(chars *automata.DFA) []map[*limit.Piece]string {
	unknowns, slots := p.Pieces.Find(limit.IsUnknown), p.Pieces.Find(limit.IsField)
	texts := map[*limit.Piece][]string{}
	for _, unknown := range unknowns {
		texts[unknown] = []string{unknown.Values.Shortest()}
	}
	for {
		combinations := []map[*limit.Piece]string{{}}
		for _, unknown := range unknowns {
			var longer []map[*limit.Piece]string
			for _, text := range texts[unknown] {
				for _, chosen := range combinations {
					longer = append(longer, maps.Clone(chosen))
					longer[len(longer)-1][unknown] = text
				}
			}
			combinations = longer
			if len(combinations) > maxRepresentatives {
				panic(automata.ErrTooComplex)
			}
		}
		few := newProgram(p.Pieces, chars, slots, func(unknown *limit.Piece) *automata.DFA { return limit.Must(automata.Words(texts[unknown]...)) })
		missed, found := relate(languagesOf(slots, p.given.chars), few, newProgram(p.Pieces, chars, slots, unknownValues)).example(outcome{true, false})
		if !found {
			return combinations
		}
		for unknown, text := range p.findBadUnknownValues(chars, assign(slots, missed)) {
			if !slices.Contains(texts[unknown], text) {
				texts[unknown] = append(texts[unknown], text)
			}
		}
	}
}
