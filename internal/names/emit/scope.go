package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// scope says how an expression refers to the fields of one variant, in the new object or in the stored one.
type scope struct {
	limit.Side
	dialect condition.Dialect
	// anchor is the node that the expression starts from, and self is what it calls that node.
	anchor *limit.Field
	self   celexpr.Expr
	// loops are the lists and maps at and below the anchor, outermost first, and vars names the item or key of each.
	loops []*limit.Field
	vars  map[*limit.Field]celexpr.Expr
}

// newScope returns the scope of the new object.
func newScope(side limit.Side, anchor *limit.Field, dialect condition.Dialect) scope {
	s := scope{Side: side, dialect: dialect, anchor: anchor, self: celexpr.Atom(celexpr.Self)}
	if dialect == condition.Policy {
		s.self = celexpr.Atom("object")
	}
	s.loops = slices.DeleteFunc(side.Loops(), func(loop *limit.Field) bool { return !anchor.Contains(loop) })
	return s.withVariables("")
}

// stored returns the same scope in the stored object.
func (s scope) stored() scope {
	s.self = celexpr.Atom(celexpr.OldSelf)
	if s.dialect == condition.Policy {
		s.self = celexpr.Atom("oldObject")
	}
	return s
}

// withVariables names each loop's variable with the prefix and an initial, so that two scopes can stand in one expression.
func (s scope) withVariables(prefix string) scope {
	s.loops, s.vars = slices.Clone(s.loops), map[*limit.Field]celexpr.Expr{}
	taken := map[string]bool{}
	for _, loop := range s.loops {
		initial := "k"
		if loop.IsList() {
			initial = strings.ToLower(loop.Step().Name + "x")[:1]
			if initial < "a" || initial > "z" {
				initial = "x"
			}
		}
		name := prefix + initial
		for i := 2; taken[name]; i++ {
			name = fmt.Sprint(prefix, initial, i)
		}
		s.vars[loop], taken[name] = celexpr.Atom(name), true
	}
	return s
}

// ref returns a field that is known to exist.
func (s scope) ref(field *limit.Field) celexpr.Expr {
	switch {
	case field == s.anchor:
		return s.self
	case field.Step().Kind == schema.Property:
		return s.dialect.Select(s.ref(field.Parent), field.Step().Name)
	case field.Step().Kind == schema.Each && field.Parent.IsMap():
		return celexpr.Atom(s.ref(field.Parent).Text + "[" + s.vars[field.Parent].Text + "]")
	}
	return s.vars[field.Parent]
}

// has tests that the fields exist. Those at and above the anchor do, or the rule would not run.
func (s scope) has(fields ...*limit.Field) celexpr.Expr {
	var tests []celexpr.Expr
	for _, field := range fields {
		switch {
		case field.Contains(s.anchor):
		case field.Step().IsEach():
			tests = append(tests, s.dialect.NotNull(s.ref(field)))
		default:
			if item := field.Parent.NullableItem; item != nil {
				tests = append(tests, s.has(item))
			}
			tests = append(tests, s.dialect.Has(s.ref(field.Parent), field.Step().Name, field.Nullable))
		}
	}
	return celexpr.And(tests...)
}

// orZero is e while the field exists, and zero otherwise.
func (s scope) orZero(field *limit.Field, e, zero celexpr.Expr) celexpr.Expr {
	if !s.MayLack(field) {
		return e
	}
	return celexpr.If(s.has(field), e, zero)
}

// value is the field as the controller reads it.
func (s scope) value(field *limit.Field) celexpr.Expr {
	if field.IsInteger() {
		return s.orZero(field, s.ref(field), celexpr.Int(0))
	}
	return s.orZero(field, s.ref(field), celexpr.String(""))
}

// isDerived returns the tests that together say that the variant is derived, for the current items.
func (s scope) isDerived() []literal {
	var tests []literal
	if s.Name.Condition != nil {
		for _, term := range s.Name.Condition.Terms() {
			tests = append(tests, s.when(term))
		}
	}
	for _, c := range s.Conditions {
		key, hasVariable := s.vars[c.Field]
		switch {
		case c.Kind != limit.ForEach:
			tests = append(tests, s.literal(s.holds(c), c.Field))
		case hasVariable && !slices.Contains(s.loops, c.Field):
			// The variable is a key that another scope has found in its own map.
			tests = append(tests, s.literal(celexpr.Compare(key, "in", s.ref(c.Field)), c.Field))
		}
	}
	return tests
}

// when writes a declaration's condition, or a part of it, for the current items.
func (s scope) when(c *condition.Condition) literal {
	bindings := []condition.Binding{{Path: s.anchor.Path, Expr: s.self}}
	for _, loop := range s.Loops() {
		variable, ok := s.vars[loop]
		if !ok {
			continue
		}
		item := variable
		if loop.IsMap() {
			item = celexpr.Atom(s.ref(loop).Text + "[" + variable.Text + "]")
			bindings = append(bindings, condition.Binding{Path: loop.Path.Child(schema.Step{Kind: schema.Key}), Expr: variable})
		}
		bindings = append(bindings, condition.Binding{Path: loop.Path.Each(), Expr: item})
	}
	return literal{c.CEL(condition.Scope{Dialect: s.dialect, Bindings: bindings}), s.loopsAround(c.Reads()...)}
}

// holds tests a condition other than ForEach, which is a loop and not a test.
func (s scope) holds(c limit.Condition) celexpr.Expr {
	field := c.Field
	switch c.Kind {
	case limit.Present:
		return s.has(field)
	case limit.Positive:
		if c.AlwaysHolds() {
			return celexpr.True
		}
		positive := celexpr.Compare(s.ref(field), ">", celexpr.Int(-c.Offset))
		switch {
		case !field.Optional:
			return positive
		case c.Offset > 0:
			return celexpr.Or(celexpr.Not(s.has(field)), positive)
		}
		return celexpr.And(s.has(field), positive)
	case limit.NoItems:
		return celexpr.Not(celexpr.And(s.has(field.OptionalTail()...), celexpr.IsNotEmpty(s.ref(field))))
	default:
	}
	isSet := s.has(field.OptionalTail()...)
	if field.Authored.Has("") {
		isSet = celexpr.And(isSet, celexpr.IsNotEmpty(s.ref(field)))
	}
	if c.Kind == limit.Unset {
		return celexpr.Not(isSet)
	}
	return isSet
}
