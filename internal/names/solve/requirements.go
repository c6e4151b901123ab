package solve

import "github.com/namesake/namesake/internal/names/limit"

// requirements returns what the name asks of each field by itself. A name that constrains nothing asks nothing of its fields.
func (n *name) requirements() []limit.Requirement {
	var all []limit.Requirement
	if n.Constrains() {
		for _, p := range n.plans {
			all = append(all, p.requirements()...)
		}
		return all
	}
	var pieces limit.Pieces
	for _, v := range n.Variants {
		pieces = append(pieces, v.Pieces...)
	}
	for _, field := range pieces.Fields() {
		all = append(all, limit.Requirement{Name: n.Name, Fields: []*limit.Field{field}})
	}
	if len(all) == 0 {
		all = append(all, limit.Requirement{Name: n.Name})
	}
	return all
}

func (p *plan) requirements() []limit.Requirement {
	var all []limit.Requirement
	covered := map[*limit.Field]bool{}
	add := func(budget *limit.Budget, maxLength int, fields ...*limit.Field) {
		r := limit.Requirement{Name: p.name.Name, Variant: p.Variant, Fields: fields, Budget: budget, MaxLength: maxLength}
		if len(fields) == 1 && !covered[fields[0]] {
			covered[fields[0]] = true
			if !fields[0].IsInteger() {
				r.Chars = p.viable[fields[0]].Chars
			}
		}
		all = append(all, r)
	}
	var cutToFit *limit.Budget
	for _, b := range p.budgets {
		fields := b.TermPieces().Fields()
		switch {
		case b.IsCutToFit():
			cutToFit = &b
		case len(fields) == 0 && len(p.given) == 0:
			add(&b, 0)
		case b.OnlyField() != nil:
			add(&b, b.Room()/len(b.Terms), fields...)
		case len(fields) == 1:
			add(&b, b.Room(), fields...)
		case len(fields) > 1:
			add(&b, b.Room(), fields...)
			for _, field := range fields {
				if count, _ := b.Occurrences(field); count == 1 && !field.IsInteger() {
					add(&b, b.RoomFor(field), field)
				}
			}
		}
	}
	for _, field := range limit.FieldsOf(p.Pieces.Find(limit.IsField)) {
		inSum := field.IsInteger() && cutToFit == nil && len(p.budgets) > 0
		if !covered[field] && !inSum {
			add(cutToFit, 0, field)
		}
	}
	if len(p.budgets) == 0 && len(p.given) == 0 {
		add(nil, 0)
	}
	return all
}
