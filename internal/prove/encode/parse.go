package encode

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/prove/canonical"
)

// UsesOldSelf reports whether a check is a transition rule.
func UsesOldSelf(c *canonical.Check) bool {
	if c.Keyword != canonical.Rule || !strings.Contains(c.Text, celexpr.OldSelf) {
		return false
	}
	rule, err := celexpr.Parse(c.Text)
	return err == nil && rule.UsesOldSelf()
}

// Mentions reports whether a rule may read a property of this name, at any depth.
func Mentions(c *canonical.Check, name string) bool {
	rule, err := celexpr.Parse(c.Text)
	return err == nil && mentions(rule.AST.Expr(), name)
}

func mentions(x ast.Expr, name string) bool {
	if x.Kind() == ast.SelectKind && celexpr.PropertyName(x.AsSelect().FieldName()) == name {
		return true
	}
	if x.Kind() == ast.LiteralKind {
		text, isString := x.AsLiteral().Value().(string)
		return isString && celexpr.PropertyName(text) == name
	}
	return slices.ContainsFunc(celexpr.Parts(x), func(part ast.Expr) bool { return mentions(part, name) })
}

// SameRule reports whether two rules differ only in layout, parentheses and quotes.
func SameRule(a, b *canonical.Check) bool {
	x, errX := celexpr.Parse(a.Text)
	y, errY := celexpr.Parse(b.Text)
	return a.OptionalOldSelf == b.OptionalOldSelf && errX == nil && errY == nil &&
		celexpr.Print(x.AST.Expr(), nil).Text == celexpr.Print(y.AST.Expr(), nil).Text
}
