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

// addUnlessImplied keeps only the constraints that no other implies, and the first of equal ones.
func (v *versionSolver) addUnlessImplied(c limit.Constraint) {
	if !slices.ContainsFunc(v.Constraints, func(kept limit.Constraint) bool { return implies(kept, c) }) {
		v.Constraints = append(slices.DeleteFunc(v.Constraints, func(kept limit.Constraint) bool { return implies(c, kept) }), c)
	}
}

// implies reports whether c refuses every new object that other does.
func implies(c, other limit.Constraint) bool {
	return c.Test.Implies(other.Test) && derivedWhenever(c, other)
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
