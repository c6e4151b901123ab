package limit

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/names/template"
)

// PieceKind says where the text of a Piece comes from.
type PieceKind int

// The kinds of piece.
const (
	// TextPiece is fixed text.
	TextPiece PieceKind = iota
	// UnknownPiece is any of its values. Admission cannot see which, so it counts at its worst.
	UnknownPiece
	// FieldPiece is the value of a field.
	FieldPiece
	// OrdinalPiece is any of a run of numbers whose count depends on a field.
	OrdinalPiece
	// FilterPiece is other pieces after one filter.
	FilterPiece
)

// Piece is one part of a variant.
type Piece struct {
	Kind PieceKind
	// Text is the text of a TextPiece, and how the template writes an UnknownPiece.
	Text string
	// Part belongs to an UnknownPiece.
	Part template.Part
	// Values belongs to an UnknownPiece or OrdinalPiece.
	Values Domain
	// Field belongs to a FieldPiece or OrdinalPiece.
	Field *Field
	// Ordinal belongs to an OrdinalPiece.
	Ordinal template.Ordinal
	// Filter and Inner belong to a FilterPiece.
	Filter template.Filter
	Inner  Pieces
}

// IsField reports whether the piece is the value of a field.
func IsField(p *Piece) bool { return p.Kind == FieldPiece }

// ReadsField reports whether the piece is the value of a field, or an ordinal that a field bounds.
func ReadsField(p *Piece) bool { return p.Field != nil }

// IsUnknown reports whether the piece can have several values in one resource.
func IsUnknown(p *Piece) bool { return p.Kind == UnknownPiece || p.Kind == OrdinalPiece }

// IsCut reports whether the piece is a cut filter.
func IsCut(p *Piece) bool { return p.Kind == FilterPiece && p.Filter.Kind == template.Cut }

// HasOrdinals returns the condition under which an OrdinalPiece has any number.
func (p *Piece) HasOrdinals() Condition {
	return Condition{Kind: Positive, Field: p.Field, Offset: p.Ordinal.Offset}
}

// String returns the piece in template syntax. It is equal for pieces that mean the same.
func (p *Piece) String() string {
	switch p.Kind {
	case FieldPiece:
		return "{" + p.Field.Path.String() + "}"
	case OrdinalPiece:
		return template.Template{p.Ordinal}.String()
	case FilterPiece:
		return fmt.Sprintf("{(%s) | %s}", p.Inner, p.Filter)
	}
	return p.Text
}

// Pieces stands for the concatenation of its pieces.
type Pieces []*Piece

func (ps Pieces) String() string {
	var b strings.Builder
	for _, p := range ps {
		b.WriteString(p.String())
	}
	return b.String()
}

// Then returns the concatenation of two sequences, with neighbouring text as one piece.
func (ps Pieces) Then(next Pieces) Pieces {
	last := len(ps) - 1
	if last >= 0 && len(next) > 0 && ps[last].Kind == TextPiece && next[0].Kind == TextPiece {
		return slices.Concat(ps[:last], Pieces{{Text: ps[last].Text + next[0].Text}}, next[1:])
	}
	return slices.Concat(ps, next)
}

// Find returns the pieces, at any depth and from left to right, that pass the test.
func (ps Pieces) Find(test func(*Piece) bool) Pieces {
	var found Pieces
	for _, p := range ps {
		found = append(found, p.Inner.Find(test)...)
		if test(p) {
			found = append(found, p)
		}
	}
	return found
}

// Any reports whether a piece at any depth passes the test.
func (ps Pieces) Any(test func(*Piece) bool) bool { return len(ps.Find(test)) > 0 }

// Fields returns the distinct fields that the pieces read.
func (ps Pieces) Fields() []*Field { return FieldsOf(ps.Find(ReadsField)) }

// Filtered returns the pieces after a filter. It applies the filter at once to text, and to each piece apart where that is the same.
func (ps Pieces) Filtered(f template.Filter) Pieces {
	runeWise := f.Kind == template.Lower || f.Kind == template.Replace && utf8.RuneCountInString(f.Old) == 1
	switch {
	case len(ps) == 1 && ps[0].Kind == TextPiece:
		return Pieces{{Text: f.Apply(ps[0].Text)}}
	case len(ps) > 1 && runeWise:
		var out Pieces
		for _, p := range ps {
			out = out.Then(Pieces{p}.Filtered(f))
		}
		return out
	}
	return Pieces{{Kind: FilterPiece, Filter: f, Inner: ps}}
}

// Render returns the name for the given values of the fields and unknown pieces.
func (ps Pieces) Render(value func(*Piece) string) string {
	var b strings.Builder
	for _, p := range ps {
		switch p.Kind {
		case TextPiece:
			b.WriteString(p.Text)
		case FilterPiece:
			b.WriteString(p.Filter.Apply(p.Inner.Render(value)))
		default:
			b.WriteString(value(p))
		}
	}
	return b.String()
}
