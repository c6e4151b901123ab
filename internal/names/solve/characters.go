package solve

import (
	"fmt"
	"maps"
	"slices"

	"github.com/namesake/namesake/internal/automata"
)

// The most cases that one name's characters are split into, before the rule is no longer readable.
const (
	maxBoxes    = 6
	maxStandIns = 6
)

// characterClauses returns what one language asks of the fields, beyond what they are given to hold.
//
// Most often that is each field's share on its own. Where fields depend on each other, as when one of
// two must be non-empty, the bad cases are listed. Failing that, as under a cut, the rule builds the name.
func (p *plan) characterClauses(i int) []clause {
	if len(p.shares[i]) == 0 {
		return nil
	}
	if clauses, ok := p.fieldByField(i); ok {
		return clauses
	}
	return []clause{p.wholeName(p.languages[i])}
}

func (p *plan) fieldByField(i int) ([]clause, bool) {
	var clauses []clause
	narrowed := maps.Clone(p.given)
	for _, slot := range p.pieces.find(isField) {
		field, share := slot.field, p.shares[i][slot.field]
		if narrowed[field].within(share) {
			continue
		}
		c, ok := p.matchClause(row{slot}, []*automata.DFA{share}, p.given)
		if !ok {
			return nil, false
		}
		c.subject, c.chars = "chars "+slot.String(), p.given[field].and(domain{share, endless})
		c.message = fmt.Sprintf("%s must %s%s: %s", fieldInWords(field), demand(field, share, p.given[field].chars), p.circumstances(), p.name.use())
		clauses, narrowed[field] = append(clauses, c), c.chars
	}

	g, slots := p.relation(p.languages[i], narrowed.chars)
	boxes, ok := g.badBoxes(maxBoxes)
	if !ok {
		return nil, false
	}
	for _, box := range boxes {
		var involved row
		var outside []*automata.DFA
		for at, slot := range slots {
			if !narrowed[slot.field].within(box[at]) {
				involved, outside = append(involved, slot), append(outside, box[at].Complement())
			}
		}
		c, ok := p.matchClause(involved, outside, narrowed)
		if !ok || len(involved) == 0 {
			return nil, false
		}
		c.message = p.togetherMessage(involved)
		clauses = append(clauses, c)
	}
	return clauses, true
}

// matchClause returns the clause that at least one of the fields is in its language.
func (p *plan) matchClause(slots row, languages []*automata.DFA, given values) (clause, bool) {
	c := clause{name: p.name, variant: p.variant, reads: slots}
	matchers := make([]func(scope) expr, len(slots))
	for i, slot := range slots {
		var ok bool
		if matchers[i], ok = matcher(slot.field, languages[i], given[slot.field].chars); !ok {
			return clause{}, false
		}
	}
	c.oneBadValue = len(slots) == 1 && given[slots[0].field].nonEmpty().within(languages[0])
	c.test = func(in scope) []literal {
		tests := make([]literal, len(slots))
		for i, slot := range slots {
			tests[i] = in.literal(matchers[i](in), slot.field)
		}
		return tests
	}
	return c, true
}

func (p *plan) togetherMessage(slots row) string {
	return fmt.Sprintf("%s must make a valid name%s: %s must be %s", fieldsInWords(slots), p.circumstances(), p.name.child(p.name.As...), p.name.syntaxInWords())
}

// wholeName returns the clause that builds the name and matches it, once for each stand-in of the open pieces.
func (p *plan) wholeName(chars *automata.DFA) clause {
	pattern, ok := patternFor(chars, automata.All)
	if !ok {
		panic(automata.ErrTooComplex)
	}
	standIns, slots := p.standIns(chars), p.pieces.find(isField)
	return clause{
		name: p.name, variant: p.variant, reads: slots, message: p.togetherMessage(slots),
		test: func(in scope) []literal {
			var tests []expr
			for _, chosen := range standIns {
				tests = append(tests, in.render(p.pieces.fill(chosen), nil).call("matches", quote(cheap(pattern))))
			}
			return []literal{in.literal(allOf(tests...), fieldsOf(slots)...)}
		},
	}
}

// fill returns the row with text in place of its open pieces.
func (r row) fill(chosen map[*piece]string) row {
	var out row
	for _, p := range r {
		switch {
		case p.isOpen():
			out = out.then(row{{text: chosen[p]}})
		case p.kind == filterPiece:
			out = out.then(filtered(p.filter, p.inner.fill(chosen)))
		default:
			out = out.then(row{p})
		}
	}
	return out
}

// standIns finds a few values of the open pieces such that a name which is good with all of them is good with any.
// Each round asks for fields that pass so far and should not, and adds the values that spoil them.
func (p *plan) standIns(chars *automata.DFA) []map[*piece]string {
	opens, slots := p.pieces.find((*piece).isOpen), p.pieces.find(isField)
	texts := map[*piece][]string{}
	for _, open := range opens {
		texts[open] = []string{open.values.shortest()}
	}
	for {
		combinations := []map[*piece]string{{}}
		for _, open := range opens {
			var longer []map[*piece]string
			for _, text := range texts[open] {
				for _, chosen := range combinations {
					longer = append(longer, maps.Clone(chosen))
					longer[len(longer)-1][open] = text
				}
			}
			if combinations = longer; len(combinations) > maxStandIns {
				panic(automata.ErrTooComplex)
			}
		}
		few := newProgram(p.pieces, chars, slots, func(open *piece) *automata.DFA { return must(automata.Words(texts[open]...)) })
		missed, found := relate(languagesOf(slots, p.given.chars), few, newProgram(p.pieces, chars, slots, openValues)).example(outcome{true, false})
		if !found {
			return combinations
		}
		for open, text := range p.spoil(chars, assign(slots, missed)) {
			if !slices.Contains(texts[open], text) {
				texts[open] = append(texts[open], text)
			}
		}
	}
}
