package derive

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// summarize merges the paths that lead to one name.
func (m *machine) summarize(outcomes []outcome) *Result {
	type identity struct {
		kind             *Kind
		template, target string
	}
	type sited struct {
		identity
		position finding.Position
	}
	result := &Result{Kinds: m.kinds}
	shared := map[identity][]Test{}
	index := map[sited]int{}
	for _, o := range outcomes {
		result.Unknowns = append(result.Unknowns, o.unknowns...)
		result.Constants = append(result.Constants, o.constants...)
		for _, n := range o.names {
			id := identity{n.Kind, n.Template.String(), n.Target}
			if before, seen := shared[id]; seen {
				n.requirements = slices.DeleteFunc(before, func(r Test) bool { return !slices.ContainsFunc(n.requirements, r.Equal) })
			}
			shared[id] = n.requirements
			if i, seen := index[sited{id, n.Position}]; seen {
				result.Names[i].Shortened = result.Names[i].Shortened && n.Shortened
				continue
			}
			index[sited{id, n.Position}] = len(result.Names)
			result.Names = append(result.Names, n.Name)
		}
	}
	result.dropStores()
	result.dropSubsumed()
	for i := range result.Names {
		n := &result.Names[i]
		requirements := shared[identity{n.Kind, n.Template.String(), n.Target}]
		n.When = m.condition(requirements, n.Kind, neededFields(n.Template))
		for _, r := range requirements {
			if r.Kind == IsNonEmpty || r.Kind == EqualsText || r.Kind == IsPresent {
				n.Checked = append(n.Checked, r.Path)
			}
		}
	}
	slices.SortFunc(result.Names, func(a, b Name) int {
		return cmp.Or(a.Position.Compare(b.Position), cmp.Compare(a.Kind.Name, b.Kind.Name), cmp.Compare(a.Kind.Package, b.Kind.Package),
			cmp.Compare(a.Template.String(), b.Template.String()), cmp.Compare(a.Target, b.Target))
	})
	slices.SortStableFunc(result.Unknowns, func(a, b Unknown) int {
		return cmp.Or(a.Position.Compare(b.Position), cmp.Compare(a.Target, b.Target), a.Reasons[0].compare(b.Reasons[0]))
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

// neededFields returns the paths without whose parents a template gives no name.
func neededFields(t template.Template) []schema.Path {
	var paths []schema.Path
	for _, part := range t {
		switch p := part.(type) {
		case template.Field:
			paths = append(paths, p.Path)
		case template.Or:
			if items := itemsOf(p.Field.Path); items != nil {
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
		if n.Target == data.key {
			if forms[n.Position]++; forms[n.Position] == maxKeyForms+1 {
				r.Unknowns = append(r.Unknowns, Unknown{Target: n.Target, Reasons: []Reason{{Cause: TooManyForms}}, Position: n.Position})
			}
		}
	}
	r.Names = slices.DeleteFunc(r.Names, func(n Name) bool { return n.Target == data.key && forms[n.Position] > maxKeyForms })
}

// dropSubsumed leaves out a field by itself where the same place also has it with a fallback. Branches that
// were merged on the way can leave both, and the one with the fallback says all that the other does.
func (r *Result) dropSubsumed() {
	type use struct {
		position         finding.Position
		kind             *Kind
		target, template string
	}
	subsumed := map[use]bool{}
	for _, n := range r.Names {
		for i, part := range n.Template {
			if or, ok := part.(template.Or); ok {
				plain := slices.Clone(n.Template)
				plain[i] = or.Field
				subsumed[use{n.Position, n.Kind, n.Target, plain.String()}] = true
			}
		}
	}
	r.Names = slices.DeleteFunc(r.Names, func(n Name) bool { return subsumed[use{n.Position, n.Kind, n.Target, n.Template.String()}] })
}

// itemsOf returns the path up to its last step into a list or map, or nil if it has none.
func itemsOf(path schema.Path) schema.Path {
	for i, step := range slices.Backward(path) {
		if step.Kind != schema.Property {
			return path[:i+1]
		}
	}
	return nil
}
