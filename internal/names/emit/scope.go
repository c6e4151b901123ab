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
	// mayBeNew says that the scope is an optional oldSelf, and self is its value.
	mayBeNew bool
	// integersAsOnes writes the text of an integer with a 1 for each digit.
	integersAsOnes bool
	// terse prefers the cheapest spelling of a pattern to the most familiar.
	terse bool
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

// optionallyStored is stored for a CRD rule that also runs when there is no stored value.
func (s scope) optionallyStored() scope {
	s.self, s.mayBeNew = celexpr.Atom(celexpr.OldSelf).Call("value"), true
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
		return s.ref(field.Parent).Index(s.vars[field.Parent])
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
	zero := celexpr.String("")
	if field.IsInteger() {
		zero = celexpr.Int(0)
	}
	if chain, _, ok := s.optionalChain(field.Node); ok && s.mayBeNew {
		return chain.Call("orValue", zero)
	}
	return s.orZero(field, s.ref(field), zero)
}

// count is the number of items in a list or map that is known to exist.
func (s scope) count(collection *limit.Field) celexpr.Expr {
	if chain, _, ok := s.optionalChain(collection.Node); ok && s.mayBeNew && collection.IsList() && !collection.Step().IsEach() {
		return celexpr.Call("size", chain.Call("orValue", celexpr.Atom("[]")))
	}
	return celexpr.Call("size", s.ref(collection))
}

// bindings returns the expressions for the anchor and for the current items.
func (s scope) bindings() []condition.Binding {
	bindings := []condition.Binding{{Path: s.anchor.Path, Expr: s.self}}
	for _, loop := range s.Loops() {
		variable, ok := s.vars[loop]
		if !ok {
			continue
		}
		item := variable
		if loop.IsMap() {
			item = s.ref(loop).Index(variable)
			bindings = append(bindings, condition.Binding{Path: loop.Path.Child(schema.Step{Kind: schema.Key}), Expr: variable})
		}
		bindings = append(bindings, condition.Binding{Path: loop.Path.Each(), Expr: item})
	}
	return bindings
}
