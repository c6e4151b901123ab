package solve

import (
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/naming/target"
)

// patternFor returns a regular expression that agrees with chars on the strings of among.
// Where nothing is known of the strings, a target's own pattern comes first: readers recognise it.
func patternFor(chars, among *automata.DFA) (string, bool) {
	if among.Equal(automata.All) {
		for _, syntax := range target.Syntaxes {
			for _, pattern := range []string{syntax.Pattern, "^(" + syntax.Pattern[1:len(syntax.Pattern)-1] + ")?$"} {
				if chars.Equal(language(pattern)) {
					return pattern, true
				}
			}
		}
		// Only a qualified name's part lengths take this many states, and compiling their pattern is slow.
		if chars.States() > target.MaxPrefix && chars.Equal(language(qualifiedPattern)) {
			return qualifiedPattern, true
		}
	}
	return chars.Regex(among)
}

// affordablePattern is the length that still fits the cost budget for every key of an unbounded map.
const affordablePattern = 56

// abbreviations pairs expressions with shorter ones of the same meaning, the most readable first.
var abbreviations = [][2]string{
	{`[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`, `[a-z0-9]+((-+|\.)[a-z0-9]+)*`},
	{`[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*`, `[A-Za-z0-9]+((-+|\.)[A-Za-z0-9]+)*`},
	{`([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)*[a-z0-9][-a-z0-9]*`, `[a-z0-9]+((-+|\.)[a-z0-9]+)*-*`},
	{`[-a-z0-9]*[a-z0-9](\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`, `-*[a-z0-9]+((-+|\.)[a-z0-9]+)*`},
	{`[-A-Za-z0-9_.]`, `[-\w.]`},
	{`[A-Za-z0-9]`, `[^\W_]`},
}

// cheap shortens a long pattern for CEL, where the server prices a match by the pattern's length.
func cheap(pattern string) string {
	for _, a := range abbreviations {
		if len(pattern) > affordablePattern {
			pattern = strings.ReplaceAll(pattern, a[0], a[1])
		}
	}
	return pattern
}
