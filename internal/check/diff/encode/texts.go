package encode

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/check/diff/logic"
)

// textTests turns the argument of each test on a string into a pattern.
var textTests = map[string]func(string) string{
	"matches":    func(s string) string { return s },
	"contains":   regexp.QuoteMeta,
	"startsWith": func(s string) string { return "^" + regexp.QuoteMeta(s) },
	"endsWith":   func(s string) string { return regexp.QuoteMeta(s) + "$" },
}

func (e *encoder) textual(name string, a, b term, k then) (logic.Formula, bool) {
	less := func(a, b term, negated bool) (logic.Formula, bool) {
		return e.calculate(compose("(", a, " < ", b, ")"), true, func(t term) logic.Formula {
			return k(e.boolean(logic.Iff(isTrue(t), logic.Const(!negated))))
		}), true
	}
	switch name {
	case operators.Less, operators.GreaterEquals:
		return less(a, b, name == operators.GreaterEquals)
	case operators.Greater, operators.LessEquals:
		return less(b, a, name == operators.LessEquals)
	case operators.Add:
		return e.calculate(compose("(", a, " + ", b, ")"), true, func(t term) logic.Formula {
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
func (e *encoder) suffix(a, start term, k then) (logic.Formula, bool) {
	n, ok := start.number.Constant()
	if !ok || n < 0 || n > 100 {
		return logic.False, false
	}
	fits := logic.AtMost(start.number, a.length())
	return logic.And(fits, e.calculate(compose(a, ".substring(", start, ")"), true, func(t term) logic.Formula {
		if t.text != nil {
			t.text.Given(func() logic.Formula {
				return logic.Implies(fits, logic.Equal(t.length().Plus(1, start.number), a.length()))
			})
			t.suffixOf, t.skipped = a.text, int(n)
		}
		return k(t)
	})), true
}

var looksBehind = regexp.MustCompile(`\\[AbB]|\(\?[a-zA-Z]*m`)

// matches tests a suffix on the whole text, where the pattern allows it, so that the whole's own pattern counts.
func (t term) matches(pattern string) logic.Formula {
	if t.suffixOf != nil {
		if re, err := syntax.Parse(pattern, syntax.Perl); err == nil && re.Op == syntax.OpConcat && re.Sub[0].Op == syntax.OpBeginText {
			if re.Sub = re.Sub[1:]; !looksBehind.MatchString(re.String()) {
				return t.suffixOf.Matches(fmt.Sprintf("^(?s:.{%d})(?:%s)", t.skipped, re))
			}
		}
	}
	return t.text.Matches(pattern)
}
