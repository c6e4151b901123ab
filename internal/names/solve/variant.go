package solve

import (
	"slices"

	"github.com/namesake/namesake/internal/schema"
)

type conditionKind int

const (
	// present: an optional parent is there.
	present conditionKind = iota
	// each: the name is derived for each item of a list or map.
	each
	// positive: the bound of an ordinal is at least one.
	positive
	// set: a field and its parents are there, and it is not empty.
	set
	// unset is the opposite of set.
	unset
	// vacant: a list or map is absent or has no items.
	vacant
)

// condition is something that must hold for a variant to be derived.
type condition struct {
	kind conditionKind
	node *node
}

// variant is one way to build a name.
type variant struct {
	pieces row
	// conditions lists parents before what lies in them.
	conditions []condition
}

func (v variant) then(next variant) variant {
	joined := variant{v.pieces.then(next.pieces), slices.Clone(v.conditions)}
	for _, c := range next.conditions {
		if !joined.has(c.kind, c.node) {
			joined.conditions = append(joined.conditions, c)
		}
	}
	return joined
}

func (v variant) has(kind conditionKind, n *node) bool {
	return slices.Contains(v.conditions, condition{kind, n})
}

// reaching returns the conditions under which the parents of n exist.
func reaching(n *node) []condition {
	var conditions []condition
	for _, at := range n.lineage() {
		if at.step().Kind != schema.Property {
			conditions = append(conditions, condition{each, at.parent})
		} else if at.optional && at != n {
			conditions = append(conditions, condition{present, at})
		}
	}
	return conditions
}

// choosing returns the conditions for a test of n that covers absent parents itself, as far as the nearest list or map.
func choosing(kind conditionKind, n *node) []condition {
	conditions := reaching(n)
	for len(conditions) > 0 && conditions[len(conditions)-1].kind == present {
		conditions = conditions[:len(conditions)-1]
	}
	return append(conditions, condition{kind, n})
}

// optionalTail returns the optional nodes between the nearest list or map and n, n included.
func optionalTail(n *node) []*node {
	var tail []*node
	for _, at := range n.lineage() {
		if at.step().Kind != schema.Property {
			tail = nil
		} else if at.optional {
			tail = append(tail, at)
		}
	}
	return tail
}

// mayLack reports whether the field can be absent while the variant is derived.
func (v variant) mayLack(n *node) bool { return n.optional && !v.has(set, n) && !v.has(positive, n) }

// reads returns what the controller can read from a field that admits d. An absent field reads as its zero value.
func (v variant) reads(n *node, d domain) domain {
	zero := words("")
	if n.isInteger() {
		zero = words("0")
	}
	switch {
	case v.has(unset, n):
		return zero
	case v.has(set, n):
		return d.nonEmpty()
	case v.mayLack(n):
		return d.or(zero)
	}
	return d
}

func (v variant) values(admitted func(*node) domain) values {
	all := values{}
	for _, n := range fieldsOf(v.pieces.find(isField)) {
		all[n] = v.reads(n, admitted(n))
	}
	return all
}

// possible reports whether some admitted resource meets the conditions.
func (v variant) possible() bool {
	return !slices.ContainsFunc(v.conditions, func(c condition) bool {
		switch c.kind {
		case set:
			return v.has(unset, c.node) || c.node.admitted.nonEmpty().isEmpty()
		case unset:
			return len(optionalTail(c.node)) == 0 && !c.node.admitted.has("")
		case vacant:
			return v.has(each, c.node) || len(optionalTail(c.node)) == 0 && neverEmpty(c.node)
		case positive:
			_, hi := integerRange(c.node.schema)
			return hi < 1
		}
		return false
	})
}

func neverEmpty(collection *node) bool {
	s := collection.schema
	return s.MinItems != nil && *s.MinItems > 0 || s.MinProperties != nil && *s.MinProperties > 0
}

// follows reports whether the condition holds in every resource that has the field. Conditions that
// choose between variants count as holding, because the variants cover all cases between them.
func (c condition) follows(field *node) bool {
	switch c.kind {
	case present:
		return c.node.holds(field)
	case each:
		return c.node.holds(field) || neverEmpty(c.node)
	case positive:
		return alwaysPositive(c.node)
	}
	return true
}

func alwaysPositive(bound *node) bool {
	lo, _ := integerRange(bound.schema)
	return lo >= 1 && !bound.optional
}
