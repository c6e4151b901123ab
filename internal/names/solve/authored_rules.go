package solve

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// ruleReading works out what a CEL rule of the author's says about one string, while that string exists.
// It knows the tests that projects write by hand: sizes, patterns, prefixes and lists of words.
type ruleReading struct {
	subject *limit.Field
	// variables has the path of self, and of each variable of all(...) that can stand for the subject or a parent of it.
	variables map[string]schema.Path
}

// formatFunctions has, for the functions that test a format, a pattern that all the strings which pass match.
var formatFunctions = map[string]string{"isURL": formatPatterns["uri"], "isCIDR": formatPatterns["cidr"], "isIP": `[.:]`}

// values returns the part of d with which the expression may have the given result.
func (r ruleReading) values(e ast.Expr, result bool, d limit.Domain) limit.Domain {
	function, args := celexpr.Operands(e)
	switch {
	case function == operators.LogicalNot:
		return r.values(args[0], !result, d)
	case function == operators.LogicalAnd && result, function == operators.LogicalOr && !result:
		return r.values(args[1], result, r.values(args[0], result, d))
	case function == operators.LogicalAnd, function == operators.LogicalOr:
		return either(r.values(args[0], result, d), r.values(args[1], result, d))
	case function == operators.Conditional:
		return either(r.values(args[1], result, r.values(args[0], true, d)), r.values(args[2], result, r.values(args[0], false, d)))
	case function == operators.NotEquals:
		function, result = operators.Equals, !result
	case function == "all" && result && len(args) == 3:
		return r.forItem(args[0], args[1].AsIdent()).values(args[2], true, d)
	case function == operators.Has && len(args) == 1 && !result && r.leadsToSubject(args[0]),
		function == "hasValue" && len(args) == 1 && result && args[0].AsIdent() == celexpr.OldSelf && r.variables != nil:
		return limit.Words()
	}
	if pattern, isKnown := formatFunctions[function]; isKnown && result && len(args) == 1 && r.isSubject(args[0]) {
		return d.And(limit.AnyLength(limit.Language(pattern)))
	}
	if len(args) != 2 {
		return d
	}
	if inner, sized := celexpr.Operands(args[0]); inner == "size" && len(sized) == 1 && r.isSubject(sized[0]) {
		return withSize(d, function, args[1], result)
	}
	pattern, isKnown := patternOf(function, args[1])
	if !isKnown || !r.isSubject(args[0]) {
		return d
	}
	chars, err := automata.Compile(pattern)
	if err != nil {
		return d
	}
	if !result {
		chars = chars.Complement()
	}
	return d.And(limit.AnyLength(chars))
}

// forItem returns the reading inside all(...). What holds for all items holds for the one that has the subject.
func (r ruleReading) forItem(collection ast.Expr, variable string) ruleReading {
	path, _ := r.pathOf(collection)
	isOnTheWay := r.leadsToSubject(collection) && len(path) < len(r.subject.Path)
	if !isOnTheWay {
		// That list may be empty, so its test says nothing.
		return ruleReading{subject: r.subject}
	}
	r.variables = maps.Clone(r.variables)
	delete(r.variables, variable)
	// On a map, the variable is a key.
	if item := r.subject.Lineage()[len(path)]; item.IsKey() || item.Parent.IsList() {
		r.variables[variable] = item.Path
	}
	return r
}

func (r ruleReading) pathOf(e ast.Expr) (schema.Path, bool) {
	if e.Kind() == ast.SelectKind {
		parent, ok := r.pathOf(e.AsSelect().Operand())
		return parent.Field(celexpr.PropertyName(e.AsSelect().FieldName())), ok
	}
	path, ok := r.variables[e.AsIdent()]
	return path, ok
}

func (r ruleReading) leadsToSubject(e ast.Expr) bool {
	path, ok := r.pathOf(e)
	return ok && r.subject.Path.HasPrefix(path)
}

func (r ruleReading) isSubject(e ast.Expr) bool {
	path, ok := r.pathOf(e)
	return ok && slices.Equal(path, r.subject.Path)
}

// patternOf returns a regular expression for the strings with which a call on them is true.
func patternOf(function string, argument ast.Expr) (string, bool) {
	if function == operators.In && argument.Kind() == ast.ListKind && argument.AsList().Size() > 0 {
		var alternatives []string
		for _, element := range argument.AsList().Elements() {
			pattern, ok := patternOf(operators.Equals, element)
			if !ok {
				return "", false
			}
			alternatives = append(alternatives, pattern)
		}
		return strings.Join(alternatives, "|"), true
	}
	text, isText := argument.AsLiteral().(types.String)
	quoted := regexp.QuoteMeta(string(text))
	pattern, isKnown := map[string]string{
		"matches": string(text), "contains": quoted, "startsWith": "^" + quoted, "endsWith": quoted + "$", operators.Equals: "^" + quoted + "$",
	}[function]
	return pattern, isText && isKnown
}

// withSize returns the part of d with which a comparison of its size has the given result.
func withSize(d limit.Domain, operator string, argument ast.Expr, result bool) limit.Domain {
	literal, isInt := argument.AsLiteral().(types.Int)
	if !isInt || literal < 0 || literal >= limit.Unbounded {
		return d
	}
	n := int(literal)
	between := func(least, most int) limit.Domain {
		return d.And(limit.Domain{Chars: limit.Must(automata.Length(min(least, longestDistinctLength), automata.Unbounded)), MaxLength: most})
	}
	atMost := func(most int, holds bool) limit.Domain {
		if holds {
			return between(0, most)
		}
		return between(most+1, limit.Unbounded)
	}
	switch {
	case operator == operators.LessEquals, operator == operators.Greater:
		return atMost(n, result == (operator == operators.LessEquals))
	case operator == operators.Less, operator == operators.GreaterEquals:
		return atMost(n-1, result == (operator == operators.Less))
	case operator == operators.Equals && result:
		return between(n, n)
	case operator == operators.Equals && n == 0:
		return d.NonEmpty()
	}
	return d
}
