package heuristics

import (
	"regexp"
	"sync"
)

// A pattern is a regular expression that remembers its answers. A large scan asks about the same few names millions of times.
type pattern struct {
	expression *regexp.Regexp
	answers    sync.Map
}

func newPattern(expression string) *pattern {
	return &pattern{expression: regexp.MustCompile(expression)}
}

func (p *pattern) MatchString(name string) bool {
	answer, ok := p.answers.Load(name)
	if !ok {
		answer = p.expression.MatchString(name)
		p.answers.Store(name, answer)
	}
	return answer.(bool)
}
