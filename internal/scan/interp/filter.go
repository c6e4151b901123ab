package interp

import (
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/loss"
)

func (p Part) with(f template.Filter) Part {
	// Nested helpers often clean a string twice. The second time only counts if something has undone the first.
	undoes := func(later template.Filter) bool {
		switch f.Kind {
		case template.Lower, template.Replace:
			return f.Apply(later.New) != later.New
		case template.Cut:
			return later.Kind == template.Replace
		}
		return later != f
	}
	if i := slices.Index(p.Filters, f); i < 0 || slices.ContainsFunc(p.Filters[i:], undoes) {
		p.Filters = append(slices.Clone(p.Filters), f)
	}
	return p
}

// perPart applies a filter that treats each character alone, so that literals take it at once.
func (t *Text) perPart(f template.Filter, apply func(string) string) *Text {
	parts := slices.Clone(t.Parts)
	for i, p := range parts {
		switch p.Kind {
		case LiteralPart:
			parts[i].Literal = apply(p.Literal)
		case SymbolPart, OrPart, GroupPart:
			parts[i] = p.with(f)
		}
	}
	return t.WithParts(parts...)
}

// whole applies a filter to all of t.
func (t *Text) whole(f template.Filter) *Text {
	if len(t.Parts) == 1 && t.Parts[0].Kind <= GroupPart {
		return t.WithParts(t.Parts[0].with(f))
	}
	return t.WithParts(Part{Kind: GroupPart, Inner: t, Filters: []template.Filter{f}})
}

func (t *Text) Lower() *Text {
	return t.perPart(template.Filter{Kind: template.Lower}, strings.ToLower)
}

func (m *Machine) Replace(t *Text, from, to string) *Text {
	if s, ok := t.Constant(); ok {
		return ConstText(strings.ReplaceAll(s, from, to))
	}
	if len(from) != 1 || IsAlphanumeric(from[0]) {
		return m.LostText(loss.ReplacedText.About(from))
	}
	return t.perPart(template.Filter{Kind: template.Replace, Old: from, New: to}, func(s string) string { return strings.ReplaceAll(s, from, to) })
}

func (t *Text) Cut(size int) *Text {
	if len(t.Parts) == 0 || size <= 0 {
		return ConstText("")
	}
	switch first := t.Parts[0]; {
	case first.Kind == LiteralPart && (len(t.Parts) == 1 || len(first.Literal) >= size):
		return ConstText(first.Literal[:min(size, len(first.Literal))])
	case first.Kind >= RandomPart && (len(t.Parts) == 1 || first.Size >= size):
		first.Size = min(size, first.Size)
		return t.WithParts(first)
	case first.Kind == LiteralPart && len(t.Parts) == 2 && t.Parts[1].Kind >= RandomPart:
		return t.WithParts(first, NewText(t.Parts[1]).Cut(size - len(first.Literal)).Parts[0])
	}
	return t.whole(template.Filter{Kind: template.Cut, Length: size})
}

type Side int

const (
	Left Side = 1 << iota
	Right
)

// edge returns the index of the part at one end of t, which is not empty.
func (t *Text) edge(s Side) int {
	if s == Left {
		return 0
	}
	return len(t.Parts) - 1
}

// hasAlphanumericEnds reports whether p always begins and ends with a letter or a digit.
func (p Part) hasAlphanumericEnds() bool {
	return p.Kind >= OrdinalPart || p.isPlain() && p.Symbol.isObjectName()
}

// Trim strips a set of characters from the given ends.
func (m *Machine) Trim(t *Text, set string, sides Side) *Text {
	punctuation := !strings.ContainsFunc(set, func(r rune) bool { return r > 127 || IsAlphanumeric(byte(r)) })
	for _, s := range []Side{Left, Right} {
		for sides&s != 0 && len(t.Parts) > 0 {
			parts := slices.Clone(t.Parts)
			p := &parts[t.edge(s)]
			if p.Kind != LiteralPart {
				if punctuation && p.hasAlphanumericEnds() {
					break
				}
				if !punctuation {
					return m.LostText(loss.TrimmedCharacters.About(set))
				}
				// The filter strips both ends. The other end only differs where the name would be invalid.
				return t.whole(template.Filter{Kind: template.Trim, Chars: set})
			}
			if s == Left {
				p.Literal = strings.TrimLeft(p.Literal, set)
			} else {
				p.Literal = strings.TrimRight(p.Literal, set)
			}
			if t = t.WithParts(parts...); p.Literal != "" {
				break
			}
		}
	}
	return t
}

// TrimAffix is strings.TrimPrefix or strings.TrimSuffix.
func (m *Machine) TrimAffix(t, affix *Text, s Side) *Text {
	if len(t.Parts) == 0 || len(affix.Parts) == 0 {
		return t
	}
	word, ok := affix.Constant()
	if !ok {
		return m.LostText(loss.Reason{Cause: loss.VariableAffix})
	}
	cut := strings.CutSuffix
	if s == Left {
		cut = strings.CutPrefix
	}
	parts := slices.Clone(t.Parts)
	if p := &parts[t.edge(s)]; p.Kind == LiteralPart {
		if rest, found := cut(p.Literal, word); found {
			p.Literal = rest
			return t.WithParts(parts...)
		}
		if _, overlaps := cut(word, p.Literal); !overlaps || len(parts) == 1 {
			return t
		}
	} else if len(word) == 1 {
		return m.Trim(t, word, s)
	}
	return m.LostText(loss.TrimmedAffix.About(word))
}

// ReplacePattern is Regexp.ReplaceAllString, for the uses whose effect can be shown exactly: on the name of
// an object, whose only characters besides letters and digits are single dots and dashes inside it.
func (m *Machine) ReplacePattern(t *Text, re *regexp.Regexp, to string) *Text {
	if s, ok := t.Constant(); ok {
		return ConstText(re.ReplaceAllString(s, to))
	}
	render := func(t *Text, name string) string {
		var b strings.Builder
		for _, p := range t.Parts {
			b.WriteString(p.Literal)
			if p.Kind != LiteralPart {
				b.WriteString(name)
			}
		}
		return b.String()
	}
	simple := !slices.ContainsFunc(t.Parts, func(p Part) bool {
		return p.Kind != LiteralPart && p.Kind < OrdinalPart &&
			(p.Kind != SymbolPart || !p.Symbol.isObjectName() || slices.ContainsFunc(p.Filters, func(f template.Filter) bool { return f.Kind != template.Lower }))
	})
	const letters = "abcdefghijklmnopqrstuvwxyz"
	agrees := func(dot string) bool {
		return !slices.ContainsFunc([]string{letters, "0123456789", "0-a.b-9", "a--b"}, func(name string) bool {
			return re.ReplaceAllString(render(t, name), to) != strings.ReplaceAll(render(t, name), ".", dot)
		})
	}
	switch {
	case simple && agrees("."):
		return t
	case simple && agrees(to):
		return m.Replace(t, ".", to)
	}
	return m.LostText(loss.RegularExpression.About(re.String()))
}

func IsAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func (m *Machine) Filtered(t *Text, f template.Filter) *Text {
	switch f.Kind {
	case template.Lower:
		return t.Lower()
	case template.Replace:
		return m.Replace(t, f.Old, f.New)
	case template.Cut:
		return t.Cut(f.Length)
	}
	return m.Trim(t, f.Chars, Left|Right)
}
