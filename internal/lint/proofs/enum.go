package proofs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

func enumStrings(n *schema.Node) []string {
	var values []string
	for _, raw := range n.Enum {
		var text string
		if json.Unmarshal(raw.Raw, &text) == nil && string(raw.Raw) != "null" {
			values = append(values, text)
		}
	}
	return values
}

// enumValues returns the strings and the integers in an enum.
func enumValues(n *schema.Node) []any {
	var values []any
	for _, text := range enumStrings(n) {
		values = append(values, text)
	}
	for _, raw := range n.Enum {
		if number, err := strconv.ParseInt(string(raw.Raw), 10, 64); err == nil {
			values = append(values, number)
		}
	}
	return values
}

// leadsFromOtherState reports whether the rule says which values of an enum may follow one other than this.
// A rule that only lets stored objects keep retired values names the same ones for self and for oldSelf.
func (r *rule) leadsFromOtherState(n *schema.Node, value any) bool {
	before, now := map[any]bool{}, map[any]bool{}
	for _, x := range r.exprs {
		compared, literals := r.comparedWithLiterals(x)
		if compared == nil || !slices.Equal(compared.Path, n.Path) {
			continue
		}
		states := now
		if slices.ContainsFunc(celexpr.Parts(x), func(part ast.Expr) bool { return variableOf(part) == celexpr.OldSelf }) {
			states = before
		}
		for _, literal := range literals {
			if state, ok := stringLiteral(literal); ok && slices.Contains(enumStrings(n), state) {
				states[state] = true
			}
		}
	}
	isRetiring := maps.Equal(before, now)
	delete(before, value)
	return !isRetiring && len(before) > 0
}

// stringLiterals returns the strings that a rule spells out.
func (r *rule) stringLiterals() []string {
	var literals []string
	for _, x := range r.exprs {
		if text, ok := stringLiteral(x); ok {
			literals = append(literals, text)
		}
	}
	return literals
}

// withEnumValuesCorrected returns the rule with the enum value in place of each string that narrowly misses one,
// and words the first such miss. It returns "" if there is none.
func (r *rule) withEnumValuesCorrected() (corrected, misspelt string) {
	replacements := map[int64]celexpr.Expr{}
	for _, x := range r.exprs {
		n, literals := r.comparedWithLiterals(x)
		for _, literal := range literals {
			text, isString := stringLiteral(literal)
			if !isString || len(n.Enum) == 0 {
				continue
			}
			if meant, ok := r.meantValue(text, enumStrings(n)); ok {
				replacements[literal.ID()] = celexpr.String(meant)
				misspelt = cmp.Or(misspelt, fmt.Sprintf("the enum of %s has %q, not %q", nameOf(n.Path), meant, text))
			}
		}
	}
	if len(replacements) == 0 {
		return "", ""
	}
	return r.rewritten(replacements), misspelt
}

// comparedWithLiterals returns a value's node and what x compares it with, if x is v == a, v in [a, b] or a in v.
func (r *rule) comparedWithLiterals(x ast.Expr) (*schema.Node, []ast.Expr) {
	if !isEquality(x) && functionOf(x) != operators.In {
		return nil, nil
	}
	parts := celexpr.Parts(x)
	for i, part := range parts {
		n, other := r.nodes[part.ID()], parts[1-i]
		if i == 1 && functionOf(x) == operators.In {
			n = n.Child(schema.Step{Kind: schema.Each})
		}
		switch {
		case n == nil:
		case other.Kind() == ast.ListKind:
			return n, celexpr.Parts(other)
		default:
			return n, []ast.Expr{other}
		}
	}
	return nil, nil
}

// meantValue returns the enum value that text misses by its case or by a typo. Related values differ as little as
// a typo does, as v1 and v2 or HTTP and HTTPS do, and a rule may name one that this version of the schema leaves out.
func (r *rule) meantValue(text string, values []string) (string, bool) {
	const shortestTypo, shortestDoubleTypo = 4, 7
	if slices.Contains(values, text) {
		return "", false
	}
	meant, ok := suggest.Closest(text, values)
	if !ok || slices.Contains(r.stringLiterals(), meant) {
		return "", false
	}
	if strings.EqualFold(text, meant) {
		return meant, true
	}
	digits := func(s string) string {
		return string(slices.DeleteFunc([]rune(s), func(c rune) bool { return !unicode.IsDigit(c) }))
	}
	isAcronym := meant == strings.ToUpper(meant) && len(text) != len(meant)
	length, slips := max(len(text), len(meant)), suggest.Distance(text, meant)
	// Opposites differ in their first letters, as Internal and External do.
	isTypo := slips == 1 && length >= shortestTypo || slips == 2 && length >= shortestDoubleTypo && strings.EqualFold(text[:3], meant[:3])
	return meant, isTypo && digits(text) == digits(meant) && !isAcronym
}
