package automata

import (
	"fmt"
	"regexp/syntax"
	"unicode"
)

// maxWork bounds the instructions that one Compile visits, since few states can each hold very many.
const maxWork = 20_000_000

// Compile returns the strings in which Go's regexp package finds a match. As in a schema's pattern
// and in CEL's matches, the expression is not anchored unless it says so.
func Compile(pattern string) (*DFA, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	s := &search{prog: prog, visited: make([]int, len(prog.Inst))}
	d, err := Build(s.alphabet(), searchState{previous: -1}, s.step, s.accepts)
	if s.work > maxWork {
		return nil, ErrTooComplex
	}
	return d, err
}

// MustCompile is Compile for a pattern that is written in the program.
func MustCompile(pattern string) *DFA {
	d, err := Compile(pattern)
	if err != nil {
		panic(fmt.Sprintf("pattern %q: %v", pattern, err))
	}
	return d
}

// search runs all threads of a regexp program at once.
type search struct {
	prog *syntax.Prog
	// assertions is every empty-width test in the program.
	assertions syntax.EmptyOp
	visited    []int
	round      int
	work       int
}

type searchState struct {
	threads StateSet
	// previous stands for the last rune read, as far as ^ and \b care. It is -1 at the start.
	previous rune
	matched  bool
}

func (s *search) alphabet() *Alphabet {
	cuts := []rune{'\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	var tests []*syntax.Inst
	seen := map[string]bool{}
	for i := range s.prog.Inst {
		inst := &s.prog.Inst[i]
		if inst.Op == syntax.InstEmptyWidth {
			s.assertions |= syntax.EmptyOp(inst.Arg)
		}
		if len(inst.Rune) == 0 {
			continue
		}
		key := string(append([]rune{rune(inst.Arg)}, inst.Rune...))
		if seen[key] {
			continue
		}
		seen[key] = true
		tests = append(tests, inst)
		if len(inst.Rune) == 1 {
			first := inst.Rune[0]
			cuts = append(cuts, first, first+1)
			for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
				cuts = append(cuts, r, r+1)
			}
		}
		for j := 0; j+1 < len(inst.Rune); j += 2 {
			cuts = append(cuts, inst.Rune[j], inst.Rune[j+1]+1)
		}
	}
	return newAlphabet(cuts, func(r rune) string {
		key := []byte{byte(s.context(r))}
		for _, inst := range tests {
			if inst.MatchRune(r) {
				key = append(key, 1)
			} else {
				key = append(key, 0)
			}
		}
		return string(key)
	})
}

func (s *search) context(r rune) rune {
	switch {
	case r == '\n' && s.assertions&(syntax.EmptyBeginLine|syntax.EmptyEndLine) != 0:
		return r
	case syntax.IsWordChar(r) && s.assertions&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0:
		return 'a'
	}
	return ' '
}

func (s *search) step(from searchState, r rune) searchState {
	if from.matched || s.work > maxWork {
		return from
	}
	var next []int
	if s.advance(from, r, func(pc int) { next = append(next, pc) }) {
		return searchState{matched: true}
	}
	return searchState{threads: NewStateSet(next), previous: s.context(r)}
}

func (s *search) accepts(state searchState) bool {
	return state.matched || s.work <= maxWork && s.advance(state, -1, func(int) {})
}

// advance reports whether a match ends before r, which is -1 at the end, and visits the threads that go on past r.
func (s *search) advance(from searchState, r rune, visit func(pc int)) bool {
	s.round++
	holds := syntax.EmptyOpContext(from.previous, r)
	stack := append(from.threads.States(), s.prog.Start)
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if s.visited[pc] == s.round {
			continue
		}
		s.visited[pc] = s.round
		s.work++
		switch inst := &s.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, int(inst.Out), int(inst.Arg))
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, int(inst.Out))
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				stack = append(stack, int(inst.Out))
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				visit(int(inst.Out))
			}
		}
	}
	return false
}
