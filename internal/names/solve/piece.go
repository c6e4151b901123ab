package solve

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/template"
)

type pieceKind int

const (
	// textPiece is fixed text.
	textPiece pieceKind = iota
	// openPiece is any of its values: admission does not see which.
	openPiece
	// fieldPiece is the value of a field.
	fieldPiece
	// ordinalPiece is any number below a field's value.
	ordinalPiece
	// filterPiece is other pieces after one filter.
	filterPiece
)

// piece is one part of a variant.
type piece struct {
	kind pieceKind
	// text is the text of a textPiece, and how the template writes an openPiece.
	text string
	// values belongs to an openPiece or ordinalPiece.
	values domain
	field  *node
	filter template.Filter
	inner  row
}

// row is the concatenation of its pieces.
type row []*piece

func (p *piece) isOpen() bool { return p.kind == openPiece || p.kind == ordinalPiece }

// String is equal for pieces that mean the same.
func (p *piece) String() string {
	switch p.kind {
	case fieldPiece:
		return "{" + p.field.path.String() + "}"
	case ordinalPiece:
		return "{ordinal " + p.field.path.String() + "}"
	case filterPiece:
		return fmt.Sprintf("{(%s) | %s}", p.inner, p.filter)
	}
	return p.text
}

func (r row) String() string {
	var b strings.Builder
	for _, p := range r {
		b.WriteString(p.String())
	}
	return b.String()
}

// then returns the concatenation of two rows, with neighbouring text as one piece.
func (r row) then(next row) row {
	if len(r) > 0 && len(next) > 0 && r[len(r)-1].kind == textPiece && next[0].kind == textPiece {
		return slices.Concat(r[:len(r)-1], row{{text: r[len(r)-1].text + next[0].text}}, next[1:])
	}
	return slices.Concat(r, next)
}

// find returns the pieces, at any depth and from left to right, that pass the test.
func (r row) find(test func(*piece) bool) []*piece {
	var found []*piece
	for _, p := range r {
		if found = append(found, p.inner.find(test)...); test(p) {
			found = append(found, p)
		}
	}
	return found
}

func isField(p *piece) bool { return p.kind == fieldPiece }

func isSeen(p *piece) bool { return p.field != nil }

func isVariable(p *piece) bool { return p.kind == fieldPiece || p.isOpen() }

func isCut(p *piece) bool { return p.kind == filterPiece && p.filter.Kind == template.Cut }

// fieldsOf returns the distinct fields of the pieces.
func fieldsOf(pieces []*piece) []*node {
	var fields []*node
	for _, p := range pieces {
		if !slices.Contains(fields, p.field) {
			fields = append(fields, p.field)
		}
	}
	return fields
}

// rewrite replaces each filter, innermost first.
func (r row) rewrite(replace func(template.Filter, row) row) row {
	var out row
	for _, p := range r {
		if p.kind == filterPiece {
			out = out.then(replace(p.filter, p.inner.rewrite(replace)))
		} else {
			out = out.then(row{p})
		}
	}
	return out
}

// filtered returns the row after the filter, applied at once to text, and to each piece apart where that is the same.
func filtered(f template.Filter, r row) row {
	switch {
	case len(r) == 1 && r[0].kind == textPiece:
		return row{{text: f.Apply(r[0].text)}}
	case len(r) > 1 && isRuneWise(f):
		var out row
		for _, p := range r {
			out = out.then(filtered(f, row{p}))
		}
		return out
	}
	return row{{kind: filterPiece, filter: f, inner: r}}
}

func isRuneWise(f template.Filter) bool {
	return f.Kind == template.Lower || f.Kind == template.Replace && utf8.RuneCountInString(f.Old) == 1
}

func keepsLength(f template.Filter) bool {
	return f.Kind == template.Lower || f.Kind == template.Replace && utf8.RuneCountInString(f.Old) == utf8.RuneCountInString(f.New)
}

// render returns the name for the given values of the fields and open pieces.
func (r row) render(value func(*piece) string) string {
	var b strings.Builder
	for _, p := range r {
		switch p.kind {
		case textPiece:
			b.WriteString(p.text)
		case filterPiece:
			b.WriteString(p.filter.Apply(p.inner.render(value)))
		default:
			b.WriteString(value(p))
		}
	}
	return b.String()
}

// values says what each field of a variant can hold.
type values map[*node]domain

func (v values) of(p *piece) domain {
	if p.kind == fieldPiece {
		return v[p.field]
	}
	return p.values
}

// mayHold reports whether any of the runes can occur in the row. It errs towards yes.
func (v values) mayHold(r row, runes string) bool {
	holders := r.find(func(p *piece) bool {
		switch {
		case p.kind == textPiece:
			return strings.ContainsAny(p.text, runes)
		case p.kind != filterPiece:
			return strings.ContainsFunc(runes, v.of(p).chars.Profile().Any.Has)
		case p.filter.Kind == template.Lower:
			return strings.ContainsFunc(runes, automata.CharSet{{Lo: 'a', Hi: 'z'}}.Has)
		}
		return strings.ContainsAny(p.filter.New, runes)
	})
	return len(holders) > 0
}

const upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// simplify drops the filters that change none of these values, and the cuts that only a name over the limit would reach.
func (v values) simplify(r row, limit int) row {
	r = r.rewrite(func(f template.Filter, inner row) row {
		_, most := v.lengths(inner)
		first, _ := utf8.DecodeRuneInString(f.Old)
		changes := map[template.FilterKind]string{template.Lower: upperCase, template.Replace: string(first), template.Trim: f.Chars}
		if f.Kind == template.Cut && most <= f.Length || f.Kind != template.Cut && !v.mayHold(inner, changes[f.Kind]) {
			return inner
		}
		return filtered(f, inner)
	})
	var out row
	for i, p := range r {
		if others, _ := v.lengths(slices.Concat(r[:i], r[i+1:])); isCut(p) && others+p.filter.Length > limit {
			out = out.then(p.inner)
		} else {
			out = out.then(row{p})
		}
	}
	return out
}
