package encode

import (
	"math"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
)

func (e *encoder) arithmetic(name string, a, b term, k continuation) (logic.Formula, bool) {
	answer := func(f logic.Formula) (logic.Formula, bool) { return k(e.boolean(f)), true }
	result := func(n logic.Sum, unit string) (logic.Formula, bool) {
		if unit == doubleType {
			return e.roundedArithmetic(name, a, b, k)
		}
		// With fractions or huge numbers logic would round, so those are left to be run on candidates.
		if !a.number.IsWhole(maxExact) || !b.number.IsWhole(maxExact) || !n.IsWhole(maxExact) {
			return logic.False, false
		}
		return k(term{kind: numberTerm, number: n, unit: unit, snippet: callOf(name, snippetsOf([]term{a, b}))}), true
	}
	x, aIsConstant := a.number.Constant()
	y, bIsConstant := b.number.Constant()
	switch name {
	case operators.LessEquals:
		return answer(e.atMost(a, b))
	case operators.GreaterEquals:
		return answer(e.atMost(b, a))
	case operators.Greater, "isGreaterThan":
		return answer(logic.Not(e.atMost(a, b)))
	case operators.Less, "isLessThan":
		return answer(logic.Not(e.atMost(b, a)))
	case "compareTo":
		return logic.Or(
			logic.And(logic.Less(a.number, b.number), k(integer(-1))),
			logic.And(logic.Equal(a.number, b.number), k(integer(0))),
			logic.And(logic.Less(b.number, a.number), k(integer(1)))), true
	case operators.Add:
		if b.unit == timestampType {
			return result(a.number.Plus(1, b.number), b.unit)
		}
		return result(a.number.Plus(1, b.number), a.unit)
	case operators.Subtract:
		if b.unit == timestampType {
			return result(a.number.Plus(-1, b.number), durationType)
		}
		return result(a.number.Plus(-1, b.number), a.unit)
	case operators.Multiply:
		if aIsConstant {
			return result(b.number.Times(x), a.unit)
		} else if bIsConstant {
			return result(a.number.Times(y), a.unit)
		}
	case operators.Modulo, operators.Divide:
		if bIsConstant && y > 0 && !aIsConstant && a.unit == intType {
			return e.divide(name, a, b, k), true
		}
	}
	return logic.False, false
}

// divide reads / and % by a positive constant. Both round towards zero.
func (e *encoder) divide(name string, a, b term, k continuation) logic.Formula {
	divisor, _ := b.number.Constant()
	zero := logic.Num(0)
	return e.calculate(compose("(%s / %s)", a.snippet, b.snippet), true, func(quotient term) logic.Formula {
		if quotient.kind != numberTerm {
			return k(term{snippet: opaqueOperand(logic.Hash(name, quotient.snippet.id()))})
		}
		rest := a.number.Plus(-divisor, quotient.number)
		quotient.number.Var().Given(func() logic.Formula {
			exact := logic.True
			if x := a.number.Var(); x != nil {
				exact = logic.Iff(x.MultipleOf(divisor), logic.Equal(rest, zero))
			}
			return logic.And(exact, logic.Less(rest, b.number), logic.Less(b.number.Times(-1), rest),
				logic.Implies(logic.AtMost(zero, a.number), logic.AtMost(zero, rest)), logic.Implies(logic.AtMost(a.number, zero), logic.AtMost(rest, zero)))
		})
		if name == operators.Divide {
			return k(quotient)
		}
		t := term{kind: numberTerm, number: rest, unit: intType, snippet: compose("(%s % %s)", a.snippet, b.snippet)}
		if x := a.number.Var(); x != nil {
			t.origin = remainder{x, divisor}
		}
		return k(t)
	})
}

// evalAddend is eval for an operand of +. An integer that has several cases, as from ?: or orValue(),
// becomes one unknown, so that a sum of n of them is not 2^n cases.
func (e *encoder) evalAddend(x ast.Expr, s *scope, k continuation) logic.Formula {
	if x.Kind() != ast.CallKind || x.AsCall().FunctionName() == operators.Add {
		return e.eval(x, s, k)
	}
	values, id := e.cases(x, s)
	if len(values) < 2 || slices.ContainsFunc(values, func(t term) bool { return t.kind != numberTerm || t.unit != intType }) {
		return e.eval(x, s, k)
	}
	least, most := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		lo, hi := value.bounds()
		least, most = min(least, lo), max(most, hi)
	}
	defined, n := e.eval(x, s, anyTerm), e.world.Var(logic.Hash("summand", id), logic.Int)
	n.Given(func() logic.Formula {
		value := logic.Implies(defined, e.eval(x, s, func(t term) logic.Formula { return logic.Equal(n.Sum(), t.number) }))
		if math.IsInf(most, 1) {
			return value
		}
		return logic.And(logic.AtMost(logic.Num(least), n.Sum()), logic.AtMost(n.Sum(), logic.Num(most)), value)
	})
	return logic.And(defined, k(e.integerOf(n.Sum())))
}

// bounds returns what is known of a number without a search: either both ends, or infinities.
func (t term) bounds() (lo, hi float64) {
	if c, ok := t.number.Constant(); ok {
		return c, c
	}
	if l := t.countedList(); l != nil && l.whole != nil {
		if most := l.whole.sort.stored.Check(canonical.MaxItems); most != nil {
			return 0, most.Number
		}
	}
	return math.Inf(-1), math.Inf(1)
}
