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
	var holds bool
	switch t.Kind {
	case IsSet, IsTrue:
	case IsEmpty:
		holds = true
	case IsOneOf:
		holds = slices.Contains(t.Values, any("")) || slices.Contains(t.Values, any(int64(0)))
	case AtLeast:
		holds = t.Bound <= 0
	case AtMost:
		holds = t.Bound >= 0
	}
	return holds != t.Negated
}

// Implies reports whether other holds wherever c does. It errs towards no. A nil condition always holds.
func (c *Condition) Implies(other *Condition) bool {
	if c == nil || other == nil {
		return other == nil
	}
	terms := c.Terms()
	for _, wanted := range other.Terms() {
		test, isSimple := wanted.Simple()
		asksPresence, text := isSimple && test.Kind == IsSet && !test.Negated, wanted.String()
		if !slices.ContainsFunc(terms, func(term *Condition) bool {
			return asksPresence && term.Requires(test.Node.Path) || term.String() == text
		}) {
			return false
		}
	}
	return true
}
