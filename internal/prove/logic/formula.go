package logic

import (
	"hash/fnv"
)

// Formula is a statement about values. Formulas that are built alike have the same ID, so a statement
// and its negation clash at once, however much searching their parts would take.
type Formula struct {
	node    *node
	negated bool
}

// node is a conjunction unless one of atom, body and define is set.
type node struct {
	id    uint64
	parts []Formula
	atom  atom

	list      *Value
	body      func(*Value) Formula
	instances map[*Value]Formula

	define func() Formula
}

// True and False are the constant formulas.
var (
	True  = Formula{node: &node{id: 1}}
	False = Not(True)
)

// Const returns True or False.
func Const(b bool) Formula { return Formula{True.node, !b} }

// ID identifies what the formula says.
func (f Formula) ID() uint64 {
	if f.negated {
		return ^f.node.id
	}
	return f.node.id
}

// Not negates f.
func Not(f Formula) Formula { return Formula{f.node, !f.negated} }

func (n *node) isConjunction() bool { return n.atom == nil && n.body == nil && n.define == nil }

// And holds if all parts do.
func And(parts ...Formula) Formula {
	flat := make([]Formula, 0, len(parts))
	seen := make(map[uint64]bool, len(parts))
	for _, p := range parts {
		switch {
		case p == False:
			return False
		case !p.negated && p.node.isConjunction():
			flat, seen[p.ID()] = append(flat, p.node.parts...), true
		default:
			flat = append(flat, p)
		}
	}
	kept := flat[:0]
	var sum uint64
	for _, p := range flat {
		if seen[^p.ID()] {
			return False
		}
		if !seen[p.ID()] {
			seen[p.ID()] = true
			kept = append(kept, p)
			sum += mix(p.ID())
		}
	}
	switch len(kept) {
	case 0:
		return True
	case 1:
		return kept[0]
	}
	return Formula{node: &node{id: Hash("and", sum), parts: kept}}
}

// Or holds if some part does. Where all else is equal, the search tries the parts in order.
func Or(parts ...Formula) Formula {
	negated := make([]Formula, len(parts))
	for i, p := range parts {
		negated[i] = Not(p)
	}
	return Not(And(negated...))
}

// Implies holds unless a does and b does not.
func Implies(a, b Formula) Formula { return Or(Not(a), b) }

// Iff holds if a and b agree.
func Iff(a, b Formula) Formula { return And(Implies(a, b), Implies(b, a)) }

// Lazy is the formula that define returns, which is built only if the search needs it.
// The id must determine that formula.
func Lazy(id uint64, define func() Formula) Formula {
	var built Formula
	return Formula{node: &node{id: id, define: func() Formula {
		if built.node == nil {
			built = define()
		}
		return built
	}}}
}

// All holds if body does for every element of v: the items of a list, or an object's entries other than its fields.
func (v *Value) All(body func(element *Value) Formula) Formula {
	// The body is built once for a placeholder, only to learn its ID.
	w := v.world
	placeholder := v.placeholder(w.depth)
	w.depth++
	generic := body(placeholder)
	w.depth--
	if generic == True {
		return True
	}
	return Formula{node: &node{id: Hash("all", placeholder.id, generic.ID()), list: v, body: body}}
}

// Some holds if body does for an element of v.
func (v *Value) Some(body func(element *Value) Formula) Formula {
	return Not(v.All(func(e *Value) Formula { return Not(body(e)) }))
}

// Same holds if a and b are one element of a list, rather than two that may be equal.
func Same(a, b *Value) Formula {
	if a == b || !a.generic && !b.generic {
		return Const(a == b)
	}
	return Flag(Hash("same", mix(a.id)+mix(b.id)))
}

func (n *node) instance(element *Value) Formula {
	f, ok := n.instances[element]
	if !ok {
		if n.instances == nil {
			n.instances = map[*Value]Formula{}
		}
		f = n.body(element)
		n.instances[element] = f
	}
	return f
}

// Hash makes an ID from a name and other IDs.
func Hash(name string, ids ...uint64) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name)) // A hash never fails.
	sum := mix(h.Sum64())
	for _, id := range ids {
		sum = mix(sum*31 + mix(id))
	}
	return sum
}

// mix spreads the bits of x, so that sums of IDs do not collide.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
