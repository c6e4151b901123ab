package encode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/prove/logic"
)

// snippet is CEL text with a gap for each operand. It never needs parentheses.
type snippet struct {
	text     string
	operands []operand
}

// gap cannot occur in the text otherwise, because strings are quoted.
const gap = "\x00"

// operand is an unknown that a calculation reads. With no Input it is something that a search cannot supply.
type operand struct {
	logic.Input
	id uint64
	// prefix is that of its name in a kube.Calculation.
	prefix byte
}

func operandOf(x *logic.Var, prefix byte) snippet {
	return snippet{gap, []operand{{Input: logic.Input{Var: x}, id: x.ID(), prefix: prefix}}}
}

func opaqueOperand(id uint64) snippet { return snippet{gap, []operand{{id: id, prefix: 'x'}}} }

// compose puts the parts in place of each "%s" of a template.
func compose(template string, parts ...snippet) snippet {
	around := strings.Split(template, "%s")
	out := snippet{text: around[0]}
	for i, part := range parts {
		out.text += part.text + around[i+1]
		out.operands = append(out.operands, part.operands...)
	}
	return out
}

func commaSeparated(parts []snippet) snippet {
	return compose(strings.TrimSuffix(strings.Repeat("%s, ", len(parts)), ", "), parts...)
}

// callOf writes a call of a global function or of an operator.
func callOf(name string, args []snippet) snippet {
	symbol, isOperator := operators.FindReverse(name)
	switch {
	case name == operators.Index:
		return compose("%s[%s]", args...)
	case name == operators.OptIndex:
		return compose("%s[?%s]", args...)
	case isOperator && len(args) == 1:
		return compose("("+symbol+"%s)", args...)
	case isOperator:
		return compose("(%s "+symbol+" %s)", args...)
	}
	return compose(name+"(%s)", commaSeparated(args))
}

// snippetOf writes an expression, with terms in place of the parts that have one in known.
func snippetOf(x ast.Expr, known map[int64]term) snippet {
	var operands []operand
	printed := celexpr.Print(x, func(part ast.Expr) (celexpr.Expr, bool) {
		t, ok := known[part.ID()]
		operands = append(operands, t.snippet.operands...)
		return celexpr.Atom(t.snippet.text), ok
	})
	return snippet{printed.At(celexpr.Primary), operands}
}

func (s snippet) id() uint64 {
	id := logic.Hash(s.text)
	for _, o := range s.operands {
		id = logic.Hash("", id, o.id, uint64(o.prefix))
	}
	return id
}

// withOperandNames returns the text with a name in each gap, and the operand of each name.
func (s snippet) withOperandNames() (text string, operands []operand) {
	around := strings.Split(s.text, gap)
	var b strings.Builder
	for i, o := range s.operands {
		n := slices.Index(operands, o)
		if n < 0 {
			n, operands = len(operands), append(operands, o)
		}
		b.WriteString(around[i] + string(o.prefix) + strconv.Itoa(n))
	}
	return b.String() + around[len(around)-1], operands
}
