package kube

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/schema"
)

// escape matches one escape of a regular expression, and captures the name of a Unicode class.
var escape = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\[pP](?:\{\^?([^}]*)\}|(.))|\\.`)

// patternError returns what this server has against a regular expression that our Go release accepts, and the
// first server that takes it. It returns nil for any other.
func (v Version) patternError(pattern string) (*syntax.Error, Version) {
	if v < knowsUnicodeAliases && (strings.Contains(pattern, `\p`) || strings.Contains(pattern, `\P`)) {
		for _, match := range escape.FindAllStringSubmatch(pattern, -1) {
			if class := match[1] + match[2]; class != "" && !isOldUnicodeClass(class) && compiles(pattern) {
				return &syntax.Error{Code: syntax.ErrInvalidCharRange, Expr: match[0]}, knowsUnicodeAliases
			}
		}
	}
	if v < namesGroupsWithoutP && strings.Contains(pattern, "(?<") {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil &&
			slices.ContainsFunc(parsed.CapNames(), func(name string) bool { return strings.Contains(pattern, "(?<"+name+">") }) {
			return &syntax.Error{Code: syntax.ErrInvalidPerlOp, Expr: "(?<"}, namesGroupsWithoutP
		}
	}
	return nil, 0
}

func compiles(pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil
}

// isOldUnicodeClass reports whether Go knew the class, in this spelling, before release 1.25.
func isOldUnicodeClass(name string) bool {
	return name == "Any" || unicode.Scripts[name] != nil || unicode.Categories[name] != nil && name != "LC" && name != "Cn"
}

// patternProblems returns the patterns that only newer servers accept, with paths that start at props.
// It is not built on schema.Node, which does not go into allOf and its like.
func (v Version) patternProblems(props schema.Props) []Problem {
	var problems []Problem
	if err, since := v.patternError(props.Pattern); err != nil {
		invalid := field.Invalid(nil, props.Pattern, "must be a valid regular expression, but isn't: "+err.Error())
		problems = append(problems, Problem{Path: ".pattern", Message: Describe(invalid), Since: since})
	}
	below := func(child *schema.Props, step ...string) {
		if child == nil {
			return
		}
		for _, p := range v.patternProblems(*child) {
			p.Path = strings.Join(step, "") + p.Path
			problems = append(problems, p)
		}
	}
	for name, property := range props.Properties {
		below(&property, ".properties[", name, "]")
	}
	if props.Items != nil {
		below(props.Items.Schema, ".items")
	}
	below(schema.MapValues(&props), ".additionalProperties")
	below(props.Not, ".not")
	for i, branches := range [][]schema.Props{props.AllOf, props.AnyOf, props.OneOf} {
		for j := range branches {
			below(&branches[j], []string{".allOf[", ".anyOf[", ".oneOf["}[i], strconv.Itoa(j), "]")
		}
	}
	return problems
}
