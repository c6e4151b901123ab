package celexpr_test

import (
	"strings"
	"testing"

	"github.com/google/cel-go/common/ast"

	"github.com/namesake/namesake/internal/celexpr"
)

func TestRewrite(t *testing.T) {
	swap := func(x ast.Expr, operands []string) string {
		if x.AsCall().FunctionName() == "swap" {
			return "(" + operands[1] + ").swapped(" + operands[0] + ")"
		}
		return ""
	}
	long := strings.Repeat("self.enabled && ", 20) + "true"
	for text, want := range map[string]string{
		"self.a == 'swap' // why\n || has(self.b)":   `self.a == "swap" || has(self.b)`,
		"self.l.all(x, x.swap(self.?a.swap(1 + 2)))": "self.l.all(x, ((1 + 2).swapped(self.?a)).swapped(x))",
		long: long,
	} {
		rule, err := celexpr.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if got := rule.Rewrite(swap); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}
