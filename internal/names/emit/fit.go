package emit

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// remedy is what to do about a problem that the server has with the amended schema.
type remedy int

const (
	// reportOther is for a problem that is not about one of our rules.
	reportOther remedy = iota
	reportUncompilable
	useCheaperForm
	useTersePatterns
	// askForBounds is for a rule that exceeds the cost budget in every form.
	askForBounds
)

// classify returns the remedy for a problem, and the rule to apply it to.
func (w *versionWriter) classify(p kube.Problem, placed map[validationID]validation) (remedy, *crdRule) {
	var ours []validation
	for _, e := range p.Expressions {
		if v, ok := placed[validationID{e.Field, e.Index}]; ok {
			ours = append(ours, v)
		}
	}
	isTotal := p.Kind == kube.OverTotalBudget
	if isTotal {
		// The server names only the costliest expressions, but any saving counts towards the total.
		for _, r := range w.rules {
			ours = append(ours, r.validations()...)
		}
	}
	// Two validations in place of a single one can each cost less, but together they cost more.
	cheaper := slices.IndexFunc(ours, func(v validation) bool { return v.onUpdate && v.rule.hasCheaperForm() && (!isTotal || !v.rule.single) })
	switch {
	case len(ours) == 0:
		return reportOther, nil
	case p.Kind == kube.DoesNotCompile:
		return reportUncompilable, ours[0].rule
	case cheaper >= 0:
		return useCheaperForm, ours[cheaper].rule
	case isTotal && w.hadProblem(p):
		return reportOther, nil
	case ours[0].rule.withTersePatterns() != nil:
		return useTersePatterns, ours[0].rule
	}
	return askForBounds, ours[0].rule
}

// fit returns the schema with each rule in the first form that the server installs, and does not stop when it runs.
func (w *versionWriter) fit(base *schema.Props) *schema.Props {
	for {
		stoppable := w.lowerRunCost(base)
		root, placed := withRules(base, w.rules)
		problems := w.problems(root)
		if !w.lowerEstimate(problems, placed) {
			w.reportCosts(base, w.reportProblems(problems, placed), stoppable)
			return root
		}
	}
}

// lowerEstimate applies at most one remedy to each rule, and reports whether it changed any.
func (w *versionWriter) lowerEstimate(problems []kube.Problem, placed map[validationID]validation) bool {
	changed := map[*crdRule]bool{}
	for _, p := range problems {
		remedy, r := w.classify(p, placed)
		if changed[r] || p.Kind == kube.OverTotalBudget && len(changed) > 0 {
			continue // The problem is out of date.
		}
		switch remedy {
		case useCheaperForm:
			r.useCheaperForm()
		case useTersePatterns:
			*r = *r.withTersePatterns()
		default:
			continue
		}
		changed[r] = true
	}
	return len(changed) > 0
}

// reportProblems reports the problems that are not about cost, and returns the rules that exceed the budget.
func (w *versionWriter) reportProblems(problems []kube.Problem, placed map[validationID]validation) (overBudget []*crdRule) {
	uncompilable := map[*limit.Name]bool{}
	var others []kube.Problem
	for _, p := range problems {
		switch remedy, r := w.classify(p, placed); {
		case remedy == reportOther:
			others = append(others, p)
		case remedy == reportUncompilable && !uncompilable[r.Name]:
			uncompilable[r.Name] = true
			w.report(names.InvalidDeclaration, r.Name, nil, "the rule for this name does not compile: "+p.Message, "CEL cannot reach every field name.")
		case remedy == askForBounds && !slices.Contains(overBudget, r):
			overBudget = append(overBudget, r)
		}
	}
	w.reportOthers(others)
	return overBudget
}

// reportCosts advises bounds for all rules that have trouble with their cost at once, so that one edit of the types ends it.
// Whether a rule that is over the budget is an error is for writeVersion to say.
func (w *versionWriter) reportCosts(base *schema.Props, overBudget, stoppable []*crdRule) {
	costly := slices.DeleteFunc(slices.Clone(w.rules), func(r *crdRule) bool {
		return !slices.Contains(overBudget, r) && !slices.Contains(stoppable, r) && !r.freezes()
	})
	advice := w.advice(base, costly)
	for _, r := range costly {
		why := ""
		if _, ok := r.Test.(limit.Distinct); ok {
			why = "unique compares each name with all the others. "
		}
		switch {
		case slices.Contains(overBudget, r):
			if w.overBudget[r.Name] == "" || advice[r] == noBoundHelps {
				w.overBudget[r.Name] = why + advice[r]
			}
		case len(overBudget) > 0:
		case slices.Contains(stoppable, r):
			w.report(inexactRule, r.Name, nil, "the server may refuse a valid object whose lists are filled to their bounds, for the cost of this name's rule",
				why+"The server installs a rule that is estimated at ten times the cost at which it stops a run. "+advice[r])
		default:
			w.report(inexactRule, r.Name, r.keyed,
				fmt.Sprintf("a stored object that already breaks this limit cannot add to %s, or may not change it at all, until it is put right", r.keyed),
				"Its other fields, status and finalizers stay free. A finer rule exceeds the cost budget. "+advice[r])
		}
	}
}
