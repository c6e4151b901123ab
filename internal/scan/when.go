package scan

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

// whenOf writes a condition as the when of a marker, in which a field that is absent reads as its zero value.
// It is empty for a condition that always holds.
func whenOf(c resource.Condition) string {
	if c.IsAlways() {
		return ""
	}
	return conditionExpression(c).Text
}

func conditionExpression(c resource.Condition) celexpr.Expr {
	// A test that every case has is written once.
	shared := c.SharedTests(c.Size())[0]
	var cases []celexpr.Expr
	for _, tests := range c {
		cases = append(cases, allOf(slices.DeleteFunc(slices.Clone(tests), func(t resource.Test) bool { return slices.ContainsFunc(shared, t.Equal) })))
	}
	return celexpr.And(allOf(shared), celexpr.Or(cases...))
}

// plainName matches the values that a function which mends names has no reason to change.
const plainName = "^[a-z][-a-z0-9]*$"

// whilePlain is whenOf for the resources in which the template's strings are plain names.
func (v *version) whilePlain(c resource.Condition, t template.Template) string {
	all := []celexpr.Expr{conditionExpression(c)}
	for part := range t.All() {
		field, ok := part.(template.Field)
		if !ok || template.Unconstrainable(field.Path) {
			continue
		}
		if node := schema.Root(v.schema).At(field.Path); field.Path.IsName() || node != nil && node.Type == "string" {
			all = append(all, fieldExpression(field.Path).Call("matches", celexpr.String(plainName)))
		}
	}
	return celexpr.And(all...).Text
}

func allOf(tests []resource.Test) celexpr.Expr {
	var all []celexpr.Expr
	for _, t := range tests {
		all = append(all, expressionOf(t))
	}
	return celexpr.And(all...)
}

func expressionOf(t resource.Test) celexpr.Expr {
	field := fieldExpression(t.Path)
	e := field
	switch t.Kind {
	case resource.IsTrue:
	case resource.IsPresent:
		e = celexpr.Call("has", field)
	case resource.IsNonEmpty:
		e = celexpr.IsNotEmpty(field)
	case resource.EqualsText:
		e = celexpr.Compare(field, "==", celexpr.String(t.Text))
	case resource.EqualsNumber:
		e = celexpr.Compare(field, "==", celexpr.Int(int(t.Number)))
	case resource.ExceedsNumber:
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
func whileSet(c resource.Condition, field schema.Path) resource.Condition {
	set := resource.Test{Path: field, Kind: resource.IsNonEmpty}
	var narrowed resource.Condition
	for _, tests := range c {
		if !slices.ContainsFunc(tests, func(t resource.Test) bool { return !t.Negated && t.Implies(set) }) {
			tests = slices.DeleteFunc(slices.Clone(tests), func(t resource.Test) bool { return !t.Negated && set.Implies(t) })
			tests = append(tests, set)
		}
		narrowed = append(narrowed, tests)
	}
	return narrowed
}
