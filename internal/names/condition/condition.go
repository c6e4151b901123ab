// Package condition is the "when" of a declaration: a CEL expression that says whether a name is derived.
//
// A rule that ends in an error refuses every write, finalizer removal included. So the author's text is never
// copied into a rule. It is translated, node by node, into an expression that always has a value: whatever is
// absent, null or cannot be computed reads as the zero value of its type, as an unset field does in Go. Parse
// refuses the few expressions for which it knows no such translation.
//
// The package knows schemas and CEL's syntax. Whether a server of some version compiles the result, and at
// what cost, is for package kube to say.
package condition

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// Condition is a "when", or one of its operands, bound to the schema of one version.
type Condition struct {
	root *schema.Node
	tree ast.Expr
	usage
}

// usage is what a translation finds out about a condition, whatever the scope.
type usage struct {
	reads       []schema.Path
	fields      []schema.Path
	items       []*schema.Node
	policyError *Error
}

// Error says why a condition cannot be used.
type Error struct {
	Message string
	// Help is a suggestion, or empty.
	Help string
}

func (e *Error) Error() string { return e.Message }

// Scope says where an expression will stand.
type Scope struct {
	Dialect Dialect
	// Bindings holds the node of the rule, as self, oldSelf, object or oldObject, and the current item of each
	// loop around the expression: a path that ends in [*], and for a map also the one that ends in [key].
	Bindings []Binding
}

// Binding gives the expression for the value at a path. That value and its parents are taken to exist.
type Binding struct {
	Path schema.Path
	Expr celexpr.Expr
}

// rootScope is that of a CRD rule on the whole resource.
var rootScope = Scope{Dialect: CRD, Bindings: []Binding{{Expr: celexpr.Atom(celexpr.Self)}}}

// eachIndex takes the place of "*" in "[*]", which CEL's parser does not know.
const eachIndex = "__each__"

// starOrText matches "[*]", and the strings and comments in which it means nothing.
var starOrText = regexp.MustCompile(`(?s)\[\*\]|//[^\n]*|[rR](?:""".*?"""|'''.*?'''|"[^"]*"|'[^']*')|` +
	`"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`)

func replaceStars(text, index string) string {
	return starOrText.ReplaceAllStringFunc(text, func(match string) string {
		if match == "[*]" {
			return "[" + index + "]"
		}
		return match
	})
}

// Parse reads a condition on a resource with this schema. Its error is an *Error.
func Parse(text string, root *schema.Node) (*Condition, error) {
	rule, err := celexpr.Parse(replaceStars(text, eachIndex))
	if err != nil {
		// With an index as long as the star, the error's column is the author's.
		_, inPlace := celexpr.Parse(replaceStars(text, "0"))
		if syntax, ok := errors.AsType[*celexpr.SyntaxError](inPlace); ok {
			err = syntax
		}
		return nil, &Error{Message: fmt.Sprintf("when %q, %v", text, err)}
	}
	c, problem := bind(rule.AST.Expr(), root)
	if problem != nil {
		return nil, problem
	}
	return c, nil
}

func bind(tree ast.Expr, root *schema.Node) (*Condition, *Error) {
	t := &translator{root: root, scope: rootScope}
	t.boolean(tree, environment{})
	return &Condition{root: root, tree: tree, usage: t.usage}, t.err
}

// Reads returns the paths of the values that the condition depends on, or whose presence it tests. A path has [*] or
// [key] only for the current item. A macro or an index reads its whole list or map.
func (c *Condition) Reads() []schema.Path { return c.reads }

// Fields returns the path of each field that the condition names, also inside macros and after an index. It may repeat one.
func (c *Condition) Fields() []schema.Path { return c.fields }

// Items returns the lists and maps whose current item the condition reads with [*] or [key], outer ones first.
func (c *Condition) Items() []schema.Path {
	paths := make([]schema.Path, len(c.items))
	for i, collection := range c.items {
		paths[i] = collection.Path
	}
	return paths
}

// PolicyError returns an *Error if the condition would not mean the same in an admission policy as in a CRD rule.
func (c *Condition) PolicyError() error {
	if c.policyError == nil {
		return nil
	}
	return c.policyError
}

// CEL writes the condition as an expression that cannot end in an error. The scope must bind a prefix of each path
// in Reads, unless the condition only tests the presence of a bound value's parent. If it has no current item
// for a list in Items, the expression says that the condition holds for some item.
func (c *Condition) CEL(scope Scope) celexpr.Expr {
	t := &translator{root: c.root, scope: scope}
	for _, collection := range c.items {
		if !t.exists(collection.Path.Each()) && !t.exists(collection.Path.Child(schema.Step{Kind: schema.Key})) {
			return c.forSomeItem(collection, t)
		}
	}
	return t.boolean(c.tree, environment{}).expr
}

func (c *Condition) forSomeItem(collection *schema.Node, t *translator) celexpr.Expr {
	items, variable := t.valueAt(collection), celexpr.Atom(t.freeName("item", environment{}))
	inner := Scope{Dialect: t.scope.Dialect, Bindings: slices.Clip(t.scope.Bindings)}
	if collection.IsMap() {
		inner.Bindings = append(inner.Bindings,
			Binding{collection.Path.Child(schema.Step{Kind: schema.Key}), variable}, Binding{collection.Path.Each(), items.expr.Index(variable)})
	} else {
		inner.Bindings = append(inner.Bindings, Binding{collection.Path.Each(), variable})
	}
	return celexpr.And(t.isPresent(items), items.expr.Call("exists", variable, c.CEL(inner)))
}

// String returns the condition as a CRD rule on the whole resource would have it.
func (c *Condition) String() string { return c.CEL(rootScope).Text }

// Terms returns the operands of the outermost "&&", or else the condition itself.
func (c *Condition) Terms() []*Condition { return c.operands(operators.LogicalAnd) }

// Alternatives returns the operands of the outermost "||", or else the condition itself.
func (c *Condition) Alternatives() []*Condition { return c.operands(operators.LogicalOr) }

func (c *Condition) operands(operator string) []*Condition {
	function, args := celexpr.Operands(c.spelledOut(c.tree))
	if function != operator {
		return []*Condition{c}
	}
	var all []*Condition
	for _, arg := range args {
		operand, _ := bind(arg, c.root) // It is part of a condition that had no error.
		all = append(all, operand.operands(operator)...)
	}
	return all
}

// spelledOut shows the "&&" or "||" that an expression stands for: it moves a "!" inwards, and writes x.orValue(true) as two tests.
func (c *Condition) spelledOut(e ast.Expr) ast.Expr {
	factory := ast.NewExprFactory()
	not := func(e ast.Expr) ast.Expr { return factory.NewCall(0, operators.LogicalNot, e) }
	function, args := celexpr.Operands(e)
	switch {
	case function == "orValue" && args[1].AsLiteral() == types.True && c.valueOf(args[0]).isPlace:
		return factory.NewCall(0, operators.LogicalOr, not(factory.NewMemberCall(0, "hasValue", args[0])), factory.NewMemberCall(0, "value", args[0]))
	case function != operators.LogicalNot:
		return e
	}
	switch negated, args := celexpr.Operands(c.spelledOut(args[0])); negated {
	case operators.LogicalNot:
		return c.spelledOut(args[0])
	case operators.LogicalAnd:
		return factory.NewCall(0, operators.LogicalOr, not(args[0]), not(args[1]))
	case operators.LogicalOr:
		return factory.NewCall(0, operators.LogicalAnd, not(args[0]), not(args[1]))
	}
	return e
}
