package logic

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// atom is a formula without parts.
type atom interface {
	vars() []*Var
	// holds evaluates the atom, given a value for each of its vars.
	holds(values []any) bool
}

func atomic(id uint64, a atom) Formula { return Formula{node: &node{id: id, atom: a}} }

// unevaluated is embedded by the atoms that no Var decides.
type unevaluated struct{}

func (unevaluated) vars() []*Var     { return nil }
func (unevaluated) holds([]any) bool { return true }

// Flag is a statement of which nothing is known but its ID.
func Flag(id uint64) Formula { return atomic(id, unevaluated{}) }

type kindAtom struct {
	unevaluated
	value *Value
	kinds Kinds
}

// Is holds if v has one of these kinds.
func (v *Value) Is(kinds Kinds) Formula {
	possible := v.possibleKinds()
	kinds &= possible
	switch {
	case kinds == 0 || kinds == possible:
		return Const(kinds != 0)
	case kinds&Absent != 0:
		return Not(v.Is(possible &^ kinds))
	}
	return atomic(Hash("is", v.id, uint64(kinds)), kindAtom{value: v, kinds: kinds})
}

// unary is embedded by the atoms about one Var.
type unary struct{ x *Var }

func (u unary) vars() []*Var { return []*Var{u.x} }

type truthAtom struct{ unary }

func (truthAtom) holds(values []any) bool { return values[0] == true }

// IsTrue holds if the boolean x is true.
func (x *Var) IsTrue() Formula { return atomic(Hash("true", x.id), truthAtom{unary{x}}) }

type memberAtom struct {
	unary
	texts []string
	// pattern matches just those texts.
	pattern string
}

func (a memberAtom) holds(values []any) bool { return slices.Contains(a.texts, values[0].(string)) }

// In holds if the text x is one of these.
func (x *Var) In(texts ...string) Formula {
	if len(texts) == 0 {
		return False
	}
	var sum uint64
	for _, t := range texts {
		sum += Hash(t)
	}
	return atomic(Hash("in", x.id, sum), memberAtom{unary{x}, texts, exactly(texts)})
}

type patternAtom struct {
	unary
	pattern *regexp.Regexp
}

func (a patternAtom) holds(values []any) bool { return a.pattern.MatchString(values[0].(string)) }

// Matches holds if the text x contains a match of the pattern. One that does not compile matches nothing.
func (x *Var) Matches(pattern string) Formula {
	compiled := compilePattern(pattern)
	if compiled == nil {
		return False
	}
	return atomic(Hash("matches "+pattern, x.id), patternAtom{unary{x}, compiled})
}

type equalAtom struct{ a, b *Var }

func (a equalAtom) vars() []*Var          { return []*Var{a.a, a.b} }
func (equalAtom) holds(values []any) bool { return values[0] == values[1] }

// EqualText holds if two texts are equal.
func EqualText(a, b *Var) Formula {
	if a == b {
		return True
	}
	return atomic(Hash("equal", mix(a.id)+mix(b.id)), equalAtom{a, b})
}

type multipleAtom struct {
	unary
	factor float64
}

func (a multipleAtom) holds(values []any) bool { return divides(a.factor, values[0].(float64)) }

// MultipleOf holds if the number x is a whole multiple of a positive factor.
func (x *Var) MultipleOf(factor float64) Formula {
	if x.typ == Int && divides(factor, 1) {
		return True
	}
	return atomic(Hash("multiple", x.id, math.Float64bits(factor)), multipleAtom{unary{x}, factor})
}

// divides allows for the rounding of decimal fractions, so that 0.1 divides 0.3.
func divides(factor, x float64) bool {
	if factor == math.Trunc(factor) {
		return math.Mod(x, factor) == 0
	}
	q := x / factor
	return math.Abs(q-math.Round(q)) <= 1e-12*math.Abs(q)
}

// tidy drops the noise that arithmetic leaves in a decimal fraction.
func tidy(x float64) float64 {
	if x == math.Trunc(x) {
		return x
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64) // What FormatFloat writes always parses.
	return rounded
}

func exactly(texts []string) string {
	quoted := make([]string, len(texts))
	for i, t := range texts {
		quoted[i] = regexp.QuoteMeta(t)
	}
	return "^(?:" + strings.Join(quoted, "|") + ")$"
}
