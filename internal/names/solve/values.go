package solve

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/template"
)

// values says what each field of a variant can hold.
type values map[*limit.Field]limit.Domain

// valuesOf returns what the controller can read from the variant's fields, given what each admits.
func valuesOf(v limit.Variant, admitted func(*limit.Field) limit.Domain) values {
	all := values{}
	for _, field := range limit.FieldsOf(v.Pieces.Find(limit.IsField)) {
		all[field] = readable(v, field, admitted(field))
	}
	return all
}

func authored(field *limit.Field) limit.Domain { return field.Authored }

func admittedNow(field *limit.Field) limit.Domain { return field.Admitted }

// readable returns what the controller can read from a field that admits d, while the variant is derived.
// An absent field reads as its zero value.
func readable(v limit.Variant, field *limit.Field, d limit.Domain) limit.Domain {
	zero := limit.Words("")
	if field.IsInteger() {
		zero = limit.Words("0")
	}
	switch {
	case v.Has(limit.Unset, field):
		return zero
	case v.Has(limit.Set, field):
		return d.NonEmpty()
	case v.MayLack(field):
		return d.Or(zero)
	}
	return d
}

func (v values) chars(p *limit.Piece) *automata.DFA { return v.of(p).Chars }

func (v values) of(p *limit.Piece) limit.Domain {
	if p.Kind == limit.FieldPiece {
		return v[p.Field]
	}
	return p.Values
}

// mayHold reports whether any of the runes can occur in the pieces. It errs towards yes.
func (v values) mayHold(pieces limit.Pieces, runes string) bool {
	return pieces.Any(func(p *limit.Piece) bool {
		switch {
		case p.Kind == limit.TextPiece:
			return strings.ContainsAny(p.Text, runes)
		case p.Kind != limit.FilterPiece:
			return strings.ContainsFunc(runes, v.of(p).Chars.Profile().Any.Has)
		case p.Filter.Kind == template.Lower:
			return strings.ContainsFunc(runes, automata.CharSet{{Lo: 'a', Hi: 'z'}}.Has)
		}
		return strings.ContainsAny(p.Filter.New, runes)
	})
}

const upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// simplify drops the filters that change none of these values, and the cuts that only a name over the limit would reach.
func (v values) simplify(pieces limit.Pieces, maxLength int) limit.Pieces {
	pieces = rewriteFilters(pieces, func(f template.Filter, inner limit.Pieces) limit.Pieces {
		_, most := v.lengths(inner)
		first, _ := utf8.DecodeRuneInString(f.Old)
		changes := map[template.FilterKind]string{template.Lower: upperCase, template.Replace: string(first), template.Trim: f.Chars}
		if f.Kind == template.Cut && most <= f.Length || f.Kind != template.Cut && !v.mayHold(inner, changes[f.Kind]) {
			return inner
		}
		return inner.Filtered(f)
	})
	var out limit.Pieces
	for i, p := range pieces {
		if others, _ := v.lengths(slices.Concat(pieces[:i], pieces[i+1:])); limit.IsCut(p) && others+p.Filter.Length > maxLength {
			out = out.Then(p.Inner)
		} else {
			out = out.Then(limit.Pieces{p})
		}
	}
	return out
}

// rewriteFilters replaces each filter, innermost first.
func rewriteFilters(pieces limit.Pieces, replace func(template.Filter, limit.Pieces) limit.Pieces) limit.Pieces {
	var out limit.Pieces
	for _, p := range pieces {
		if p.Kind == limit.FilterPiece {
			out = out.Then(replace(p.Filter, rewriteFilters(p.Inner, replace)))
		} else {
			out = out.Then(limit.Pieces{p})
		}
	}
	return out
}
