package encode

import (
	"fmt"
	"strconv"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// spell writes an expression in one fixed way, with terms in place of the parts that have one in known.
func spell(x ast.Expr, known map[int64]term) source {
	if t, ok := known[x.ID()]; ok {
		return t.source
	}
	each := func(parts []ast.Expr) []source {
		out := make([]source, len(parts))
		for i, part := range parts {
			out[i] = spell(part, known)
		}
		return out
	}
	switch x.Kind() {
	case ast.LiteralKind:
		return source{text: spellLiteral(x.AsLiteral())}
	case ast.IdentKind:
		return source{text: x.AsIdent()}
	case ast.SelectKind:
		return compose(spell(x.AsSelect().Operand(), known), ".", x.AsSelect().FieldName())
	case ast.ListKind:
		items := each(x.AsList().Elements())
		for _, i := range x.AsList().OptionalIndices() {
			items[i] = compose("?", items[i])
		}
		return compose("[", joined(items), "]")
	case ast.MapKind:
		var entries []source
		for _, entry := range x.AsMap().Entries() {
			mark := map[bool]string{true: "?"}[entry.AsMapEntry().IsOptional()]
			entries = append(entries, compose(mark, spell(entry.AsMapEntry().Key(), known), ": ", spell(entry.AsMapEntry().Value(), known)))
		}
		return compose("{", joined(entries), "}")
	case ast.CallKind:
		call := x.AsCall()
		if call.FunctionName() == operators.OptSelect {
			return compose(spell(call.Args()[0], known), ".?", fmt.Sprint(call.Args()[1].AsLiteral().Value()))
		}
		if call.IsMemberFunction() {
			return compose(spell(call.Target(), known), ".", spellCall(call.FunctionName(), each(call.Args())))
		}
		return spellCall(call.FunctionName(), each(call.Args()))
	}
	// No rule can build a message, and its address keeps this one apart from any other.
	return source{text: fmt.Sprintf("<%p>", x)}
}

func spellCall(name string, args []source) source {
	symbol, isOperator := operators.FindReverse(name)
	switch {
	case name == operators.Conditional:
		return compose("(", args[0], " ? ", args[1], " : ", args[2], ")")
	case name == operators.Index:
		return compose(args[0], "[", args[1], "]")
	case name == operators.OptIndex:
		return compose(args[0], "[?", args[1], "]")
	case isOperator && len(args) == 1:
		return compose("(", symbol, args[0], ")")
	case isOperator:
		return compose("(", args[0], " "+symbol+" ", args[1], ")")
	}
	return compose(name, "(", joined(args), ")")
}

func joined(parts []source) source {
	var out source
	for i, part := range parts {
		if i > 0 {
			out.text += ", "
		}
		out.text += part.text
		out.operands = append(out.operands, part.operands...)
	}
	return out
}

func spellLiteral(value ref.Val) string {
	switch v := value.(type) {
	case types.String:
		return strconv.Quote(string(v))
	case types.Bytes:
		return "b" + strconv.Quote(string(v))
	case types.Double:
		return doubleText(float64(v))
	case types.Uint:
		return fmt.Sprintf("%du", v)
	case types.Null:
		return "null"
	}
	return fmt.Sprintf("(%v)", value.Value())
}
