package solve

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
)

// sum is the greatest length of a row in one resource: what is fixed or unseen, and a term for each part that admission sees.
type sum struct {
	fixed int
	terms []term
}

type term struct {
	piece       *piece
	least, most int
	size        func(scope) expr
}

// budget is a length limit on all or part of a name.
type budget struct {
	pieces row
	limit  int
	// part is empty for the whole name.
	part string
	sum
}

// room is what the terms may take together.
func (b budget) room() int { return b.limit - b.fixed }

// spare is what is left when every term is as short as it can be.
func (b budget) spare() int { return b.limit - b.least() }

func (s sum) least() int {
	total := s.fixed
	for _, t := range s.terms {
		total += t.least
	}
	return total
}

func (s sum) most() int {
	total := s.fixed
	for _, t := range s.terms {
		total = min(total+t.most, endless)
	}
	return total
}

// copies counts the terms that are the field itself.
func (s sum) copies(field *node) (count, least int) {
	for _, t := range s.terms {
		if t.piece.kind == fieldPiece && t.piece.field == field {
			count, least = count+1, t.least
		}
	}
	return count, least
}

// roomFor returns the greatest length that the field can have, with all else as short as it can be.
func (b budget) roomFor(field *node) int {
	count, least := b.copies(field)
	if count == 0 {
		return endless
	}
	return least + b.spare()/count
}

// sole returns the field that makes all the terms, if there is one.
func (s sum) sole() *node {
	if len(s.terms) == 0 {
		return nil
	}
	if count, _ := s.copies(s.terms[0].piece.field); count < len(s.terms) {
		return nil
	}
	return s.terms[0].piece.field
}

func (s sum) seen() row {
	r := make(row, len(s.terms))
	for i, t := range s.terms {
		r[i] = t.piece
	}
	return r
}

func (s sum) sizes(in scope) []expr {
	sizes := make([]expr, len(s.terms))
	for i, t := range s.terms {
		sizes[i] = t.size(in)
	}
	return sizes
}

// divideLength sets the budgets. A qualified name has one on each side of its "/".
func (p *plan) divideLength() {
	whole := budget{pieces: p.pieces, limit: p.name.wanted.most}
	slash := slices.IndexFunc(p.pieces, func(p *piece) bool { return p.kind == textPiece && strings.Contains(p.text, "/") })
	switch {
	case !p.name.qualified:
	case slash >= 0:
		before, after, _ := strings.Cut(p.pieces[slash].text, "/")
		p.budgets = []budget{
			{pieces: p.pieces[:slash].then(row{{text: before}}), limit: target.MaxPrefix, part: " before its '/'"},
			{pieces: row{{text: after}}.then(p.pieces[slash+1:]), limit: target.MaxWord, part: " after its '/'"},
		}
		if whole.limit > target.MaxPrefix+target.MaxWord {
			return
		}
	case !p.given.mayHold(p.pieces, "/"):
		whole.limit = min(whole.limit, target.MaxWord)
	default:
		p.languages[1] = language(qualifiedPattern)
	}
	if whole.limit < endless {
		p.budgets = append(p.budgets, whole)
	}
}

func (v values) sum(r row) sum {
	var s sum
	for _, p := range r {
		least, most := v.lengths(row{p})
		t := term{piece: p, least: least, most: most}
		switch {
		case len(row{p}.find(isSeen)) == 0, least == most && p.kind != fieldPiece:
			s.fixed = min(s.fixed+most, endless)
			continue
		case p.kind == fieldPiece:
			t.size = func(in scope) expr { return in.size(p.field) }
		case p.kind == ordinalPiece:
			t.size = func(in scope) expr { return in.lastOrdinalSize(p.field) }
		case keepsLength(p.filter):
			inner := v.sum(p.inner)
			s.fixed, s.terms = min(s.fixed+inner.fixed, endless), append(s.terms, inner.terms...)
			continue
		case isCut(p):
			inner, cut := v.sum(p.inner), number(p.filter.Length)
			if t.least = min(inner.least(), most); t.least == most {
				s.fixed += most
				continue
			}
			t.size = func(in scope) expr {
				sizes := inner.sizes(in)
				if inner.fixed > 0 {
					sizes = append(sizes, number(inner.fixed))
				}
				return ternary(compare(plus(sizes...), "<", cut), plus(sizes...), cut)
			}
		default:
			t.size = func(in scope) expr { return call("size", in.render(row{p}, in.longest)) }
		}
		s.terms = append(s.terms, t)
	}
	return s
}

// longest stands in for an open piece where only its length counts.
func (s scope) longest(p *piece) expr {
	if p.kind == ordinalPiece {
		// string(n) would do, but the server cannot bound its length.
		return quote(strings.Repeat("1", p.values.most)).call("substring", number(0), s.lastOrdinalSize(p.field))
	}
	return quote(p.values.longest())
}

// lengths returns bounds on the length of a row.
func (v values) lengths(r row) (least, most int) {
	for _, p := range r {
		var lo, hi int
		switch p.kind {
		case textPiece:
			lo = utf8.RuneCountInString(p.text)
			hi = lo
		case filterPiece:
			lo, hi = v.filteredLengths(p.filter, p.inner)
		default:
			lo, hi = v.of(p).least(), v.of(p).most
		}
		least, most = least+lo, min(most+hi, endless)
	}
	return least, most
}

func (v values) filteredLengths(f template.Filter, inner row) (least, most int) {
	least, most = v.lengths(inner)
	old, replacement := utf8.RuneCountInString(f.Old), utf8.RuneCountInString(f.New)
	switch {
	case f.Kind == template.Cut:
		return min(least, f.Length), min(most, f.Length)
	case f.Kind == template.Trim:
		least = 0
		for _, p := range inner {
			if p.kind == textPiece {
				least += utf8.RuneCountInString(f.Apply(p.text))
			} else if kept, _ := v.lengths(row{p}); !v.mayHold(row{p}, f.Chars) {
				least += kept
			}
		}
	case replacement < old:
		least = least * replacement / old
	case replacement > old:
		most = min(most/old*replacement+most%old, endless)
	}
	return least, most
}

// arithmetic shows how the room follows from the limit: "63 - 9 = 54".
func (b budget) arithmetic() (text string, result int) {
	if len(b.terms) == 0 {
		return fmt.Sprintf("%d of %d", b.fixed, b.limit), 0
	}
	if n := len(b.terms); b.sole() != nil && n > 1 {
		return fmt.Sprintf("(%d - %d) / %d = %d", b.limit, b.fixed, n, b.room()/n), b.room() / n
	}
	return subtraction(b.limit, b.fixed), b.room()
}

// subtraction leaves out what is zero.
func subtraction(limit int, taken ...int) string {
	text, rest := strconv.Itoa(limit), limit
	for _, n := range taken {
		if n > 0 {
			text, rest = fmt.Sprintf("%s - %d", text, n), rest-n
		}
	}
	if rest == limit {
		return text
	}
	return fmt.Sprintf("%s = %d", text, rest)
}

func (p *plan) tooLong(b budget) error {
	var parts []string
	for _, part := range b.pieces {
		switch s := p.viable.sum(row{part}); {
		case s.least() >= endless:
			parts = append(parts, fmt.Sprintf("any length for %s", part))
		case part.kind == textPiece && part.text != "":
			parts = append(parts, fmt.Sprintf("%d for %q", s.fixed, part.text))
		case len(s.terms) > 0:
			parts = append(parts, fmt.Sprintf("at least %d for %s", max(s.least(), 1), part))
		case s.fixed > 0:
			parts = append(parts, fmt.Sprintf("up to %d for %s", s.fixed, part))
		}
	}
	needs := fmt.Sprintf("can need %d characters", max(b.least(), b.fixed+min(len(b.terms), 1)))
	if b.least() >= endless {
		needs = "can have any length"
	}
	example := p.pieces.render(func(part *piece) string {
		if part.kind == openPiece {
			return part.values.longest()
		}
		return p.viable.of(part).nonEmpty().shortest()
	})
	ways := "Shorten the template"
	if len(p.pieces.find(func(p *piece) bool { return p.kind == openPiece })) > 0 {
		ways += ", bound its outside parts with max="
	}
	for _, t := range b.terms {
		if t.piece.kind == fieldPiece && t.least > 1 {
			ways += fmt.Sprintf(", let the field's own constraints admit a shorter %s", t.piece.field)
		}
	}
	why := ""
	if p.name.limiter.Why != "" {
		why = fmt.Sprintf("The limit is %d because %s.\n", b.limit, p.name.limiter.Why)
	}
	return &fault{
		impossibleName, fmt.Sprintf("%s %s%s, and the limit is %d", p.name.limited(), needs, b.part, b.limit),
		fmt.Sprintf("That is %s. For example: %q.\n%s", strings.Join(parts, " + "), example, why) +
			ways + ", let the generated function shorten the name with fit=hash, or say that the controller does with fit=external.",
	}
}

// lengthClause returns the clause for a budget that the fields can exceed.
func (p *plan) lengthClause(b budget) (clause, bool) {
	if b.most() <= b.limit {
		return clause{}, false
	}
	room := b.room()
	c := clause{name: p.name, variant: p.variant, reads: b.seen().find(isSeen), subject: "size " + b.seen().String(), most: room}
	because := fmt.Sprintf("%s is limited to %d%s", p.name.limited(), b.limit, b.part)
	test := func(in scope) expr { return compare(plus(b.sizes(in)...), "<=", number(room)) }

	switch field := b.sole(); {
	case field != nil:
		c.subject, c.most = "size "+b.terms[0].piece.String(), b.roomFor(field)
		c.message = fmt.Sprintf("%s must be at most %s", fieldInWords(field), characters(c.most))
		test = func(in scope) expr {
			if in.mayLack(field) && !field.isInteger() {
				return anyOf(not(in.has(field)), compare(call("size", in.ref(field)), "<=", number(c.most)))
			}
			return compare(in.size(field), "<=", number(c.most))
		}
	case len(b.terms) == 1 && b.terms[0].piece.kind == ordinalPiece:
		bound, largest := b.terms[0].piece.field, int(math.Pow10(room))
		c.message = fmt.Sprintf("%s must be at most %d", bound, largest)
		test = func(in scope) expr { return compare(in.value(bound), "<=", number(largest)) }
	default:
		c.message = fmt.Sprintf("%s must be at most %s", termsInWords(b.terms), characters(room))
	}
	c.message += p.circumstances() + ": " + because
	c.test = func(in scope) []literal { return []literal{in.literal(test(in), fieldsOf(c.reads)...)} }
	return c, true
}
