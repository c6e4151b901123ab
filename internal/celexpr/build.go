package celexpr

import (
	"slices"
	"strconv"
	"strings"
)

// Precedence is how tightly an expression binds.
type Precedence int

// The precedences, loosest first.
const (
	Conditional Precedence = iota
	Disjunction
	Conjunction
	Comparison
	Sum
	Unary
	Primary
)

// Expr is a CEL expression that is being written. It keeps enough structure to be negated and joined without needless parentheses.
type Expr struct {
	Text       string
	Precedence Precedence
	// operands are those of "||" or "&&".
	operands []Expr
	// opposite is the negation, where there is a plainer one than "!(...)".
	opposite *Expr
}

// The constants, which And and Or fold away.
var (
	True  = Expr{Text: "true", Precedence: Primary}
	False = Expr{Text: "false", Precedence: Primary}
)

// Atom returns an expression that never needs parentheses, such as a chain of fields. The text must be valid CEL.
func Atom(text string) Expr { return Expr{Text: text, Precedence: Primary} }

// Int returns an integer literal.
func Int(n int) Expr { return Atom(strconv.Itoa(n)) }

// String returns a CEL string. It never holds "{{", which would start an action in a Helm template.
func String(text string) Expr {
	quoted := strconv.Quote(text)
	quoted = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(quoted[1 : len(quoted)-1])
	for strings.Contains(quoted, "{{") {
		quoted = strings.ReplaceAll(quoted, "{{", `{\x7b`)
	}
	return Atom("'" + quoted + "'")
}

// At returns the text for a place that needs at least this precedence, in parentheses if it has less.
func (e Expr) At(needed Precedence) string {
	if e.Precedence < needed {
		return "(" + e.Text + ")"
	}
	return e.Text
}

// Call returns a call of a global function or macro.
func Call(function string, args ...Expr) Expr {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.Text
	}
	return Atom(function + "(" + strings.Join(texts, ", ") + ")")
}

// Call returns a call of a method or macro on e.
func (e Expr) Call(method string, args ...Expr) Expr {
	return Call(e.At(Primary)+"."+method, args...)
}

// Index returns the item of a list, or the value of a map, at a key.
func (e Expr) Index(key Expr) Expr { return Atom(e.At(Primary) + "[" + key.Text + "]") }

// Compare returns a comparison. The operator is one of CEL's relations, "in" included.
func Compare(a Expr, operator string, b Expr) Expr {
	with := func(operator string) Expr {
		return Expr{Text: a.At(Sum) + " " + operator + " " + b.At(Sum), Precedence: Comparison}
	}
	e := with(operator)
	if flipped, ok := map[string]string{"==": "!=", "!=": "==", "<=": ">", ">": "<=", "<": ">=", ">=": "<"}[operator]; ok {
		opposite := with(flipped)
		e.opposite = &opposite
	}
	return e
}

// IsNotEmpty tests the size, because gofmt mangles two single quotes when someone copies the rule into a Go comment.
func IsNotEmpty(e Expr) Expr {
	test := Compare(Call("size", e), ">", Int(0))
	test.opposite = new(Compare(Call("size", e), "==", Int(0)))
	return test
}

// Plus returns the sum or concatenation of one or more operands.
func Plus(operands ...Expr) Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = operand.At(Sum)
	}
	return Expr{Text: strings.Join(texts, " + "), Precedence: Sum}
}

// If returns the conditional expression.
func If(condition, yes, no Expr) Expr {
	if condition.Text == True.Text {
		return yes
	}
	return Expr{Text: condition.At(Disjunction) + " ? " + yes.At(Disjunction) + " : " + no.At(Disjunction), Precedence: Conditional}
}

// Or returns the disjunction of the operands, without repeats.
func Or(operands ...Expr) Expr { return join(Disjunction, " || ", False, True, operands) }

// And returns the conjunction of the operands, without repeats.
func And(operands ...Expr) Expr { return join(Conjunction, " && ", True, False, operands) }

func join(at Precedence, operator string, neutral, decisive Expr, operands []Expr) Expr {
	var flat []Expr
	for _, operand := range operands {
		parts := []Expr{operand}
		if operand.Precedence == at && operand.operands != nil {
			parts = operand.operands
		}
		for _, part := range parts {
			if part.Text == decisive.Text {
				return decisive
			}
			if part.Text != neutral.Text && !slices.ContainsFunc(flat, func(e Expr) bool { return e.Text == part.Text }) {
				flat = append(flat, part)
			}
		}
	}
	switch len(flat) {
	case 0:
		return neutral
	case 1:
		return flat[0]
	}
	texts := make([]string, len(flat))
	for i, part := range flat {
		// "&&" inside "||" needs no parentheses, but reads better with them.
		texts[i] = part.At(Comparison)
	}
	return Expr{Text: strings.Join(texts, operator), Precedence: at, operands: flat}
}

// Not returns the negation in its plainest form.
func Not(e Expr) Expr {
	switch {
	case e.Text == True.Text:
		return False
	case e.Text == False.Text:
		return True
	case e.operands != nil:
		negated := make([]Expr, len(e.operands))
		for i, operand := range e.operands {
			negated[i] = Not(operand)
		}
		if e.Precedence == Disjunction {
			return And(negated...)
		}
		return Or(negated...)
	}
	opposite := Expr{Text: "!" + e.At(Primary), Precedence: Unary}
	if e.opposite != nil {
		opposite = *e.opposite
	}
	opposite.opposite = &e
	return opposite
}
