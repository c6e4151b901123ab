package solve

import (
	"slices"

	"github.com/namesake/namesake/internal/names/limit"
)

// addConstraints is the second step: it finds what each name still needs once the fields have their limits.
func (v *versionSolver) addConstraints() {
	for _, n := range v.names {
		if !n.Constrains() {
			continue
		}
		v.attempt(n.Name, func() error {
			for _, variant := range n.Variants {
				if !possible(variant) {
					continue
				}
				p, err := n.plan(variant, admittedNow)
				if err != nil {
					return err
				}
				for _, c := range p.constraints() {
					if err := v.checkReadable(c); err != nil {
						return err
					}
					v.addUnlessImplied(c)
				}
				for _, c := range v.updateConstraints(n, variant) {
					if v.checkReadable(c) == nil {
						v.addUnlessImplied(c)
					}
				}
			}
			return nil
		})
	}
}

func (p *plan) constraints() []limit.Constraint {
	var tests []limit.Test
	for _, b := range p.budgets {
		if b.Max() > b.Limit {
			tests = append(tests, lengthTest(b))
		}
	}
	for i := range p.languages {
		tests = append(tests, p.characterTests(i)...)
	}
	constraints := make([]limit.Constraint, len(tests))
	for i, test := range tests {
		constraints[i] = limit.Constraint{Name: p.name.Name, Variant: p.Variant, Test: test}
	}
	return constraints
}

// updateConstraints covers objects from before the limits. Another name may limit a field so tightly
// that this one needs nothing more on create. But a stored object can break that limit, and an update
// could then switch this name on.
func (v *versionSolver) updateConstraints(n *name, variant limit.Variant) []limit.Constraint {
	limitedByOthers := slices.ContainsFunc(limit.FieldsOf(variant.Pieces.Find(limit.IsField)), func(field *limit.Field) bool {
		return len(field.Collections()) == 0 && slices.ContainsFunc(v.projections[field], func(p projection) bool { return p.name != n.Name })
	})
	canBeSwitchedOn := n.Condition != nil || slices.ContainsFunc(variant.Conditions, func(c limit.Condition) bool {
		return c.Kind != limit.Set && (c.Kind != limit.Present || len(c.Field.Path) > 1)
	})
	if !limitedByOthers || !canBeSwitchedOn {
		return nil
	}
	limitedByThisName := func(field *limit.Field) limit.Domain {
		d := field.Authored
		for _, p := range v.projections[field] {
			if p.name == n.Name {
				d = d.And(p.domain())
			}
		}
		return d
	}
	var constraints []limit.Constraint
	// An error here is one that the other names' limits put right, so there is nothing to report.
	_ = limit.Guard(func() error {
		p, err := n.plan(variant, limitedByThisName)
		if err != nil {
			return err
		}
		for _, c := range p.constraints() {
			if isAboutOneValue(c.Test) {
				c.UpdateOnly = true
				constraints = append(constraints, c)
			}
		}
		return nil
	})
	return constraints
}

// isAboutOneValue reports whether the test is the length or the characters of one field outside any list or map.
func isAboutOneValue(test limit.Test) bool {
	switch test.(type) {
	case limit.MaxLength, limit.Match:
		fields := test.Reads().Fields()
		return len(fields) == 1 && len(fields[0].Collections()) == 0
	}
	return false
}

// addUnlessImplied keeps the first of equal constraints.
func (v *versionSolver) addUnlessImplied(c limit.Constraint) {
	if slices.ContainsFunc(v.Constraints, func(kept limit.Constraint) bool { return implies(kept, c) }) {
		return
	}
	v.Constraints = slices.DeleteFunc(v.Constraints, func(kept limit.Constraint) bool { return implies(c, kept) })
	v.Constraints = append(v.Constraints, c)
}

// implies reports whether c refuses all that other does, and forgives no more.
func implies(c, other limit.Constraint) bool {
	sameConditions := c.Name.When == other.Name.When && len(c.Conditions) == len(other.Conditions) &&
		len(c.Then(other.Variant).Conditions) == len(c.Conditions)
	return sameConditions && (other.UpdateOnly || !c.UpdateOnly) && c.Test.Implies(other.Test)
}

// addUniqueness compares each variant of a unique name with itself, and with those before it in its scope.
func (v *versionSolver) addUniqueness() {
	scopes := map[string][]uniqueName{}
	for _, n := range v.names {
		if n.Unique == "" || !n.Enforced {
			continue
		}
		v.attempt(n.Name, func() error {
			variants, err := n.uniqueNames()
			if err != nil {
				return err
			}
			for _, variant := range variants {
				scope := append(scopes[n.Unique], variant)
				scopes[n.Unique] = scope
				for i, earlier := range scope {
					test, err := distinctTest(earlier, variant, i == len(scope)-1)
					if err != nil {
						return err
					}
					if test == nil {
						continue
					}
					c := limit.Constraint{Name: test.Second.Name, Test: *test}
					if err := v.checkReadable(c); err != nil {
						return err
					}
					v.Constraints = append(v.Constraints, c)
				}
			}
			return nil
		})
	}
}
