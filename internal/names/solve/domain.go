package solve

import (
	"encoding/json"
	"math"
	"strconv"
	"sync"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/target"
)

// endless stands for a length without limit. It is small enough to add up without overflow.
const endless = 1 << 24

// domain is a set of strings. The length limit stays outside the automaton, where it would take a state for each character.
type domain struct {
	chars *automata.DFA
	most  int
}

var compiled sync.Map

// language compiles one of this package's own patterns, once.
func language(pattern string) *automata.DFA {
	d, ok := compiled.Load(pattern)
	if !ok {
		d, _ = compiled.LoadOrStore(pattern, automata.MustCompile(pattern))
	}
	return d.(*automata.DFA)
}

const (
	emptyPattern   = `^$`
	naturalPattern = `^(0|[1-9][0-9]*)$`
	integerPattern = `^(0|-?[1-9][0-9]*)$`
)

func anything() domain { return domain{automata.All, endless} }

func words(list ...string) domain {
	return anything().and(domain{must(automata.Words(list...)), endless})
}

func (d domain) and(e domain) domain {
	both := domain{must(d.chars.Intersect(e.chars)), min(d.most, e.most)}
	if longest := both.chars.MaxLength(); longest != automata.Unbounded {
		both.most = min(both.most, longest)
	}
	return both
}

func (d domain) or(e domain) domain { return domain{must(d.chars.Union(e.chars)), max(d.most, e.most)} }

func (d domain) nonEmpty() domain { return domain{must(d.chars.Minus(language(emptyPattern))), d.most} }

func (d domain) least() int { return d.chars.MinLength() }

func (d domain) isEmpty() bool { return d.chars.IsEmpty() || d.least() > d.most }

func (d domain) has(s string) bool { return d.chars.Matches(s) && utf8.RuneCountInString(s) <= d.most }

// within reports whether every string of the domain is in chars.
func (d domain) within(chars *automata.DFA) bool {
	return domain{must(d.chars.Minus(chars)), d.most}.isEmpty()
}

// exact returns the domain as one automaton.
func (d domain) exact() *automata.DFA {
	if longest := d.chars.MaxLength(); d.most >= endless || longest != automata.Unbounded && longest <= d.most {
		return d.chars
	}
	return must(d.chars.Intersect(must(automata.Length(0, d.most))))
}

func (d domain) shortest() string {
	s, _ := d.chars.Shortest()
	return s
}

// longest returns a plain string of the greatest length, or of a length that no target accepts.
func (d domain) longest() string {
	const tooLong = target.MaxPrefix + 1 + target.MaxWord + 1
	for n := min(d.most, tooLong); n > 0; n-- {
		if s, ok, err := d.chars.Example(n, n); ok && err == nil {
			return s
		}
	}
	return d.shortest()
}

// domainOf returns what the keywords of a string or integer schema admit. A keyword that is too
// intricate is left out: a larger domain can only make a constraint redundant, never wrong.
func domainOf(s *apiextensionsv1.JSONSchemaProps) domain {
	d := anything()
	narrow := func(chars *automata.DFA, err error) {
		if err == nil {
			chars, err = d.chars.Intersect(chars)
		}
		if err == nil && chars.States() <= target.MaxPrefix*4 {
			d = domain{chars, d.most}.and(anything())
		}
	}
	if s.Type == "integer" {
		d = integerDomain(s)
	}
	if len(s.Enum) > 0 {
		narrow(automata.Words(enumOf(s)...))
	}
	if s.Pattern != "" {
		narrow(automata.Compile(s.Pattern))
	}
	if s.MinLength != nil {
		narrow(automata.Length(int(min(*s.MinLength, endless)), automata.Unbounded))
	}
	if s.MaxLength != nil {
		d.most = min(d.most, int(min(*s.MaxLength, endless)))
	}
	for i := range s.AllOf {
		part := domainOf(&s.AllOf[i])
		d.most = min(d.most, part.most)
		narrow(part.chars, nil)
	}
	return d
}

func integerDomain(s *apiextensionsv1.JSONSchemaProps) domain {
	lo, hi := integerRange(s)
	d := domain{language(integerPattern), max(digits(lo), digits(hi))}
	if lo >= 0 {
		d.chars = language(naturalPattern)
	}
	return d
}

// integerRange counts the format as a bound: a controller cannot decode anything larger.
func integerRange(s *apiextensionsv1.JSONSchemaProps) (lo, hi int64) {
	lo, hi = math.MinInt64, math.MaxInt64
	if s.Format == "int32" {
		lo, hi = math.MinInt32, math.MaxInt32
	}
	if m := s.Minimum; m != nil && *m > float64(lo) && *m < float64(hi) {
		if lo = int64(math.Ceil(*m)); s.ExclusiveMinimum && float64(lo) == *m {
			lo++
		}
	}
	if m := s.Maximum; m != nil && *m < float64(hi) && *m >= float64(lo) {
		if hi = int64(math.Floor(*m)); s.ExclusiveMaximum && float64(hi) == *m {
			hi--
		}
	}
	return lo, hi
}

func digits(n int64) int { return len(strconv.FormatInt(n, 10)) }

func enumOf(s *apiextensionsv1.JSONSchemaProps) []string {
	values := make([]string, len(s.Enum))
	for i, value := range s.Enum {
		values[i] = textOf(value)
	}
	return values
}

// textOf returns a JSON string's content, or a number as it is written.
func textOf(value apiextensionsv1.JSON) string {
	var text string
	if json.Unmarshal(value.Raw, &text) != nil {
		return string(value.Raw)
	}
	return text
}
