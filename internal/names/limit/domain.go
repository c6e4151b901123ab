package limit

import (
	"errors"
	"sync"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/target"
)

// Unbounded stands for a length without limit. It is small enough to add up without overflow.
const Unbounded = 1 << 24

// Domain is a set of strings. The length limit stays outside the automaton, where it would take a state for each character.
//
// Operations on a domain panic if an automaton grows too large, so they must run under Guard.
type Domain struct {
	Chars     *automata.DFA
	MaxLength int
}

// Must unwraps an operation on automata, whose one error is a size limit. Nearly every line that works
// with domains would otherwise pass that error on, so it unwinds to Guard instead.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Guard runs a step, and returns automata.ErrTooComplex if the step panics with it.
func Guard(step func() error) (err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if e, ok := cause.(error); !ok || !errors.Is(e, automata.ErrTooComplex) {
			panic(cause)
		}
		err = automata.ErrTooComplex
	}()
	return step()
}

var compiled sync.Map

// Language compiles a pattern that is known to be valid, once.
func Language(pattern string) *automata.DFA {
	d, ok := compiled.Load(pattern)
	if !ok {
		d, _ = compiled.LoadOrStore(pattern, automata.MustCompile(pattern))
	}
	return d.(*automata.DFA)
}

// AnyLength returns the domain of all the strings of a language.
func AnyLength(chars *automata.DFA) Domain { return Domain{chars, Unbounded} }

// AnyString returns the domain of all strings.
func AnyString() Domain { return AnyLength(automata.All) }

// Words returns the domain of exactly these strings.
func Words(list ...string) Domain { return AnyString().And(AnyLength(Must(automata.Words(list...)))) }

// And returns the intersection.
func (d Domain) And(e Domain) Domain {
	both := Domain{Must(d.Chars.Intersect(e.Chars)), min(d.MaxLength, e.MaxLength)}
	if longest := both.Chars.MaxLength(); longest != automata.Unbounded {
		both.MaxLength = min(both.MaxLength, longest)
	}
	return both
}

// Or returns a domain that holds both. It has the greater of their length limits.
func (d Domain) Or(e Domain) Domain {
	return Domain{Must(d.Chars.Union(e.Chars)), max(d.MaxLength, e.MaxLength)}
}

// NonEmpty returns the domain without the empty string.
func (d Domain) NonEmpty() Domain { return Domain{Must(d.Chars.Minus(Language(`^$`))), d.MaxLength} }

// MinLength is the length of the shortest string.
func (d Domain) MinLength() int { return d.Chars.MinLength() }

// IsEmpty reports whether the domain has no strings.
func (d Domain) IsEmpty() bool { return d.Chars.IsEmpty() || d.MinLength() > d.MaxLength }

// Has reports whether s is in the domain.
func (d Domain) Has(s string) bool {
	return d.Chars.Matches(s) && utf8.RuneCountInString(s) <= d.MaxLength
}

// Within reports whether every string of the domain is in chars.
func (d Domain) Within(chars *automata.DFA) bool {
	return Domain{Must(d.Chars.Minus(chars)), d.MaxLength}.IsEmpty()
}

// Automaton returns the domain as one automaton, length limit included.
func (d Domain) Automaton() *automata.DFA {
	longest := d.Chars.MaxLength()
	if d.MaxLength >= Unbounded || longest != automata.Unbounded && longest <= d.MaxLength {
		return d.Chars
	}
	return Must(d.Chars.Intersect(Must(automata.Length(0, d.MaxLength))))
}

// Shortest returns a string of the least length.
func (d Domain) Shortest() string {
	s, _ := d.Chars.Shortest()
	return s
}

// Longest returns a plain string of the greatest length, or of a length that no target accepts.
func (d Domain) Longest() string {
	const tooLong = target.MaxPrefix + 1 + target.MaxWord + 1
	for n := min(d.MaxLength, tooLong); n > 0; n-- {
		if s, ok, err := d.Chars.Example(n, n); ok && err == nil {
			return s
		}
	}
	return d.Shortest()
}
