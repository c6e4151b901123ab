package limit

import (
	"fmt"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/target"
)

// QualifiedPattern holds the lengths on each side of the "/" of a qualified name.
var QualifiedPattern = fmt.Sprintf(`^([^/]{0,%d}/)?[^/]{0,%d}$`, target.MaxPrefix, target.MaxWord)

// PatternFor returns a regular expression that agrees with chars on the strings of among, or false if none is short enough to read.
// Where nothing is known of the strings, a target's own pattern comes first: readers recognise it.
func PatternFor(chars, among *automata.DFA) (string, bool) {
	if among.Equal(automata.All) {
		for _, syntax := range target.Syntaxes {
			orEmpty := "^(" + syntax.Pattern[1:len(syntax.Pattern)-1] + ")?$"
			for _, pattern := range []string{syntax.Pattern, orEmpty} {
				if chars.Equal(Language(pattern)) {
					return pattern, true
				}
			}
		}
		if IsQualifiedLengths(chars) {
			return QualifiedPattern, true
		}
	}
	return chars.Regex(among)
}

// IsQualifiedLengths reports whether chars is the language of QualifiedPattern.
func IsQualifiedLengths(chars *automata.DFA) bool {
	// No other language takes this many states, and compiling the pattern is slow.
	return chars.States() > target.MaxPrefix && chars.Equal(Language(QualifiedPattern))
}

// MatchKind is the simplest way to decide a Match.
type MatchKind int

// The kinds of match.
const (
	// MatchPattern: the value matches Pattern.
	MatchPattern MatchKind = iota
	// MatchAnyValue: every value passes, though an absent field may not.
	MatchAnyValue
	// MatchNotEmpty: the string is not empty.
	MatchNotEmpty
	// MatchEmpty: the string is empty.
	MatchEmpty
	// MatchNotNegative: the integer is 0 or more.
	MatchNotNegative
)

// Match says that the text of a field is in a language. An absent field reads as its zero value.
type Match struct {
	Field *Field
	Chars *automata.DFA
	// Among is what the field is known to hold. Kind and Pattern agree with Chars only on these strings.
	Among   Domain
	Kind    MatchKind
	Pattern string
}

// NewMatch returns the test that a field is in chars, or false if that takes a pattern that is too long to read.
func NewMatch(field *Field, chars *automata.DFA, among Domain) (Match, bool) {
	m := Match{Field: field, Chars: chars, Among: among}
	nonEmpty := AnyLength(among.Chars).NonEmpty()
	switch {
	case field.IsInteger():
		if Must(chars.Intersect(among.Chars)).Equal(Must(Language(NaturalPattern).Intersect(among.Chars))) {
			m.Kind = MatchNotNegative
		}
	case nonEmpty.Within(chars) && (chars.Matches("") || !field.Authored.Has("")):
		m.Kind = MatchAnyValue
	case nonEmpty.Within(chars):
		m.Kind = MatchNotEmpty
	case nonEmpty.Within(chars.Complement()):
		m.Kind = MatchEmpty
	}
	readable := true
	if m.Kind == MatchPattern {
		m.Pattern, readable = PatternFor(chars, among.Chars)
	}
	return m, readable
}

// OnlyEmptyFails reports whether every value but the empty one passes.
func (m Match) OnlyEmptyFails() bool { return m.Among.NonEmpty().Within(m.Chars) }
