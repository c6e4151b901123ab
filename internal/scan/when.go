package scan

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/schema"
)

// whenOf writes a condition as the when of a marker, in which a field that is absent reads as its zero value.
// It is empty for a condition that always holds.
func whenOf(c derive.Condition) string {
	if c.IsAlways() {
		return ""
	}
	var cases []celexpr.Expr
	for _, tests := range c {
		var all []celexpr.Expr
		for _, t := range tests {
			all = append(all, expressionOf(t))
		}
		cases = append(cases, celexpr.And(all...))
	}
	return celexpr.Or(cases...).Text
}

func expressionOf(t derive.Test) celexpr.Expr {
	field := fieldExpression(t.Path)
	e := field
	switch t.Kind {
	case derive.IsTrue:
	case derive.IsPresent:
		e = celexpr.Call("has", field)
	case derive.IsNonEmpty:
		e = celexpr.IsNotEmpty(field)
	case derive.EqualsText:
		e = celexpr.Compare(field, "==", celexpr.String(t.Text))
	case derive.EqualsNumber:
		e = celexpr.Compare(field, "==", celexpr.Int(int(t.Number)))
	case derive.ExceedsNumber:
		e = celexpr.Compare(field, ">", celexpr.Int(int(t.Number)))
	}
	if t.Negated {
		return celexpr.Not(e)
	}
	return e
}

// fieldExpression spells a path. A property that CEL cannot reach is left as it is, for the solver to refuse.
func fieldExpression(path schema.Path) celexpr.Expr {
	text := celexpr.Self
	for _, step := range path {
		name, _ := celexpr.FieldName(step.Name)
		switch step.Kind {
		case schema.Property:
			text += "." + cmp.Or(name, step.Name)
		case schema.Each, schema.Key:
			text += schema.Path{step}.String()
		}
	}
	return celexpr.Atom(text)
}

// whileSet narrows a condition to the resources in which a string field is not empty.
func whileSet(c derive.Condition, field schema.Path) derive.Condition {
	set := derive.Test{Path: field, Kind: derive.IsNonEmpty}
	var narrowed derive.Condition
	for _, tests := range c {
		if !slices.ContainsFunc(tests, func(t derive.Test) bool { return !t.Negated && t.Implies(set) }) {
			tests = slices.DeleteFunc(slices.Clone(tests), func(t derive.Test) bool { return !t.Negated && set.Implies(t) })
			tests = append(tests, set)
		}
		narrowed = append(narrowed, tests)
	}
	return narrowed
}
