package prove

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// RuleCases are test cases for one CEL rule. Either has Steps only if it is Confirmed.
type RuleCases struct {
	// Passing is a write that gets to the rule, and passes it and all else.
	Passing Answer
	// Failing is a write that the server refuses for this rule alone. If it is Impossible, other constraints imply the rule.
	Failing Answer
}

// CasesFor looks for test cases for the rule with this index in the x-kubernetes-validations at path.
// The cases of a transition rule are updates, unless only a create fails it.
func (p *Prover) CasesFor(path schema.Path, index int) RuleCases {
	rule := p.Schema.At(path).Rules()[index]
	// A rule that is false shows its message, so that is the better case.
	failing := p.failing(path, rule, encode.MakesFalse(rule), func(err *field.Error) bool { return EvaluationError(err) == "" })
	if failing.Outcome != Confirmed {
		failing = p.failing(path, rule, encode.Violates(rule), func(*field.Error) bool { return true })
	}
	var passing Answer
	for _, required := range likenesses(valuesRead(rule, path, failing.Object)) {
		passing = p.passing(path, required, failing.Before != nil)
		if passing.Outcome == Confirmed {
			break
		}
	}
	return RuleCases{Passing: passing, Failing: failing}
}

func (p *Prover) failing(path schema.Path, rule *canonical.Check, how encode.Condition, wanted func(*field.Error) bool) Answer {
	return p.Ask(Question{
		Goal: encode.At(path, how).Waiving(rule),
		Confirm: func(example encode.Example) []finding.Step {
			h := p.NewHistory()
			errs, ok := h.Submit(example)
			isOther := func(err *field.Error) bool { return ErrorOf(rule, path, field.ErrorList{err}) == nil || !wanted(err) }
			if !ok || len(errs) == 0 || slices.ContainsFunc(errs, isOther) {
				return nil
			}
			return h.steps
		},
	})
}

// requirement asks for a value at a path from a rule's node: this scalar or, if that is nil, any.
type requirement struct {
	path   schema.Path
	scalar any
}

// maxVariedValues bounds the values of a failing case that are varied, one at a time, to make it pass.
const maxVariedValues = 3

// likenesses lists ways for a passing case to resemble the failing one, closest first: it has the same values
// and more, or differs in one, or has the same fields. A case without what the rule is about would test little.
func likenesses(failing []requirement) [][]requirement {
	all := [][]requirement{failing}
	sameFields := slices.Clone(failing)
	for i, r := range slices.Backward(failing) {
		sameFields[i].scalar = nil
		if r.scalar != nil && len(all) <= maxVariedValues {
			varied := slices.Clone(failing)
			varied[i].scalar = nil
			all = append(all, varied)
		}
	}
	return append(all, sameFields, sameFields[:min(1, len(sameFields))], nil)
}

// passing looks for an accepted write with a value at path that meets the requirements.
func (p *Prover) passing(path schema.Path, required []requirement, update bool) Answer {
	var conditions []encode.Condition
	for _, r := range required {
		if r.scalar == nil {
			conditions = append(conditions, encode.Below(r.path))
		} else {
			conditions = append(conditions, encode.Below(r.path, encode.OneOf(r.scalar)))
		}
	}
	if update {
		conditions = append(conditions, encode.Replaces())
	}
	return p.Ask(Question{
		Goal: encode.At(path, conditions...),
		Confirm: func(example encode.Example) []finding.Step {
			isUnmet := func(r requirement) bool {
				values := slices.Concat(path, r.path).Values(example.Object)
				return len(values) == 0 || r.scalar != nil && !slices.Contains(values, r.scalar)
			}
			if isUnmet(requirement{}) || slices.ContainsFunc(required, isUnmet) || update && len(path.Values(example.Before)) == 0 {
				return nil
			}
			return p.Accepted(example)
		},
	})
}

// valuesRead returns what a rule reads in an object.
func valuesRead(rule *canonical.Check, at schema.Path, object map[string]any) []requirement {
	parsed, err := celexpr.Parse(rule.Text)
	if err != nil {
		return nil
	}
	var read []requirement
	for _, r := range parsed.Reads {
		values := slices.Concat(at, r.Path).Values(object)
		isListed := slices.ContainsFunc(read, func(other requirement) bool { return slices.Equal(other.path, r.Path) })
		if r.Old || len(r.Path) == 0 || len(values) == 0 || isListed {
			continue
		}
		switch values[0].(type) {
		case string, bool, int64, float64:
			read = append(read, requirement{r.Path, values[0]})
		default:
			read = append(read, requirement{path: r.Path})
		}
	}
	return read
}
