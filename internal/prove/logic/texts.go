package logic

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxTextLength is about the most that fits a request to an API server.
const maxTextLength = 1 << 21

// textDomain holds every string that the literals on a text allow, and maybe more.
type textDomain struct {
	// language is nil if the domain is the list texts.
	language *language
	texts    []string
}

func isEquality(l fact) bool {
	_, ok := l.node.atom.(equalAtom)
	return ok && !l.negated
}

// domainOf returns what is left to x and to the texts that are equal to it. It is empty if two of those must differ.
func (s *state) domainOf(x *Var) (textDomain, reasons) {
	class, literals, why := s.linked(x, isEquality)
	var unary []Formula
	var narrowings []narrowing
	var listed []string
	for _, l := range literals {
		switch a := l.node.atom.(type) {
		case equalAtom:
			if l.negated && slices.Contains(class, a.a) && slices.Contains(class, a.b) {
				return textDomain{}, why
			}
		case memberAtom:
			if !l.negated && (listed == nil || len(a.texts) < len(listed)) {
				listed = a.texts
			}
			unary, narrowings = append(unary, l.Formula), append(narrowings, narrowing{a.pattern, l.negated})
		case patternAtom:
			unary, narrowings = append(unary, l.Formula), append(narrowings, narrowing{a.pattern.String(), l.negated})
		}
	}
	if listed != nil {
		return textDomain{texts: slices.DeleteFunc(slices.Clone(listed), func(text string) bool {
			return slices.ContainsFunc(unary, func(l Formula) bool { return l.node.atom.holds([]any{text}) == l.negated })
		})}, why
	}
	// One order of narrowing lets all searches share their automata.
	slices.SortFunc(narrowings, func(a, b narrowing) int { return cmp.Compare(a.pattern, b.pattern) })
	result := anyText
	for _, n := range narrowings {
		if s.steps < 0 {
			break
		}
		if result = result.narrowed(n.pattern, n.negated); !s.charged[result] {
			s.charged[result] = true
			s.steps -= result.cost
		}
	}
	return textDomain{language: result}, why
}

// checkText reports whether the literals leave a value to the text x, and passes on what they say of its length.
func (s *state) checkText(x *Var) bool {
	domain, why := s.domainOf(x)
	shortest, longest := math.Inf(1), -1.0
	if domain.language != nil {
		shortest, longest = domain.language.shortest, domain.language.longest
	}
	for _, text := range domain.texts {
		n := float64(utf8.RuneCountInString(text))
		shortest, longest = min(shortest, n), max(longest, n)
	}
	if shortest > longest {
		return s.fail(why)
	}
	length := x.Length().Sum()
	return (shortest == 0 || s.assume(AtMost(Num(shortest), length), why)) &&
		(math.IsInf(longest, 1) || s.assume(AtMost(length, Num(longest)), why))
}

// examples returns about n strings of the domain with such a length, and whether there are no others.
func (d textDomain) examples(length interval, n int) (texts []string, complete bool) {
	switch {
	case length.empty():
		return nil, true
	case d.language == nil:
		return d.texts, true
	case length.lo > maxTextLength:
		return nil, false
	}
	return d.language.examples(int(length.lo), int(min(length.hi, math.MaxInt32)), n)
}

// oddTexts are tried on functions, whose inputs no language describes.
var oddTexts = []string{
	"a", "", "A", "0", "1", "-1", "aa", "Aa", "a-a", "a.a", "a_a", "a a", " a", "a ", "a/a", "a/a/a", "a:a", "a,a", "a=a", "a@a", "-a", "a-", "0a", "/", "*", "é",
	"10", "100", "101", "1000000", "1.5", "10%", "101%", "true", "1s", "1m", "1h", "1Mi", "1Gi", "1.0.0", "v1.0.0", "192.0.2.1", "192.0.2.0/24", "2001:db8::1",
	"example.com", "https://example.com", "http://example.com",
}

// stretched returns a text, or variants of it that are at least n runes long.
func stretched(text string, n int) []string {
	missing := n - utf8.RuneCountInString(text)
	if missing <= 0 || n > maxTextLength {
		return []string{text}
	}
	letters := strings.Repeat("a", missing)
	labels := strings.Repeat("aaaaaaaaa.", missing/10) + letters[:missing%10]
	return []string{text + letters, letters + text, labels + text, strings.Repeat("0", missing) + text}
}
