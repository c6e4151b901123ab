package condition

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// maxBytes bounds a translation. A guard repeats its operand, so the text can double with each level of nesting.
const maxBytes = 32 << 10

var typeNames = []string{"bool", "int", "uint", "double", "string", "bytes", "list", "map", "null_type", "type"}

// translator writes one condition for one scope. After its first error it runs on, and its result means nothing.
type translator struct {
	root  *schema.Node
	scope Scope
	usage
	err *Error
}

// environment is what holds at one place in an expression.
type environment struct {
	// variables are those of the macros around it.
	variables map[string]value
	// proven lists the guards that hold wherever it is evaluated.
	proven []celexpr.Expr
}

func (env environment) knowing(guards []celexpr.Expr) environment {
	env.proven = slices.Concat(env.proven, guards)
	return env
}

func (env environment) with(name string, v value) environment {
	variables := map[string]value{}
	maps.Copy(variables, env.variables)
	variables[name], env.variables = v, variables
	return env
}

func (t *translator) fail(help, format string, args ...any) value {
	if t.err == nil {
		t.err = &Error{Message: fmt.Sprintf(format, args...), Help: help}
	}
	return computed(boolKind, celexpr.False)
}

func (t *translator) failInPolicy(format string, args ...any) {
	if t.policyError == nil {
		t.policyError = &Error{Message: fmt.Sprintf(format, args...), Help: "Test something else, such as has(...), or use enforce=schema."}
	}
}

// freeName returns the name, or one like it, such that a variable of that name hides no other.
func (t *translator) freeName(name string, env environment) string {
	var inUse []string
	for _, b := range t.scope.Bindings {
		inUse = append(inUse, b.Expr.Text)
	}
	for _, v := range env.variables {
		inUse = append(inUse, v.expr.Text)
	}
	for regexp.MustCompile(`(^|[^.\w])` + regexp.QuoteMeta(name) + `\b`).MatchString(strings.Join(inUse, " ")) {
		name += "_"
	}
	return name
}

// boolean translates a test. The result has no guards.
func (t *translator) boolean(e ast.Expr, env environment) value {
	v := t.translate(e, env)
	if v.kind != boolKind {
		subject := "a value"
		if v.node != nil {
			subject = v.node.Path.Dotless()
		}
		return t.fail("Test it with has(...), size(...) > 0 or a comparison.", "when uses %s as a condition, but it is not a boolean", subject)
	}
	return t.read(v)
}

func (t *translator) translate(e ast.Expr, env environment) value {
	var v value
	switch e.Kind() {
	case ast.LiteralKind:
		v = literal(e.AsLiteral())
	case ast.IdentKind:
		v = t.identifier(e.AsIdent(), env)
	case ast.SelectKind:
		v = t.member(t.translate(e.AsSelect().Operand(), env), e.AsSelect().FieldName())
	case ast.ListKind:
		v = t.listLiteral(e.AsList(), env)
	case ast.MapKind:
		v = t.mapLiteral(e.AsMap(), env)
	case ast.CallKind:
		v = t.call(e, env)
	default:
		return t.fail("", "when cannot build an object")
	}
	v.guards = slices.DeleteFunc(slices.Clone(v.guards), func(guard celexpr.Expr) bool {
		return guard.Text == celexpr.True.Text || slices.ContainsFunc(env.proven, func(p celexpr.Expr) bool { return p.Text == guard.Text })
	})
	if len(v.expr.Text)+len(celexpr.And(v.guards...).Text) > maxBytes {
		return t.fail("Simplify it.", "when is longer than %d bytes once its reads are guarded", maxBytes)
	}
	return v
}

func (t *translator) identifier(name string, env environment) value {
	if v, isVariable := env.variables[name]; isVariable {
		return v
	}
	switch {
	case name == celexpr.Self:
		return t.valueAt(t.root)
	case name == celexpr.OldSelf:
		return t.fail("The rules compare with the stored object by themselves.", "when cannot use oldSelf")
	case slices.Contains(typeNames, name):
		return computed(otherKind, celexpr.Atom(name))
	}
	return t.fail("A field's path starts with self, as in self.spec.backup. Text needs quotes.", "unknown variable %q in when", name)
}

func literal(constant ref.Val) value {
	v := value{constant: constant}
	switch c := constant.(type) {
	case types.Bool:
		v.kind, v.expr = boolKind, celexpr.Atom(strconv.FormatBool(bool(c)))
	case types.String:
		v.kind, v.expr = stringKind, celexpr.String(string(c))
	case types.Int:
		v.kind, v.expr = intKind, celexpr.Atom(strconv.FormatInt(int64(c), 10))
		v.magnitude = max(1, math.Abs(float64(c)))
	case types.Uint:
		v.expr = celexpr.Atom(strconv.FormatUint(uint64(c), 10) + "u")
	case types.Double:
		v.kind, v.expr = doubleKind, celexpr.Atom(strconv.FormatFloat(float64(c), 'g', -1, 64))
		if !strings.ContainsAny(v.expr.Text, ".e") {
			v.expr.Text += ".0"
		}
	case types.Bytes:
		escaped := ""
		for _, b := range c {
			escaped += fmt.Sprintf(`\x%02x`, b)
		}
		v.kind, v.expr = bytesKind, celexpr.Atom("b'"+escaped+"'")
	default:
		v.expr = null
	}
	if strings.HasPrefix(v.expr.Text, "-") {
		v.expr.Precedence = celexpr.Unary
	}
	return v
}

// literalElements translates the items of a list literal, or the values of a map literal.
func (t *translator) literalElements(elements []ast.Expr, env environment) (texts []string, elementType valueType, guards []celexpr.Expr) {
	values := t.readAll(elements, env)
	mixed := slices.ContainsFunc(values, func(v value) bool { return v.constant == nil })
	for _, v := range values {
		if mixed && t.scope.Dialect == Policy {
			// All elements must have one type, and that of a field is dyn.
			v.expr = celexpr.Call("dyn", v.expr)
		}
		texts, elementType, guards = append(texts, v.expr.Text), common(elementType, v.valueType), append(guards, v.guards...)
	}
	return texts, elementType, guards
}

func (t *translator) readAll(expressions []ast.Expr, env environment) []value {
	values := make([]value, len(expressions))
	for i, e := range expressions {
		values[i] = t.read(t.translate(e, env))
	}
	return values
}

func (t *translator) listLiteral(list ast.ListExpr, env environment) value {
	texts, items, guards := t.literalElements(list.Elements(), env)
	if len(list.OptionalIndices()) > 0 || len(guards) > 0 {
		return t.fail("Test each of them on its own.", "a list in when cannot have items that may be absent")
	}
	return value{valueType: listOf(items), expr: celexpr.Atom("[" + strings.Join(texts, ", ") + "]")}
}

func (t *translator) mapLiteral(m ast.MapExpr, env environment) value {
	var keys []string
	var elements []ast.Expr
	for _, e := range m.Entries() {
		entry := e.AsMapEntry()
		key := t.translate(entry.Key(), env)
		if key.constant == nil || key.kind != stringKind || entry.IsOptional() || slices.Contains(keys, key.expr.Text) {
			return t.fail("", "the keys of a map in when must be distinct strings in quotes")
		}
		keys, elements = append(keys, key.expr.Text), append(elements, entry.Value())
	}
	entries, values, guards := t.literalElements(elements, env)
	if len(guards) > 0 {
		return t.fail("Test each of them on its own.", "a map in when cannot have values that may be absent")
	}
	for i, key := range keys {
		entries[i] = key + ": " + entries[i]
	}
	return value{valueType: valueType{kind: mapKind, elements: &values}, expr: celexpr.Atom("{" + strings.Join(entries, ", ") + "}")}
}
