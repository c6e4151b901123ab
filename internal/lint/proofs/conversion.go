package proofs

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// This file finds the values that a rule may fail on although they are there: the other type of an int-or-string,
// and strings that the field's own pattern or enum offers, but that a conversion such as duration() refuses.

// valueUse is a value in the object, and the calls that a rule passes it to.
type valueUse struct {
	node *schema.Node
	// exprs are the expressions that stand for the value, and calls has the call around each.
	exprs, calls []ast.Expr
}

// isTakenForBothTypes reports whether the value is compared with a number in one place, and passed to a function in another.
// || then absorbs the error of the wrong one, and an error that remains stands in for a refusal.
func (use valueUse) isTakenForBothTypes() bool {
	isNumeric := func(call ast.Expr) bool {
		return isCondition(call) && slices.ContainsFunc(celexpr.Parts(call), func(x ast.Expr) bool { _, ok := intLiteral(x); return ok })
	}
	return slices.ContainsFunc(use.calls, isNumeric) && slices.ContainsFunc(use.calls, func(call ast.Expr) bool { return printed(call).Precedence == celexpr.Primary })
}

// valuesPassedTo returns the values that pick selects, given their schema and the call of which they are an operand.
func (r *rule) valuesPassedTo(pick func(n *schema.Node, call ast.Expr) bool) []valueUse {
	var uses []valueUse
	for _, call := range r.exprs {
		for _, operand := range celexpr.Parts(call) {
			n := r.nodes[operand.ID()]
			if n == nil || call.Kind() != ast.CallKind || !pick(n, call) {
				continue
			}
			i := slices.IndexFunc(uses, func(use valueUse) bool { return slices.Equal(use.node.Path, n.Path) })
			if i < 0 {
				i, uses = len(uses), append(uses, valueUse{node: n})
			}
			uses[i].exprs, uses[i].calls = append(uses[i].exprs, operand), append(uses[i].calls, call)
		}
	}
	return uses
}

// takesEitherType lists what works on both types of an int-or-string.
var takesEitherType = []string{
	operators.Equals, operators.NotEquals, operators.In, operators.Has, operators.Conditional,
	"type", "string", "int", "double", "dyn", "hasValue", "value", "orValue",
}

// intOrStringUses returns the int-or-strings that the rule passes to something that takes only one of the two types.
func (r *rule) intOrStringUses() []valueUse {
	return r.valuesPassedTo(func(n *schema.Node, call ast.Expr) bool {
		return n.XIntOrString && !slices.Contains(takesEitherType, functionOf(call))
	})
}

func (r *rule) typeHazards() []hazard {
	var hazards []hazard
	for _, use := range slices.DeleteFunc(r.intOrStringUses(), valueUse.isTakenForBothTypes) {
		for _, celType := range []string{"int", "string"} {
			article := map[string]string{"int": "an integer", "string": "a string"}[celType]
			hazards = append(hazards, hazard{
				value: use.node, meets: holds(hasType(celexpr.Atom(celexpr.Self), celType)),
				explains: func(cause string) bool { return strings.HasPrefix(cause, "no such overload") },
				describe: func(map[string]any, string) string { return nameOf(use.node.Path) + " is " + article },
				fixes:    func() []fix { return r.typeFixes(celType) },
			})
		}
	}
	return hazards
}

func hasType(x celexpr.Expr, celType string) celexpr.Expr {
	return celexpr.Compare(celexpr.Call("type", x), "==", celexpr.Atom(celType))
}

// typeFixes convert an integer to the string that the rule expects, or else skip a value of the failing type.
// They treat all of the rule's int-or-strings, because the next would fail in the same way.
func (r *rule) typeFixes(failingType string) []fix {
	converted := map[int64]celexpr.Expr{}
	var skips []celexpr.Expr
	for _, use := range r.intOrStringUses() {
		for _, x := range use.exprs {
			converted[x.ID()] = celexpr.Call("string", printed(x))
			skips = append(skips, hasType(printed(x), failingType))
		}
	}
	skipping := fix{replaceRule(r, celexpr.Or(append(skips, r.guard(r.expr(), true))...).Text)}
	if failingType == "int" {
		return []fix{{replaceRule(r, r.rewritten(converted))}, skipping}
	}
	return []fix{skipping}
}

// conversions are the functions that fail on a string that they cannot parse.
var conversions = []string{"int", "uint", "double", "bool", "duration", "timestamp", "quantity", "url", "ip", "cidr", "semver"}

// convertedValues returns the values in the object that the argument of a conversion is made from, with that conversion.
func (r *rule) convertedValues() (calls []ast.Expr, values []ast.Expr) {
	for _, call := range r.exprs {
		if !slices.Contains(conversions, functionOf(call)) {
			continue
		}
		// The argument may be the result of methods, as in int(self.replace('%', '')).
		for parts := celexpr.Parts(call); len(parts) > 0; parts = celexpr.Parts(parts[0]) {
			if r.nodes[parts[0].ID()] != nil {
				calls, values = append(calls, call), append(values, parts[0])
				break
			}
		}
	}
	return calls, values
}

func (r *rule) conversionHazards() []hazard {
	var hazards []hazard
	calls, values := r.convertedValues()
	for i, value := range values {
		n := r.nodes[value.ID()]
		offered := offeredStrings(n)
		failing := failingInputs(calls[i], value, offered)
		isKnown := slices.ContainsFunc(hazards, func(h hazard) bool { return slices.Equal(h.value.Path, n.Path) })
		if len(failing) == 0 || isKnown {
			continue
		}
		var asJSON []any
		for _, text := range failing {
			asJSON = append(asJSON, text)
		}
		hazards = append(hazards, hazard{
			value: n, meets: encode.OneOf(asJSON...),
			explains: func(cause string) bool {
				return !isMissingValue(cause) && !strings.HasPrefix(cause, "no such overload")
			},
			describe: func(object map[string]any, _ string) string {
				shown := asJSON[max(0, slices.IndexFunc(asJSON, func(text any) bool { return slices.Contains(n.Path.Values(object), text) }))]
				return fmt.Sprintf("%s is %q, which its schema offers and %s() cannot read", nameOf(n.Path), shown, functionOf(calls[i]))
			},
			fixes: func() []fix { return r.conversionFixes(value, offered, failing) },
		})
	}
	return hazards
}

// failingInputs returns the strings for which a conversion fails, with each in place of value.
func failingInputs(call, value ast.Expr, inputs []string) []string {
	if len(inputs) == 0 {
		return nil
	}
	calculation, err := kube.NewCalculation(celexpr.Print(call, func(x ast.Expr) (celexpr.Expr, bool) { return celexpr.Atom("s0"), x == value }).Text)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(inputs), func(input string) bool {
		_, err := calculation.Run(map[string]any{"s0": input})
		return err == nil
	})
}

// offeredStrings returns the values of an enum, or a sample of each form that a pattern spells out.
// A free-form string offers nothing: an error is then the usual way to refuse what does not parse.
func offeredStrings(n *schema.Node) []string {
	if len(n.Enum) > 0 {
		return enumStrings(n)
	}
	pattern, err := syntax.Parse(n.Pattern, syntax.Perl)
	if err != nil || !isAnchored(pattern, atStart) || !isAnchored(pattern, atEnd) {
		return nil
	}
	samples, _ := samplesOf(pattern)
	// Many patterns match the empty string only by the way. And the pattern that controller-gen gives
	// to every quantity allows a fraction in the exponent, which nobody writes.
	offersEmpty := slices.Contains(branchesOf(tokensOf(n.Pattern)), "^$")
	return slices.DeleteFunc(samples, func(sample string) bool {
		return sample == "" && !offersEmpty || fractionalExponent.MatchString(sample)
	})
}

var fractionalExponent = regexp.MustCompile(`[eE][-+]?\d*\.`)

// The widest character class that lists choices, such as units, and the most samples of one pattern.
const (
	maxChoices = 12
	maxSamples = 100
)

// samplesOf returns a plain match of a pattern, followed by matches that make one other choice each.
// It returns nothing, and false, if a part of the pattern is free-form.
func samplesOf(re *syntax.Regexp) (samples []string, ok bool) {
	var parts [][]string
	for _, sub := range re.Sub {
		part, ok := samplesOf(sub)
		if !ok {
			return nil, false
		}
		parts = append(parts, part)
	}
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return nil, false
	case syntax.OpLiteral:
		return []string{string(re.Rune)}, true
	case syntax.OpCharClass:
		return samplesOfClass(re.Rune)
	case syntax.OpQuest, syntax.OpStar:
		return append([]string{""}, parts[0]...), true
	case syntax.OpRepeat:
		for _, sample := range parts[0] {
			samples = append(samples, strings.Repeat(sample, max(1, re.Min)))
		}
		return samples, true
	case syntax.OpAlternate:
		return slices.Concat(parts...), true
	}
	samples = []string{""}
	for _, part := range parts {
		plain := samples[0]
		for i := range samples {
			samples[i] += part[0]
		}
		for _, other := range part[1:] {
			samples = append(samples, plain+other)
		}
	}
	return samples[:min(len(samples), maxSamples)], true
}

// samplesOfClass takes the bounds of a class's ranges. One digit stands for all.
func samplesOfClass(ranges []rune) (samples []string, ok bool) {
	for i := 0; i < len(ranges); i += 2 {
		low, high := ranges[i], ranges[i+1]
		if low >= '0' && high <= '9' {
			samples = append(samples, string(min(max(low, '1'), high)))
			continue
		}
		for r := low; r <= high && len(samples) <= maxChoices; r++ {
			samples = append(samples, string(r))
		}
	}
	return samples, len(samples) > 0 && len(samples) <= maxChoices
}

// conversionFixes take the failing words out of the pattern, or else let the rule skip the failing values.
func (r *rule) conversionFixes(value ast.Expr, offered, failing []string) []fix {
	var fixes []fix
	n := r.nodes[value.ID()]
	if narrowed := withoutSamples(n.Pattern, offered, failing); len(n.Enum) == 0 && narrowed != "" {
		fixes = append(fixes, fix{replacePattern(n, narrowed)})
	}
	var skips []celexpr.Expr
	for _, text := range failing {
		if len(n.Enum) == 0 && strings.ContainsAny(text, "0123456789") {
			// The sample stands for many values, so skipping it alone would fix nothing.
			return fixes
		}
		skips = append(skips, celexpr.Compare(printed(value), "==", celexpr.String(text)))
	}
	return append([]fix{{replaceRule(r, celexpr.Or(append(skips, r.guard(r.expr(), true))...).Text)}}, fixes...)
}

// withoutSamples deletes from a pattern the word, such as a unit, of each failing sample. It returns "" unless
// the result refuses all of those, and still matches the other samples.
func withoutSamples(pattern string, offered, failing []string) string {
	working := slices.DeleteFunc(slices.Clone(offered), func(sample string) bool { return slices.Contains(failing, sample) })
	for _, sample := range failing {
		word := strings.Trim(sample, "0123456789.")
		candidates := []string{pattern}
		for _, piece := range []string{"|" + word, word + "|", word + "?", word} {
			for at := range len(pattern) {
				if word != "" && strings.HasPrefix(pattern[at:], piece) {
					candidates = append(candidates, pattern[:at]+pattern[at+len(piece):])
				}
			}
		}
		i := slices.IndexFunc(candidates, func(candidate string) bool {
			re, err := regexp.Compile(candidate)
			return err == nil && !re.MatchString(sample) && !slices.ContainsFunc(working, func(text string) bool { return !re.MatchString(text) })
		})
		if i < 0 {
			return ""
		}
		pattern = candidates[i]
	}
	return pattern
}
