package proofs

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// ImmutabilityBypass is a transition rule that two updates get around.
var ImmutabilityBypass = finding.Rule{
	ID: "immutability-bypass", Severity: finding.Warning,
	Summary: "A field that a rule keeps from changing can be removed, and then set to anything.",
	Doc: "The server runs a rule with oldSelf only if both the old and the new object have a value there. So a change that the rule refuses " +
		"is accepted in two updates: one removes the field or a parent, or sets it to null, and the next sets the new value.\n\n" +
		"Add a rule to the parent that forbids the removal. The finding is a note if it takes removing all of spec or a write to /status, " +
		"or if the field is in a template or a copy of another kind. " +
		"Items of lists and entries of maps may be deleted and added again, and a rule whose message describes the removal is left alone.",
}

func (a *analysis) checkImmutability() {
	var guarded []protection
	for _, r := range a.rules {
		if r.parsed.UsesOldSelf() && !describesRemoval(r.Message) {
			guarded = append(guarded, r.protections()...)
		}
	}
	// Where several rules share a gap, the one about the innermost field tells best what is at stake.
	slices.SortStableFunc(guarded, func(p, q protection) int { return len(q.field.Path) - len(p.field.Path) })
	reportedRules := map[*rule]bool{}
	var sound []protection
	for _, p := range guarded {
		if reportedRules[p.rule] {
			continue
		}
		if a.reportsBypass(p, p.removable()) {
			reportedRules[p.rule] = true
		} else {
			sound = append(sound, p)
		}
	}
	spec := a.root.At(specPath)
	if spec == nil || !spec.IsOptional() {
		return
	}
	// One note says it for the whole CRD, and a few tries are enough to find out.
	const maxTries = 4
	sound = slices.DeleteFunc(sound, func(p protection) bool { return !p.field.Path.HasPrefix(specPath) })
	for _, p := range sound[:min(len(sound), maxTries)] {
		if a.reportsBypass(p, []*schema.Node{spec}) {
			return
		}
	}
}

var (
	clauseBreak = regexp.MustCompile(`(?i)[,;.:(]|\b(but|unless|without|except|only|until|before)\b`)
	removal     = regexp.MustCompile(`(?i)\b(remov|unset|clear|omit|detach|unassign|vacat|disabl|revert|two (steps|updates)|(releas|drop|delet)\w* (it|(the|this) (field|value))\b)|^\s*(release|drop)\b|\b(released|dropped) (first|and)\b`)
	negation    = regexp.MustCompile(`(?i)\b(cannot|not|never|nor?|forbidden|disallowed|prohibited|unsupported|refused|rejected|denied)\b|n't\b`)
	instruction = regexp.MustCompile(`(?i)^\s*(remove|unset|clear|delete|release|drop)\b|\b(first|must|has to|two steps)\b`)
)

// describesRemoval reports whether a rule's message offers removing the field, rather than forbidding it.
// A message that calls the field immutable promises that it cannot change, unless it tells the user how to change it.
func describesRemoval(message string) bool {
	promises := strings.Contains(strings.ToLower(message), "immutable")
	return slices.ContainsFunc(clauseBreak.Split(message, -1), func(clause string) bool {
		return removal.MatchString(clause) && !negation.MatchString(clause) && (!promises || instruction.MatchString(clause))
	})
}

// protection is a value that a transition rule keeps from changing freely: the rule's own, or a field that it compares.
type protection struct {
	rule  *rule
	field *schema.Node
}

// protections lists the fields whose old and new values the rule compares, and then the rule's own node.
func (r *rule) protections() []protection {
	var all []protection
	for _, path := range r.fieldsRead(false) {
		isCompared := slices.ContainsFunc(r.fieldsRead(true), func(old schema.Path) bool { return slices.Equal(old, path) })
		if n := r.node.At(path); isCompared && n != nil && len(path) > 0 {
			all = append(all, protection{r, n})
		}
	}
	// A rule that only asks whether fields were there keeps no value from changing.
	if len(r.fieldsRead(true)) > 0 {
		all = append(all, protection{r, r.node})
	}
	return slices.DeleteFunc(all, protection.onlyForgives)
}

// onlyForgives reports whether the rule has the form "unchanged || valid", or "was invalid || valid". It lets a stored
// value stay, and any valid one in. For a boolean or an enum, the second form says instead that a state cannot be left.
func (p protection) onlyForgives() bool {
	r, own := p.rule, p.field.Path[len(p.rule.node.Path):]
	isOwn := func(path schema.Path) bool { return slices.Equal(path, own) }
	isState := p.field.Type == "boolean" || len(p.field.Enum) > 0
	var unchanged, valid bool
	for _, x := range operandsOf(r.expr(), operators.LogicalOr) {
		alternative := newRule(r.node, r.index, r.withText(textOf(x)))
		if alternative.parsed.UsesOldSelf() {
			unchanged = unchanged || slices.ContainsFunc(alternative.fieldsRead(true), isOwn) && (!isState || slices.ContainsFunc(alternative.fieldsRead(false), isOwn))
			continue
		}
		if isState && functionOf(x) == operators.Equals {
			// This names the one state that the field may change to.
			continue
		}
		// An alternative that only lets the field be removed, or emptied, is no test of validity.
		valid = valid || slices.ContainsFunc(alternative.parsed.Reads, func(read celexpr.Read) bool {
			return read.Path.HasPrefix(own) && (len(read.Path) > len(own) || !strings.HasSuffix(textOf(x), " == ''") && functionOf(x) != operators.LogicalNot)
		})
	}
	return unchanged && valid
}

// fieldsRead returns the fields into whose old, or new, value the rule looks. A list or a map counts as one field.
func (r *rule) fieldsRead(old bool) []schema.Path {
	var paths []schema.Path
	for _, read := range r.parsed.Reads {
		n, path := r.node, schema.Path(nil)
		for _, step := range read.Path {
			if n.Child(step) == nil || step.IsEach() {
				break
			}
			n, path = n.Child(step), path.Child(step)
		}
		looksInside := !read.Shallow || r.takesSizeOf(n)
		if read.Old == old && looksInside && !slices.ContainsFunc(paths, func(known schema.Path) bool { return slices.Equal(known, path) }) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (r *rule) takesSizeOf(n *schema.Node) bool {
	return slices.ContainsFunc(r.exprs, func(x ast.Expr) bool {
		if functionOf(x) != "size" {
			return false
		}
		measured := r.nodes[celexpr.Parts(x)[0].ID()]
		return measured != nil && slices.Equal(measured.Path, n.Path)
	})
}

// removable returns the field and those of its parents that an update could remove, innermost first. It stops at an
// item of a list or map, which may be deleted and added again, and at the top, where spec and status stand.
func (p protection) removable() []*schema.Node {
	var nodes []*schema.Node
	for n := p.field; n.Parent != nil && !n.Step().IsEach(); n = n.Parent {
		isTop := len(n.Path) == 1 && slices.Contains([]string{"spec", "status", "metadata"}, n.Step().Name)
		if !isTop && n.IsOptional() {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// otherFields returns what the rule reads besides the protected field. That stays as it is in a witness, so that the change of the field is what the rule refuses.
func (p protection) otherFields() []schema.Path {
	own := p.field.Path[len(p.rule.node.Path):]
	return slices.DeleteFunc(slices.Concat(p.rule.fieldsRead(false), p.rule.fieldsRead(true)), func(path schema.Path) bool { return path.HasPrefix(own) || own.HasPrefix(path) })
}

// goal asks for an update that the rule alone refuses, and that changes a value of the field to another.
func (p protection) goal(check *canonical.Check) encode.Goal {
	conditions := []encode.Condition{encode.MakesFalse(check), encode.PassesWhenNew(check), encode.Below(p.field.Path[len(p.rule.node.Path):], encode.Replaces())}
	for _, path := range p.otherFields() {
		now, ok := optionalPath(celexpr.Self, path)
		before, _ := optionalPath(celexpr.OldSelf, path)
		if ok {
			conditions = append(conditions, holds(celexpr.Compare(now, "==", before)))
		}
	}
	return encode.At(p.rule.node.Path, conditions...).Waiving(check)
}

// keepsRule returns the rule for an ancestor which says that a field, once set, stays. ok is false if CEL cannot name the field.
func keepsRule(ancestor, n *schema.Node) (written apiextensionsv1.ValidationRule, ok bool) {
	path := n.Path[len(ancestor.Path):]
	now, ok := optionalPath(celexpr.Self, path)
	before, _ := optionalPath(celexpr.OldSelf, path)
	has := func(x celexpr.Expr) celexpr.Expr {
		if len(path) == 1 {
			return celexpr.Call("has", celexpr.Atom(strings.Replace(x.Text, ".?", ".", 1)))
		}
		return x.Call("hasValue")
	}
	return apiextensionsv1.ValidationRule{Rule: celexpr.Or(celexpr.Not(has(before)), has(now)).Text, Message: path.Dotless() + " cannot be removed once set"}, ok
}

// reportsBypass looks for four writes: a create, a refused update, the removal of one of the nodes, and the same update, now accepted.
func (a *analysis) reportsBypass(p protection, removable []*schema.Node) bool {
	if len(removable) == 0 {
		return false
	}
	prover, anchor := a.prover(), removable[len(removable)-1].Parent
	// The usual remedy is a rule further up, which this proves to work.
	removable = slices.DeleteFunc(removable, func(n *schema.Node) bool {
		keeps, ok := keepsRule(anchor, n)
		protected := encode.Previously(encode.Below(p.field.Path[len(anchor.Path):]))
		return ok && prover.Impossible(encode.At(anchor.Path, encode.Violates(canonical.OfRule(keeps)), protected))
	})
	if len(removable) == 0 {
		return false
	}
	var removed *schema.Node
	answer := a.ask(prover, cause{}, p.goal(checkOf(prover, p.rule)), func(example encode.Example) []finding.Step {
		for _, n := range removable {
			// A smaller witness must show the same bypass.
			if removed != nil && n != removed {
				continue
			}
			if steps := p.bypass(prover, example, n); steps != nil {
				removed = n
				return steps
			}
		}
		return nil
	})
	if answer.Outcome == prove.Confirmed {
		a.reportBypass(p, anchor, removed, answer)
	}
	return answer.Outcome == prove.Confirmed
}

// bypass returns the steps in which removing a node lets through the update of an example, or nil.
func (p protection) bypass(prover *prove.Prover, example encode.Example, removed *schema.Node) []finding.Step {
	valuesDiffer := func(path schema.Path) bool {
		return !reflect.DeepEqual(path.Values(example.Before), path.Values(example.Object))
	}
	isSet := func(object map[string]any) bool {
		return slices.ContainsFunc(p.field.Path.Values(object), func(value any) bool { return value != nil })
	}
	otherDiffers := func(path schema.Path) bool { return valuesDiffer(slices.Concat(p.rule.node.Path, path)) }
	if !isSet(example.Before) || !isSet(example.Object) || !valuesDiffer(p.field.Path) || slices.ContainsFunc(p.otherFields(), otherDiffers) {
		return nil
	}
	for _, between := range slices.Concat(without(example.Before, removed), without(example.Object, removed)) {
		history := prover.NewHistory()
		errs, ok := history.Submit(example)
		refusal := prove.ErrorOf(checkOf(prover, p.rule), p.rule.node.Path, errs)
		if !ok || refusal == nil || prove.EvaluationError(refusal) != "" {
			return nil
		}
		if history.Write(between).Accepted() && history.Write(example.Object).Accepted() {
			return history.Steps()
		}
	}
	return nil
}

// without returns a copy of an object that lacks a field and, if the field is nullable, one in which it is null.
func without(object map[string]any, n *schema.Node) []map[string]any {
	edited := func(edit func(parent map[string]any)) map[string]any {
		copied := runtime.DeepCopyJSON(object)
		for _, parent := range n.Parent.Path.Values(copied) {
			if parent, ok := parent.(map[string]any); ok {
				edit(parent)
			}
		}
		return copied
	}
	objects := []map[string]any{edited(func(parent map[string]any) { delete(parent, n.Step().Name) })}
	if n.Nullable {
		objects = append(objects, edited(func(parent map[string]any) { parent[n.Step().Name] = nil }))
	}
	return objects
}

func (a *analysis) reportBypass(p protection, anchor, removed *schema.Node, answer prove.Answer) {
	c := a.causeOfBypass(p, removed)
	what := nameOf(removed.Path)
	if slices.Equal(removed.Path, p.field.Path) {
		what = "it"
	}
	how := "removing " + what
	if !removed.CanBeAbsent() && removed.Nullable {
		how = "setting " + what + " to null"
	}
	a.report(c, fault{
		path: p.rule.node.Path, source: p.rule.source(), steps: answer.Steps,
		message:     fmt.Sprintf("%s can be changed by %s first, in spite of the rule %s", nameOf(p.field.Path), how, p.rule.title()),
		consequence: "The rule compares only values that both the old and the new object have. So the change that it refuses is accepted in two updates.",
		advice: func() string {
			chosen, ok := a.firstThatWorks(p.fixes(anchor, removed), func(fixed trial) bool { return refusesAcceptedStep(fixed.NewHistory(), answer.Steps) })
			if !ok {
				return "Forbid the removal with a rule on " + nameOf(anchor.Path) + "."
			}
			// It refuses the removal, which is accepted today.
			return chosen.describe(prove.Confirmed)
		},
	})
}

// causeOfBypass gives one cause to a rule wherever a shared type repeats it, and to all the rules inside what is removed,
// because one rule on its parent closes the gap for them all.
func (a *analysis) causeOfBypass(p protection, removed *schema.Node) cause {
	if first, isRepeat := a.firstBypasses[removed.Path.String()]; isRepeat {
		return first
	}
	rule, facts := ImmutabilityBypass, []string{textOf(p.rule.expr()), lastField(p.field.Path)}
	switch {
	case slices.Equal(removed.Path, specPath):
		rule.Severity, facts = finding.Note, []string{a.crd.Name}
	case removed.Path.HasPrefix(schema.Properties("status")) && a.version.Subresources != nil && a.version.Subresources.Status != nil:
		// Only those who may write to /status, which is usually just the controller, can use such a gap.
		rule.Severity, facts = finding.Note, append(facts, "status")
	case slices.ContainsFunc(removed.Parent.Lineage(), isCopyOfKind):
		// The rule came with the type of another kind, and is there for the objects of that kind.
		rule.Severity, facts = finding.Note, append(facts, "copy")
	}
	c := a.newCause(rule, facts...)
	a.firstBypasses[removed.Path.String()] = c
	return c
}

func isCopyOfKind(n *schema.Node) bool {
	return n.XEmbeddedResource || n.Field("metadata") != nil && n.Field("spec") != nil
}

// refusesAcceptedStep replays the accepted steps, and reports whether the first is still accepted and a later one no longer.
func refusesAcceptedStep(history *prove.History, steps []finding.Step) bool {
	for i, step := range steps {
		if step.Accepted && !history.Write(step.Object).Accepted() {
			return i > 0
		}
	}
	return false
}

func (p protection) fixes(anchor, removed *schema.Node) []fix {
	var fixes []fix
	// A rule that depends on other fields protects this one only at times, and so should forbid its removal only then.
	if len(p.otherFields()) > 0 && removed == p.field && p.field != p.rule.node {
		fixes = append(fixes, fix{replaceRule(p.rule, p.withoutExemption())})
	}
	if keeps, ok := keepsRule(anchor, removed); ok {
		fixes = append(fixes, fix{addRule(anchor, keeps)})
	}
	return fixes
}

// withoutExemption returns the rule without its test that the new object has the field, so that a removal counts as a change.
func (p protection) withoutExemption() string {
	r, replacements := p.rule, map[int64]celexpr.Expr{}
	isTest := func(x ast.Expr) bool {
		if functionOf(x) != operators.Has || variableOf(x) != celexpr.Self {
			return false
		}
		n := r.nodes[celexpr.Parts(x)[0].ID()]
		return n != nil && slices.Equal(n.Path, p.field.Path)
	}
	for _, x := range r.exprs {
		if isTest(x) {
			replacements[x.ID()] = celexpr.True
		} else if functionOf(x) == operators.LogicalNot && isTest(celexpr.Parts(x)[0]) {
			replacements[x.ID()] = celexpr.False
		}
	}
	return newRule(r.node, r.index, r.withText(r.rewritten(replacements))).guarded()
}
