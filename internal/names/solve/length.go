package solve

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/names/wording"
)

// divideLength sets the budgets. A qualified name has one on each side of its "/".
func (p *plan) divideLength() {
	whole := limit.Budget{Pieces: p.Pieces, Limit: p.name.Accepted.MaxLength}
	slash := slices.IndexFunc(p.Pieces, func(p *limit.Piece) bool { return p.Kind == limit.TextPiece && strings.Contains(p.Text, "/") })
	_, longest := p.given.lengths(p.Pieces)
	switch {
	case !p.name.qualified:
	case slash >= 0:
		before, after, _ := strings.Cut(p.Pieces[slash].Text, "/")
		p.budgets = []limit.Budget{
			{Pieces: p.Pieces[:slash].Then(limit.Pieces{{Text: before}}), Limit: target.MaxPrefix, Span: limit.BeforeSlash},
			{Pieces: limit.Pieces{{Text: after}}.Then(p.Pieces[slash+1:]), Limit: target.MaxWord, Span: limit.AfterSlash},
		}
		if whole.Limit > target.MaxPrefix+target.MaxWord {
			return
		}
	case !p.given.mayHold(p.Pieces, "/") || longest <= target.MaxWord:
		whole.Limit = min(whole.Limit, target.MaxWord)
	default:
		p.languages[1] = limit.Language(limit.QualifiedPattern)
	}
	if whole.Limit < limit.Unbounded {
		p.budgets = append(p.budgets, whole)
	}
}

// sum splits the length of some pieces into what is fixed and what depends on the resource.
func (v values) sum(pieces limit.Pieces) limit.Sum {
	var s limit.Sum
	addFixed := func(length int) { s.Fixed = min(s.Fixed+length, limit.Unbounded) }
	for _, p := range pieces {
		term := limit.Term{Piece: p}
		term.Min, term.Max = v.lengths(limit.Pieces{p})
		if limit.IsCut(p) {
			term.Uncut = new(v.sum(p.Inner))
			term.Min = max(term.Min, min(term.Uncut.Min(), term.Max))
		}
		// A field stays a term so that explanations name it, unless no rule could measure it.
		isTerm := limit.IsField(p) && (p.Field.IsInteger() || condition.IsText(p.Field.Props))
		switch {
		case !limit.Pieces{p}.Any(limit.ReadsField), term.Min == term.Max && !isTerm:
			addFixed(term.Max)
		case p.Kind == limit.FilterPiece && keepsLength(p.Filter):
			inner := v.sum(p.Inner)
			addFixed(inner.Fixed)
			s.Terms = append(s.Terms, inner.Terms...)
		default:
			s.Terms = append(s.Terms, term)
		}
	}
	return s
}

func keepsLength(f template.Filter) bool {
	return f.Kind == template.Lower || f.Kind == template.Replace && utf8.RuneCountInString(f.Old) == utf8.RuneCountInString(f.New)
}

// lengths returns bounds on the length of some pieces.
func (v values) lengths(pieces limit.Pieces) (least, most int) {
	for _, p := range pieces {
		var lo, hi int
		switch p.Kind {
		case limit.TextPiece:
			lo = utf8.RuneCountInString(p.Text)
			hi = lo
		case limit.FilterPiece:
			lo, hi = v.filteredLengths(p.Filter, p.Inner)
		default:
			lo, hi = v.of(p).MinLength(), v.of(p).MaxLength
		}
		least, most = least+lo, min(most+hi, limit.Unbounded)
	}
	return least, most
}

func (v values) filteredLengths(f template.Filter, inner limit.Pieces) (least, most int) {
	least, most = v.lengths(inner)
	old, replacement := utf8.RuneCountInString(f.Old), utf8.RuneCountInString(f.New)
	switch {
	case f.Kind == template.Cut:
		return min(least, f.Length), min(most, f.Length)
	case f.Kind == template.Trim:
		least = 0
		for _, p := range inner {
			if p.Kind == limit.TextPiece {
				least += utf8.RuneCountInString(f.Apply(p.Text))
			} else if kept, _ := v.lengths(limit.Pieces{p}); !v.mayHold(limit.Pieces{p}, f.Chars) {
				least += kept
			}
		}
	case replacement < old:
		least = least * replacement / old
	case replacement > old:
		most = min(most/old*replacement+most%old, limit.Unbounded)
	}
	return least, most
}

// lengthTest returns the test for a budget that the fields can exceed.
func lengthTest(b limit.Budget) limit.MaxLength {
	if field := b.OnlyField(); field != nil {
		return limit.MaxLength{Terms: b.Terms[:1], Max: b.RoomFor(field), Budget: b}
	}
	return limit.MaxLength{Terms: b.Terms, Max: b.Room(), Budget: b}
}

func (p *plan) tooLong(b limit.Budget) error {
	var parts []string
	for _, part := range b.Pieces {
		switch s := p.viable.sum(limit.Pieces{part}); {
		case s.Min() >= limit.Unbounded:
			parts = append(parts, fmt.Sprintf("any length for %s", part))
		case part.Kind == limit.TextPiece && part.Text != "":
			parts = append(parts, fmt.Sprintf("%d for %q", s.Fixed, part.Text))
		case len(s.Terms) > 0:
			parts = append(parts, fmt.Sprintf("at least %d for %s", max(s.Min(), 1), part))
		case s.Fixed > 0:
			parts = append(parts, fmt.Sprintf("up to %d for %s", s.Fixed, part))
		}
	}
	needs := fmt.Sprintf("can need %d characters", max(b.Min(), b.Fixed+min(len(b.Terms), 1)))
	if b.Min() >= limit.Unbounded {
		needs = "can have any length"
	}
	example := p.Pieces.Render(func(part *limit.Piece) string {
		if part.Kind == limit.UnknownPiece {
			return part.Values.Longest()
		}
		return p.viable.of(part).NonEmpty().Shortest()
	})
	ways := "Shorten the template"
	if p.Pieces.Any(func(p *limit.Piece) bool { return p.Kind == limit.UnknownPiece }) {
		ways += ", bound its outside parts with max="
	}
	if !p.name.Enforce.InPolicy() && p.name.Template.ReadsNamespace() {
		ways += ", let an admission policy read the real namespace with enforce=policy"
	}
	for _, t := range b.Terms {
		if t.Piece.Kind == limit.FieldPiece && t.Min > 1 {
			ways += fmt.Sprintf(", let the field's own constraints admit a shorter %s", t.Piece.Field)
		}
	}
	why := ""
	if p.name.Tightest.Why != "" {
		why = fmt.Sprintf("The limit is %d because %s.\n", b.Limit, p.name.Tightest.Why)
	}
	return noValidName(&problem{
		ImpossibleName, fmt.Sprintf("%s %s%s, and the limit is %d", wording.TightestChild(p.name.Name), needs, wording.Span(b.Span), b.Limit),
		fmt.Sprintf("That is %s. For example: %q.\n%s", strings.Join(parts, " + "), example, why) +
			ways + ", let the generated function shorten the name with fit=hash, or say that the controller does with fit=external.",
	})
}
