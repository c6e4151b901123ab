package encode

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/prove/logic"
)

// textTests turns the argument of each test on a string into a pattern.
var textTests = map[string]func(string) string{
	"matches":    func(s string) string { return s },
	"contains":   regexp.QuoteMeta,
	"startsWith": func(s string) string { return "^" + regexp.QuoteMeta(s) },
	"endsWith":   func(s string) string { return regexp.QuoteMeta(s) + "$" },
}

func (e *encoder) textual(name string, a, b term, k continuation) (logic.Formula, bool) {
	less := func(a, b term, negated bool) (logic.Formula, bool) {
		return e.calculate(compose("(%s < %s)", a.snippet, b.snippet), true, func(t term) logic.Formula {
			return k(e.boolean(logic.Iff(isTrue(t), logic.Const(!negated))))
		}), true
	}
	switch name {
	case operators.Less, operators.GreaterEquals:
		return less(a, b, name == operators.GreaterEquals)
	case operators.Greater, operators.LessEquals:
		return less(b, a, name == operators.LessEquals)
	case "indexOf":
		if a.text != nil && b.text == nil && b.constant != "" {
			return e.position(a, b, k), true
		}
	case "split":
		if a.text != nil && b.text == nil && len(b.constant) == 1 {
			return e.calculate(compose("%s.split(%s)", a.snippet, b.snippet), true, func(t term) logic.Formula {
				t.origin = splitText{a.text, b.constant}
				return k(t)
			}), true
		}
	case operators.Add:
		return e.calculate(compose("(%s + %s)", a.snippet, b.snippet), true, func(t term) logic.Formula {
			if t.text != nil {
				t.text.Given(func() logic.Formula { return logic.Equal(t.length(), a.length().Plus(1, b.length())) })
			}
			return k(t)
		}), true
	}
	if pattern := textTests[name]; pattern != nil && a.text != nil && b.text == nil {
		return k(e.boolean(a.matches(pattern(b.constant)))), true
	}
	return logic.False, false
}

// suffix reads substring() with a constant start.
func (e *encoder) suffix(a, start term, k continuation) (logic.Formula, bool) {
	n, ok := start.number.Constant()
	if !ok || n < 0 || n > 100 {
		return logic.False, false
	}
	fits := logic.AtMost(start.number, a.length())
	return logic.And(fits, e.calculate(compose("%s.substring(%s)", a.snippet, start.snippet), true, func(t term) logic.Formula {
		if t.text != nil {
			t.text.Given(func() logic.Formula {
				return logic.Implies(fits, logic.Equal(t.length().Plus(1, start.number), a.length()))
			})
			t.origin = textSuffix{a.text, int(n)}
		}
		return k(t)
	})), true
}

// calculateInt is calculate for an integer of which facts always hold.
func (e *encoder) calculateInt(s snippet, k continuation, facts func(n logic.Sum) logic.Formula) logic.Formula {
	return e.calculate(s, true, func(t term) logic.Formula {
		if x := t.number.Var(); x != nil {
			x.Given(func() logic.Formula { return facts(t.number) })
		}
		return k(t)
	})
}

// position reads indexOf() with a constant.
func (e *encoder) position(a, wanted term, k continuation) logic.Formula {
	quoted := regexp.QuoteMeta(wanted.constant)
	return e.calculateInt(compose("%s.indexOf(%s)", a.snippet, wanted.snippet), k, func(n logic.Sum) logic.Formula {
		return logic.And(logic.AtMost(logic.Num(-1), n), logic.Less(n, a.length()),
			logic.Iff(logic.AtMost(logic.Num(0), n), a.text.Matches(quoted)), logic.Iff(logic.Equal(n, logic.Num(0)), a.text.Matches("^"+quoted)))
	})
}

// splitSize reads the size of what split() makes at a single character. Up to a few, it is told by a pattern.
func (e *encoder) splitSize(pieces term, split splitText, k continuation) logic.Formula {
	return e.calculateInt(compose("size(%s)", pieces.snippet), k, func(n logic.Sum) logic.Formula {
		facts := []logic.Formula{logic.AtMost(logic.Num(1), n), logic.AtMost(n, split.text.Length().Sum().Plus(1, logic.Num(1)))}
		for separators := 1; separators <= maxCounted; separators++ {
			has := split.text.Matches(fmt.Sprintf("(?s)(%s.*){%d}", regexp.QuoteMeta(split.separator), separators))
			facts = append(facts, logic.Iff(logic.Less(logic.Num(float64(separators)), n), has))
		}
		return logic.And(facts...)
	})
}

// decimal reads string() of an integer, whose length follows from its size.
func (e *encoder) decimal(n term, k continuation) logic.Formula {
	return e.calculate(compose("string(%s)", n.snippet), true, func(t term) logic.Formula {
		if t.text != nil {
			t.text.Given(func() logic.Formula {
				var steps []logic.Formula
				for digits, power := 1.0, 10.0; power < 1e11; digits, power = digits+1, power*10 {
					steps = append(steps, logic.Iff(logic.Less(n.number, logic.Num(power)), logic.AtMost(t.length(), logic.Num(digits))))
				}
				return logic.And(t.text.Matches(`^-?\d{1,19}$`), logic.Or(logic.And(steps...), logic.Less(n.number, logic.Num(0))))
			})
		}
		return k(t)
	})
}

var looksBehind = regexp.MustCompile(`\\[AbB]|\(\?[a-zA-Z]*m`)

// matches tests a suffix on the whole text, where the pattern allows it, so that the whole's own pattern counts.
func (t term) matches(pattern string) logic.Formula {
	if suffix, ok := t.origin.(textSuffix); ok {
		if re, err := syntax.Parse(pattern, syntax.Perl); err == nil && re.Op == syntax.OpConcat && re.Sub[0].Op == syntax.OpBeginText {
			if re.Sub = re.Sub[1:]; !looksBehind.MatchString(re.String()) {
				return suffix.text.Matches(fmt.Sprintf("^(?s:.{%d})(?:%s)", suffix.skipped, re))
			}
		}
	}
	return t.text.Matches(pattern)
}
