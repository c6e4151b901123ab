package emit

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/template"
)

func (s scope) text(field *limit.Field) celexpr.Expr {
	value := s.value(field)
	if !field.IsInteger() {
		return value
	}
	text := celexpr.Call("string", value)
	if !s.integersAsOnes {
		return text
	}
	// A format does not keep a stored number from being as long as any int64.
	ones := strings.Repeat("1", limit.Digits(math.MaxInt64))
	return celexpr.If(celexpr.Compare(value, "<", celexpr.Int(0)), celexpr.String("-"+ones), celexpr.String(ones)).
		Call("substring", celexpr.Int(0), celexpr.Call("size", text))
}

// render builds the text of some pieces, with the given text for each unknown one.
func (s scope) render(pieces limit.Pieces, unknown func(*limit.Piece) celexpr.Expr) celexpr.Expr {
	if len(pieces) == 0 {
		return celexpr.String("")
	}
	parts := make([]celexpr.Expr, len(pieces))
	for i, p := range pieces {
		switch p.Kind {
		case limit.TextPiece:
			parts[i] = celexpr.String(p.Text)
		case limit.FieldPiece:
			parts[i] = s.text(p.Field)
		case limit.FilterPiece:
			parts[i] = applyFilter(p.Filter, s.render(p.Inner, unknown))
		default:
			parts[i] = unknown(p)
		}
	}
	return celexpr.Plus(parts...)
}

// renderForMatch builds a name that is to be matched against a pattern or, without one, measured. The server takes string(n)
// to be of any length, so where the pattern and the filters treat all digits alike, an integer is replaced by as many ones.
func (s scope) renderForMatch(name limit.Pieces, pattern string) celexpr.Expr {
	filtersDigits := name.Any(func(p *limit.Piece) bool { return strings.ContainsAny(p.Filter.Old+p.Filter.Chars, "0123456789") })
	s.integersAsOnes = !filtersDigits && (pattern == "" || treatsDigitsAlike(limit.Language(pattern)))
	return s.render(name, s.longest)
}

func treatsDigitsAlike(chars *automata.DFA) bool {
	for state := range chars.States() {
		for digit := '0'; digit <= '9'; digit++ {
			if chars.Step(state, digit) != chars.Step(state, '1') {
				return false
			}
		}
	}
	return true
}

// applyFilter uses find for cut and trim: unlike substring, it names its operand once and cannot fail.
func applyFilter(f template.Filter, e celexpr.Expr) celexpr.Expr {
	switch f.Kind {
	case template.Lower:
		return e.Call("lowerAscii")
	case template.Replace:
		return e.Call("replace", celexpr.String(f.Old), celexpr.String(f.New))
	case template.Cut:
		// A regular expression repeats at most 1000 times.
		return e.Call("find", celexpr.String("(?s)^"+strings.Repeat(".{0,1000}", f.Length/1000)+fmt.Sprintf(".{0,%d}", f.Length%1000)))
	}
	kept := limit.Language("^[^" + strings.ReplaceAll(regexp.QuoteMeta(f.Chars), "-", `\-`) + "]$").Profile().Any.String()
	return e.Call("find", celexpr.String("(?s)"+kept+"(.*"+kept+")?"))
}

// sum adds up the greatest lengths that the terms have in this resource, and a constant.
func (s scope) sum(terms []limit.Term, constant int) celexpr.Expr {
	var sizes []celexpr.Expr
	for _, t := range terms {
		sizes = append(sizes, s.size(t))
	}
	if constant > 0 {
		sizes = append(sizes, celexpr.Int(constant))
	}
	return celexpr.Plus(sizes...)
}

func (s scope) size(t limit.Term) celexpr.Expr {
	switch p := t.Piece; {
	case limit.IsField(p) && !p.Field.IsInteger():
		return s.orZero(p.Field, celexpr.Call("size", s.ref(p.Field)), celexpr.Int(0))
	case limit.IsField(p):
		return celexpr.Call("size", s.text(p.Field))
	case p.Kind == limit.OrdinalPiece:
		return s.lastOrdinalSize(p)
	case t.Uncut != nil:
		uncut, cut := s.sum(t.Uncut.Terms, t.Uncut.Fixed), celexpr.Int(p.Filter.Length)
		return celexpr.If(celexpr.Compare(uncut, "<", cut), uncut, cut)
	}
	return celexpr.Call("size", s.renderForMatch(limit.Pieces{t.Piece}, ""))
}

// lastOrdinalSize is the number of digits of the largest ordinal.
func (s scope) lastOrdinalSize(ordinal *limit.Piece) celexpr.Expr {
	// The size counts only while there is an ordinal, which may show that the field is present.
	derived := s
	derived.Conditions = append(slices.Clip(s.Conditions), ordinal.HasOrdinals())
	bound, offset := derived.value(ordinal.Field), ordinal.Ordinal.LastOffset()
	size := celexpr.Call("size", celexpr.Call("string", shifted(bound, offset)))
	if offset > 0 && ordinal.Field.Maximum == nil {
		// The sum must not overflow.
		size = celexpr.If(celexpr.Compare(bound, "<", celexpr.Int(1e18)), size, celexpr.Int(limit.Digits(1e18)))
	}
	if slices.Contains(s.Conditions, ordinal.HasOrdinals()) {
		return size
	}
	return celexpr.If(s.holds(ordinal.HasOrdinals()), size, celexpr.Int(1))
}

// shifted adds a constant to an integer.
func shifted(e celexpr.Expr, by int) celexpr.Expr {
	switch {
	case by > 0:
		return celexpr.Plus(e, celexpr.Int(by))
	case by < 0:
		return celexpr.Expr{Text: fmt.Sprintf("%s - %d", e.At(celexpr.Sum), -by), Precedence: celexpr.Sum}
	}
	return e
}

// longest stands in for an unknown piece where only its length counts.
func (s scope) longest(p *limit.Piece) celexpr.Expr {
	if p.Kind == limit.OrdinalPiece {
		// string(n) would do, but the server cannot bound its length.
		return celexpr.String(strings.Repeat("1", p.Values.MaxLength)).Call("substring", celexpr.Int(0), s.lastOrdinalSize(p))
	}
	return celexpr.String(p.Values.Longest())
}
