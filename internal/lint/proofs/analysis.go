package proofs

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// The prover bounds the work of each question. These bound the questions about one version of a CRD.
// They count remembered answers too, so that a result does not depend on what else is checked in the same run.
const (
	maxValueQuestions  = 5000
	maxObjectQuestions = 500
)

// analysis is the work on one version of a CRD.
type analysis struct {
	*Checker
	crd     *apiextensionsv1.CustomResourceDefinition
	version *apiextensionsv1.CustomResourceDefinitionVersion
	root    *schema.Node
	// constrained lists the nodes that have something to check, parents first, and rules their CEL rules.
	constrained []*schema.Node
	rules       []*rule

	// prover is made when it is first needed, which for most CRDs is never. So is lenientProver, in which missing fields read as zero values.
	prover, lenientProver           func() *prove.Prover
	withoutRules                    func() *schema.Props
	valueQuestions, objectQuestions int
	undecided                       int

	// findings have a Source that starts at openAPIV3Schema.
	findings []finding.Finding
	// firstRuleErrors holds the index of the first finding of rule-error for each node and failing value.
	firstRuleErrors map[string]int
	// firstBypasses holds the cause of the first finding of immutability-bypass for each path that is removed.
	firstBypasses map[string]cause
	// explained holds the fingerprints of the CRD's findings so far. A repeat needs no small witness, and no fix.
	explained map[string]bool
}

func newAnalysis(c *Checker, crd *apiextensionsv1.CustomResourceDefinition, version *apiextensionsv1.CustomResourceDefinitionVersion, explained map[string]bool) *analysis {
	a := &analysis{Checker: c, crd: crd, version: version, root: schema.Root(schema.OfVersion(version)), explained: explained}
	a.firstRuleErrors, a.firstBypasses = map[string]int{}, map[string]cause{}
	a.prover = sync.OnceValue(func() *prove.Prover { return prove.New(crd, version, c.Server) })
	a.lenientProver = sync.OnceValue(a.newLenientProver)
	a.withoutRules = sync.OnceValue(func() *schema.Props {
		return schema.Rewritten(a.root.Props, func(p *schema.Props) bool {
			p.XValidations = nil
			return schema.HasRules(p)
		})
	})
	a.root.Walk(func(n *schema.Node) bool {
		if isConstrained(n.Props) {
			a.constrained = append(a.constrained, n)
		}
		for i, written := range n.XValidations {
			if r := newRule(n, i, written); r != nil {
				a.rules = append(a.rules, r)
			}
		}
		return hasConstraints(*n.Props)
	})
	return a
}

// isConstrained reports whether a node has anything for the rules of this package to check.
func isConstrained(p *schema.Props) bool {
	return len(p.XValidations) > 0 || p.Pattern != "" || hasObjectKeywords(p) || hasValueKeywords(p) || boundOutsideFormat(p) != ""
}

// hasConstraints is isConstrained for a node and all below it. It allocates nothing, and spares most of a large schema the walk.
func hasConstraints(p schema.Props) bool {
	if isConstrained(&p) {
		return true
	}
	for _, property := range p.Properties {
		if hasConstraints(property) {
			return true
		}
	}
	elements := schema.Elements(&p)
	return elements != nil && hasConstraints(*elements)
}

// run reports each CEL rule for at most one of the first three faults, because one cause can show as several.
func (a *analysis) run() {
	a.checkUnsatisfiable()
	for _, r := range a.rules {
		if !r.reported {
			a.checkDeadRule(r)
		}
		if !r.reported {
			a.checkRuleError(r)
		}
	}
	a.checkImmutability()
	a.checkPatterns()
}

// holdsFor reports whether another version would get the same findings. It saves time only after a prover was at work.
func (a *analysis) holdsFor(other *apiextensionsv1.CustomResourceDefinitionVersion) bool {
	return a.objectQuestions > 0 && reflect.DeepEqual(a.version.Subresources, other.Subresources) && reflect.DeepEqual(a.version.Schema, other.Schema)
}

func (a *analysis) rulesOf(n *schema.Node) []*rule {
	return slices.DeleteFunc(slices.Clone(a.rules), func(r *rule) bool { return r.node != n })
}

// checkOf returns a rule's check in a prover whose schema has the rule, or a replacement, in the same place.
func checkOf(p *prove.Prover, r *rule) *canonical.Check {
	return p.Schema.At(r.node.Path).Rules()[r.index]
}

// valueQuestion identifies a question about one value. subject stands for its conditions.
type valueQuestion struct {
	digest  uint64
	subject string
}

// admitsEach is Value.Admits within the budget. It remembers the answers by the value's schema and the subject, unless that is "".
func (a *analysis) admitsEach(value prove.Value, subject string, waived []*canonical.Check, conditions []encode.Condition) []prove.Outcome {
	a.valueQuestions += len(conditions)
	decide := func() []prove.Outcome { return value.Admits(conditions, waived...) }
	if a.valueQuestions > maxValueQuestions {
		decide = func() []prove.Outcome { return make([]prove.Outcome, len(conditions)) }
	} else if subject != "" {
		remembered, _ := a.outcomes.LoadOrStore(valueQuestion{value.Digest, subject}, sync.OnceValue(decide))
		decide = remembered.(func() []prove.Outcome)
	}
	outcomes := decide()
	for _, outcome := range outcomes {
		if outcome == prove.Unknown {
			a.undecided++
		}
	}
	return outcomes
}

// admits asks whether one value can meet all the conditions.
func (a *analysis) admits(value prove.Value, subject string, waived []*canonical.Check, conditions ...encode.Condition) prove.Outcome {
	return a.admitsEach(value, subject, waived, []encode.Condition{encode.Below(nil, conditions...)})[0]
}

// ask is Prover.Ask within the budget, for a finding with this cause.
func (a *analysis) ask(p *prove.Prover, c cause, goal encode.Goal, confirm func(encode.Example) []finding.Step) prove.Answer {
	a.objectQuestions++
	var answer prove.Answer
	if a.objectQuestions <= maxObjectQuestions {
		answer = p.Ask(prove.Question{Goal: goal, Confirm: confirm, SkipShrinking: a.explained[c.fingerprint]})
	}
	if answer.Outcome == prove.Unknown {
		a.undecided++
	}
	return answer
}

// cause is what the places of one finding have in common.
type cause struct {
	rule        finding.Rule
	fingerprint string
}

// newCause identifies a cause by facts about the schema, which end up in the fingerprint. Types are shared within an API group.
func (a *analysis) newCause(rule finding.Rule, facts ...string) cause {
	return cause{rule, finding.Fingerprint(append([]string{rule.ID, a.crd.Spec.Group}, facts...)...)}
}

// fault is a finding at one place.
type fault struct {
	// path is the place in an object, and source the constraint's in the schema.
	path   schema.Path
	source string
	// message says what is wrong, and consequence what comes of it.
	message, consequence string
	steps                []finding.Step
	// advice is called only for the first place of a cause.
	advice func() string
}

func (a *analysis) report(c cause, f fault) {
	out := c.rule.At(finding.Position{}, f.message, "")
	out.Path, out.Source, out.Fingerprint = f.path.String(), f.source, c.fingerprint
	if !a.explained[c.fingerprint] {
		a.explained[c.fingerprint] = true
		out.Help, out.Steps = finding.Lines(f.consequence, f.advice()), f.steps
	}
	a.findings = append(a.findings, out)
}

// nameOf words a path for a message.
func nameOf(path schema.Path) string {
	if len(path) == 0 {
		return "the object"
	}
	return path.Dotless()
}

// lastField returns the name of the nearest field on a path.
func lastField(path schema.Path) string {
	for _, step := range slices.Backward(path) {
		if step.Kind == schema.Property {
			return step.Name
		}
	}
	return ""
}

// shortened fits a user's text into a message, on one line.
func shortened(text string) string {
	const most = 70
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return string(runes)
}
