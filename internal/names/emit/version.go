package emit

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// style is how to write the limits of a version.
type style struct {
	solve.Options
	skippedForms int
	// withoutMessages lists the fields that get keywords although a name has a message of its own, which only a rule can show.
	withoutMessages []string
}

// versionWriter adds the limits of one version to a copy of its schema.
type versionWriter struct {
	version *limit.Version
	options style
	rules   []*crdRule
	// problemsBefore returns what the server says of the schema without the limits.
	problemsBefore func() []kube.Problem

	// schema is the result, or nil if there is nothing to add.
	schema *schema.Props
	// overBudget has the advice for each name with a rule that exceeds the cost budget in every form.
	overBudget map[*limit.Name]string
	findings   []finding.Finding
}

// writeVersion writes the exact limits if they fit the cost budget, and otherwise the nearest that do.
func writeVersion(solution *solve.Solution, options style) *versionWriter {
	exact := write(solution, options)
	if costly := exact.costlyMessages(); len(costly) > 0 {
		for _, l := range costly {
			options.withoutMessages = append(slices.Clip(options.withoutMessages), l.Field.String())
		}
		withKeywords := writeVersion(solution, options)
		for _, l := range costly {
			withKeywords.reportMessagesNotShown(l, exact.overBudget)
		}
		return withKeywords
	}

	// An item that is scaled to zero derives no name. Sparing it needs CEL where keywords would do, which
	// an unbounded list cannot afford. Checking it anyway is better than no limit at all.
	scaled := slices.DeleteFunc(slices.Clone(solution.Names), func(n *limit.Name) bool { return exact.overBudget[n] == "" || !scalesToZero(n) })
	if len(scaled) > 0 {
		stricter := write(solution.IgnoringZeroBounds(scaled), options)
		if len(stricter.overBudget) == 0 && !finding.HasErrors(stricter.findings) {
			for _, n := range scaled {
				stricter.report(inexactRule, n, nil, "this name is checked even while its ordinal's bound is 0", "The exact rule exceeds the cost budget. "+exact.overBudget[n])
			}
			return stricter
		}
	}
	for _, n := range solution.Names {
		if advice := exact.overBudget[n]; advice != "" {
			exact.report(unaffordableRule, n, nil, fmt.Sprintf("the rule for %s exceeds the CEL cost budget of Kubernetes %s", wording.Child(n), options.Server()), advice)
		}
	}
	return exact
}

// costlyMessages returns the limits that are rules only for the sake of a message, and may be why a rule exceeds the budget.
func (w *versionWriter) costlyMessages() []limit.FieldLimit {
	var costly []limit.FieldLimit
	for _, l := range w.version.Fields {
		isRead := slices.ContainsFunc(w.rules, func(r *crdRule) bool {
			return w.overBudget[r.Name] != "" && slices.Contains(r.Test.Reads().Fields(), l.Field)
		})
		if isRead && l.Field != w.version.ObjectName && !w.usesKeywords(l) {
			costly = append(costly, l)
		}
	}
	return costly
}

func (w *versionWriter) reportMessagesNotShown(l limit.FieldLimit, advice map[*limit.Name]string) {
	for _, n := range l.Names() {
		if n.Message != "" && !finding.HasErrors(w.findings) {
			w.report(messageNotShown, n, l.Field, fmt.Sprintf("a refusal of %s does not show this message", l.Field), strings.TrimSpace(
				"Only a rule can show one, and that exceeds the cost budget. Keywords hold the limit, and the field's description has the message.\n"+advice[n]))
		}
	}
}

func scalesToZero(n *limit.Name) bool {
	return slices.ContainsFunc(n.Variants, func(v limit.Variant) bool {
		return slices.ContainsFunc(v.Conditions, func(c limit.Condition) bool { return c.Kind == limit.Positive })
	})
}

func write(solution *solve.Solution, options style) *versionWriter {
	w := &versionWriter{version: solution.Version, options: options, overBudget: map[*limit.Name]string{}, findings: slices.Clone(solution.Findings)}
	w.problemsBefore = sync.OnceValue(func() []kube.Problem { return w.problems(w.version.Root.Props) })
	w.checkConditions()
	if finding.HasErrors(w.findings) || len(w.version.Fields) == 0 && len(w.version.Constraints) == 0 {
		return w
	}
	base := w.version.Root.DeepCopy()
	var constraints []limit.Constraint
	for _, l := range w.version.Fields {
		w.attempt(l.Names()[0], func() {
			if w.usesKeywords(l) {
				addKeywords(base, l)
			} else {
				constraints = append(constraints, l.Constraints()...)
			}
		})
	}
	constraints = append(constraints, w.version.Constraints...)
	readsName := func(c limit.Constraint) bool { return slices.ContainsFunc(c.Reads(), schema.Path.IsName) }
	if name := w.version.ObjectName; options.NameSchema && (w.version.LimitOf(name) != nil || slices.ContainsFunc(constraints, readsName)) {
		base = withDeclaredName(base, name)
	}
	for _, c := range constraints {
		if !addMinimum(base, c) {
			w.attempt(c.Name, func() { w.addRule(newCRDRule(w.version, base, c, options.skippedForms)) })
		}
	}
	w.schema = w.fit(base)
	return w
}

func (w *versionWriter) usesKeywords(l limit.FieldLimit) bool {
	if l.Field == w.version.ObjectName {
		return w.options.NameSchema
	}
	hasMessage := slices.ContainsFunc(l.Names(), func(n *limit.Name) bool { return n.Message != "" })
	return !hasMessage || slices.Contains(w.options.withoutMessages, l.Field.String())
}

// addRule leaves out a rule that says nothing new.
func (w *versionWriter) addRule(r *crdRule) {
	repeats := slices.ContainsFunc(w.rules, func(known *crdRule) bool {
		return known.anchor == r.anchor && known.holds.Text == r.holds.Text
	})
	if r.holds.Text != celexpr.True.Text && !repeats {
		w.rules = append(w.rules, r)
	}
}

// attempt takes a step that works on automata, and reports it if they grow too large.
func (w *versionWriter) attempt(n *limit.Name, step func()) {
	if err := limit.Guard(func() error { step(); return nil }); err != nil {
		w.findings = append(w.findings, solve.ErrorFinding(w.version, n, err))
	}
}

func (w *versionWriter) report(rule finding.Rule, n *limit.Name, field *limit.Field, message, help string) {
	w.findings = append(w.findings, w.version.Finding(rule, n, field, message, help))
}
