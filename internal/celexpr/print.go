package celexpr

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// Replacer returns what is to be printed in place of an expression. ok is false to print the expression itself.
type Replacer func(x ast.Expr) (replacement Expr, ok bool)

// Print writes a parsed expression on one line, in one fixed layout. replace may be nil. It is asked about x
// and then, unless it replaces that, about each part of x in the order of the text.
func Print(x ast.Expr, replace Replacer) Expr {
	if replace != nil {
		if replacement, ok := replace(x); ok {
			return replacement
		}
	}
	return PrintParts(x, replace)
}

// PrintParts is Print that asks replace only about the parts of x. A Replacer uses it to wrap an expression.
func PrintParts(x ast.Expr, replace Replacer) Expr {
	var parts []Expr
	for _, part := range Parts(x) {
		parts = append(parts, Print(part, replace))
	}
	switch x.Kind() {
	case ast.LiteralKind:
		return literal(x.AsLiteral())
	case ast.IdentKind:
		return Atom(x.AsIdent())
	case ast.SelectKind:
		return Atom(parts[0].At(Primary) + "." + x.AsSelect().FieldName())
	case ast.ListKind:
		items := make([]string, len(parts))
		for i, part := range parts {
			items[i] = optionalMark(x.AsList().IsOptional(int32(i))) + part.Text
		}
		return Atom("[" + strings.Join(items, ", ") + "]")
	case ast.MapKind:
		var entries []string
		for i, entry := range x.AsMap().Entries() {
			entries = append(entries, optionalMark(entry.AsMapEntry().IsOptional())+parts[2*i].Text+": "+parts[2*i+1].Text)
		}
		return Atom("{" + strings.Join(entries, ", ") + "}")
	case ast.CallKind:
		return printCall(x.AsCall(), parts)
	default:
		// The server compiles no rule that builds a message. The address keeps this text apart from any other.
		return Atom(fmt.Sprintf("<%p>", x))
	}
}

// Parts returns the expressions directly inside x, in the order of the text. A method's target comes first.
func Parts(x ast.Expr) []ast.Expr {
	switch x.Kind() {
	case ast.SelectKind:
		return []ast.Expr{x.AsSelect().Operand()}
	case ast.ListKind:
		return x.AsList().Elements()
	case ast.MapKind:
		var parts []ast.Expr
		for _, entry := range x.AsMap().Entries() {
			parts = append(parts, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
		return parts
	case ast.CallKind:
		call := x.AsCall()
		if call.IsMemberFunction() {
			return append([]ast.Expr{call.Target()}, call.Args()...)
		}
		return call.Args()
	default:
		return nil
	}
}

func optionalMark(optional bool) string {
	if optional {
		return "?"
	}
	return ""
}

func printCall(call ast.CallExpr, parts []Expr) Expr {
	name := call.FunctionName()
	symbol, _ := operators.FindReverse(name)
	switch name {
	case operators.Conditional:
		return Expr{Text: parts[0].At(Disjunction) + " ? " + parts[1].At(Disjunction) + " : " + parts[2].At(Disjunction), Precedence: Conditional}
	case operators.LogicalOr:
		return chain(Disjunction, " || ", parts)
	case operators.LogicalAnd:
		return chain(Conjunction, " && ", parts)
	case operators.LogicalNot, operators.Negate:
		return Expr{Text: symbol + parts[0].At(Primary), Precedence: Unary}
	case operators.Add, operators.Subtract:
		return Expr{Text: parts[0].At(Sum) + " " + symbol + " " + parts[1].At(Unary), Precedence: Sum}
	case operators.Multiply, operators.Divide, operators.Modulo:
		// Sum is looser than their real precedence, which only costs parentheses.
		return Expr{Text: parts[0].At(Unary) + " " + symbol + " " + parts[1].At(Unary), Precedence: Sum}
	case operators.Index, operators.OptIndex:
		return Atom(parts[0].At(Primary) + "[" + optionalMark(name == operators.OptIndex) + parts[1].Text + "]")
	case operators.OptSelect:
		return Atom(parts[0].At(Primary) + ".?" + fmt.Sprint(call.Args()[1].AsLiteral().Value()))
	}
	switch {
	case symbol != "":
		return Compare(parts[0], symbol, parts[1])
	case call.IsMemberFunction():
		return parts[0].Call(name, parts[1:]...)
	}
	return Call(name, parts...)
}

// chain joins operands as Or and And do, but keeps every one of them.
func chain(at Precedence, operator string, operands []Expr) Expr {
	out := Expr{Precedence: at}
	for _, operand := range operands {
		if operand.Precedence == at && operand.operands != nil {
			out.operands = append(out.operands, operand.operands...)
		} else {
			out.operands = append(out.operands, operand)
		}
	}
	texts := make([]string, len(out.operands))
	for i, operand := range out.operands {
		texts[i] = operand.At(Comparison)
	}
	out.Text = strings.Join(texts, operator)
	return out
}

func literal(value ref.Val) Expr {
	text := fmt.Sprint(value.Value())
	switch v := value.(type) {
	case types.String:
		return String(string(v))
	case types.Bytes:
		return Atom("b" + strconv.Quote(string(v)))
	case types.Null:
		return Atom("null")
	case types.Uint:
		text += "u"
	case types.Double:
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
	}
	if strings.HasPrefix(text, "-") {
		return Expr{Text: text, Precedence: Unary}
	}
	return Atom(text)
}
