package interp

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/loss"
)

// A Text is a string, as a sequence of parts. Texts are never changed once made.
type Text struct {
	Parts []Part
	// Key is equal for texts with equal parts.
	Key string
	// Shortened is set when the code cuts the string down if it is too long, in a way that parts do not show.
	Shortened bool
	// Repairer is a function that a part went through unchanged, and that changes other values beyond following.
	Repairer string
	// Gap is set when one of the parts was a variable that some branch leaves empty.
	Gap bool
	// Origin is where the string was last put together.
	Origin *Origin
	// Site is where it was put to use as a name.
	Site *Site
}

type PartKind int

const (
	LiteralPart PartKind = iota
	SymbolPart
	// OrPart is the symbol, or inner while that is not set.
	OrPart
	// GroupPart is inner, to be filtered as a whole.
	GroupPart
	// OrdinalPart counts from first to below size, plus the symbol if it has one.
	OrdinalPart
	BooleanPart
	RandomPart
	HashPart
	DigitsPart
)

type Part struct {
	Kind        PartKind
	Literal     string
	Symbol      *Symbol
	Inner       *Text
	Size, First int
	Filters     []template.Filter
}

func (p Part) isPlain() bool { return p.Kind == SymbolPart && len(p.Filters) == 0 }

func NewText(parts ...Part) *Text {
	t := &Text{}
	for _, p := range parts {
		switch last := len(t.Parts) - 1; {
		case p.Kind == LiteralPart && p.Literal == "":
		case p.Kind == LiteralPart && last >= 0 && t.Parts[last].Kind == LiteralPart:
			t.Parts[last].Literal += p.Literal
		default:
			t.Parts = append(t.Parts, p)
		}
	}
	if s, ok := t.Constant(); ok {
		t.Key = s
		return t
	}
	var key strings.Builder
	for _, p := range t.Parts {
		if p.Kind == LiteralPart {
			key.WriteString(p.Literal)
			continue
		}
		fmt.Fprintf(&key, "\x00%d %p %d %d %v", p.Kind, p.Symbol, p.Size, p.First, p.Filters)
		if p.Inner != nil {
			key.WriteString(p.Inner.Key)
		}
		key.WriteByte(1)
	}
	t.Key = key.String()
	return t
}

func ConstText(s string) *Text { return NewText(Part{Literal: s}) }

func (t *Text) Constant() (string, bool) {
	switch {
	case len(t.Parts) == 0:
		return "", true
	case len(t.Parts) == 1 && t.Parts[0].Kind == LiteralPart:
		return t.Parts[0].Literal, true
	}
	return "", false
}

func ConstString(v Value) (string, bool) {
	if t, ok := Sole[*Text](v); ok {
		return t.Constant()
	}
	return "", false
}

// WithParts returns a text of other parts that keeps what is known of t's history.
func (t *Text) WithParts(parts ...Part) *Text {
	u := NewText(parts...)
	u.Shortened, u.Repairer, u.Gap, u.Origin = t.Shortened, t.Repairer, t.Gap, t.Origin
	return u
}

// Symbols returns the unknown values in t, in order.
func (t *Text) Symbols() []*Symbol {
	var all []*Symbol
	for _, p := range t.Parts {
		if p.Symbol != nil {
			all = append(all, p.Symbol)
		}
		if p.Inner != nil {
			all = append(all, p.Inner.Symbols()...)
		}
	}
	return all
}

// FirstLost returns the first part that keeps t from being written as a template, or nil.
func (t *Text) FirstLost() *Symbol {
	for _, s := range t.Symbols() {
		if s.IsLost() {
			return s
		}
	}
	return nil
}

// AsText returns how t is printed by %v.
func (m *Machine) AsText(t Term) *Text {
	switch t := Unbox(t).(type) {
	case *Text:
		return t
	case Number:
		return ConstText(strconv.FormatInt(int64(t), 10))
	case boolean:
		return ConstText(strconv.FormatBool(bool(t)))
	case cursor:
		return m.AsText(m.Counter())
	case Literal:
		return NewText(Part{Kind: BooleanPart})
	case Length:
		return m.AsText(m.Outside(gotypes.IntType, "count"))
	case *Symbol:
		if t.text == nil {
			t.text = m.textOfSymbol(t)
		}
		return t.text
	}
	return m.LostText(loss.Reason{Cause: loss.UnprintableValue})
}

func (m *Machine) textOfSymbol(s *Symbol) *Text {
	switch {
	case s.Printed != nil:
		return NewText(*s.Printed)
	case gotypes.IsBasic(s.Typ, types.IsBoolean):
		return NewText(Part{Kind: BooleanPart})
	case s.Kind != nil && !gotypes.IsString(s.Typ) && !gotypes.IsInteger(s.Typ):
		return m.LostText(loss.UnprintableField.About(s.Path.String()))
	}
	return NewText(Part{Kind: SymbolPart, Symbol: s})
}

func (m *Machine) LostText(why loss.Reason) *Text { return m.AsText(m.lost(gotypes.StringType, why)) }

// EachText applies do to every option of a string.
func (m *Machine) EachText(v Value, do func(*Text) *Text) Value {
	return m.Each(v, func(t Term) Value { return Only(do(m.AsText(t))) })
}

// maxTextSize is far beyond any name. It stops scripts and configuration files from being assembled.
const maxTextSize = 1024

// Concat joins strings, in every combination of options that can occur.
func (m *Machine) Concat(values ...Value) Value {
	out := Only(ConstText(""))
	for _, v := range values {
		out = m.Each(out, func(left Term) Value {
			return m.EachText(v, func(b *Text) *Text {
				a := m.AsText(left)
				if len(a.Key)+len(b.Key) > maxTextSize {
					return m.LostText(loss.Reason{Cause: loss.TooLong})
				}
				t := NewText(slices.Concat(a.Parts, b.Parts)...)
				t.Shortened, t.Repairer = a.Shortened || b.Shortened, cmp.Or(a.Repairer, b.Repairer)
				t.Gap = a.Gap || b.Gap || len(v) > 1 && len(b.Parts) == 0
				t.Origin = &Origin{m.Here(), t.Parts, [2]*Origin{a.Origin, b.Origin}}
				return t
			})
		})
	}
	return out
}

func (t *Text) AsShortened() *Text {
	u := *t
	u.Shortened = true
	return &u
}

// SoleField returns the string field of a resource that t is, unchanged.
func SoleField(t Term) *Symbol {
	s, _ := t.(*Symbol)
	if x, ok := t.(*Text); ok && len(x.Parts) == 1 && x.Parts[0].isPlain() {
		s = x.Parts[0].Symbol
	}
	if s == nil || s.Kind == nil || !gotypes.IsString(s.Typ) {
		return nil
	}
	return s
}
