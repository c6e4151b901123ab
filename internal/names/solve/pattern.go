package solve

import (
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/target"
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

// matcher returns the test that a field, whose values lie in among, is in chars. It is false if no readable test exists.
func matcher(n *node, chars, among *automata.DFA) (func(scope) expr, bool) {
	if n.isInteger() && must(chars.Intersect(among)).Equal(must(language(naturalPattern).Intersect(among))) {
		return func(in scope) expr { return compare(in.value(n), ">=", number(0)) }, true
	}
	if n.isInteger() {
		pattern, ok := patternFor(chars, among)
		return func(in scope) expr { return in.text(n).call("matches", quote(pattern)) }, ok
	}
	nonEmpty, emptyIsFine := domain{among, endless}.nonEmpty(), chars.Matches("")
	var test func(value expr) expr
	switch {
	case nonEmpty.within(chars) && (emptyIsFine || !n.authored.has("")):
		test = func(expr) expr { return always }
	case nonEmpty.within(chars):
		test = isNotEmpty
	case nonEmpty.within(chars.Complement()):
		test = func(value expr) expr { return not(isNotEmpty(value)) }
	default:
		pattern, ok := patternFor(chars, among)
		if !ok {
			return nil, false
		}
		test = func(value expr) expr {
			if pattern == `^[^.]*$` {
				return not(value.call("contains", quote(".")))
			}
			return value.call("matches", quote(cheap(pattern)))
		}
	}
	return func(in scope) expr {
		switch {
		case !in.mayLack(n):
			return test(in.ref(n))
		case emptyIsFine:
			return anyOf(not(in.has(n)), test(in.ref(n)))
		}
		return allOf(in.has(n), test(in.ref(n)))
	}, true
}
