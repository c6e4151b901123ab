package emit

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// validation is one of the two validations of a rule.
type validation struct {
	rule     *crdRule
	onUpdate bool
}

// validationID is how the server's problems point to a validation: by its node and its place among that node's validations.
type validationID struct {
	field string
	index int
}

// withRules returns a copy of the schema that has the rules in their current forms, and says where each went.
func (w *versionWriter) withRules(base *schema.Props) (*schema.Props, map[validationID]validation) {
	root, placed := base, map[validationID]validation{}
	add := func(v validation, text apiextensionsv1.ValidationRule) {
		root = schema.Edited(root, v.rule.Anchor.Path, func(s *schema.Props) {
			placed[validationID{v.rule.Anchor.Path.Unquoted(), len(s.XValidations)}] = v
			s.XValidations = append(slices.Clip(s.XValidations), text)
		})
	}
	for _, r := range w.rules {
		if !r.UpdateOnly {
			add(validation{rule: r}, r.onCreate())
		}
		if len(r.Updates) > 0 {
			add(validation{rule: r, onUpdate: true}, r.onUpdate())
		}
	}
	return root, placed
}

// remedy is what to do about a problem that the server has with the amended schema.
type remedy int

const (
	// reportOther is for a problem that is not about one of our rules.
	reportOther remedy = iota
	reportUncompilable
	useCheaperForm
	// dropRule is for a rule that only guards stored violators, and is not worth an error.
	dropRule
	// askForBounds is for a rule that exceeds the cost budget in every form.
	askForBounds
)

// classify returns the remedy for a problem, and the validation to apply it to.
func (w *versionWriter) classify(p kube.Problem, placed map[validationID]validation) (remedy, validation) {
	var ours []validation
	for _, e := range p.Expressions {
		if v, ok := placed[validationID{e.Field, e.Index}]; ok {
			ours = append(ours, v)
		}
	}
	if p.Kind == kube.OverTotalBudget {
		// The server names only the costliest expressions, but any saving counts towards the total.
		for _, r := range w.rules {
			if r.hasCheaperForm() {
				ours = append(ours, validation{rule: r, onUpdate: true})
			}
		}
	}
	canBeCheaper := slices.IndexFunc(ours, func(v validation) bool { return v.onUpdate && v.rule.hasCheaperForm() })
	switch {
	case len(ours) == 0:
		return reportOther, validation{}
	case p.Kind == kube.DoesNotCompile:
		return reportUncompilable, ours[0]
	case canBeCheaper >= 0:
		return useCheaperForm, ours[canBeCheaper]
	case ours[0].rule.UpdateOnly:
		return dropRule, ours[0]
	}
	return askForBounds, ours[0]
}

// fit returns the schema with each rule in the first form that the server accepts.
func (w *versionWriter) fit(base *schema.Props) *schema.Props {
	for {
		root, placed := w.withRules(base)
		problems := w.problems(root)
		if !w.lowerCost(problems, placed) {
			w.reportProblems(problems, placed)
			return root
		}
	}
}

// lowerCost applies the remedies that change a rule, and reports whether there were any.
func (w *versionWriter) lowerCost(problems []kube.Problem, placed map[validationID]validation) (changed bool) {
	for _, p := range problems {
		if p.Kind == kube.OverTotalBudget && changed {
			continue // The total is out of date.
		}
		switch remedy, v := w.classify(p, placed); remedy {
		case useCheaperForm:
			v.rule.form++
			v.rule.lastCostProblem, changed = &p, true
		case dropRule:
			w.rules = slices.DeleteFunc(w.rules, func(r *crdRule) bool { return r == v.rule })
			changed = true
		default:
		}
	}
	return changed
}

func (w *versionWriter) reportProblems(problems []kube.Problem, placed map[validationID]validation) {
	w.overBudget = map[*limit.Name]string{}
	uncompilable := map[*limit.Name]bool{}
	var others []kube.Problem
	for _, p := range problems {
		switch remedy, v := w.classify(p, placed); {
		case remedy == reportOther:
			others = append(others, p)
		case remedy == reportUncompilable && !uncompilable[v.rule.Name]:
			uncompilable[v.rule.Name] = true
			w.report(names.InvalidDeclaration, v.rule.Name, nil, "the rule for this name does not compile: "+p.Message, "CEL cannot reach every field name.")
		case remedy == askForBounds && (v.onUpdate || w.overBudget[v.rule.Name] == ""):
			// The validation for updates costs more than the one for creates, so its bounds serve both.
			w.overBudget[v.rule.Name] = v.rule.whyCostly() + w.advice(p)
		}
	}
	if len(w.overBudget) == 0 {
		w.reportOthers(others)
		w.reportFrozen()
	}
}

func (r *crdRule) whyCostly() string {
	if _, ok := r.Test.(limit.Distinct); ok {
		return "unique compares each name with all the others. "
	}
	return ""
}

// advice says which bounds would solve a cost problem.
func (w *versionWriter) advice(p kube.Problem) string {
	var bounds []string
	for _, b := range p.Advise(w.options.Server()).Bounds {
		if b.Field == ".metadata.name" {
			most := min(b.Max, int64(w.version.ObjectName.Authored.MaxLength))
			bounds = append(bounds, fmt.Sprintf("metadata.name a maxLength of at most %d with crd:nameSchema=true", most))
		} else {
			bounds = append(bounds, fmt.Sprintf("%s a %s of at most %d", strings.TrimPrefix(b.Field, "."), b.Keyword, b.Max))
		}
	}
	if len(bounds) == 0 {
		return "No bound on a field helps. Simplify the template or its condition, or use fit=hash or enforce=none."
	}
	return "Give " + wording.List(bounds, "and") + "."
}

// reportFrozen warns of the rules that keep a stored violator from changing a list or map with keys at all.
func (w *versionWriter) reportFrozen() {
	for _, r := range w.rules {
		if r.lastCostProblem == nil || r.hasCheaperForm() || r.frozen == nil {
			continue
		}
		w.report(inexactRule, r.Name, r.frozen,
			fmt.Sprintf("a stored object that already breaks this limit cannot change %s until it is put right", r.frozen),
			"Its other fields, status and finalizers stay free. A finer rule exceeds the cost budget. "+w.advice(*r.lastCostProblem))
	}
}
