package policy

import (
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/target"
)

// Result is the outcome of a run. If Findings holds an error, Policies must not be written.
type Result struct {
	// Policies has an entry for each input, in the same order. That of a CRD which needs none is empty.
	Policies [][]Policy
	Findings []finding.Finding
}

// Declared returns the declarations that ask for a policy.
func Declared(inputs []solve.Input, projectDefault names.Enforce) []names.Declaration {
	var declared []names.Declaration
	for _, in := range inputs {
		for _, version := range in.CRD.Spec.Versions {
			for _, d := range in.Versions[version.Name].Declarations {
				if d.NeedsPolicy(projectDefault) {
					declared = append(declared, d)
				}
			}
		}
	}
	return declared
}

// Write returns the policies that the declarations call for.
//
// It solves once for each mode, from the strictest on, and each time with the declarations of that mode and of all stricter
// ones. A mode's policies hold what is new in its run. So a policy may rely on the CRD, and no refusal relies on a warning.
func Write(inputs []solve.Input, options solve.Options) Result {
	result := Result{Policies: make([][]Policy, len(inputs))}
	declared := Declared(inputs, options.Enforce)
	if len(declared) == 0 {
		return result
	}
	w := writer{enforced: map[enforcedRule]bool{}}
	for _, mode := range []names.Enforce{names.EnforceSchema, names.EnforcePolicy, names.EnforceWarn} {
		inUse := slices.ContainsFunc(declared, func(d names.Declaration) bool { return d.Enforce.Or(options.Enforce) == mode })
		if mode.InPolicy() && !inUse {
			continue
		}
		options.Mildest = mode
		for i, kind := range solve.Solve(inputs, options) {
			w.findings = append(w.findings, kind.Findings...)
			var drafts []draft
			for _, version := range kind.Versions {
				drafts = append(drafts, w.version(version, options)...)
			}
			result.Policies[i] = append(result.Policies[i], assemble(inputs[i].CRD, drafts)...)
		}
	}
	result.Findings = solve.WithoutRepeats(w.findings)
	return result
}

// writer remembers what the stricter modes enforce.
type writer struct {
	enforced map[enforcedRule]bool
	findings []finding.Finding
}

// enforcedRule identifies a constraint across the runs of the solver, which share no values.
type enforcedRule struct{ crd, version, holds string }

// version returns the policies of one version for the mode options.Mildest.
func (w *writer) version(solution *solve.Solution, options solve.Options) []draft {
	mode := options.Mildest
	if !w.check(solution, options) || !solution.CRD.Spec.Versions[solution.Index].Served {
		return nil
	}
	var rules []emit.PolicyRule
	for _, c := range w.constraints(solution.Version) {
		w.attempt(solution.Version, c.Name, func() {
			rule := emit.TranslateForPolicy(c, solution.Root, emit.PolicyObjects)
			key := enforcedRule{crd: solution.CRD.Name, version: solution.Name(), holds: rule.Holds.Text}
			repeats := w.enforced[key]
			w.enforced[key] = true
			if mode.InPolicy() && !repeats && rule.Holds.Text != celexpr.True.Text && belongsTo(mode, c) {
				rules = append(rules, rule)
			}
		})
	}
	if mode == names.EnforceWarn {
		return []draft{warnOfWrites(solution.Version, rules), w.onScale(solution.Version, rules, mode)}
	}
	w.noteSizeLimits(solution.Version, rules)
	return []draft{denyCreates(solution.Version, rules), denyUpdates(solution.Version, rules), w.onScale(solution.Version, rules, mode)}
}

// check reports what is wrong with the declarations of the mode options.Mildest, and whether the limits can be used.
func (w *writer) check(solution *solve.Solution, options solve.Options) bool {
	var own []*limit.Name
	for _, n := range solution.Names {
		if n.Enforce == options.Mildest && n.Enforce.InPolicy() {
			own = append(own, n)
		}
	}
	var findings []finding.Finding
	for _, f := range solution.Findings {
		isOwn := slices.ContainsFunc(own, func(n *limit.Name) bool { return n.Position == f.Position })
		// The solver's notes are about keywords, which a policy leaves as they are.
		if f.Severity == finding.Error || f.Severity == finding.Warning && isOwn {
			findings = append(findings, f)
		}
	}
	hasCondition := false
	for _, n := range own {
		if n.Condition == nil {
			continue
		}
		hasCondition = true
		if err := n.Condition.PolicyError(); err != nil {
			findings = append(findings, solve.ErrorFinding(solution.Version, n, err))
		}
	}
	if hasCondition {
		findings = append(findings, emit.CheckConditions(solution.Version, options)...)
	}
	w.findings = append(w.findings, findings...)
	return !finding.HasErrors(findings)
}

// constraints returns all the limits of a version, with those that a CRD would state in keywords.
func (w *writer) constraints(version *limit.Version) []limit.Constraint {
	var all []limit.Constraint
	for _, l := range version.Fields {
		w.attempt(version, l.Names()[0], func() { all = append(all, l.Constraints()...) })
	}
	return append(all, version.Constraints...)
}

// belongsTo reports whether a constraint can be due to a declaration of this mode. That holds for one of a stricter
// name too if its target is another kind, because that kind may have limits in this mode for it to inherit.
func belongsTo(mode names.Enforce, c limit.Constraint) bool {
	return slices.ContainsFunc(c.Sides(), func(side limit.Side) bool {
		return side.Name.Enforce == mode || slices.ContainsFunc(side.Name.As, target.IsKind)
	})
}

// attempt takes a step that works on automata, and reports it if they grow too large.
func (w *writer) attempt(version *limit.Version, n *limit.Name, step func()) {
	if err := limit.Guard(func() error { step(); return nil }); err != nil {
		w.findings = append(w.findings, solve.ErrorFinding(version, n, err))
	}
}
