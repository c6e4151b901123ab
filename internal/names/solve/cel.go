package solve

import (
	"slices"
	"strconv"
	"strings"
)

// level is how tightly an expression binds.
type level int

const (
	ternaryLevel level = iota
	orLevel
	andLevel
	comparisonLevel
	sumLevel
	unaryLevel
	atomLevel
)

// expr is a CEL expression. It keeps enough structure to be negated and joined without needless parentheses.
type expr struct {
	text  string
	level level
	// operands are those of "||" or "&&".
	operands []expr
	// opposite is the negation, where there is a plainer one than "!(...)".
	opposite *expr
}

var (
	always = expr{text: "true", level: atomLevel}
	never  = expr{text: "false", level: atomLevel}
)

func atom(text string) expr { return expr{text: text, level: atomLevel} }

func number(n int) expr { return atom(strconv.Itoa(n)) }

// quote returns a CEL string. It never holds "{{", which would start an action in a Helm template.
func quote(text string) expr {
	quoted := strconv.Quote(text)
	quoted = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(quoted[1 : len(quoted)-1])
	for strings.Contains(quoted, "{{") {
		quoted = strings.ReplaceAll(quoted, "{{", `{\x7b`)
	}
	return atom("'" + quoted + "'")
}

// at returns the text for a place that needs at least this level.
func (e expr) at(needed level) string {
	if e.level < needed {
		return "(" + e.text + ")"
	}
	return e.text
}

func call(function string, args ...expr) expr {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.text
	}
	return atom(function + "(" + strings.Join(texts, ", ") + ")")
}

func (e expr) call(method string, args ...expr) expr {
	return call(e.at(atomLevel)+"."+method, args...)
}

func compare(a expr, operator string, b expr) expr {
	with := func(operator string) expr {
		return expr{text: a.at(sumLevel) + " " + operator + " " + b.at(sumLevel), level: comparisonLevel}
	}
	e := with(operator)
	if flipped, ok := map[string]string{"==": "!=", "!=": "==", "<=": ">", ">": "<=", "<": ">=", ">=": "<"}[operator]; ok {
		opposite := with(flipped)
		e.opposite = &opposite
	}
	return e
}

// isNotEmpty tests the size, because gofmt mangles two single quotes when someone copies the rule into a Go comment.
func isNotEmpty(e expr) expr {
	test := compare(call("size", e), ">", number(0))
	test.opposite = new(compare(call("size", e), "==", number(0)))
	return test
}

func plus(operands ...expr) expr {
	if len(operands) == 1 {
		return operands[0]
	}
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = operand.at(sumLevel)
	}
	return expr{text: strings.Join(texts, " + "), level: sumLevel}
}

func ternary(condition, yes, no expr) expr {
	if condition.text == always.text {
		return yes
	}
	return expr{text: condition.at(orLevel) + " ? " + yes.at(orLevel) + " : " + no.at(orLevel), level: ternaryLevel}
}

func anyOf(operands ...expr) expr { return join(orLevel, " || ", never, always, operands) }

func allOf(operands ...expr) expr { return join(andLevel, " && ", always, never, operands) }

func join(at level, operator string, neutral, decisive expr, operands []expr) expr {
	var flat []expr
	for _, operand := range operands {
		parts := []expr{operand}
		if operand.level == at && operand.operands != nil {
			parts = operand.operands
		}
		for _, part := range parts {
			if part.text == decisive.text {
				return decisive
			}
			if part.text != neutral.text && !slices.ContainsFunc(flat, func(e expr) bool { return e.text == part.text }) {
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
		texts[i] = part.at(comparisonLevel)
	}
	return expr{text: strings.Join(texts, operator), level: at, operands: flat}
}

func not(e expr) expr {
	switch {
	case e.text == always.text:
		return never
	case e.text == never.text:
		return always
	case e.operands != nil:
		negated := make([]expr, len(e.operands))
		for i, operand := range e.operands {
			negated[i] = not(operand)
		}
		if e.level == orLevel {
			return allOf(negated...)
		}
		return anyOf(negated...)
	}
	opposite := expr{text: "!" + e.at(atomLevel), level: unaryLevel}
	if e.opposite != nil {
		opposite = *e.opposite
	}
	opposite.opposite = &e
	return opposite
}
