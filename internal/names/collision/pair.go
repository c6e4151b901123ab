package collision

import (
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/template"
)

// pair is two resources whose children have one name.
type pair struct {
	name     string
	patterns [2]namePattern
	values   [2]values
}

// nameChoices are tried in turn for the resources of an example: one that reads well, and then any.
var nameChoices = []string{`^demo`, `demo`, ``}

// findPair searches for two different resources. It gives up where an automaton grows too large.
func findPair(a, b namePattern) (pair, bool) {
	for _, choice := range nameChoices {
		names := automata.MustCompile(choice)
		p, ok := findCommonName([2]namePattern{a, b}, [2]*automata.DFA{names, names})
		if !ok {
			continue
		}
		first, named := p.values[0][nameKey]
		if a.child.parent != b.child.parent || !named || first != p.values[1][nameKey] {
			return p, true
		}
		// That is one resource against itself. Hold either side to its name, and keep the other from it.
		same, err := automata.Words(first)
		if err != nil {
			break
		}
		for _, sides := range [][2]*automata.DFA{{same, same.Complement()}, {same.Complement(), same}} {
			if p, ok := findCommonName([2]namePattern{a, b}, sides); ok {
				return p, true
			}
		}
	}
	return pair{}, false
}

// findCommonName tries the shortest name that both patterns have while the resources' own names stay within names.
func findCommonName(patterns [2]namePattern, names [2]*automata.DFA) (pair, bool) {
	p := pair{patterns: patterns}
	common := automata.All
	for i := range patterns {
		var language *automata.DFA
		var err error
		p.patterns[i], err = patterns[i].named(names[i])
		if err == nil {
			language, err = p.patterns[i].language()
		}
		if err == nil {
			common, err = common.Intersect(language)
		}
		if err != nil {
			return p, false
		}
	}
	var ok bool
	p.name, ok = common.Shortest()
	for i := 0; ok && i < len(patterns); i++ {
		p.values[i], ok = p.patterns[i].valuesFor(p.name)
	}
	return p, ok
}

// mayBeEqual rules out most pairs by their first and last text, before any automaton is built.
func mayBeEqual(a, b template.Template) bool {
	text := func(part template.Part) string {
		literal, _ := part.(template.Literal)
		return literal.Text
	}
	startA, startB, endA, endB := text(a[0]), text(b[0]), text(a[len(a)-1]), text(b[len(b)-1])
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) &&
		(strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}
