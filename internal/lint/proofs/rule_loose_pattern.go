package proofs

import (
	"cmp"
	"fmt"
	"regexp"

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
		if repaired := a.repaired(n.Pattern); repaired != nil && !repaired.matchesNothing {
			a.checkPatternKeyword(n, repaired)
		}
	}
	for _, r := range a.rules {
		for _, call := range r.exprs {
			if functionOf(call) == "matches" && len(celexpr.Parts(call)) == 2 {
				a.checkMatches(r, call)
			}
		}
	}
}

func (a *analysis) checkPatternKeyword(n *schema.Node, repaired *repairedPattern) {
	c, mended := a.newCause(LoosePattern, n.Pattern), replacePattern(n, repaired.text)
	answer := a.ask(a.prover(), c, encode.At(n.Path, encode.Violates(mended.demands)), func(example encode.Example) []finding.Step {
		if slippedValue(n, repaired, example) == nil {
			return nil
		}
		return a.prover().Accepted(example)
	})
	a.reportLoosePattern(c, n, n.Source()+".pattern", "the pattern of "+nameOf(n.Path), repaired, mended, answer)
}

// checkMatches reports a pattern only if mending it makes the rule refuse more. So a negated matches(), which is a search, is left alone.
func (a *analysis) checkMatches(r *rule, call ast.Expr) {
	parts := celexpr.Parts(call)
	pattern, _ := stringLiteral(parts[1])
	repaired := a.repaired(pattern)
	if repaired == nil || repaired.isSearch || repaired.matchesNothing {
		return
	}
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
	a.report(c, fault{
		path: n.Path, source: source, steps: answer.Steps,
		message:     fmt.Sprintf("%s admits %s: %s", subject, admitted, repaired.flaw),
		consequence: "The server stores such values, and the controller has to cope with them.",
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
