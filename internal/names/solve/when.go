package solve

import (
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/namesake/namesake/internal/schema"
)

// when is the condition of a declaration, written for the new object and for the stored one.
//
// A rule that fails with "no such key" refuses every write, finalizer removal included. So each
// optional field that the author has not tested reads as its zero value, as it does in Go.
type when struct {
	// on is keyed by "self" and "oldSelf".
	on map[string]expr
}

// parseCEL leaves macros as plain calls, so that the tree is the text's own.
func parseCEL(text string) (*ast.AST, error) {
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true))
	if err != nil {
		return nil, err
	}
	tree, issues := p.Parse(common.NewTextSource(text))
	if errs := issues.GetErrors(); len(errs) > 0 {
		return nil, invalid("", "when %q, at character %d: %s", text, errs[0].Location.Column()+1, errs[0].Message)
	}
	return tree, nil
}

func parseWhen(text string, root *schema.Props) (*when, error) {
	w := &when{on: map[string]expr{}}
	for _, self := range []string{"self", "oldSelf"} {
		tree, err := parseCEL(text)
		if err != nil {
			return nil, err
		}
		g := &guard{info: tree.SourceInfo(), vars: map[string]access{"self": {text: self, schema: root, isRoot: true}}}
		if w.on[self] = g.rewrite(tree.Expr(), nil); g.err != nil {
			return nil, g.err
		}
	}
	return w, nil
}

// guard rewrites one condition.
type guard struct {
	info *ast.SourceInfo
	vars map[string]access
	err  error
}

// access is a chain of field selections.
type access struct {
	text string
	// schema is nil where the chain leaves what is known.
	schema *schema.Props
	isRoot bool
	// optional lists the prefixes of the chain that can be absent.
	optional []string
}

func (g *guard) access(e ast.Expr) (access, bool) {
	if e.Kind() == ast.IdentKind {
		if e.AsIdent() == "oldSelf" {
			g.err = invalid("The rules compare with the stored object by themselves.", "when cannot use oldSelf")
		}
		a, ok := g.vars[e.AsIdent()]
		return a, ok
	}
	if e.Kind() != ast.SelectKind {
		return access{}, false
	}
	parent, ok := g.access(e.AsSelect().Operand())
	if !ok {
		return access{}, false
	}
	field := e.AsSelect().FieldName()
	a := access{text: parent.text + "." + field, optional: parent.optional}
	name, _ := apiservercel.Unescape(field)
	if parent.schema == nil || parent.isRoot && slices.Contains([]string{"metadata", "kind", "apiVersion"}, name) {
		return a, true
	}
	property, declared := parent.schema.Properties[name]
	switch {
	case parent.isRoot && name == "status":
		g.err = invalid("A status write must never be refused. State the condition on the spec, or leave it out.", "when cannot read status")
	case declared:
		a.schema = &property
		if !slices.Contains(parent.schema.Required, name) && property.Default == nil || property.Nullable {
			a.optional = append(slices.Clip(a.optional), a.text)
		}
	case valuesOf(parent.schema) != nil:
		a.schema, a.optional = valuesOf(parent.schema), append(slices.Clip(a.optional), a.text)
	default:
		g.err = unknownField(parent.schema, a.text+" in when", name)
	}
	return a, true
}

// exists tests the prefixes that are not known to exist.
func exists(prefixes, known []string) expr {
	var tests []expr
	for _, prefix := range prefixes {
		if !slices.Contains(known, prefix) {
			tests = append(tests, call("has", atom(prefix)))
		}
	}
	return allOf(tests...)
}

// proven returns known, and the fields that exist if e has the given value.
func (g *guard) proven(e ast.Expr, value bool, known []string) []string {
	if e.Kind() != ast.CallKind {
		return known
	}
	switch c := e.AsCall(); {
	case c.FunctionName() == operators.LogicalNot:
		return g.proven(c.Args()[0], !value, known)
	case c.FunctionName() == operators.LogicalAnd && value, c.FunctionName() == operators.LogicalOr && !value:
		return g.proven(c.Args()[1], value, g.proven(c.Args()[0], value, known))
	case c.FunctionName() == operators.Has && value && len(c.Args()) == 1:
		a, _ := g.access(c.Args()[0])
		return slices.Concat(known, a.optional)
	}
	return known
}

var zeroValues = map[string]string{"string": "''", "integer": "0", "number": "0.0", "array": "[]"}

func (g *guard) rewrite(e ast.Expr, known []string) expr {
	if a, ok := g.access(e); ok {
		return a.read(known)
	}
	if e.Kind() == ast.LiteralKind {
		if text, ok := e.AsLiteral().(types.String); ok {
			return quote(string(text))
		}
	}
	if e.Kind() == ast.CallKind {
		if rewritten, ok := g.rewriteLogic(e.AsCall(), known); ok {
			return rewritten
		}
	}
	own := g.rewriteChildren(e, known)
	text, err := parser.Unparse(e, g.info, parser.WrapOnColumn(math.MaxInt))
	if err != nil {
		g.err = invalid("", "when: %v", err)
	}
	return expr{text: text, level: own}
}

func (a access) read(known []string) expr {
	present := exists(a.optional, known)
	switch {
	case a.schema == nil:
	case a.schema.Type == "boolean":
		return allOf(present, atom(a.text))
	case valuesOf(a.schema) != nil:
		return ternary(present, atom(a.text), atom("{}"))
	case zeroValues[a.schema.Type] != "" && (a.schema.Type != "string" || a.schema.Format == ""):
		return ternary(present, atom(a.text), atom(zeroValues[a.schema.Type]))
	}
	return atom(a.text)
}

func (g *guard) rewriteLogic(c ast.CallExpr, known []string) (expr, bool) {
	switch args := c.Args(); c.FunctionName() {
	case operators.LogicalNot:
		return not(g.rewrite(args[0], known)), true
	case operators.LogicalAnd:
		then := g.proven(args[0], true, known)
		return allOf(g.rewrite(args[0], known), g.rewrite(args[1], then)), true
	case operators.LogicalOr:
		otherwise := g.proven(args[0], false, known)
		return anyOf(g.rewrite(args[0], known), g.rewrite(args[1], otherwise)), true
	case operators.Conditional:
		then, otherwise := g.proven(args[0], true, known), g.proven(args[0], false, known)
		return ternary(g.rewrite(args[0], known), g.rewrite(args[1], then), g.rewrite(args[2], otherwise)), true
	case operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		symbol, _ := operators.FindReverse(c.FunctionName())
		return compare(g.rewrite(args[0], known), symbol, g.rewrite(args[1], known)), true
	case operators.Has:
		if len(args) != 1 {
			break
		}
		if a, ok := g.access(args[0]); ok {
			return allOf(exists(a.optional, append(slices.Clip(known), a.text)), call("has", atom(a.text))), true
		}
	}
	return expr{}, false
}

// rewriteChildren puts each child's rewritten text in its place, as an identifier, and returns the level of e itself.
func (g *guard) rewriteChildren(e ast.Expr, known []string) level {
	replace := func(child ast.Expr, needed level) {
		child.SetKindCase(ast.NewExprFactory().NewIdent(child.ID(), g.rewrite(child, known).at(needed)))
	}
	switch e.Kind() {
	case ast.SelectKind:
		replace(e.AsSelect().Operand(), atomLevel)
	case ast.ListKind:
		for _, element := range e.AsList().Elements() {
			replace(element, ternaryLevel)
		}
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			replace(entry.AsMapEntry().Key(), orLevel)
			replace(entry.AsMapEntry().Value(), orLevel)
		}
	case ast.CallKind:
		c, needed, own := e.AsCall(), ternaryLevel, atomLevel
		args := c.Args()
		if _, isOperator := operators.FindReverse(c.FunctionName()); isOperator || strings.HasPrefix(c.FunctionName(), "_") {
			needed, own = atomLevel, comparisonLevel
		}
		if c.FunctionName() == operators.OptSelect {
			args, own = args[:1], atomLevel
		}
		if c.IsMemberFunction() {
			if a, ok := g.access(c.Target()); ok && a.schema != nil && a.schema.Items != nil && len(args) > 1 && args[0].Kind() == ast.IdentKind {
				g.vars[args[0].AsIdent()] = access{text: args[0].AsIdent(), schema: itemsOf(a.schema)}
				defer delete(g.vars, args[0].AsIdent())
			}
			replace(c.Target(), atomLevel)
		}
		for _, arg := range args {
			replace(arg, needed)
		}
		return own
	default:
	}
	return atomLevel
}
