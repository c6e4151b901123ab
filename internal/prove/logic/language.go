package logic

import (
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/namesake/namesake/internal/automata"
)

// language is a regular language, with the results of earlier work on it. All searches share them.
type language struct {
	dfa               *automata.DFA
	shortest, longest float64
	// cost is what a search is charged for the automaton, whether or not it was built already.
	cost int

	narrower memo[narrowing, *language]
	samples  memo[[3]int, samples]
}

type narrowing struct {
	pattern string
	negated bool
}

type samples struct {
	texts []string
	none  bool
}

// memo computes a value once for each key, and is safe for concurrent use.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	value := m.values[key]
	if value == nil {
		if m.values == nil {
			m.values = map[K]func() V{}
		}
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}

var (
	anyText = newLanguage(automata.All)
	regexps memo[string, *regexp.Regexp]
	dfas    memo[string, *automata.DFA]
)

// compilePattern returns nil for a pattern that does not compile.
func compilePattern(pattern string) *regexp.Regexp {
	return regexps.get(pattern, func() *regexp.Regexp {
		compiled, _ := regexp.Compile(pattern)
		return compiled
	})
}

func newLanguage(dfa *automata.DFA) *language {
	l := &language{dfa: dfa, shortest: float64(dfa.MinLength()), longest: float64(dfa.MaxLength()), cost: dfa.States()}
	switch {
	case dfa.IsEmpty():
		l.longest = -1
	case l.longest == automata.Unbounded:
		l.longest = math.Inf(1)
	}
	return l
}

// narrowed returns the strings of l that match a pattern, or that do not. Where that takes too large
// an automaton it returns all of l, and only trying strings against the pattern tells them apart.
func (l *language) narrowed(pattern string, negated bool) *language {
	return l.narrower.get(narrowing{pattern, negated}, func() *language {
		dfa := dfas.get(pattern, func() *automata.DFA {
			dfa, _ := automata.Compile(pattern)
			return dfa
		})
		if dfa != nil {
			if negated {
				dfa = dfa.Complement()
			}
			if both, err := l.dfa.Intersect(dfa); err == nil {
				return newLanguage(both)
			}
		}
		return &language{dfa: l.dfa, shortest: l.shortest, longest: l.longest, cost: automata.MaxStates}
	})
}

// examples returns about n strings of lo to hi runes, short ones first, and whether there are none at all.
func (l *language) examples(lo, hi, n int) (texts []string, none bool) {
	s := l.samples.get([3]int{lo, hi, n}, func() samples {
		var s samples
		// Each length gets only a share, so that a caller with a few tries sees several lengths.
		share := n
		if n <= poolSize {
			share = min(n, poolSize/3)
		}
		for from, lengths := max(lo, 1), 0; len(s.texts) < n && lengths < 20; lengths++ {
			text, ok, err := l.dfa.Example(from, hi)
			if !ok {
				s.none = err == nil && lengths == 0
				break
			}
			s.texts = append(s.texts, l.variants(text, share)...)
			if from = len([]rune(text)) + 1; from > 1<<12 && len(s.texts) > 1 {
				break
			}
		}
		// The empty string comes second: it is the likeliest to matter, and the least telling to read.
		if lo == 0 && l.dfa.Matches("") {
			s.texts, s.none = slices.Insert(s.texts, min(1, len(s.texts)), ""), false
		}
		return s
	})
	return s.texts, s.none
}

// variants returns text and up to n-1 other strings of the language, found by changing runes near its end.
func (l *language) variants(text string, n int) []string {
	runes := slices.Concat(l.dfa.Alphabet().Samples(), []rune("abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	found, seen := []string{text}, map[string]bool{text: true}
	for i, tries := 0, 0; i < len(found) && tries < 100*n+500; i++ {
		base := []rune(found[i])
		for at := len(base) - 1; at >= max(0, len(base)-8); at-- {
			original := base[at]
			for _, r := range runes {
				if len(found) >= n {
					return found
				}
				base[at] = r
				tries++
				if variant := string(base); !seen[variant] && l.dfa.Matches(variant) {
					found, seen[variant] = append(found, variant), true
				}
			}
			base[at] = original
		}
	}
	return found
}
