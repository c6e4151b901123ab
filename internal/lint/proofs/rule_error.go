package proofs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// RuleError is a CEL rule that refuses an object because it cannot be evaluated.
var RuleError = finding.Rule{
	ID: "rule-error", Severity: finding.Warning,
	Summary: "A CEL rule ends in an error for an object that it was not meant to refuse.",
	Doc: "A rule that reads an optional field without has(), takes an int-or-string for one of its two types, or converts a value that the " +
		"field's own pattern or enum offers, ends in an error, and the server refuses the write. If the rule reads oldSelf, " +
		"an accepted object may never be updated again, not even to remove a finalizer.\n\n" +
		"Test for the field or the type first. A rule is left alone if it would refuse the object anyway, with the missing field at its zero value. " +
		"The finding is a note if the rule is on the root and fails only on a write to /status.",
}

// checkRuleError reports the gravest way in which a rule fails.
func (a *analysis) checkRuleError(r *rule) {
	hazards := r.hazards()
	if len(hazards) == 0 {
		return
	}
	c := a.newCause(RuleError, r.facts()...)
	if r.parsed.UsesOldSelf() && slices.ContainsFunc(hazards, func(h hazard) bool { return a.reportsStuckObject(r, c, h) }) {
		return
	}
	for _, h := range hazards {
		if a.reportsRefusedObject(r, c, h) {
			return
		}
	}
}

// hazard is a kind of object for which the syntax of a rule suggests that it ends in an error.
type hazard struct {
	// value is the node of the troublesome value, and meets is what makes it so. Both are unset for missing values.
	value *schema.Node
	meets encode.Condition
	// explains reports whether the cause of an error, as the server words it, belongs to the hazard.
	explains func(cause string) bool
	// describe words an object, after "when".
	describe func(object map[string]any, cause string) string
	fixes    func() []fix
}

func (r *rule) hazards() []hazard {
	var hazards []hazard
	if len(r.unguarded) > 0 {
		hazards = append(hazards, hazard{explains: isMissingValue, describe: r.describeMissing, fixes: r.missingValueFixes})
	}
	return slices.Concat(hazards, r.typeHazards(), r.conversionHazards())
}

const noOptionalValue = "optional.none() dereference"

func isMissingValue(cause string) bool {
	return strings.HasPrefix(cause, "no such key") || strings.HasPrefix(cause, "index out of bounds") || cause == noOptionalValue
}

// missingValueFixes negate a test that is the wrong way round, add tests, or read zero values, which is the hardest to read.
func (r *rule) missingValueFixes() []fix {
	var fixes []fix
	for _, x := range operandsOf(r.expr(), operators.LogicalOr) {
		if r.testsForUnguarded(x) {
			fixes = append(fixes, fix{replaceRule(r, r.rewritten(map[int64]celexpr.Expr{x.ID(): celexpr.Not(printed(x))}))})
		}
	}
	return append(fixes, fix{replaceRule(r, r.guarded())}, fix{replaceRule(r, r.lenient())})
}

// testsForUnguarded reports whether x is has() of a value that the rule also reads without a guard.
func (r *rule) testsForUnguarded(x ast.Expr) bool {
	return functionOf(x) == operators.Has && slices.ContainsFunc(r.exprs, func(read ast.Expr) bool {
		return r.unguarded[read.ID()] && textOf(read) == textOf(celexpr.Parts(x)[0])
	})
}

func (r *rule) describeMissing(_ map[string]any, cause string) string {
	key, isKey := strings.CutPrefix(cause, "no such key: ")
	for _, x := range r.exprs {
		n := r.nodes[x.ID()]
		switch {
		case !r.unguarded[x.ID()]:
		case functionOf(x) == "value":
			if cause == noOptionalValue && variableOf(x) == celexpr.OldSelf {
				return nameOf(n.Path) + " has no old value, as on a create"
			}
			if cause == noOptionalValue {
				return nameOf(n.Path) + " is not set"
			}
		case !isKey && n.Parent.IsList():
			return nameOf(n.Parent.Path) + " has too few items"
		case isKey && n.Parent.IsMap() && slices.Contains(r.keyVariables, celexpr.Parts(x)[len(celexpr.Parts(x))-1].AsIdent()):
			return textOf(celexpr.Parts(x)[0]) + " lacks a key of the other map"
		case isKey && n.Parent.IsMap() && strings.Contains(textOf(x), key):
			return fmt.Sprintf("%s has no entry %q", nameOf(n.Parent.Path), key)
		case isKey && n.Step().Name == celexpr.PropertyName(key):
			return nameOf(n.Path) + " is not set"
		}
	}
	return "a value that it reads is missing"
}

// goal asks for a value of the rule's node that has the hazard, and meets a further condition.
func (h hazard) goal(r *rule, fails encode.Condition) encode.Goal {
	conditions := []encode.Condition{fails}
	if h.value != nil {
		conditions = append(conditions, encode.Below(h.value.Path[len(r.node.Path):], h.meets))
	}
	if r.needsSpec() {
		conditions = append(conditions, encode.Below(specPath))
	}
	return encode.At(r.node.Path, conditions...)
}

var specPath = schema.Properties("spec")

// needsSpec reports whether a witness must have a spec. What a rule on the root does to an object without one harms nobody.
func (r *rule) needsSpec() bool { return r.node.Parent == nil && r.node.At(specPath) != nil }

// causeIn returns the cause of the rule's error among a write's errors, if it belongs to the hazard and nothing
// but errors of evaluation refuse the write. One mistake often breaks several rules, and they must not hide each other.
func (h hazard) causeIn(errs field.ErrorList, r *rule, object map[string]any) string {
	if r.needsSpec() && object["spec"] == nil || slices.ContainsFunc(errs, func(err *field.Error) bool { return prove.EvaluationError(err) == "" }) {
		return ""
	}
	// After an error, the server names a rule by its message, and never runs a messageExpression.
	named := canonical.OfRule(apiextensionsv1.ValidationRule{Rule: r.Rule, Message: r.Message})
	if err := prove.ErrorOf(named, r.node.Path, errs); err != nil && h.explains(prove.EvaluationError(err)) {
		return prove.EvaluationError(err)
	}
	return ""
}

// reportsStuckObject looks for an accepted object whose update fails although it changes nothing that the rule can see.
func (a *analysis) reportsStuckObject(r *rule, c cause, h hazard) bool {
	p := a.prover()
	var why string
	answer := a.ask(p, c, h.goal(r, encode.ViolatesWhenUnchanged(checkOf(p, r))), func(example encode.Example) []finding.Step {
		history := p.NewHistory()
		errs, ok := history.Submit(example)
		if !ok || len(errs) > 0 {
			return nil
		}
		found := h.causeIn(history.Write(prove.Relabelled(example.Object)).Errors, r, example.Object)
		if found == "" {
			return nil
		}
		why = found
		return history.Steps()
	})
	if answer.Outcome != prove.Confirmed {
		return false
	}
	a.reportRuleError(r, c, h, answer, why,
		"The server accepts such an object. It then refuses every update with %q, even one that only changes a label or removes a finalizer.")
	return true
}

// reportsRefusedObject looks for an object that would be accepted but for the error. If it lacks a value,
// the rule must pass with the zero value in its place: otherwise the error stands in for a refusal that was meant.
func (a *analysis) reportsRefusedObject(r *rule, c cause, h hazard) bool {
	asked := a.prover()
	goal := h.goal(r, encode.MakesError(checkOf(asked, r)))
	if h.value == nil {
		asked = a.lenientProver()
	} else {
		goal = goal.Waiving(a.checksWithHazardAt(h.value)...)
	}
	var why string
	answer := a.ask(asked, c, goal, func(example encode.Example) []finding.Step {
		history := a.prover().NewHistory()
		errs, ok := history.Submit(example)
		found := h.causeIn(errs, r, example.Object)
		if !ok || found == "" || h.value == nil && asked.Accepted(example) == nil {
			return nil
		}
		why = found
		return history.Steps()
	})
	if answer.Outcome != prove.Confirmed {
		return false
	}
	a.reportRuleError(r, c, h, answer, why, "The server refuses such an object with %q, although nothing else is wrong with it.")
	return true
}

func (a *analysis) newLenientProver() *prove.Prover {
	var lenient fix
	for _, r := range a.rules {
		if len(r.unguarded) > 0 {
			lenient = append(lenient, replaceRule(r, r.lenient()))
		}
	}
	return a.withFix(lenient)
}

// checksWithHazardAt returns the rules that may end in an error for the value at a node.
func (a *analysis) checksWithHazardAt(n *schema.Node) []*canonical.Check {
	var checks []*canonical.Check
	for _, r := range a.rules {
		isThere := func(h hazard) bool { return h.value != nil && slices.Equal(h.value.Path, n.Path) }
		if n.Path.HasPrefix(r.node.Path) && slices.ContainsFunc(r.hazards(), isThere) {
			checks = append(checks, checkOf(a.prover(), r))
		}
	}
	return checks
}

// reportRuleError takes a consequence with a %q for why, the cause of the error.
func (a *analysis) reportRuleError(r *rule, c cause, h hazard, answer prove.Answer, why, consequence string) {
	r.reported = true
	// Other rules may have the same fault, and their findings have their own fixes. A fix must leave the rule something to refuse.
	stopsFailing := func(fixed trial) bool {
		history := fixed.NewHistory()
		var errs field.ErrorList
		for _, step := range answer.Steps {
			errs = history.Write(step.Object).Errors
		}
		isPlainRefusal := func(err *field.Error) bool { return prove.EvaluationError(err) == "" }
		check := checkOf(fixed.Prover, r)
		isMended := prove.ErrorOf(check, r.node.Path, errs) == nil || slices.ContainsFunc(errs, isPlainRefusal)
		return isMended && !a.isTautology(newRule(r.node, r.index, r.withText(check.Text)))
	}
	when := h.describe(answer.Object, why)
	// Such a rule is there for the spec. Only the controller meets its error, and only with a status that it would hardly write.
	if r.node.Parent == nil && answer.Steps[len(answer.Steps)-1].Subresource != "" {
		c.rule.Severity = finding.Note
	}
	f := fault{
		path: r.node.Path, source: r.source(), steps: answer.Steps,
		message:     fmt.Sprintf("the rule %s on %s ends in an error when %s", r.title(), nameOf(r.node.Path), when),
		consequence: fmt.Sprintf(consequence, why),
		advice: func() string {
			return a.advise(h.fixes(), stopsFailing, "Make the rule "+r.title()+" test for that case before it uses the value.")
		},
	}
	// Rules of one node that fail on the same value have one cause. Each needs its own fix.
	key := r.node.Path.String() + " " + when
	if first, isRepeat := a.firstRuleErrors[key]; isRepeat {
		earlier := &a.findings[first]
		c.fingerprint = earlier.Fingerprint
		if earlier.Help != "" {
			earlier.Help = finding.Lines(earlier.Help, f.advice())
		}
	} else {
		a.firstRuleErrors[key] = len(a.findings)
	}
	a.report(c, f)
}
