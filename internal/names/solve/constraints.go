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
					if err := v.checkVisible(c); err != nil {
						return err
					}
					v.addUnlessImplied(c)
				}
				for _, c := range v.updateConstraints(n, variant) {
					if v.checkVisible(c) == nil {
						v.addUnlessImplied(c)
					}
				}
			}
			return v.checkStoredDefaults(n)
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
	if !limitedByOthers || !canBeSwitchedOn(n.Name, variant, nil) {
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
			if isAboutOneValue(c.Test) && canBeSwitchedOn(n.Name, variant, c.Test.Reads()[0].Field) {
				c.UpdateOnly = true
				constraints = append(constraints, c)
			}
		}
		return nil
	})
	return constraints
}

// canBeSwitchedOn reports whether an update can make a variant derived, and leave as it is a field that the stored object has.
// With a nil field it is true if any field could be left so. An object without a spec does not count.
func canBeSwitchedOn(n *limit.Name, variant limit.Variant, field *limit.Field) bool {
	return n.Condition != nil || slices.ContainsFunc(variant.Conditions, func(c limit.Condition) bool {
		if c.Kind != limit.Present && c.Kind != limit.Set {
			return true
		}
		return len(c.Field.Path) > 1 && (field == nil || !c.Field.Contains(field))
	})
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
	if slices.ContainsFunc(v.Constraints, func(kept limit.Constraint) bool { return replaces(kept, c) }) {
		return
	}
	v.Constraints = slices.DeleteFunc(v.Constraints, func(kept limit.Constraint) bool { return replaces(c, kept) })

	// A constraint that another implies under fewer conditions still keeps a stored violator of that one from switching its name on.
	c.UpdateOnly = c.UpdateOnly || slices.ContainsFunc(v.Constraints, func(kept limit.Constraint) bool { return implies(kept, c) && !kept.UpdateOnly })
	for i, kept := range v.Constraints {
		if !c.UpdateOnly && implies(c, kept) {
			v.Constraints[i].UpdateOnly = true
		}
	}
	v.Constraints = append(v.Constraints, c)
}

// implies reports whether c refuses every new object that other does, if both check new objects.
func implies(c, other limit.Constraint) bool {
	return c.Test.Implies(other.Test) && derivedWhenever(c, other)
}

// replaces reports whether c refuses every write that other does.
func replaces(c, other limit.Constraint) bool {
	return (other.UpdateOnly || !c.UpdateOnly) && implies(c, other) && derivedWhenever(other, c)
}

// derivedWhenever reports whether c applies to every object that other applies to.
func derivedWhenever(c, other limit.Constraint) bool {
	return len(other.Then(c.Variant).Conditions) == len(other.Conditions) && other.Name.Condition.Implies(c.Name.Condition)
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
					if err := v.checkVisible(c); err != nil {
						return err
					}
					v.Constraints = append(v.Constraints, c)
				}
			}
			return nil
		})
	}
}
