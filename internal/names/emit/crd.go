package emit

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// Result is the outcome of a run. If Findings holds an error, Outputs must not be written.
type Result struct {
	// Outputs has one entry for each input, in the same order.
	Outputs  []Output
	Findings []finding.Finding
}

// Output is one CRD with its limits.
type Output struct {
	// CRD is an amended copy if Changed, and otherwise the input's own.
	CRD     *apiextensionsv1.CustomResourceDefinition
	Changed bool
	// Versions has the limits of each version that has declarations, in the CRD's order.
	Versions []*limit.Version
}

// CRDs solves the declarations, and adds their limits to the CRDs.
func CRDs(inputs []solve.Input, options solve.Options) Result {
	return CRDsInCoarserForm(inputs, options, 0)
}

// CRDsInCoarserForm is CRDs as it would be if the first few forms of each update rule exceeded the cost budget.
// It lets tests reach every form with small schemas.
func CRDsInCoarserForm(inputs []solve.Input, options solve.Options, skippedForms int) Result {
	var result Result
	for i, kind := range solve.Solve(inputs, options) {
		out := Output{CRD: inputs[i].CRD}
		result.Findings = append(result.Findings, kind.Findings...)
		for _, solution := range kind.Versions {
			w := writeVersion(solution, options, skippedForms)
			result.Findings = append(result.Findings, w.findings...)
			out.Versions = append(out.Versions, w.version)
			if w.schema == nil {
				continue
			}
			if !out.Changed {
				out.CRD, out.Changed = out.CRD.DeepCopy(), true
			}
			out.CRD.Spec.Versions[w.version.Index].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: w.schema}
		}
		result.Outputs = append(result.Outputs, out)
	}
	result.Findings = solve.WithoutRepeats(result.Findings)
	return result
}

// versionWriter adds the limits of one version to a copy of its schema.
type versionWriter struct {
	version *limit.Version
	options solve.Options
	rules   []*crdRule
	// schema is the result, or nil if there is nothing to add.
	schema *schema.Props
	// overBudget has the advice for each name with a rule that exceeds the cost budget in every form.
	overBudget map[*limit.Name]string
	findings   []finding.Finding
}

func writeVersion(solution *solve.Solution, options solve.Options, skippedForms int) *versionWriter {
	exact := write(solution, options, skippedForms)

	// An item that is scaled to zero derives no name. Sparing it needs CEL where keywords would do, which
	// an unbounded list cannot afford. Checking it anyway is better than no limit at all.
	scaled := slices.DeleteFunc(slices.Clone(solution.Names), func(n *limit.Name) bool { return exact.overBudget[n] == "" || !scalesToZero(n) })
	if len(scaled) > 0 {
		stricter := write(solution.IgnoringZeroBounds(scaled), options, skippedForms)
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

func scalesToZero(n *limit.Name) bool {
	return slices.ContainsFunc(n.Variants, func(v limit.Variant) bool {
		return slices.ContainsFunc(v.Conditions, func(c limit.Condition) bool { return c.Kind == limit.Positive })
	})
}

func write(solution *solve.Solution, options solve.Options, skippedForms int) *versionWriter {
	w := &versionWriter{version: solution.Version, options: options, findings: slices.Clone(solution.Findings)}
	w.checkConditions()
	if finding.HasErrors(w.findings) || len(w.version.Fields) == 0 && len(w.version.Constraints) == 0 {
		return w
	}
	base := w.version.Root.DeepCopy()
	for _, l := range w.version.Fields {
		w.attempt(l.Names()[0], func() {
			if l.Field != w.version.ObjectName || options.NameSchema {
				addKeywords(base, l)
				return
			}
			for _, c := range l.Constraints() {
				w.addRule(c, skippedForms)
			}
		})
	}
	for _, c := range w.version.Constraints {
		w.attempt(c.Name, func() { w.addRule(c, skippedForms) })
	}
	if options.NameSchema && w.readsObjectName() {
		declareName(base, w.version.ObjectName)
	}
	w.schema = w.fit(base)
	return w
}

func (w *versionWriter) readsObjectName() bool {
	name := w.version.ObjectName
	return w.version.LimitOf(name) != nil || slices.ContainsFunc(w.rules, func(r *crdRule) bool {
		return slices.ContainsFunc(r.Reads(), schema.Path.IsName)
	})
}

// addRule leaves out a rule that says nothing new.
func (w *versionWriter) addRule(c limit.Constraint, skippedForms int) {
	r := &crdRule{Rule: Translate(c, anchorFor(w.version.Root, c), condition.CRD), message: wording.Message(c)}
	r.form = max(0, min(skippedForms, len(r.Updates)-1))
	repeats := slices.ContainsFunc(w.rules, func(known *crdRule) bool {
		return known.Anchor == r.Anchor && known.Holds.Text == r.Holds.Text && (r.UpdateOnly || !known.UpdateOnly)
	})
	if r.Holds.Text != celexpr.True.Text && !repeats {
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

// crdRule is a Rule as a CRD holds it. It becomes two validations, because the server forgives a stored
// violator only while the rule's whole node is unchanged, and before 1.33 never on a status write.
// One checks what is new, and the other checks updates and does the forgiving itself.
type crdRule struct {
	Rule
	message string
	// form is the index of the form of Updates that is in use.
	form int
	// lastCostProblem is why the form before that one was given up, or nil.
	lastCostProblem *kube.Problem
}

func (r *crdRule) hasCheaperForm() bool { return r.form+1 < len(r.Updates) }

func (r *crdRule) onCreate() apiextensionsv1.ValidationRule {
	text := celexpr.Or(celexpr.Atom(celexpr.OldSelf).Call("hasValue"), r.Holds).Text
	return apiextensionsv1.ValidationRule{Rule: text, Message: r.message, OptionalOldSelf: new(true)}
}

func (r *crdRule) onUpdate() apiextensionsv1.ValidationRule {
	return apiextensionsv1.ValidationRule{Rule: r.Updates[r.form].Text, Message: r.message}
}
