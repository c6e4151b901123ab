package celexpr_test

import (
	"testing"

	"github.com/google/cel-go/parser"

	"github.com/namesake/namesake/internal/celexpr"
)

// cel-go's own printer is the oracle: it must see the same tree in the rule and in what Print makes of it.
func TestPrintKeepsTheMeaning(t *testing.T) {
	unparsed := func(text string) string {
		rule, err := celexpr.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		printed, err := parser.Unparse(rule.AST.Expr(), rule.AST.SourceInfo(), parser.WrapOnOperators())
		if err != nil {
			t.Fatal(err)
		}
		return printed
	}
	for _, text := range []string{
		`a || b && !(c || d)`, `(a ? b : c) ? (d ? e : f) : g ? h : i`, `a - (b - c) * -d / (e % f) + -(-1)`, `(a == b) != (c in [1, ?d, 2u])`,
		`self.?a[?"k"].orValue({"x": 1.0, ?"y": z})[0] <= 1e21`, `(a + b).size() > (-1.5).abs()`, `x.all(k, v, has(v.a)) // why`,
		`"it's \"q\" \\d {{" + r'\w' + b"\x00"`, `a != null && a && a`,
	} {
		rule, err := celexpr.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		printed := celexpr.Print(rule.AST.Expr(), nil).Text
		if got, want := unparsed(printed), unparsed(text); got != want {
			t.Errorf("%s is printed as %s, which means %s", want, printed, got)
		}
	}
}
