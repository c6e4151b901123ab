package derive

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/bdd"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/loss"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

// summarize merges the paths that lead to one name.
func (m *finder) summarize(outcomes []outcome) *Result {
	result := &Result{Kinds: m.Kinds}
	var occurrences []occurrence
	for _, o := range outcomes {
		result.Unknowns = append(result.Unknowns, o.unknowns...)
		result.Constants = append(result.Constants, o.constants...)
		occurrences = append(occurrences, o.names...)
	}
	result.Names = m.judgeAll(occurrences)
	result.dropStores()
	result.dropSubsumed()
	slices.SortFunc(result.Names, func(a, b Name) int {
		return cmp.Or(a.Position.Compare(b.Position), cmp.Compare(a.Kind.Name, b.Kind.Name), cmp.Compare(a.Kind.Package, b.Kind.Package),
			cmp.Compare(a.Template.String(), b.Template.String()), cmp.Compare(a.Target, b.Target))
	})
	slices.SortStableFunc(result.Unknowns, func(a, b Unknown) int {
		return cmp.Or(a.Position.Compare(b.Position), cmp.Compare(a.Target, b.Target), a.Reasons[0].Compare(b.Reasons[0]))
	})
	// Every kind that passes through one place would repeat it.
	var unknowns []Unknown
	for _, u := range result.Unknowns {
		last := len(unknowns) - 1
		if last < 0 || unknowns[last].Position != u.Position || unknowns[last].Target != u.Target {
			unknowns = append(unknowns, u)
			continue
		}
		unknowns[last].Reasons = slices.Compact(append(unknowns[last].Reasons, u.Reasons...))
		unknowns[last].OutsideManager = unknowns[last].OutsideManager && u.OutsideManager
		if unknowns[last].Kind != u.Kind {
			unknowns[last].Kind = nil
		}
	}
	result.Unknowns = unknowns
	slices.SortFunc(result.Constants, func(a, b Constant) int {
		return cmp.Or(a.Position.Compare(b.Position), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Value, b.Value))
	})
	result.Constants = slices.Compact(result.Constants)
	return result
}

// judgeAll returns one Name for each place, template and target, with the conditions of all its occurrences.
func (m *finder) judgeAll(occurrences []occurrence) []Name {
	type sited struct {
		identity
		position finding.Position
	}
	f := newFormulas(m)
	var firsts []occurrence
	index := map[sited]int{}
	ways := map[identity][]bdd.Formula{}
	for i, o := range occurrences {
		id := o.identity()
		at, seen := index[sited{identity{id.kind, id.template, id.target, false}, o.Position}]
		if seen && id.outsideManager {
			// The manager's runs come first, and one of them has been here.
			continue
		}
		switch count := len(ways[id]); {
		case count < maxWays || len(assumedLengths(o.Name)) == 0:
			occurrences[i].formula = f.ofOccurrence(o)
			ways[id] = append(ways[id], occurrences[i].formula)
		case count == maxWays:
			ways[id] = append(ways[id], f.ofDoubt(Assumption{Doubt: ComplexCondition, Position: o.Position}))
		}
		if !seen {
			at, seen = index[sited{id, o.Position}]
		}
		if !seen {
			index[sited{id, o.Position}] = len(firsts)
			firsts = append(firsts, o)
			continue
		}
		firsts[at].Shortened = firsts[at].Shortened && o.Shortened
		firsts[at].Checked = slices.DeleteFunc(firsts[at].Checked, func(path schema.Path) bool { return !o.Checks(path) })
	}
	handled := map[*resource.Kind]bdd.Formula{}
	for _, kind := range m.Kinds {
		handled[kind] = f.handledBy(kind, occurrences)
	}
	verdicts := map[identity]verdict{}
	names := make([]Name, len(firsts))
	for i, o := range firsts {
		v, ok := verdicts[o.identity()]
		if !ok {
			v = f.judge(o.Name, ways[o.identity()], handled[o.Kind])
			if len(v.assumptions) == 1 && v.assumptions[0].Doubt == ComplexCondition {
				// The doubts were lost with the formula that they were part of.
				v.assumptions = slices.Concat(o.doubts, v.assumptions)
			}
			v.assumptions = append(v.assumptions, assumedLengths(o.Name)...)
			verdicts[o.identity()] = v
		}
		names[i] = o.Name
		names[i].When, names[i].SureWhen, names[i].Assumptions = v.possible, v.sure, v.assumptions
	}
	return names
}

// neededFields returns the paths without whose parents a template gives no name.
func neededFields(t template.Template) []schema.Path {
	var paths []schema.Path
	for _, part := range t {
		switch p := part.(type) {
		case template.Field:
			paths = append(paths, p.Path)
		case template.Ordinal:
			paths = append(paths, resource.ItemsOf(p.Path))
		case template.Or:
			if items := resource.ItemsOf(p.Field.Path); items != nil {
				paths = append(paths, items)
			}
		case template.Filtered:
			paths = append(paths, neededFields(p.Inner)...)
		}
	}
	return paths
}

// maxKeyForms is the most templates that one place may give for a key of a ConfigMap or Secret.
const maxKeyForms = 8

// dropStores turns a place that files away whatever the resources refer to, under dozens of keys,
// into one unknown. Such a store gathers the keys of several kinds, and no one would declare each.
func (r *Result) dropStores() {
	forms := map[finding.Position]int{}
	for _, n := range r.Names {
		if n.Target == interp.Data.Key {
			if forms[n.Position]++; forms[n.Position] == maxKeyForms+1 {
				r.Unknowns = append(r.Unknowns, Unknown{Target: n.Target, Reasons: []loss.Reason{{Cause: loss.TooManyForms}}, Position: n.Position})
			}
		}
	}
	r.Names = slices.DeleteFunc(r.Names, func(n Name) bool { return n.Target == interp.Data.Key && forms[n.Position] > maxKeyForms })
}

// dropSubsumed leaves out a name where the same place has a more exact one. Branches that were merged on the way
// can leave a field both with its fallback and without. And an index that is read back from a child, to
// make the same child again, is the ordinal that it was made with.
func (r *Result) dropSubsumed() {
	type use struct {
		position         finding.Position
		kind             *resource.Kind
		target, template string
	}
	subsumed := map[use]bool{}
	for _, n := range r.Names {
		for i, part := range n.Template {
			vaguer := slices.Clone(n.Template)
			switch p := part.(type) {
			case template.Or:
				vaguer[i] = p.Field
			case template.Ordinal:
				vaguer[i] = template.Param{Name: "index", Max: maxIntDigits}
			default:
				continue
			}
			subsumed[use{n.Position, n.Kind, n.Target, vaguer.String()}] = true
		}
	}
	r.Names = slices.DeleteFunc(r.Names, func(n Name) bool { return subsumed[use{n.Position, n.Kind, n.Target, n.Template.String()}] })
}
