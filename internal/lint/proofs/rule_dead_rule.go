package proofs

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
)

// DeadRule is a CEL rule that is never false.
var DeadRule = finding.Rule{
	ID: "dead-rule", Severity: finding.Warning,
	Summary: "A CEL rule is never false, so it does not enforce what it says.",
	Doc: "The rule is true of every value, as a != 1 || a != 2 is, or it is only true because it misspells a value of an enum. " +
		"The server accepts the objects that its author meant to refuse.\n\n" +
		"Correct the rule. One that only repeats what the schema enforces is left alone.",
}

func (a *analysis) checkDeadRule(r *rule) {
	if a.isTautology(r) {
		a.reportDeadRule(r, "is true whatever the object holds", r.corrections(), func(fixed trial) bool {
			return !a.isTautology(newRule(r.node, r.index, r.withText(checkOf(fixed.Prover, r).Text)))
		})
		return
	}
	corrected, misspelt := r.withEnumValuesCorrected()
	if corrected == "" {
		return
	}
	value, check := a.prover().ValueAt(r.node.Path), checkOf(a.prover(), r)
	canBeFalse := func(c *canonical.Check) prove.Outcome {
		return a.admits(value, "", []*canonical.Check{check}, encode.MakesFalse(c))
	}
	if canBeFalse(check) == prove.Impossible && canBeFalse(canonical.OfRule(r.withText(corrected))) == prove.Plausible {
		a.reportDeadRule(r, "is never false, because "+misspelt, []string{corrected}, func(trial) bool { return true })
	}
}

// isTautology reports whether a rule is true without any help from the schema.
func (a *analysis) isTautology(r *rule) bool {
	// These rules are true on purpose, or repeat the schema's type, or have a loose pattern to blame.
	isExempt := func(x ast.Expr) bool {
		return isNull(x) || functionOf(x) == "type" || a.repairedMatches(x) != nil
	}
	if r.expr().Kind() == ast.LiteralKind || slices.ContainsFunc(r.exprs, isExempt) || r.refusesByError() {
		return false
	}
	decisive := r.withoutIndependentTests()
	bare, ok := bareValue(r.node, decisive.Reads, false)
	check := canonical.OfRule(r.withText(decisive.Text))
	return ok && a.admits(bare, "false: "+check.ID, nil, encode.MakesFalse(check)) == prove.Impossible
}

// refusesByError reports whether a rule that is never false may still refuse values, by ending in an error:
// for a string that does not convert, for one type of an int-or-string, or for a field that it has just found missing.
func (r *rule) refusesByError() bool {
	converts := func(x ast.Expr) bool {
		return slices.Contains(conversions, functionOf(x)) && celexpr.Parts(x)[0].Kind() != ast.LiteralKind
	}
	// Nobody writes two bounds only to see whether a value converts.
	isRange := func(x ast.Expr) bool {
		parts := celexpr.Parts(x)
		return functionOf(x) == operators.LogicalOr && subjectOf(parts[0]) != "" && subjectOf(parts[0]) == subjectOf(parts[1])
	}
	return slices.ContainsFunc(r.exprs, converts) && !slices.ContainsFunc(r.exprs, isRange) ||
		len(r.intOrStringUses()) > 0 || slices.ContainsFunc(r.exprs, r.testsForUnguarded)
}

// withoutIndependentTests drops from a chain of || the operands that only ask for fields which the others do not read.
// Those are false when the fields are left out, so the rest decides whether the rule can be false. Generated CRDs
// have thousands of rules that differ only in such operands, and which then share one answer.
func (r *rule) withoutIndependentTests() *celexpr.Rule {
	var rest []celexpr.Expr
	var tested []string
	for _, x := range operandsOf(r.expr(), operators.LogicalOr) {
		if !onlyAsksForFields(x) {
			rest = append(rest, printed(x))
			continue
		}
		for _, test := range operandsOf(x, operators.LogicalAnd) {
			tested = append(tested, textOf(readsOnTheWayTo(celexpr.Parts(test)[0])[0]))
		}
	}
	if len(tested) == 0 {
		return r.parsed
	}
	others, err := celexpr.Parse(celexpr.Or(rest...).Text)
	isShared := func(read celexpr.Read) bool {
		if len(read.Path) == 0 || read.Path[0].IsEach() {
			return true
		}
		name, _ := celexpr.FieldName(read.Path[0].Name)
		return slices.Contains(tested, celexpr.Self+"."+name) || name != read.Path[0].Name
	}
	if err != nil || r.parsed.UsesOldSelf() || slices.ContainsFunc(others.Reads, isShared) {
		return r.parsed
	}
	return others
}

// onlyAsksForFields reports whether x is has(self.a), or several such tests joined by &&.
func onlyAsksForFields(x ast.Expr) bool {
	return !slices.ContainsFunc(operandsOf(x, operators.LogicalAnd), func(test ast.Expr) bool {
		return functionOf(test) != operators.Has || readsOnTheWayTo(celexpr.Parts(test)[0]) == nil
	})
}

func (a *analysis) reportDeadRule(r *rule, why string, corrections []string, works func(trial) bool) {
	r.reported = true
	c := a.newCause(DeadRule, r.facts()...)
	f := fault{
		path: r.node.Path, source: r.source(),
		message:     fmt.Sprintf("the rule %s on %s %s", r.title(), nameOf(r.node.Path), why),
		consequence: "The server accepts the objects that it was meant to refuse.",
	}
	advice := "Correct the rule, or remove it."
	if !a.explained[c.fingerprint] {
		var candidates []fix
		for _, text := range corrections {
			candidates = append(candidates, fix{replaceRule(r, newRule(r.node, r.index, r.withText(text)).guarded())})
		}
		// What the corrected rule refuses shows what slips through today.
		if chosen, ok := a.firstThatWorks(candidates, works); ok {
			slipped := a.refusedOnlyBy(chosen, c)
			f.steps, advice = slipped.Steps, chosen.describe(slipped.Outcome)
		}
	}
	f.advice = func() string { return advice }
	a.report(c, f)
}

// corrections returns the rule with each of the usual slips that make a tautology undone.
func (r *rule) corrections() []string {
	var texts []string
	for _, x := range slices.Backward(r.exprs) {
		if replacement, ok := correctionOf(x); ok {
			texts = append(texts, r.rewritten(map[int64]celexpr.Expr{x.ID(): replacement}))
		}
	}
	return texts
}

func correctionOf(x ast.Expr) (celexpr.Expr, bool) {
	name, parts := functionOf(x), celexpr.Parts(x)
	switch {
	case name == operators.LogicalOr || name == operators.LogicalAnd:
		return withOtherOperator(x)
	case name == operators.Exists && len(parts) == 3:
		return printed(parts[0]).Call(operators.ExistsOne, printed(parts[1]), printed(parts[2])), true
	case name == operators.GreaterEquals && functionOf(parts[0]) == "size" && textOf(parts[1]) == "0":
		return celexpr.Compare(printed(parts[0]), ">", celexpr.Int(0)), true
	case isCondition(x) && len(parts) == 2 && textOf(parts[0]) == textOf(parts[1]):
		symbol, _ := operators.FindReverse(name)
		return celexpr.Compare(readingFrom(celexpr.Self, parts[0]), symbol, readingFrom(celexpr.OldSelf, parts[1])), true
	}
	return celexpr.Expr{}, false
}

// readingFrom prints x with this variable in place of both self and oldSelf.
func readingFrom(variable string, x ast.Expr) celexpr.Expr {
	return celexpr.Print(x, func(part ast.Expr) (celexpr.Expr, bool) {
		return celexpr.Atom(variable), part.AsIdent() == celexpr.Self || part.AsIdent() == celexpr.OldSelf
	})
}

// withOtherOperator rewrites a chain of || or && so that the other operator joins its comparisons of one value.
func withOtherOperator(x ast.Expr) (celexpr.Expr, bool) {
	same, other := celexpr.Or, celexpr.And
	if functionOf(x) == operators.LogicalAnd {
		same, other = other, same
	}
	operands := operandsOf(x, functionOf(x))
	for _, first := range operands {
		var alike, rest []celexpr.Expr
		for _, operand := range operands {
			if subjectOf(first) != "" && subjectOf(operand) == subjectOf(first) {
				alike = append(alike, printed(operand))
			} else {
				rest = append(rest, printed(operand))
			}
		}
		if len(alike) > 1 {
			return same(append(rest, other(alike...))...), true
		}
	}
	return celexpr.Expr{}, false
}

// subjectOf returns the value that a condition compares or tests, such as a for a < 1 and for !a.startsWith('b'), or "".
func subjectOf(x ast.Expr) string {
	parts := celexpr.Parts(x)
	switch {
	case functionOf(x) == operators.LogicalNot:
		return subjectOf(parts[0])
	case len(parts) == 2 && x.Kind() == ast.CallKind && (x.AsCall().IsMemberFunction() || printed(x).Precedence == celexpr.Comparison):
		return textOf(parts[0])
	}
	return ""
}
