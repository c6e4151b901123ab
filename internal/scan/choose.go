package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/scan/derive"
)

// propose decides which names are covered, and chooses the fewest markers that it can find for the others.
func (a *api) propose() {
	for _, v := range a.versions {
		v.proposals = v.gather()
		if v.crd != nil && len(v.declared) > 0 {
			a.findings = append(a.findings, a.generationErrors(v)...)
		}
	}
	a.prune()
	a.findings = solve.WithoutRepeats(a.findings)
	for _, v := range a.versions {
		for _, p := range v.proposals {
			// Admission can do nothing about a name that neither the resource's name nor its spec goes into.
			p.covered = len(fieldsOf(p.Template)) == 0 || p.isLeftToUser() || isDeclared(v.declared, p.Name) ||
				v.crd != nil && a.covers(v, nil, p.main().derivedPart())
		}
	}
	// All refusals come first, so that no warning stands in for one, not even that of another kind.
	order := a.childrenFirst()
	for _, v := range order {
		a.chooseRefusals(v)
	}
	for _, v := range order {
		a.chooseWarnings(v)
		for _, sibling := range a.siblings(v) {
			a.mirror(v, sibling)
		}
	}
}

// childrenFirst returns the versions with each kind before those that name it, and so inherit its limits.
func (a *api) childrenFirst() []*version {
	var order []*version
	seen := map[*version]bool{nil: true}
	var visit func(v *version)
	visit = func(v *version) {
		if seen[v] {
			return
		}
		seen[v] = true
		for _, p := range v.proposals {
			visit(a.versionFor(p.Target))
		}
		order = append(order, v)
	}
	for _, v := range a.versions {
		visit(v)
	}
	return order
}

// needsMarker reports whether scan should try to give a proposal a marker.
func (a *api) needsMarker(v *version, p *proposal) bool {
	// A kind that is the target may have got new limits just now.
	isOpen := !p.covered || target.IsKind(p.Target) && !isDeclared(v.declared, p.Name) && len(fieldsOf(p.Template)) > 0
	return isOpen && v.crd != nil && !v.skipped && v.kind.Editable && !a.accepts(v, p)
}

func (a *api) chooseRefusals(v *version) {
	var refusals []*marker
	for _, p := range v.proposals {
		if !p.covered && v.crd != nil || a.needsMarker(v, p) {
			a.examine(v, p)
		}
		if a.needsMarker(v, p) && p.refusal != nil && !assumes(p.Name, derive.Repaired) {
			refusals = append(refusals, p.refusal)
		}
	}
	a.addUnimplied(v, refusals)
}

// chooseWarnings adds the markers for guessed names, and then records the names that can have no limit.
func (a *api) chooseWarnings(v *version) {
	open := slices.DeleteFunc(slices.Clone(v.proposals), func(p *proposal) bool { return !a.needsMarker(v, p) })
	var warnings []*marker
	for _, p := range open {
		if p.warning != nil && p.obstacle == "" {
			warnings = append(warnings, p.warning)
		}
		// The limits that a child kind only warns of are inherited too.
		if p.warning == nil && p.obstacle == "" && target.IsKind(p.Target) && !v.hasChosen(p) {
			warnings = append(warnings, p.refusal)
		}
	}
	a.addUnimplied(v, warnings)
	for _, p := range open {
		if p.obstacle != "" && !a.covers(v, v.chosen, p.main().derivedPart()) {
			a.addRecord(v, p)
		}
	}
	v.chosen = mergeTargets(v.chosen)
}

func (a *api) accepts(v *version, p *proposal) bool {
	return a.options.Accepts != nil && a.options.Accepts(v.undeclared(p, ""))
}

// examine finds the limits that follow from a proposal by itself, or why none can.
func (a *api) examine(v *version, p *proposal) {
	bare := *v
	bare.declared = nil
	var problems []finding.Finding
	p.limits, problems = a.solve(&bare, p.main().Declaration)
	if len(problems) > 0 {
		p.obstacle = cmp.Or(p.obstacle, problems[0].Message)
	}
}

// addUnimplied adds the markers that neither those of v nor each other imply. It tries the strictest first.
func (a *api) addUnimplied(v *version, candidates []*marker) {
	slices.SortStableFunc(candidates, func(x, y *marker) int {
		return cmp.Or(cmp.Compare(x.rank(), y.rank()), cmp.Compare(len(x.When), len(y.When)), cmp.Compare(x.room(), y.room()))
	})
	first := len(v.chosen)
	if !a.addAtOnce(v, candidates) {
		for _, m := range candidates {
			if !a.covers(v, v.chosen, m.derivedPart()) {
				a.add(v, m)
			}
		}
	}
	for i := len(v.chosen) - 2; i >= first; i-- {
		if rest := slices.Delete(slices.Clone(v.chosen), i, i+1); a.covers(v, rest, v.chosen[i].derivedPart()) {
			v.chosen = rest
		}
	}
}

// addAtOnce adds the candidates that nothing before them implies, if the generator can honour them all. That is the
// usual case, and asking the generator once for each marker would be most of the work on a large API.
func (a *api) addAtOnce(v *version, candidates []*marker) bool {
	chosen := slices.Clip(v.chosen)
	for _, m := range candidates {
		if m.Enforce != candidates[0].Enforce {
			return false
		}
		if !a.covers(v, chosen, m.derivedPart()) {
			chosen = append(chosen, m)
		}
	}
	if len(chosen) > len(v.chosen) && len(a.generationErrors(v, declarationsOf(chosen)...)) > 0 {
		return false
	}
	v.chosen = chosen
	return true
}

// rank puts a child of the project's own kind before the names that are derived through it.
func (m *marker) rank() int {
	if target.IsKind(m.As[0]) {
		return 0
	}
	return 1
}

// room is the least length that the marker's name leaves to a field.
func (m *marker) room() int {
	room := math.MaxInt
	for _, r := range m.proposals[0].limits {
		if r.MaxLength > 0 {
			room = min(room, r.MaxLength)
		}
	}
	return room
}

// add adds a marker if the generator can honour it. What is too costly for the CRD goes into a policy.
func (a *api) add(v *version, m *marker) {
	problemsWith := func(m *marker) []finding.Finding {
		return a.generationErrors(v, append(declarationsOf(v.chosen), m.declaration())...)
	}
	problems := problemsWith(m)
	if len(problems) > 0 && m.Enforce == "" {
		inPolicy := *m
		inPolicy.field, inPolicy.Enforce = nil, names.EnforcePolicy
		inPolicy.comment.text = "A rule in the CRD would exceed the cost budget, so an admission policy refuses"
		if a.warnsFirst {
			inPolicy.Enforce = names.EnforceWarn
			inPolicy.comment.text = "A rule in the CRD would exceed the cost budget. To refuse, change warn to policy"
		}
		if len(problemsWith(&inPolicy)) == 0 {
			*m, problems = inPolicy, nil
		}
	}
	switch p := m.proposals[0]; {
	case len(problems) == 0:
		v.chosen = append(v.chosen, m)
	case m == p.main():
		p.obstacle = problems[0].Message
	}
}

// addRecord adds a marker that only records a name, with the reason that it has no limit.
func (a *api) addRecord(v *version, p *proposal) {
	record := &marker{
		Declaration: names.Declaration{Template: p.Template, As: []string{p.Target}, Enforce: names.EnforceNone, Position: p.Position},
		comment:     comment{text: "Not checked: " + p.obstacle},
		proposals:   []*proposal{p},
	}
	if _, problems := a.solve(v, append(declarationsOf(v.chosen), record.Declaration)...); len(problems) == 0 {
		v.chosen = append(v.chosen, record)
	}
}

// mergeTargets makes one marker of those that differ only in their target.
func mergeTargets(all []*marker) []*marker {
	var merged []*marker
	for _, m := range all {
		i := slices.IndexFunc(merged, func(other *marker) bool {
			return other.When == m.When && other.Fit == m.Fit && other.Enforce == m.Enforce && other.comment == m.comment &&
				(other.field == nil) == (m.field == nil) && other.Template.String() == m.Template.String()
		})
		if i < 0 {
			merged = append(merged, new(*m))
		} else {
			merged[i].As, merged[i].proposals = slices.Concat(merged[i].As, m.As), slices.Concat(merged[i].proposals, m.proposals)
		}
	}
	return merged
}

// mirror gives a served version that the controller does not work on the markers of the one that it does.
// Without them it would be a way around the constraints.
func (a *api) mirror(from, to *version) {
	if len(from.names) == 0 || len(to.names) > 0 || to.skipped || !to.crd.Spec.Versions[0].Served {
		return
	}
	for _, m := range from.chosen {
		onType := *m
		onType.field = nil
		if m.Enforce != names.EnforceNone && !a.covers(to, to.chosen, m.Declaration) &&
			len(a.generationErrors(to, append(declarationsOf(to.chosen), m.Declaration)...)) == 0 {
			to.chosen = append(to.chosen, &onType)
		}
	}
}
