package resource

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/schema"
)

// Condition is a condition on a resource, in disjunctive normal form: it holds if all the tests of one of its
// cases do. So it never holds without a case, and always holds with an empty one.
type Condition [][]Test

// Always is the condition that every resource meets.
var Always = Condition{nil}

// IsAlways reports whether c has a case that asks nothing.
func (c Condition) IsAlways() bool {
	return slices.ContainsFunc(c, func(tests []Test) bool { return len(tests) == 0 })
}

// Test is one question about a field. A field that is absent, or whose parent is, reads as its zero value.
type Test struct {
	Path schema.Path
	Kind TestKind
	// Text and Number are what the field is compared with.
	Text    string
	Number  int64
	Negated bool
}

// TestKind is what a Test asks of its field.
type TestKind int

// The kinds of test.
const (
	IsPresent TestKind = iota + 1
	IsNonEmpty
	IsTrue
	EqualsText
	EqualsNumber
	ExceedsNumber
)

// Equal reports whether t and u are the same test.
func (t Test) Equal(u Test) bool {
	return slices.Equal(t.Path, u.Path) && t.Kind == u.Kind && t.Text == u.Text && t.Number == u.Number && t.Negated == u.Negated
}

// NeedsValue reports whether the test, taken without its negation, fails for a field that is absent.
func (t Test) NeedsValue() bool {
	return (t.Kind != EqualsNumber || t.Number != 0) && (t.Kind != ExceedsNumber || t.Number >= 0)
}

// Implies reports whether u holds wherever t does. Neither is negated.
func (t Test) Implies(u Test) bool {
	isSame := slices.Equal(t.Path, u.Path)
	switch u.Kind {
	case IsPresent:
		return t.NeedsValue() && t.Path.HasPrefix(u.Path)
	case IsNonEmpty:
		return isSame && t.Kind == EqualsText || t.Equal(u) || len(t.Path) > len(u.Path) && t.Path.HasPrefix(u.Path) && t.NeedsValue()
	case ExceedsNumber:
		return isSame && (t.Kind == ExceedsNumber && t.Number >= u.Number || t.Kind == EqualsNumber && t.Number > u.Number)
	}
	return t.Equal(u)
}

// Excludes reports whether u fails wherever t holds. Neither is negated.
func (t Test) Excludes(u Test) bool {
	if !slices.Equal(t.Path, u.Path) || t.Kind != EqualsText && t.Kind != EqualsNumber {
		return false
	}
	return u.Kind == t.Kind && !t.Equal(u) || u.Kind == ExceedsNumber && t.Number <= u.Number
}

func (t Test) Compare(u Test) int {
	return cmp.Or(cmp.Compare(t.Path.String(), u.Path.String()), int(t.Kind-u.Kind), cmp.Compare(t.Text, u.Text), cmp.Compare(t.Number, u.Number))
}

// Size counts the tests.
func (c Condition) Size() int { return len(slices.Concat(c...)) }

// FirstCases returns a condition of at most so many tests that implies c.
func (c Condition) FirstCases(limit int) Condition {
	for c.Size() > limit {
		c = c[:len(c)-1]
	}
	return c
}

// SharedTests returns a condition of at most so many tests that c implies.
func (c Condition) SharedTests(limit int) Condition {
	shared := slices.DeleteFunc(slices.Clone(c[0]), func(t Test) bool {
		return slices.ContainsFunc(c, func(tests []Test) bool { return !slices.ContainsFunc(tests, t.Equal) })
	})
	return Condition{shared[:min(len(shared), limit)]}
}

func (t Test) IsAbout(path schema.Path) bool { return slices.Equal(t.Path, path) }

// ItemsOf returns the path up to its last step into a list or map, or nil if it has none.
func ItemsOf(path schema.Path) schema.Path {
	for i, step := range slices.Backward(path) {
		if step.Kind != schema.Property {
			return path[:i+1]
		}
	}
	return nil
}
