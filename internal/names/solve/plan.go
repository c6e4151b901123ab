package solve

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/wording"
)

// plan is one variant of a name, worked out for given values of its fields.
type plan struct {
	name *name
	limit.Variant
	// given is what the fields can hold, and viable is the part of that with which the name can be good.
	given, viable values
	// languages are those that the name must be in: the targets' characters, and the part lengths of a qualified name.
	languages [2]*automata.DFA
	// projections has, for each language, what a field must be in whatever the others hold. It does not
	// depend on the field's own values, so that it makes a pattern that can stand alone.
	projections [2]map[*limit.Field]*automata.DFA
	budgets     []limit.Budget
}

func (n *name) plan(v limit.Variant, admitted func(*limit.Field) limit.Domain) (*plan, error) {
	p := &plan{name: n, Variant: v, given: valuesOf(v, admitted), languages: [2]*automata.DFA{n.Accepted.Chars, automata.All}}
	p.Pieces = p.given.simplify(v.Pieces, n.Accepted.MaxLength)
	p.viable = maps.Clone(p.given)
	p.divideLength()
	if err := p.checkCuts(); err != nil {
		return nil, err
	}
	for i := range p.languages {
		if err := p.project(i); err != nil {
			return nil, err
		}
	}
	for i := range p.budgets {
		b := &p.budgets[i]
		b.Sum = p.viable.sum(b.Pieces)
		if b.Min() > b.Limit || b.Room() == 0 && len(b.Terms) > 0 {
			return nil, p.tooLong(*b)
		}
	}
	return p, nil
}

func unknownValues(p *limit.Piece) *automata.DFA { return p.Values.Automaton() }

// relation returns the relation between the fields under one language.
func (p *plan) relation(chars *automata.DFA, valuesOf func(*limit.Piece) *automata.DFA) (*relation, []*limit.Piece) {
	slots := p.Pieces.Find(limit.IsField)
	return relate(languagesOf(slots, valuesOf), newProgram(p.Pieces, chars, slots, unknownValues)), slots
}

func languagesOf(pieces []*limit.Piece, valuesOf func(*limit.Piece) *automata.DFA) []*automata.DFA {
	languages := make([]*automata.DFA, len(pieces))
	for i, p := range pieces {
		languages[i] = valuesOf(p)
	}
	return languages
}

func isVariable(p *limit.Piece) bool { return limit.IsField(p) || limit.IsUnknown(p) }

// project finds what one language asks of each field, whatever the others hold.
func (p *plan) project(i int) error {
	p.projections[i] = map[*limit.Field]*automata.DFA{}
	if p.languages[i] == automata.All {
		return nil
	}
	g, slots := p.relation(p.languages[i], p.given.chars)
	if _, canBeBad := g.example(bad); !canBeBad {
		return nil
	}
	if _, canBeGood := g.example(good); !canBeGood {
		return p.neverSuits(p.languages[i])
	}
	for at, slot := range slots {
		free, _ := p.relation(p.languages[i], func(other *limit.Piece) *automata.DFA {
			if other == slot {
				return automata.All
			}
			return p.given.chars(other)
		})
		projection := free.project(at)
		if earlier := p.projections[i][slot.Field]; earlier != nil {
			projection = limit.Must(projection.Intersect(earlier))
		}
		p.projections[i][slot.Field] = projection
		p.viable[slot.Field] = p.viable[slot.Field].And(limit.AnyLength(projection))
		if p.viable[slot.Field].IsEmpty() {
			return p.neverSuits(p.languages[i])
		}
	}
	return nil
}

// findBadUnknownValues returns values of the unknown pieces that make the name bad, given the values of the fields.
func (p *plan) findBadUnknownValues(chars *automata.DFA, fields map[*limit.Piece]string) map[*limit.Piece]string {
	unknowns := p.Pieces.Find(limit.IsUnknown)
	fixed := newProgram(p.Pieces, chars, unknowns, func(field *limit.Piece) *automata.DFA { return limit.Must(automata.Words(fields[field])) })
	found, _ := relate(languagesOf(unknowns, unknownValues), fixed).example(bad)
	return assign(unknowns, found)
}

func assign(pieces []*limit.Piece, texts []string) map[*limit.Piece]string {
	chosen := map[*limit.Piece]string{}
	for i, text := range texts {
		chosen[pieces[i]] = text
	}
	return chosen
}

func renderWith(pieces limit.Pieces, chosen map[*limit.Piece]string) string {
	return pieces.Render(func(p *limit.Piece) string { return chosen[p] })
}

func (p *plan) neverSuits(chars *automata.DFA) error {
	// The values that come nearest to working show best what is really at fault.
	variables := p.Pieces.Find(isVariable)
	nearest, canBeGood := relate(languagesOf(variables, p.given.chars), newProgram(p.Pieces, chars, variables, nil)).example(good)
	chosen := assign(variables, nearest)
	for _, field := range p.Pieces.Find(limit.IsField) {
		if d := p.given.of(field); !canBeGood || !d.Has(chosen[field]) {
			chosen[field] = d.NonEmpty().Shortest()
			if !d.Has(chosen[field]) {
				chosen[field] = d.Shortest()
			}
		}
	}
	maps.Copy(chosen, p.findBadUnknownValues(chars, chosen))

	ways := "Change the template or the fields' own constraints, add filters such as \"| lower\", or let the generated function repair the name with fit=hash."
	message := fmt.Sprintf("%s can never be valid", wording.Child(p.name.Name))
	if canBeGood && slices.ContainsFunc(variables, limit.IsUnknown) {
		message = fmt.Sprintf("%s can be invalid whatever the resource holds", wording.Child(p.name.Name))
		ways = "No rule can limit that part. Narrow it with like=, filter it as with \"| replace . -\", or let the generated function repair the name with fit=hash."
	}
	example := fmt.Sprintf("For example %q%s. It must be %s.", renderWith(p.Pieces, chosen), from(variables, chosen), wording.Syntax(p.name.Accepted.Chars))
	for _, field := range p.Pieces.Fields() {
		if _, limitsCharacters := formatPatterns[field.Format]; limitsCharacters {
			example += fmt.Sprintf("\n%s has the format %s, which decides what characters it holds.", field, field.Format)
		}
	}
	return noValidName(&problem{ImpossibleName, message, example + "\n" + ways})
}

// from lists the values behind an example.
func from(pieces []*limit.Piece, chosen map[*limit.Piece]string) string {
	var parts []string
	for _, p := range pieces {
		if part := fmt.Sprintf("%s = %q", p, chosen[p]); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ", from " + strings.Join(parts, " and ")
}
