package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/schema"
)

// A proposal is the marker for one template and one target, and what is known of it.
type proposal struct {
	names.Declaration
	sites []derive.Name
	// covered is set when the markers and constraints that are there suffice.
	covered bool
	// obstacle is why a person has to finish the marker, or empty.
	obstacle string
	limits   []limit.Requirement
}

func proposalOf(n derive.Name) *proposal {
	p := &proposal{Declaration: names.Declaration{
		Template: n.Template, As: []string{n.Target}, When: whenOf(n.When), Enforce: names.EnforceSchema, Position: n.Position,
	}}
	if n.Shortened {
		p.Fit = names.FitExternal
	}
	return p
}

// propose returns the fewest markers that it can find to cover every name.
func (a *api) propose() []Addition {
	for _, v := range a.versions {
		v.proposals = v.gather()
		if v.crd != nil && len(v.declared) > 0 {
			a.findings = append(a.findings, errorsOf(a.solve(v).Findings)...)
		}
	}
	a.prune()
	slices.SortStableFunc(a.findings, func(x, y finding.Finding) int { return x.Compare(y.Position) })
	a.findings = slices.CompactFunc(a.findings, func(x, y finding.Finding) bool { return x.Position == y.Position && x.Message == y.Message })
	for _, v := range a.versions {
		for _, p := range v.proposals {
			// A name that no field of the spec goes into is not admission's to refuse.
			p.covered = len(fieldsOf(p.Template)) == 0 || declares(v.declared, p.Template, p.As[0]) || v.crd != nil && a.covers(v, nil, p.Declaration)
		}
	}
	// A name for another kind inherits that kind's limits, so new markers there can call for more here.
	for round := range a.versions {
		before := a.countChosen()
		for _, v := range a.versions {
			a.choose(v, round > 0)
		}
		for _, v := range a.versions {
			a.mirror(v)
		}
		if a.countChosen() == before || !a.namesKinds() {
			break
		}
	}
	var additions []Addition
	for _, v := range a.versions {
		var lines []string
		for _, d := range v.chosen {
			lines = append(lines, markerLine(d))
		}
		if v.needsDeclarations() && len(v.chosen) == 0 && slices.ContainsFunc(a.siblings(v), func(s *version) bool { return len(s.chosen) > 0 }) {
			lines = []string{skipVersionLine}
		}
		if len(lines) > 0 && v.kind.Editable {
			additions = append(additions, Addition{v.kind.Name, v.kind.Position, lines})
		}
	}
	return additions
}

func errorsOf(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
}

func (a *api) countChosen() (n int) {
	for _, v := range a.versions {
		n += len(v.chosen)
	}
	return n
}

func (a *api) namesKinds() bool {
	return slices.ContainsFunc(a.versions, func(v *version) bool {
		return slices.ContainsFunc(v.names, func(n derive.Name) bool { return target.IsKind(n.Target) })
	})
}

// gather makes one proposal of the places that derive the same name for the same target.
func (v *version) gather() []*proposal {
	var all []*proposal
	for _, n := range v.names {
		i := slices.IndexFunc(all, func(p *proposal) bool { return p.As[0] == n.Target && p.Template.String() == n.Template.String() })
		if i < 0 {
			i, all = len(all), append(all, proposalOf(n))
			v.spareOptional(all[i], n.When)
		}
		if all[i].sites = append(all[i].sites, n); !n.Shortened {
			all[i].Fit = ""
		}
		if n.Repairer != "" {
			all[i].obstacle = "The marker may refuse resources that work, because " + n.Repairer + " changes some values first.\n" +
				"Describe that function under scan.helpers in .namesake.yaml, or add the marker yourself."
		}
	}
	return all
}

// spareOptional keeps a marker from making an optional field mandatory. Scan does not see every reason that
// the code has for not deriving the name, so that would refuse resources that work.
func (v *version) spareOptional(p *proposal, when derive.Condition) {
	for _, path := range v.openFields(p.Template) {
		if template.Unconstrainable(path) || allowsEmpty(p.Template, p.As[0]) {
			continue
		}
		if !slices.ContainsFunc(path, schema.Step.IsEach) {
			when = whileSet(when, path)
			p.When = whenOf(when)
		} else {
			p.obstacle = "The marker would make " + path.Dotless() + " mandatory. Add it yourself if that is right."
			if len(p.Template) == 1 {
				p.obstacle += "\nIf the field may be left out, put +namesake:as=" + p.As[0] + " on the field instead."
			}
		}
	}
}

// choose picks markers for v's names, the strictest first, so that it can leave out those that they imply.
// When it is called again, only the names of other kinds can need more.
func (a *api) choose(v *version, again bool) {
	if v.crd == nil || v.skipped {
		return
	}
	var open []*proposal
	for _, p := range v.proposals {
		if (p.covered || again) && !target.IsKind(p.As[0]) || p.obstacle != "" || declares(v.declared, p.Template, p.As[0]) || a.accepts(v, p) {
			continue
		}
		if p.limits == nil || target.IsKind(p.As[0]) {
			a.examine(v, p)
		}
		if p.obstacle == "" {
			open = append(open, p)
		}
	}
	slices.SortStableFunc(open, func(x, y *proposal) int {
		return cmp.Or(cmp.Compare(len(x.When), len(y.When)), cmp.Compare(x.room(), y.room()))
	})
	before := len(v.chosen)
	for _, p := range open {
		if a.covers(v, v.chosen, p.Declaration) {
			continue
		}
		if problems := errorsOf(a.solve(v, append(slices.Clone(v.chosen), p.Declaration)...).Findings); len(problems) > 0 {
			p.obstacle = obstacleOf(problems[0])
			continue
		}
		v.chosen = append(v.chosen, p.Declaration)
	}
	if len(v.chosen) == before {
		return
	}
	for i := len(v.chosen) - 2; i >= 0; i-- {
		if rest := slices.Delete(slices.Clone(v.chosen), i, i+1); a.covers(v, rest, v.chosen[i]) {
			v.chosen = rest
		}
	}
	v.chosen = mergeTargets(v.chosen)
}

// mergeTargets makes one marker of those that differ only in their target.
func mergeTargets(all []names.Declaration) []names.Declaration {
	var merged []names.Declaration
	for _, d := range all {
		i := slices.IndexFunc(merged, func(m names.Declaration) bool {
			return m.When == d.When && m.Fit == d.Fit && m.Template.String() == d.Template.String()
		})
		if i < 0 {
			merged = append(merged, d)
		} else {
			merged[i].As = slices.Concat(merged[i].As, d.As)
		}
	}
	return merged
}

// room is the least length that the proposal leaves to a field.
func (p *proposal) room() int {
	room := math.MaxInt
	for _, r := range p.limits {
		if r.MaxLength > 0 {
			room = min(room, r.MaxLength)
		}
	}
	return room
}

func (a *api) accepts(v *version, p *proposal) bool {
	return a.options.Accepts != nil && a.options.Accepts(v.about(finding.Finding{Rule: UndeclaredName.ID}, p.Template.String(), p.As[0]))
}

// examine finds the limits that follow from a proposal by itself.
func (a *api) examine(v *version, p *proposal) {
	bare := *v
	bare.declared = nil
	result := a.solve(&bare, p.Declaration)
	p.limits = []limit.Requirement{}
	if problems := errorsOf(result.Findings); len(problems) > 0 {
		p.obstacle = obstacleOf(problems[0])
	} else if versions := result.Outputs[0].Versions; len(versions) > 0 {
		p.limits = versions[0].Requirements
	}
}

func obstacleOf(problem finding.Finding) string {
	return "As it stands, the marker cannot be enforced: " + problem.Message + ".\n" + problem.Help
}

// mirror gives a served version that the controller does not work on the markers of the one that it does.
// Without them it would be a way around the constraints.
func (a *api) mirror(v *version) {
	if len(v.names) > 0 || v.crd == nil || v.skipped || !v.crd.Spec.Versions[0].Served {
		return
	}
	for _, sibling := range a.siblings(v) {
		for _, d := range sibling.chosen {
			if len(sibling.names) > 0 && len(errorsOf(a.solve(v, append(slices.Clone(v.chosen), d)...).Findings)) == 0 && !a.covers(v, v.chosen, d) {
				v.chosen = append(v.chosen, d)
			}
		}
	}
}

func (v *version) needsDeclarations() bool {
	return v.crd != nil && v.crd.Spec.Versions[0].Served && !v.skipped && len(v.declared) == 0
}

func (a *api) siblings(v *version) []*version {
	return slices.DeleteFunc(slices.Clone(a.versions), func(s *version) bool { return s == v || s.crd == nil || v.crd == nil || s.crd.Name != v.crd.Name })
}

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
					add(other, slices.Concat(other.declared, other.chosen), nil)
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

func (a *api) solve(v *version, more ...names.Declaration) emit.Result {
	return emit.CRDs(a.inputs(v, more), a.options.Solve)
}

// covers reports whether v's schema, with its markers and more, admits only resources for which d suits.
func (a *api) covers(v *version, more []names.Declaration, d names.Declaration) bool {
	return solve.Covered(a.inputs(v, more, d), 0, v.crd.Spec.Versions[0].Name, d, a.options.Solve)
}
