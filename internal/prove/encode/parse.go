package encode

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/canonical"
)

// parsed is a rule whose macros are left as the calls that they look like.
type parsed struct {
	// expr is nil if the rule does not parse.
	expr        ast.Expr
	usesOldSelf bool
	// names are the properties that the rule may read.
	names []string
}

var parsedRules sync.Map

func parse(rule string) *parsed {
	get, _ := parsedRules.LoadOrStore(rule, sync.OnceValue(func() *parsed {
		p, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
		if err != nil {
			return &parsed{}
		}
		tree, errs := p.Parse(common.NewTextSource(rule))
		if len(errs.GetErrors()) > 0 {
			return &parsed{}
		}
		out := &parsed{expr: tree.Expr()}
		ast.PreOrderVisit(out.expr, ast.NewExprVisitor(func(x ast.Expr) {
			switch x.Kind() {
			case ast.IdentKind:
				out.usesOldSelf = out.usesOldSelf || x.AsIdent() == "oldSelf"
			case ast.SelectKind:
				out.names = append(out.names, kube.PropertyName(x.AsSelect().FieldName()))
			case ast.LiteralKind:
				if text, ok := x.AsLiteral().Value().(string); ok {
					out.names = append(out.names, kube.PropertyName(text))
				}
			}
		}))
		return out
	}))
	return get.(func() *parsed)()
}

// UsesOldSelf reports whether a check is a transition rule.
func UsesOldSelf(c *canonical.Check) bool {
	return c.Keyword == canonical.Rule && strings.Contains(c.Text, "oldSelf") && parse(c.Text).usesOldSelf
}

// Mentions reports whether a rule may read a property of this name.
func Mentions(rule *canonical.Check, name string) bool {
	return slices.Contains(parse(rule.Text).names, name)
}

// SameRule reports whether two rules differ only in layout, parentheses and quotes.
func SameRule(a, b *canonical.Check) bool {
	x, y := parse(a.Text).expr, parse(b.Text).expr
	return a.OptionalOldSelf == b.OptionalOldSelf && x != nil && y != nil && spell(x, nil).text == spell(y, nil).text
}
