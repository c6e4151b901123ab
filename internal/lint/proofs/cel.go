package proofs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// rule is a CEL rule, with what its syntax and the schema say about its parts.
type rule struct {
	apiextensionsv1.ValidationRule
	node *schema.Node
	// index is the rule's place in x-kubernetes-validations.
	index  int
	parsed *celexpr.Rule
	// exprs lists the rule's expressions, parts before wholes. nodes holds the schema of each that stands for a value in the object.
	exprs []ast.Expr
	nodes map[int64]*schema.Node
	// unguarded holds each selection or index that fails if the value is missing, and that no test nearby protects.
	unguarded map[int64]bool
	// keyVariables are the variables of the loops over the keys of a map.
	keyVariables []string
	// reported is set once the rule has a finding.
	reported bool
}

// newRule returns nil for a rule that does not parse.
func newRule(n *schema.Node, index int, written apiextensionsv1.ValidationRule) *rule {
	parsed, err := celexpr.Parse(written.Rule)
	if err != nil {
		return nil
	}
	r := &rule{ValidationRule: written, node: n, index: index, parsed: parsed, nodes: map[int64]*schema.Node{}, unguarded: map[int64]bool{}}
	r.resolve(r.expr(), map[string]*schema.Node{celexpr.Self: n, celexpr.OldSelf: n}, nil)
	return r
}

func (r *rule) expr() ast.Expr { return r.parsed.AST.Expr() }

func (r *rule) source() string {
	return fmt.Sprintf("%s.x-kubernetes-validations[%d].rule", r.node.Source(), r.index)
}

// title names the rule in a message, as the server does: by its message, or else by its text.
func (r *rule) title() string { return `"` + shortened(cmp.Or(r.Message, r.Rule)) + `"` }

// facts identify the rule wherever a shared type repeats it. A short rule, such as self == oldSelf, is told apart by its field.
func (r *rule) facts() []string {
	const longRule = 32
	text := textOf(r.expr())
	if len(text) >= longRule {
		return []string{text}
	}
	return []string{text, lastField(r.node.Path)}
}

// withText returns the rule as written, with another expression.
func (r *rule) withText(text string) apiextensionsv1.ValidationRule {
	written := r.ValidationRule
	written.Rule = text
	return written
}

func (r *rule) hasOptionalOldSelf() bool { return r.OptionalOldSelf != nil && *r.OptionalOldSelf }

// resolve fills in exprs, nodes and unguarded for x. present lists, as text, the values that tests around x show to be there.
func (r *rule) resolve(x ast.Expr, variables map[string]*schema.Node, present []string) {
	parts := celexpr.Parts(x)
	if len(present) > 0 && isRead(x) && slices.Contains(present, textOf(x)) {
		// If something on the way there is missing, the test fails first, and is the one to mend.
		for _, read := range readsOnTheWayTo(x) {
			present = append(slices.Clip(present), textOf(read))
		}
	}
	macro, isMacro := asMacro(x)
	for i, part := range parts {
		switch {
		case isMacro && i > 0 && !slices.Contains(macro.Body, part):
			// This declares a variable.
		case isMacro && i > 0:
			inBody := present
			if target := r.nodes[macro.Target.ID()]; target != nil && target.IsMap() {
				key := cmp.Or(macro.Key, macro.Value)
				r.keyVariables = append(r.keyVariables, key)
				inBody = append(slices.Clip(present), textOf(macro.Target)+"["+key+"]")
			}
			r.resolve(part, r.bind(x, macro, variables), inBody)
		default:
			r.resolve(part, variables, slices.Concat(present, presentWhenNeeded(x, i)))
		}
	}
	r.exprs = append(r.exprs, x)
	if n := r.nodeOf(x, variables); n != nil {
		r.nodes[x.ID()] = n
		if isRead(x) && r.canBeMissing(x) && !slices.Contains(present, textOf(x)) {
			r.unguarded[x.ID()] = true
		}
	}
	if functionOf(x) == operators.Has {
		delete(r.unguarded, parts[0].ID())
	}
}

// bind returns the variables in the body of a macro.
func (r *rule) bind(x ast.Expr, macro celexpr.Macro, outer map[string]*schema.Node) map[string]*schema.Node {
	inner := maps.Clone(outer)
	inner[macro.Key], inner[macro.Value] = nil, nil
	switch target := r.nodes[macro.Target.ID()]; {
	case target == nil:
	case functionOf(x) == "optMap" || functionOf(x) == "optFlatMap":
		inner[macro.Value] = target
	case target.IsList() || macro.Key != "":
		inner[macro.Value] = target.Child(schema.Step{Kind: schema.Each})
	}
	return inner
}

func (r *rule) nodeOf(x ast.Expr, variables map[string]*schema.Node) *schema.Node {
	parts := celexpr.Parts(x)
	switch {
	case x.Kind() == ast.IdentKind:
		return variables[x.AsIdent()]
	case len(parts) == 0:
		return nil
	}
	operand := r.nodes[parts[0].ID()]
	if x.Kind() == ast.SelectKind {
		return childOf(operand, schema.Step{Name: celexpr.PropertyName(x.AsSelect().FieldName())})
	}
	switch functionOf(x) {
	case operators.OptSelect:
		name, _ := stringLiteral(parts[1])
		return childOf(operand, schema.Step{Name: celexpr.PropertyName(name)})
	case operators.Index, operators.OptIndex:
		return operand.Child(schema.Step{Kind: schema.Each})
	case "value", "orValue", operators.Filter:
		return operand
	}
	return nil
}

// childOf is Node.Child as CEL has it, in which a map's entry can be selected like a field.
func childOf(n *schema.Node, step schema.Step) *schema.Node {
	if n != nil && n.IsMap() {
		step = schema.Step{Kind: schema.Each}
	}
	return n.Child(step)
}

// canBeMissing reports whether a selection or index, which has a node, can fail because there is no such value.
func (r *rule) canBeMissing(read ast.Expr) bool {
	n, parts := r.nodes[read.ID()], celexpr.Parts(read)
	switch {
	case functionOf(read) == "value":
		return true
	case r.isOptionalValue(parts[0]):
		return false
	case len(parts) == 2 && parts[1].Kind() != ast.LiteralKind && !isLastItem(read):
		// A key of one map may be missing from another. Any other computed key is a reference, which is meant to exist.
		return n.Parent.IsMap() && slices.Contains(r.keyVariables, parts[1].AsIdent())
	case n.Parent.IsList():
		index, _ := intLiteral(parts[len(parts)-1])
		return n.Parent.MinItems == nil || *n.Parent.MinItems <= index
	case n.Parent.IsMap():
		return true
	}
	// The server sets these, but for spec: a rule that fails without any spec does no harm.
	isGiven := len(n.Path) == 1 && slices.Contains([]string{"apiVersion", "kind", "metadata", "spec"}, n.Step().Name) || n.Path.IsName()
	return n.IsOptional() && !isGiven
}

// isOptionalValue reports whether x has CEL's optional type, in which selecting what is missing is no error.
func (r *rule) isOptionalValue(x ast.Expr) bool {
	switch {
	case x.Kind() == ast.IdentKind:
		return x.AsIdent() == celexpr.OldSelf && r.hasOptionalOldSelf()
	case isRead(x) && functionOf(x) != "value":
		return r.isOptionalValue(celexpr.Parts(x)[0])
	}
	return functionOf(x) == operators.OptSelect || functionOf(x) == operators.OptIndex
}

// presentWhenNeeded lists the values that are there whenever the result of x depends on its part i.
// && and || absorb an error from either side, so a test counts even if it comes after the read.
func presentWhenNeeded(x ast.Expr, i int) []string {
	parts := celexpr.Parts(x)
	switch functionOf(x) {
	case operators.LogicalAnd:
		return presentIf(parts[1-i], true)
	case operators.LogicalOr:
		return presentIf(parts[1-i], false)
	case operators.Conditional:
		if i > 0 {
			return presentIf(parts[0], i == 1)
		}
	}
	return nil
}

// presentIf lists values that are there if a condition has this result.
func presentIf(condition ast.Expr, result bool) []string {
	parts := celexpr.Parts(condition)
	switch name := functionOf(condition); {
	case name == operators.LogicalNot:
		return presentIf(parts[0], !result)
	case name == operators.LogicalAnd && result, name == operators.LogicalOr && !result:
		return slices.Concat(presentIf(parts[0], result), presentIf(parts[1], result))
	case name == operators.Has && result:
		return []string{textOf(parts[0])}
	case name == "hasValue" && result:
		return []string{strings.ReplaceAll(textOf(parts[0]), ".?", "."), textOf(parts[0]) + ".value()"}
	case name == operators.In && result:
		key, _ := stringLiteral(parts[0])
		return []string{textOf(parts[1]) + "[" + textOf(parts[0]) + "]", textOf(parts[1]) + "." + key}
	case len(parts) == 2 && functionOf(parts[0]) == "size":
		var items []string
		for i := range min(leastSize(name, parts[1], result), 4) {
			items = append(items, fmt.Sprintf("%s[%d]", textOf(celexpr.Parts(parts[0])[0]), i))
		}
		return items
	}
	return nil
}

// leastSize returns the smallest size for which comparing it with bound has this result.
func leastSize(operator string, bound ast.Expr, result bool) int64 {
	n, ok := intLiteral(bound)
	switch {
	case !ok:
		return 0
	case operator == operators.Greater && result, operator == operators.LessEquals && !result:
		return n + 1
	case operator == operators.GreaterEquals && result, operator == operators.Less && !result,
		operator == operators.Equals && result, operator == operators.NotEquals && !result:
		return n
	case n == 0 && (operator == operators.NotEquals || operator == operators.Equals):
		return 1
	}
	return 0
}
