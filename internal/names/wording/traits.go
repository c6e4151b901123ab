package wording

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/limit"
)

// The most values that a message lists, and the longest pattern that it quotes.
const (
	maxListed        = 8
	maxQuotedPattern = 60
)

// traits says how the strings of chars differ from the others of among. Each completes "it must have ...".
func traits(chars, among *automata.DFA) []string {
	return traitsQuoting(chars, among, maxQuotedPattern)
}

// plainTraits is traits without any regular expression.
func plainTraits(chars, among *automata.DFA) []string { return traitsQuoting(chars, among, 0) }

func traitsQuoting(chars, among *automata.DFA, longestPattern int) []string {
	wanted := limit.Must(chars.Intersect(among))
	if wanted.Equal(among) {
		return nil
	}
	if few, ok := wanted.Enumerate(maxListed); ok && len(few) > 0 {
		for i := range few {
			few[i] = strconv.Quote(few[i])
		}
		return []string{"the value " + finding.Alternatives(few)}
	}
	if syntax := qualifiedSyntaxOf(wanted); syntax != nil {
		// No list of traits could say where the '/' may stand.
		return []string{syntax.Description}
	}
	has, could := wanted.Profile(), among.Profile()
	var found []string
	said := among
	say := func(trait, pattern string) {
		if narrower := limit.Must(said.Intersect(limit.Must(automata.Compile(pattern)))); !narrower.Equal(said) {
			found, said = append(found, trait), narrower
		}
	}
	if lost := could.Any.Minus(has.Any); !lost.Has(unicode.MaxRune) && len(lost) <= 2 {
		say("no "+finding.Alternatives(kindsOf(lost, could.Any, true)), "^"+lost.Complement().String()+"*$")
	} else {
		say("only "+finding.List(kindsOf(has.Any, could.Any, true)), "^"+has.Any.String()+"*$")
	}
	anywhere := len(found)
	const strayDot = `(^|[^A-Za-z0-9])\.|\.($|[^A-Za-z0-9])`
	tidy := limit.Language(strayDot).Complement()
	tidiesDots := has.Any.Has('.') && limit.AnyLength(wanted).Within(tidy) && !limit.AnyLength(said).Within(tidy)
	if tidiesDots {
		said = limit.Must(said.Intersect(tidy))
	}
	if first, last := finding.Alternatives(kindsOf(has.First, has.Any, false)), finding.Alternatives(kindsOf(has.Last, has.Any, false)); first == last && !has.First.Covers(said.Profile().First) && !has.Last.Covers(said.Profile().Last) {
		say(first+" at each end", "^$|^"+has.First.String()+"$|(?s)^"+has.First.String()+".*"+has.Last.String()+"$")
	} else {
		say(first+" first", "^$|^"+has.First.String())
		say(last+" last", "^$|"+has.Last.String()+"$")
	}
	if tidiesDots {
		found = append(found, "a letter or digit on each side of a dot")
	}
	if anywhere > 0 && strings.HasPrefix(found[0], "no ") {
		found = append(found[1:], found[0])
	}
	if !wanted.Matches("") && len(found) == anywhere {
		say("at least one character", `(?s).`)
	}
	if !(limit.AnyLength(said)).NonEmpty().Within(wanted) {
		if pattern, ok := limit.PatternFor(chars, among); ok && len(pattern) <= longestPattern {
			found = append(found, "the form "+pattern)
		} else {
			found = append(found, "a form that suits the name")
		}
	}
	return found
}

// kindsOf names the characters of a set. It says "letter" without a case where the context has only one.
func kindsOf(set, context automata.CharSet, plural bool) []string {
	if set.Has(unicode.MaxRune) {
		return []string{"a character other than " + finding.Alternatives(kindsOf(set.Complement(), context, false))}
	}
	lower, upper := automata.CharSet{{Lo: 'a', Hi: 'z'}}, automata.CharSet{{Lo: 'A', Hi: 'Z'}}
	letters := slices.Concat(upper, lower)
	if !context.Covers(upper) {
		letters = lower
	}
	var kinds []string
	for _, kind := range []struct {
		set  automata.CharSet
		name string
	}{{letters, "letter"}, {lower, "lower-case letter"}, {upper, "upper-case letter"}, {automata.CharSet{{Lo: '0', Hi: '9'}}, "digit"}} {
		if !set.Covers(kind.set) {
			continue
		}
		set = set.Minus(kind.set)
		switch {
		case plural:
			kind.name += "s"
		case len(kinds) == 0:
			kind.name = Article(kind.name)
		}
		kinds = append(kinds, kind.name)
	}
	for _, r := range set {
		switch {
		case r == automata.Range{Lo: '.', Hi: '.'} && plural && len(set) == 1 && len(kinds) == 0:
			kinds = append(kinds, "dots")
		case r.Hi-r.Lo > 2:
			kinds = append(kinds, fmt.Sprintf("%q to %q", r.Lo, r.Hi))
		default:
			for c := r.Lo; c <= r.Hi; c++ {
				kinds = append(kinds, fmt.Sprintf("%q", c))
			}
		}
	}
	return kinds
}
