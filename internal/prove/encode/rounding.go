package encode

import (
	"math"

	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
)

// Package logic calculates in float64, and the server in int64. This file keeps that difference out of proofs.

// maxExact is the size up to which logic holds whole numbers, and the sum of a few of them, without rounding.
const maxExact = 1 << 50

// literal returns an integer from a rule, an enum or a default.
func (e *encoder) literal(n int64) term {
	t := integer(n)
	if n > maxExact || n < -maxExact {
		t.number = e.near(float64(n), logic.Int, t.snippet)
	}
	return t
}

// computedConstant returns the number that an expression without unknowns has given. Only a double has come as it is.
func (e *encoder) computedConstant(value float64, celType string, s snippet) logic.Sum {
	switch {
	case celType == intType && math.Abs(value) > maxExact:
		return e.near(value, logic.Int, s)
	case celType == doubleType && math.Abs(value) <= maxExact:
	// Nanoseconds and nano-units are lost from a few million on.
	case math.Abs(value) > maxExact, celType != doubleType && value != math.Trunc(value) && math.Abs(value) > 1<<22:
		return e.near(value, logic.Real, s)
	}
	return logic.Num(value)
}

// near stands for a constant that has been rounded to value. It is an unknown close to that, and the same for the same text.
func (e *encoder) near(value float64, typ logic.Type, s snippet) logic.Sum {
	x, margin := e.world.Var(logic.Hash("rounded", s.id()), typ), math.Abs(value)/maxExact
	return x.Given(func() logic.Formula {
		return logic.And(logic.AtMost(logic.Num(value-margin), x.Sum()), logic.AtMost(x.Sum(), logic.Num(value+margin)))
	}).Sum()
}

// rising is the origin of a double that CEL calculates from one unknown, by steps that never turn a larger value into a smaller.
type rising struct {
	input logic.Sum
	apply func(float64) float64
}

func (rising) isOrigin() {}

func unrounded(x float64) float64 { return x }

// roundedArithmetic reads +, - and * on doubles. Their results are rounded, so they are run on candidates like any function.
func (e *encoder) roundedArithmetic(name string, a, b term, k continuation) (logic.Formula, bool) {
	call := callOf(name, snippetsOf([]term{a, b}))
	if _, isConstant := a.number.Constant(); isConstant && name != operators.Subtract {
		a, b = b, a
	}
	_, bothConstant := a.number.Constant()
	c, isConstant := b.number.Constant()
	if !isConstant || bothConstant || name == operators.Multiply && c <= 0 {
		return logic.False, false
	}
	inner, ok := a.origin.(rising)
	if !ok {
		inner = rising{a.number, unrounded}
	}
	return e.calculate(call, true, func(t term) logic.Formula {
		// The conversions keep the compiler from fusing two steps into one that rounds once.
		t.origin = rising{inner.input, func(x float64) float64 {
			switch name {
			case operators.Add:
				return float64(inner.apply(x)) + c
			case operators.Subtract:
				return float64(inner.apply(x)) - c
			}
			return float64(inner.apply(x) * c)
		}}
		return k(t)
	}), true
}

// compareRounded says a <= b of a rising double and a constant, as an exact bound on its input.
func compareRounded(a, b term) (logic.Formula, bool) {
	if f, isRising := a.origin.(rising); isRising {
		limit, isConstant := b.number.Constant()
		last, ok := lastDouble(func(x float64) bool { return f.apply(x) <= limit })
		return logic.AtMost(f.input, logic.Num(last)), ok && isConstant
	}
	if f, isRising := b.origin.(rising); isRising {
		limit, isConstant := a.number.Constant()
		last, ok := lastDouble(func(x float64) bool { return f.apply(-x) >= limit })
		return logic.AtMost(logic.Num(-last), f.input), ok && isConstant
	}
	return logic.False, false
}

// lastDouble returns the largest double for which a test holds that also holds for all below it, if that is within maxExact.
func lastDouble(holds func(float64) bool) (float64, bool) {
	lo, hi := float64(-maxExact), float64(maxExact)
	if !holds(lo) || holds(hi) {
		return 0, false
	}
	for middle := (lo + hi) / 2; lo < middle && middle < hi; middle = (lo + hi) / 2 {
		if holds(middle) {
			lo = middle
		} else {
			hi = middle
		}
	}
	return lo, true
}

// isUsableLimit is true for an ordinary minimum, maximum or multipleOf. If the limit does not fit the type of its field,
// the server may refuse every value, so that is left open for a witness to settle.
func (e *encoder) isUsableLimit(c *canonical.Check, n *canonical.Node) logic.Formula {
	fits := c.Number >= math.MinInt64 && c.Number < math.MaxInt64
	if n.Type == "integer" {
		isInt32 := n.Format == "int32" && !e.ignoresFormat(n.Format)
		fits = fits && c.Number == math.Trunc(c.Number) && (!isInt32 || c.Number >= math.MinInt32 && c.Number <= math.MaxInt32)
	}
	if fits {
		return logic.True
	}
	return logic.Flag(logic.Hash("usable " + c.ID + " " + n.Type + " " + n.Format))
}
