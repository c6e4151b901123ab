package derive

import (
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/names/template"
)

func (p part) with(f template.Filter) part {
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
	if i := slices.Index(p.filters, f); i < 0 || slices.ContainsFunc(p.filters[i:], undoes) {
		p.filters = append(slices.Clone(p.filters), f)
	}
	return p
}

// perPart applies a filter that treats each character alone, so that literals take it at once.
func (t *text) perPart(f template.Filter, apply func(string) string) *text {
	parts := slices.Clone(t.parts)
	for i, p := range parts {
		switch p.kind {
		case literalPart:
			parts[i].literal = apply(p.literal)
		case symbolPart, orPart, groupPart:
			parts[i] = p.with(f)
		}
	}
	return t.withParts(parts...)
}

// whole applies a filter to all of t.
func (t *text) whole(f template.Filter) *text {
	if len(t.parts) == 1 && t.parts[0].kind <= groupPart {
		return t.withParts(t.parts[0].with(f))
	}
	return t.withParts(part{kind: groupPart, inner: t, filters: []template.Filter{f}})
}

func (t *text) lower() *text {
	return t.perPart(template.Filter{Kind: template.Lower}, strings.ToLower)
}

func (m *machine) replace(t *text, from, to string) *text {
	if s, ok := t.constant(); ok {
		return constText(strings.ReplaceAll(s, from, to))
	}
	if len(from) != 1 || isAlphanumeric(from[0]) {
		return m.lostText(ReplacedText.About(from))
	}
	return t.perPart(template.Filter{Kind: template.Replace, Old: from, New: to}, func(s string) string { return strings.ReplaceAll(s, from, to) })
}

func (t *text) cut(size int) *text {
	if len(t.parts) == 0 || size <= 0 {
		return constText("")
	}
	switch first := t.parts[0]; {
	case first.kind == literalPart && (len(t.parts) == 1 || len(first.literal) >= size):
		return constText(first.literal[:min(size, len(first.literal))])
	case first.kind >= randomPart && (len(t.parts) == 1 || first.size >= size):
		first.size = min(size, first.size)
		return t.withParts(first)
	case first.kind == literalPart && len(t.parts) == 2 && t.parts[1].kind >= randomPart:
		return t.withParts(first, newText(t.parts[1]).cut(size - len(first.literal)).parts[0])
	}
	return t.whole(template.Filter{Kind: template.Cut, Length: size})
}

type side int

const (
	left side = 1 << iota
	right
)

// edge returns the index of the part at one end of t, which is not empty.
func (t *text) edge(s side) int {
	if s == left {
		return 0
	}
	return len(t.parts) - 1
}

// hasAlphanumericEnds reports whether p always begins and ends with a letter or a digit.
func (p part) hasAlphanumericEnds() bool {
	return p.kind >= ordinalPart || p.isPlain() && p.symbol.isObjectName()
}

// trim strips a set of characters from the given ends.
func (m *machine) trim(t *text, set string, sides side) *text {
	punctuation := !strings.ContainsFunc(set, func(r rune) bool { return r > 127 || isAlphanumeric(byte(r)) })
	for _, s := range []side{left, right} {
		for sides&s != 0 && len(t.parts) > 0 {
			parts := slices.Clone(t.parts)
			p := &parts[t.edge(s)]
			if p.kind != literalPart {
				if punctuation && p.hasAlphanumericEnds() {
					break
				}
				if !punctuation {
					return m.lostText(TrimmedCharacters.About(set))
				}
				// The filter strips both ends. The other end only differs where the name would be invalid.
				return t.whole(template.Filter{Kind: template.Trim, Chars: set})
			}
			if s == left {
				p.literal = strings.TrimLeft(p.literal, set)
			} else {
				p.literal = strings.TrimRight(p.literal, set)
			}
			if t = t.withParts(parts...); p.literal != "" {
				break
			}
		}
	}
	return t
}

// trimAffix is strings.TrimPrefix or strings.TrimSuffix.
func (m *machine) trimAffix(t, affix *text, s side) *text {
	if len(t.parts) == 0 || len(affix.parts) == 0 {
		return t
	}
	word, ok := affix.constant()
	if !ok {
		return m.lostText(Reason{Cause: VariableAffix})
	}
	cut := strings.CutSuffix
	if s == left {
		cut = strings.CutPrefix
	}
	parts := slices.Clone(t.parts)
	if p := &parts[t.edge(s)]; p.kind == literalPart {
		if rest, found := cut(p.literal, word); found {
			p.literal = rest
			return t.withParts(parts...)
		}
		if _, overlaps := cut(word, p.literal); !overlaps || len(parts) == 1 {
			return t
		}
	} else if len(word) == 1 {
		return m.trim(t, word, s)
	}
	return m.lostText(TrimmedAffix.About(word))
}

// replacePattern is Regexp.ReplaceAllString, for the uses whose effect can be shown exactly: on the name of
// an object, whose only characters besides letters and digits are single dots and dashes inside it.
func (m *machine) replacePattern(t *text, re *regexp.Regexp, to string) *text {
	if s, ok := t.constant(); ok {
		return constText(re.ReplaceAllString(s, to))
	}
	render := func(t *text, name string) string {
		var b strings.Builder
		for _, p := range t.parts {
			b.WriteString(p.literal)
			if p.kind != literalPart {
				b.WriteString(name)
			}
		}
		return b.String()
	}
	simple := !slices.ContainsFunc(t.parts, func(p part) bool {
		return p.kind != literalPart && p.kind < ordinalPart &&
			(p.kind != symbolPart || !p.symbol.isObjectName() || slices.ContainsFunc(p.filters, func(f template.Filter) bool { return f.Kind != template.Lower }))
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
		return m.replace(t, ".", to)
	}
	return m.lostText(RegularExpression.About(re.String()))
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
