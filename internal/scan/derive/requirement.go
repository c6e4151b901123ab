package derive

import (
	"slices"

	"github.com/namesake/namesake/internal/schema"
)

// requirements returns what a guard says must be set in a resource of this kind.
func (m *machine) requirements(g guard, kind *Kind) []Test {
	var all []Test
	for _, l := range g {
		if f, ok := m.facts[-l]; ok && f.test == EqualsNumber && f.number == 0 && f.field.printed != nil {
			// An ordinal is not the first.
			if bound := f.field.printed.symbol; bound != nil && bound.kind == kind {
				all = append(all, Test{Path: bound.path, Kind: ExceedsNumber, Number: 1})
			}
		}
		if f, ok := m.facts[l]; ok && f.field.kind == kind && f.test != EqualsNumber {
			all = append(all, f.asTest())
		}
	}
	return all
}

// condition keeps the requirements that neither another one nor the template's own paths imply.
func (m *machine) condition(requirements []Test, kind *Kind, fields []schema.Path) Condition {
	var kept []Test
	for _, r := range requirements {
		isImplied := slices.ContainsFunc(requirements, func(other Test) bool { return !other.Equal(r) && other.Implies(r) }) ||
			r.Kind <= IsNonEmpty && (m.defaulted[resourceField{kind, r.Path.String()}] ||
				slices.ContainsFunc(fields, func(field schema.Path) bool { return len(field) > len(r.Path) && field.HasPrefix(r.Path) }))
		if !isImplied && len(r.Path) > 1 && r.Path[0].Name == "spec" && !slices.ContainsFunc(r.Path, schema.Step.IsEach) {
			kept = append(kept, r)
		}
	}
	return Condition{kept}
}
