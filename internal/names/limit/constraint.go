package limit

import (
	"math"
	"slices"

	"github.com/namesake/namesake/internal/schema"
)

// Constraint is a test that must pass whenever a variant of a name is derived, and that no keyword can state.
type Constraint struct {
	Name *Name
	// The test must pass while the variant's Conditions and the name's own Condition hold, for each item that they loop over.
	Variant
	Test Test
}

// Sides returns the names that the constraint is about, each with its conditions. Only a Distinct test has two.
func (c Constraint) Sides() []Side {
	if test, ok := c.Test.(Distinct); ok {
		return []Side{test.First, test.Second}
	}
	return []Side{{c.Name, c.Variant}}
}

// Reads returns the paths of the values that the test and the conditions depend on. It may repeat one.
func (c Constraint) Reads() []schema.Path {
	var paths []schema.Path
	for _, field := range c.Test.Reads().Fields() {
		paths = append(paths, field.Path)
	}
	for _, side := range c.Sides() {
		for _, cond := range side.Conditions {
			paths = append(paths, cond.Field.Path)
		}
		if side.Name.Condition != nil {
			paths = append(paths, side.Name.Condition.Reads()...)
		}
	}
	return paths
}

// Dependencies returns the path of each field on the way to a value that the constraint reads, also inside the macros of a "when".
// Parents come first, and none repeats.
func (c Constraint) Dependencies() []schema.Path {
	reads := c.Reads()
	for _, side := range c.Sides() {
		if side.Name.Condition != nil {
			reads = append(reads, side.Name.Condition.Fields()...)
		}
	}
	var paths []schema.Path
	for _, read := range reads {
		for end := range read {
			if !slices.ContainsFunc(paths, func(known schema.Path) bool { return slices.Equal(known, read[:end+1]) }) {
				paths = append(paths, read[:end+1])
			}
		}
	}
	return paths
}

// Test is one of MaxLength, Match, AnyMatch, NameMatch and Distinct.
type Test interface {
	// Reads returns the pieces whose fields decide the test. A stored object that fails it is forgiven while these stay as they are.
	Reads() Pieces
	// Implies reports whether the test refuses all that the other does. It errs towards no.
	Implies(other Test) bool
}

// MaxLength says that some lengths add up to at most Max.
type MaxLength struct {
	Terms []Term
	Max   int
	// Budget is where the limit comes from.
	Budget Budget
}

// OrdinalBound restates a test whose only term is an ordinal as the greatest value of that ordinal's bound.
func (t MaxLength) OrdinalBound() (bound *Field, greatest int, ok bool) {
	if len(t.Terms) != 1 || t.Terms[0].Piece.Kind != OrdinalPiece {
		return nil, 0, false
	}
	piece, largestNumber := t.Terms[0].Piece, int(math.Pow10(t.Max))-1
	return piece.Field, largestNumber - piece.Ordinal.LastOffset(), true
}

// Reads implements Test.
func (t MaxLength) Reads() Pieces { return Sum{Terms: t.Terms}.TermPieces().Find(ReadsField) }

// Implies implements Test.
func (t MaxLength) Implies(other Test) bool {
	o, ok := other.(MaxLength)
	if !ok || t.Max > o.Max {
		return false
	}
	// A sum is at least that of some of its terms, in any order.
	unused := slices.Clone(t.Terms)
	for _, term := range o.Terms {
		i := slices.IndexFunc(unused, func(own Term) bool { return own.Piece.String() == term.Piece.String() })
		if i < 0 {
			return false
		}
		unused = slices.Delete(unused, i, i+1)
	}
	return true
}

// Reads implements Test.
func (m Match) Reads() Pieces { return Pieces{{Kind: FieldPiece, Field: m.Field}} }

// Implies implements Test.
func (m Match) Implies(other Test) bool {
	o, ok := other.(Match)
	if !ok || m.Field != o.Field {
		return false
	}
	return m.Among.And(AnyLength(m.Chars)).Within(o.Among.And(AnyLength(o.Chars)).Chars)
}

// AnyMatch says that at least one of several fields matches. It rules out values that are bad only together.
type AnyMatch []Match

// Reads implements Test.
func (t AnyMatch) Reads() Pieces {
	var pieces Pieces
	for _, m := range t {
		pieces = append(pieces, m.Reads()...)
	}
	return pieces
}

// Implies implements Test.
func (t AnyMatch) Implies(other Test) bool {
	o, ok := other.(AnyMatch)
	return ok && slices.EqualFunc(t, o, func(a, b Match) bool { return a.Field == b.Field && a.Chars.Equal(b.Chars) })
}

// NameMatch says that the name itself matches a pattern.
type NameMatch struct {
	// Names holds the name several times, each with other text in place of its unknown pieces. If all match, any such name does.
	Names   []Pieces
	Pattern string
}

// Reads implements Test.
func (t NameMatch) Reads() Pieces { return t.Names[0].Find(IsField) }

// Implies implements Test.
func (t NameMatch) Implies(other Test) bool {
	o, ok := other.(NameMatch)
	return ok && t.Pattern == o.Pattern && slices.EqualFunc(t.Names, o.Names, func(a, b Pieces) bool { return a.String() == b.String() })
}

// Distinct says that no name of one variant equals a name of another. Each side has its own conditions, so those of the Constraint are unused.
type Distinct struct {
	// First has no unknown piece. Second has at most one, at its end.
	First, Second Side
	// SameVariant says that both sides are one variant, whose items are compared with each other.
	SameVariant bool
}

// Side is a variant with its name. In a Distinct, its Pieces are only those in which the two names can differ.
type Side struct {
	Name *Name
	Variant
}

// Reads implements Test.
func (t Distinct) Reads() Pieces {
	return slices.Concat(t.First.Pieces, t.Second.Pieces).Find(ReadsField)
}

// Implies implements Test.
func (t Distinct) Implies(Test) bool { return false }
