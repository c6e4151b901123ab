package encode

import (
	"math"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
)

func (e *encoder) arithmetic(name string, a, b term, k then) (logic.Formula, bool) {
	answer := func(f logic.Formula) (logic.Formula, bool) { return k(e.boolean(f)), true }
	result := func(n logic.Sum, unit string) (logic.Formula, bool) {
		return k(term{kind: numberTerm, number: n, unit: unit, source: spellCall(name, sources([]term{a, b}))}), true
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
func (e *encoder) divide(name string, a, b term, k then) logic.Formula {
	divisor, _ := b.number.Constant()
	zero := logic.Num(0)
	return e.calculate(compose("(", a, " / ", b, ")"), true, func(quotient term) logic.Formula {
		if quotient.kind != numberTerm {
			return k(term{source: unknowable(logic.Hash(name, quotient.source.id()))})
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
		t := term{kind: numberTerm, number: rest, unit: intType, source: compose("(", a, " % ", b, ")")}
		if x := a.number.Var(); x != nil {
			t.remainder = &remainder{x, divisor}
		}
		return k(t)
	})
}

// summand is eval for an operand of +. An integer that has several cases, as from ?: or orValue(),
// becomes one unknown, so that a sum of n of them is not 2^n cases.
func (e *encoder) summand(x ast.Expr, s *scope, k then) logic.Formula {
	if x.Kind() != ast.CallKind || x.AsCall().FunctionName() == operators.Add {
		return e.eval(x, s, k)
	}
	cases, whole, least, most := 0, true, math.Inf(1), math.Inf(-1)
	id := e.eval(x, s, func(t term) logic.Formula {
		cases, whole = cases+1, whole && t.kind == numberTerm && t.unit == intType
		lo, hi := t.bounds()
		least, most = min(least, lo), max(most, hi)
		return logic.Flag(t.source.id())
	}).ID()
	if cases < 2 || !whole {
		return e.eval(x, s, k)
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
	if t.counts != nil && t.counts.whole != nil {
		if most := t.counts.whole.sort.stored.Check(canonical.MaxItems); most != nil {
			return 0, most.Number
		}
	}
	return math.Inf(-1), math.Inf(1)
}
