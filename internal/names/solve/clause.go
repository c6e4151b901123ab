package solve

import (
	"slices"
)

// clause is one thing that must hold whenever a variant is derived, and that no keyword can say.
type clause struct {
	name *name
	variant
	// reads are the pieces whose fields the test reads. A stored violator is forgiven while these stay as they are.
	reads row
	// test returns alternatives, of which one must hold.
	test    func(scope) []literal
	message string
	// oneBadValue says that only the empty value fails, so any old failure is the same failure.
	oneBadValue bool
	// updateOnly says that other constraints cover new objects. It keeps a stored violator of those from deriving a further bad name.
	updateOnly bool

	// Clauses of the same non-empty subject differ only in most, or in chars.
	subject string
	most    int
	chars   domain
}

func (p *plan) clauses() []clause {
	var clauses []clause
	for _, b := range p.budgets {
		if c, needed := p.lengthClause(b); needed {
			clauses = append(clauses, c)
		}
	}
	for i := range p.languages {
		clauses = append(clauses, p.characterClauses(i)...)
	}
	return clauses
}

// clauses returns what the name still needs once every field has its shares.
func (n *name) clauses() ([]clause, error) {
	var all []clause
	for _, v := range n.variants {
		if !v.possible() {
			continue
		}
		p, err := n.plan(v, admittedNow)
		if err != nil {
			return nil, err
		}
		all = append(append(all, p.clauses()...), n.updateClauses(v)...)
	}
	return all, nil
}

// updateClauses covers objects from before the constraints. Another name may hold a field so tightly
// that this one needs nothing more on create. But a stored object can break that limit, and an update
// could then switch this name on.
func (n *name) updateClauses(v variant) []clause {
	inherits := slices.ContainsFunc(fieldsOf(v.pieces.find(isField)), func(field *node) bool {
		return len(field.collections()) == 0 && slices.ContainsFunc(field.shares, func(s share) bool { return s.name != n })
	})
	switchable := n.when != nil || slices.ContainsFunc(v.conditions, func(c condition) bool {
		return c.kind != set && (c.kind != present || len(c.node.path) > 1)
	})
	if !inherits || !switchable {
		return nil
	}
	var clauses []clause
	// An error here is one that the other names' shares put right, so there is nothing to report.
	_ = guarded(func() error {
		p, err := n.plan(v, n.ownShare)
		if err == nil {
			clauses = p.clauses()
		}
		return err
	})
	clauses = slices.DeleteFunc(clauses, func(c clause) bool {
		fields := fieldsOf(c.reads)
		return c.subject == "" || len(fields) > 1 || len(fields[0].collections()) > 0
	})
	for i := range clauses {
		clauses[i].updateOnly = true
	}
	return clauses
}

// implies reports whether c refuses all that other does, and forgives no more.
func (c clause) implies(other clause) bool {
	if c.subject == "" || c.subject != other.subject || c.name.When != other.name.When || c.updateOnly && !other.updateOnly ||
		len(c.conditions) != len(other.conditions) || len(c.then(other.variant).conditions) != len(c.conditions) {
		return false
	}
	if c.chars.chars == nil {
		return c.most <= other.most
	}
	return c.chars.within(other.chars.chars)
}

// withoutImplied keeps the first of equal clauses.
func withoutImplied(clauses []clause) []clause {
	var kept []clause
	for _, c := range clauses {
		if !slices.ContainsFunc(kept, func(k clause) bool { return k.implies(c) }) {
			kept = append(slices.DeleteFunc(kept, c.implies), c)
		}
	}
	return kept
}
