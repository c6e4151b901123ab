package scan

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/names/solve"
)

// inputs returns v with more declarations, and then the kinds that it names as targets, directly or not.
func (a *api) inputs(v *version, more []names.Declaration, about ...names.Declaration) []solve.Input {
	var inputs []solve.Input
	var add func(v *version, declarations []names.Declaration, about []names.Declaration)
	add = func(v *version, declarations, about []names.Declaration) {
		inputs = append(inputs, solve.Input{CRD: v.crd, Versions: map[string]solve.Version{
			v.crd.Spec.Versions[0].Name: {Declarations: declarations, Position: v.kind.Position},
		}})
		for _, d := range slices.Concat(declarations, about) {
			for _, as := range d.As {
				if other := a.versionFor(as); other != nil && !slices.ContainsFunc(inputs, func(in solve.Input) bool { return in.CRD.Name == other.crd.Name }) {
					add(other, slices.Concat(other.declared, declarationsOf(other.chosen)), nil)
				}
			}
		}
	}
	add(v, slices.Concat(v.declared, more), about)
	return inputs
}

// versionFor returns the version of Kind.group that has the most to say about names, or nil.
func (a *api) versionFor(as string) (best *version) {
	for _, v := range a.versions {
		if v.crd != nil && as == v.kind.Name+"."+v.crd.Spec.Group && (best == nil || len(v.declared)+len(v.names) > len(best.declared)+len(best.names)) {
			best = v
		}
	}
	return best
}

func (a *api) siblings(v *version) []*version {
	return slices.DeleteFunc(slices.Clone(a.versions), func(s *version) bool { return s == v || s.crd == nil || v.crd == nil || s.crd.Name != v.crd.Name })
}

// covers reports whether v's schema, with its markers and more, admits or warns of only those resources for which d suits.
func (a *api) covers(v *version, more []*marker, d names.Declaration) bool {
	// A marker on other fields implies nothing about d, and a large kind has dozens.
	fields := fieldsOf(d.Template)
	more = slices.DeleteFunc(slices.Clone(more), func(m *marker) bool {
		return !slices.ContainsFunc(fieldsOf(m.Template), func(field string) bool { return slices.Contains(fields, field) })
	})
	return solve.Covered(a.inputs(v, declarationsOf(more), d), 0, v.crd.Spec.Versions[0].Name, d, a.options.Solve)
}

// solve returns the limits of v with more declarations, those that only warn included, and the errors in the declarations.
func (a *api) solve(v *version, more ...names.Declaration) ([]limit.Requirement, []finding.Finding) {
	return a.solveDownTo(names.EnforceWarn, v, more)
}

// solveDownTo is solve for the declarations that are at least as strict as mildest.
func (a *api) solveDownTo(mildest names.Enforce, v *version, more []names.Declaration) ([]limit.Requirement, []finding.Finding) {
	options := a.options.Solve
	options.Mildest = mildest
	var requirements []limit.Requirement
	var problems []finding.Finding
	for _, solution := range solve.Solve(a.inputs(v, more), options)[0].Versions {
		requirements, problems = append(requirements, solution.Requirements...), append(problems, errorsOf(solution.Findings)...)
	}
	return requirements, problems
}

// generationErrors returns what would stop the generator, with more declarations on v. Unlike solve, it knows
// the cost of rules. Only the last of more is taken to be new.
func (a *api) generationErrors(v *version, more ...names.Declaration) []finding.Finding {
	_, problems := a.solve(v, more...)
	switch {
	case len(problems) > 0:
		return problems
	case len(more) > 0 && more[len(more)-1].Enforce.InPolicy():
		return errorsOf(policy.Write(a.inputs(v, more), a.options.Solve).Findings)
	}
	return errorsOf(emit.CRDs(a.inputs(v, more), a.options.Solve).Findings)
}

func errorsOf(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Severity != finding.Error })
}

// wholeInputs returns the project's CRDs with their declarations and, if asked, with the chosen markers.
func (a *api) wholeInputs(withChosen bool) []solve.Input {
	var inputs []solve.Input
	for _, v := range a.versions {
		if v.crd == nil {
			continue
		}
		i := slices.IndexFunc(inputs, func(in solve.Input) bool { return in.CRD.Name == v.whole.Name })
		if i < 0 {
			i, inputs = len(inputs), append(inputs, solve.Input{CRD: v.whole, Versions: map[string]solve.Version{}})
		}
		declarations := v.declared
		if withChosen {
			declarations = slices.Concat(declarations, declarationsOf(v.chosen))
		}
		inputs[i].Versions[v.crd.Spec.Versions[0].Name] = solve.Version{Declarations: declarations, Skip: len(declarations) == 0}
	}
	return inputs
}
