package condition

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/schema"
)

// All joins some of the Terms of one condition again. It returns nil if there are none.
func All(terms []*Condition) *Condition {
	if len(terms) == 0 {
		return nil
	}
	tree := terms[0].tree
	for _, term := range terms[1:] {
		tree = ast.NewExprFactory().NewCall(0, operators.LogicalAnd, tree, term.tree)
	}
	all, _ := bind(tree, terms[0].root) // The terms had no error.
	return all
}

// Requires reports whether the condition is a simple test that fails unless the value at the path exists.
func (c *Condition) Requires(path schema.Path) bool {
	test, ok := c.Simple()
	return ok && test.Node.Path.HasPrefix(path) && !test.holdsIfAbsent()
}

func (t Test) holdsIfAbsent() bool {
	if t.Kind == IsSet || t.Kind == IsTrue {
		return t.Negated
	}
	if t.Node.Type == "integer" {
		return t.holdsFor(int64(0))
	}
	return t.holdsFor("")
}

// holdsFor reports whether the test is sure to hold where its field reads as this string or int64.
func (t Test) holdsFor(value any) bool {
	number, _ := value.(int64)
	switch t.Kind {
	case IsEmpty:
		return (value == "") != t.Negated
	case IsOneOf:
		return slices.Contains(t.Values, value) != t.Negated
	case AtLeast:
		return number >= t.Bound
	case AtMost:
		return number <= t.Bound
	default:
		return false
	}
}

// Implies reports whether other holds wherever c does. It errs towards no. A nil condition always holds.
func (c *Condition) Implies(other *Condition) bool {
	if c == nil || other == nil {
		return other == nil
	}
	terms := c.Terms()
	return every(other.Terms(), func(wanted *Condition) bool {
		ways := wanted.Alternatives()
		return slices.ContainsFunc(terms, func(term *Condition) bool {
			return every(term.Alternatives(), func(given *Condition) bool { return slices.ContainsFunc(ways, given.impliesAlone) })
		})
	})
}

func every[T any](values []T, test func(T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return !test(value) })
}

// impliesAlone is Implies for conditions that are not split any further.
func (c *Condition) impliesAlone(other *Condition) bool {
	given, isSimple := c.Simple()
	wanted, bothSimple := other.Simple()
	switch {
	case !isSimple || !bothSimple:
		return c.String() == other.String()
	case wanted.Kind == IsSet && !wanted.Negated:
		return c.Requires(wanted.Node.Path)
	case !slices.Equal(given.Node.Path, wanted.Node.Path):
		return false
	case given.Kind == IsOneOf && !given.Negated:
		return every(given.Values, wanted.holdsFor)
	case wanted.Kind == IsOneOf && wanted.Negated:
		return given.Kind != IsSet && !slices.ContainsFunc(wanted.Values, given.holdsFor)
	}
	isTighter := given.Bound == wanted.Bound || given.Bound > wanted.Bound == (given.Kind == AtLeast)
	return given.Kind == wanted.Kind && given.Negated == wanted.Negated && given.Kind != IsOneOf && isTighter
}
