package derive

import (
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

// needsValue reports whether the test, taken without its negation, fails for a field that is absent.
func (t Test) needsValue() bool {
	return (t.Kind != EqualsNumber || t.Number != 0) && (t.Kind != ExceedsNumber || t.Number >= 0)
}

// Implies reports whether u holds wherever t does. Neither is negated.
func (t Test) Implies(u Test) bool {
	isSame := slices.Equal(t.Path, u.Path)
	switch u.Kind {
	case IsPresent:
		return t.needsValue() && t.Path.HasPrefix(u.Path)
	case IsNonEmpty:
		return isSame && t.Kind == EqualsText || t.Equal(u) || len(t.Path) > len(u.Path) && t.Path.HasPrefix(u.Path) && t.needsValue()
	case ExceedsNumber:
		return isSame && (t.Kind == ExceedsNumber && t.Number >= u.Number || t.Kind == EqualsNumber && t.Number > u.Number)
	}
	return t.Equal(u)
}

// excludes reports whether u fails wherever t holds. Neither is negated.
func (t Test) excludes(u Test) bool {
	if !slices.Equal(t.Path, u.Path) || t.Kind != EqualsText && t.Kind != EqualsNumber {
		return false
	}
	return u.Kind == t.Kind && !t.Equal(u) || u.Kind == ExceedsNumber && t.Number <= u.Number
}

func (f fact) asTest() Test {
	return Test{Path: f.field.path, Kind: f.test, Text: f.text, Number: f.number}
}
