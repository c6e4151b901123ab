package limit

// Sum is the greatest length of some pieces in one resource.
type Sum struct {
	// Fixed is the length of the text, and of the unknown pieces at their longest.
	Fixed int
	// Terms has one entry for each piece whose length depends on the resource.
	Terms []Term
}

// Term is the length of one piece: a field, the digits of the last ordinal, or the result of a filter.
type Term struct {
	Piece    *Piece
	Min, Max int
	// Uncut is the length before the cut, if the piece is one.
	Uncut *Sum
}

// Min is the least that the sum can be.
func (s Sum) Min() int {
	total := s.Fixed
	for _, t := range s.Terms {
		total += t.Min
	}
	return total
}

// Max is the most that the sum can be.
func (s Sum) Max() int {
	total := s.Fixed
	for _, t := range s.Terms {
		total = min(total+t.Max, Unbounded)
	}
	return total
}

// TermPieces returns the piece of each term.
func (s Sum) TermPieces() Pieces {
	pieces := make(Pieces, len(s.Terms))
	for i, t := range s.Terms {
		pieces[i] = t.Piece
	}
	return pieces
}

// Occurrences counts the terms that are the field itself, and returns the least length of one.
func (s Sum) Occurrences(field *Field) (count, minLength int) {
	for _, t := range s.Terms {
		if IsField(t.Piece) && t.Piece.Field == field {
			count, minLength = count+1, t.Min
		}
	}
	return count, minLength
}

// OnlyField returns the field that makes all the terms, or nil.
func (s Sum) OnlyField() *Field {
	if len(s.Terms) == 0 {
		return nil
	}
	field := s.Terms[0].Piece.Field
	if count, _ := s.Occurrences(field); count < len(s.Terms) {
		return nil
	}
	return field
}

// Span says which part of a name a Budget limits. A qualified name has a limit on each side of its "/".
type Span int

// The spans.
const (
	WholeName Span = iota
	BeforeSlash
	AfterSlash
)

// Budget is a target's length limit on all or part of a name, and what takes it up.
type Budget struct {
	Pieces Pieces
	Limit  int
	Span   Span
	Sum
}

// Room is what the terms may take together.
func (b Budget) Room() int { return b.Limit - b.Fixed }

// RoomFor returns the greatest length that the field can have, with all else as short as it can be.
func (b Budget) RoomFor(field *Field) int {
	count, minLength := b.Occurrences(field)
	if count == 0 {
		return Unbounded
	}
	return minLength + (b.Limit-b.Min())/count
}

// IsCutToFit reports whether a cut keeps the name within the limit, whatever the fields hold.
func (b Budget) IsCutToFit() bool { return b.TermPieces().Any(IsCut) && b.Max() <= b.Limit }
