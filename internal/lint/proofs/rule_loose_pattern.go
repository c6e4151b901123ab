package proofs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// LoosePattern is a regular expression that admits more than its author meant.
var LoosePattern = finding.Rule{
	ID: "loose-pattern", Severity: finding.Warning,
	Summary: "A pattern admits values that it was meant to refuse.",
	Doc: "^Allow|Deny$ admits DoNotDeny, because | binds less tightly than the anchors. A pattern without anchors admits any text around a match, " +
		"[A-z] and [+-_] are ranges that take in punctuation, || has an empty alternative, and quotes around a pattern are part of it. " +
		"The same goes for matches() in a CEL rule.\n\n" +
		"Correct the pattern. That refuses values which were accepted, so see first whether stored objects have any. " +
		"A pattern is left alone if an enum or a rule refuses those values anyway.",
}

func (a *analysis) checkPatterns() {
	for _, n := range a.constrained {
		for _, p := range patternsOf(n) {
			if repaired := a.repaired(p.text); repaired != nil && !repaired.matchesNothing {
				a.checkPatternKeyword(p, repaired)
			}
		}
	}
	for _, r := range a.rules {
		for _, call := range r.exprs {
			if repaired := a.repairedMatches(call); repaired != nil {
				a.checkMatches(r, call, repaired)
			}
		}
	}
}

// patternKeyword is one of a node's patterns.
type patternKeyword struct {
	node *schema.Node
	text string
	// allOf is the index of the schema in the node's allOf that has the pattern, or -1 for the node's own.
	allOf int
}

// patternsOf includes those in allOf, where controller-gen puts them if both a field and its type have one.
func patternsOf(n *schema.Node) []patternKeyword {
	patterns := []patternKeyword{{n, n.Pattern, -1}}
	for i := range n.AllOf {
		patterns = append(patterns, patternKeyword{n, n.AllOf[i].Pattern, i})
	}
	return patterns
}

func (p patternKeyword) source() string {
	if p.allOf < 0 {
		return p.node.Source() + ".pattern"
	}
	return fmt.Sprintf("%s.allOf[%d].pattern", p.node.Source(), p.allOf)
}

func (p patternKeyword) replacedBy(text string) edit {
	e := replacePattern(p.node, text)
	if p.allOf >= 0 {
		e.change = func(props *schema.Props) {
			props.AllOf = slices.Clone(props.AllOf)
			props.AllOf[p.allOf].Pattern = text
		}
	}
	return e
}

func (a *analysis) checkPatternKeyword(p patternKeyword, repaired *repairedPattern) {
	n, c, mended := p.node, a.newCause(LoosePattern, p.text), p.replacedBy(repaired.text)
	answer := a.ask(a.prover(), c, encode.At(n.Path, encode.Violates(mended.demands)), func(example encode.Example) []finding.Step {
		if slippedValue(n, repaired, example) == nil {
			return nil
		}
		return a.prover().Accepted(example)
	})
	a.reportLoosePattern(c, n, p.source(), "the pattern of "+nameOf(n.Path), repaired, mended, answer)
}

// repairedMatches returns nil unless x is a call of matches() whose pattern may admit too much.
func (a *analysis) repairedMatches(x ast.Expr) *repairedPattern {
	if functionOf(x) != "matches" || len(celexpr.Parts(x)) != 2 {
		return nil
	}
	pattern, _ := stringLiteral(celexpr.Parts(x)[1])
	if repaired := a.repaired(pattern); repaired != nil && !repaired.isSearch && !repaired.matchesNothing {
		return repaired
	}
	return nil
}

// checkMatches reports a pattern only if mending it makes the rule refuse more. So a negated matches(), which is a search, is left alone.
func (a *analysis) checkMatches(r *rule, call ast.Expr, repaired *repairedPattern) {
	parts := celexpr.Parts(call)
	pattern, _ := stringLiteral(parts[1])
	c := a.newCause(LoosePattern, pattern)
	mended := replaceRule(r, r.rewritten(map[int64]celexpr.Expr{parts[1].ID(): celexpr.String(repaired.text)}))
	if a.prover().Impossible(encode.At(r.node.Path, encode.Violates(mended.demands))) {
		return
	}
	answer := a.refusedOnlyBy(trial{fix{mended}, a.withFixAlone(fix{mended})}, c)
	n := cmp.Or(r.nodes[parts[0].ID()], r.node)
	a.reportLoosePattern(c, n, r.source(), "the pattern in the rule "+r.title()+" on "+nameOf(r.node.Path), repaired, mended, answer)
}

// slippedValue returns a string at a node of the example that the repaired pattern refuses, or nil.
func slippedValue(n *schema.Node, repaired *repairedPattern, example encode.Example) any {
	pattern := regexp.MustCompile(repaired.text)
	for _, value := range n.Path.Values(example.Object) {
		if text, ok := value.(string); ok && !pattern.MatchString(text) {
			return text
		}
	}
	return nil
}

func (a *analysis) reportLoosePattern(c cause, n *schema.Node, source, subject string, repaired *repairedPattern, mended edit, answer prove.Answer) {
	if answer.Outcome != prove.Confirmed {
		return
	}
	admitted := "more than was meant"
	if value := slippedValue(n, repaired, answer.Example); value != nil {
		admitted = shortened(canonical.JSON(value))
	}
	consequence := "The server stores such values, and the controller has to cope with them."
	if repaired.flaw == quotedFlaw {
		admitted = "only values with quotes in them, such as " + admitted
		consequence = "The server refuses the values that were meant."
	}
	a.report(c, fault{
		path: n.Path, source: source, steps: answer.Steps,
		message:     fmt.Sprintf("%s admits %s: %s", subject, admitted, repaired.flaw),
		consequence: consequence,
		advice: func() string {
			// The witness is itself a write that the fix refuses, so the fix is a breaking change.
			chosen, ok := a.firstThatWorks([]fix{{mended}}, func(fixed trial) bool { return fixed.Accepted(answer.Example) == nil })
			if !ok {
				return "The pattern that was meant is probably " + repaired.text
			}
			return chosen.describe(prove.Confirmed)
		},
	})
}
