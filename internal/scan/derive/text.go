package derive

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/names/template"
)

// A text is a string, as a sequence of parts. Texts are never changed once made.
type text struct {
	parts []part
	// key is equal for texts with equal parts.
	key string
	// shortened is set when the code cuts the string down if it is too long, in a way that parts do not show.
	shortened bool
	// repairer is a function that a part went through unchanged, and that changes other values beyond following.
	repairer string
	// gap is set when one of the parts was a variable that some branch leaves empty.
	gap bool
	// origin is where the string was last put together.
	origin token.Pos
	// site is where it was put to use as a name.
	site *site
}

type partKind int

const (
	literalPart partKind = iota
	symbolPart
	// orPart is the symbol, or inner while that is not set.
	orPart
	// groupPart is inner, to be filtered as a whole.
	groupPart
	// ordinalPart counts up to the symbol, or without one to size.
	ordinalPart
	booleanPart
	randomPart
	hashPart
	digitsPart
)

type part struct {
	kind    partKind
	literal string
	symbol  *symbol
	inner   *text
	size    int
	filters []template.Filter
}

func (p part) isPlain() bool { return p.kind == symbolPart && len(p.filters) == 0 }

func newText(parts ...part) *text {
	t := &text{}
	for _, p := range parts {
		switch last := len(t.parts) - 1; {
		case p.kind == literalPart && p.literal == "":
		case p.kind == literalPart && last >= 0 && t.parts[last].kind == literalPart:
			t.parts[last].literal += p.literal
		default:
			t.parts = append(t.parts, p)
		}
	}
	if s, ok := t.constant(); ok {
		t.key = s
		return t
	}
	var key strings.Builder
	for _, p := range t.parts {
		if p.kind == literalPart {
			key.WriteString(p.literal)
			continue
		}
		fmt.Fprintf(&key, "\x00%d %p %d %v", p.kind, p.symbol, p.size, p.filters)
		if p.inner != nil {
			key.WriteString(p.inner.key)
		}
		key.WriteByte(1)
	}
	t.key = key.String()
	return t
}

func constText(s string) *text { return newText(part{literal: s}) }

func (t *text) constant() (string, bool) {
	switch {
	case len(t.parts) == 0:
		return "", true
	case len(t.parts) == 1 && t.parts[0].kind == literalPart:
		return t.parts[0].literal, true
	}
	return "", false
}

func constString(v value) (string, bool) {
	if t, ok := sole[*text](v); ok {
		return t.constant()
	}
	return "", false
}

// withParts returns a text of other parts that keeps what is known of t's history.
func (t *text) withParts(parts ...part) *text {
	u := newText(parts...)
	u.shortened, u.repairer, u.gap, u.origin = t.shortened, t.repairer, t.gap, t.origin
	return u
}

// symbols returns the unknown values in t, in order.
func (t *text) symbols() []*symbol {
	var all []*symbol
	for _, p := range t.parts {
		if p.symbol != nil {
			all = append(all, p.symbol)
		}
		if p.inner != nil {
			all = append(all, p.inner.symbols()...)
		}
	}
	return all
}

// firstLost returns the first part that keeps t from being written as a template, or nil.
func (t *text) firstLost() *symbol {
	for _, s := range t.symbols() {
		if s.isLost() {
			return s
		}
	}
	return nil
}

func orElse(field, fallback *text) *text {
	t := *field
	if len(fallback.parts) > 0 && fallback.key != field.key {
		t = *fallback.withParts(part{kind: orPart, symbol: field.parts[0].symbol, inner: fallback})
	}
	t.site = mergeSites(field.site, fallback.site)
	return &t
}

// asText returns how t is printed by %v.
func (m *machine) asText(t term) *text {
	switch t := unbox(t).(type) {
	case *text:
		return t
	case number:
		return constText(strconv.FormatInt(int64(t), 10))
	case boolean:
		return constText(strconv.FormatBool(bool(t)))
	case cursor:
		return m.asText(m.counter())
	case literal:
		return newText(part{kind: booleanPart})
	case length:
		return m.asText(m.outside(intType, "count"))
	case *symbol:
		if t.text == nil {
			t.text = m.textOfSymbol(t)
		}
		return t.text
	}
	return m.lostText(Reason{Cause: UnprintableValue})
}

func (m *machine) textOfSymbol(s *symbol) *text {
	switch {
	case s.printed != nil:
		return newText(*s.printed)
	case isBasic(s.typ, types.IsBoolean):
		return newText(part{kind: booleanPart})
	case s.kind != nil && !isString(s.typ) && !isInteger(s.typ):
		return m.lostText(UnprintableField.About(s.path.String()))
	}
	return newText(part{kind: symbolPart, symbol: s})
}

func (m *machine) lostText(why Reason) *text { return m.asText(m.lost(stringType, why)) }

// eachText applies do to every option of a string.
func (m *machine) eachText(v value, do func(*text) *text) value {
	return m.each(v, func(t term) value { return only(do(m.asText(t))) })
}

// maxTextSize is far beyond any name. It stops scripts and configuration files from being assembled.
const maxTextSize = 1024

// concat joins strings, in every combination of options that can occur.
func (m *machine) concat(values ...value) value {
	out := only(constText(""))
	for _, v := range values {
		out = m.each(out, func(left term) value {
			return m.eachText(v, func(b *text) *text {
				a := m.asText(left)
				if len(a.key)+len(b.key) > maxTextSize {
					return m.lostText(Reason{Cause: TooLong})
				}
				t := newText(slices.Concat(a.parts, b.parts)...)
				t.shortened, t.repairer = a.shortened || b.shortened, cmp.Or(a.repairer, b.repairer)
				t.gap = a.gap || b.gap || len(v) > 1 && len(b.parts) == 0
				t.origin = m.here()
				return t
			})
		})
	}
	return out
}
