package emit

import (
	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/schema"
)

// equality says what the server makes of "==" between a value and an unchanged copy of it, from the best to the worst.
type equality int

const (
	reliable equality = iota
	// mayBeFalse values can be unequal to themselves, so no stored object's only way past a rule may rest on comparing them.
	mayBeFalse
	// panics ends the whole rule in an error, which "||" does not absorb.
	panics
)

// equalityOf returns the worst equality of a node and all below it. The node may be nil.
func equalityOf(node *schema.Node) equality {
	worst := reliable
	if node == nil {
		return worst
	}
	node.Walk(func(n *schema.Node) bool {
		// Up to 1.34 at least, the server compares sets through a Go map, which it fills with JSON values and searches for CEL values.
		inSet := n != node && n.Parent.IsSet()
		switch {
		case inSet && (n.Type == "object" || n.Type == "array" || n.XPreserveUnknownFields != nil || n.Format == "byte"):
			worst = panics
		case inSet && (n.Nullable || n.Type == "number" || n.Type == "string" && !condition.IsText(n.Props)),
			// Kubernetes 1.30 does not find a null field in the other object.
			n != node && n.Nullable && n.Step().Kind == schema.Property,
			// Validation takes standard base64, and CEL decodes the variant for URLs, which lacks "+" and "/".
			n.Format == "byte":
			worst = max(worst, mayBeFalse)
		}
		return worst != panics
	})
	return worst
}

// equal compares two values of a node. It is false if that could panic.
func equal(node *schema.Node, a, b celexpr.Expr) celexpr.Expr {
	if equalityOf(node) == panics {
		return celexpr.False
	}
	return celexpr.Compare(a, "==", b)
}
