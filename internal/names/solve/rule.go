package solve

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/schema"
)

// rule is a constraint in CEL. It becomes two validations, because the server forgives a stored
// violator only while the rule's whole node is unchanged, and before 1.33 never on a status write.
// One checks what is new, and the other checks updates and does the forgiving itself.
type rule struct {
	name    *name
	anchor  *node
	message string
	// holds is the constraint itself.
	holds expr
	// updates are the forms of the second validation, the most forgiving first. The first that fits the cost budget is used.
	// There are none if nothing that the rule reads can change.
	updates []expr
	// freezes is a list or map with keys that the last form keeps a violator from changing at all, or nil.
	freezes *node
	// dearBecause is a sentence on what makes the rule cost more than its template suggests, or empty.
	dearBecause string
	updateOnly  bool
}

func (r *rule) onCreate() string { return anyOf(atom("oldSelf.hasValue()"), r.holds).text }

func (r *rule) validations() []apiextensionsv1.ValidationRule {
	var validations []apiextensionsv1.ValidationRule
	if !r.updateOnly {
		validations = append(validations, apiextensionsv1.ValidationRule{Rule: r.onCreate(), Message: r.message, OptionalOldSelf: new(true)})
	}
	if len(r.updates) > 0 {
		validations = append(validations, apiextensionsv1.ValidationRule{Rule: r.updates[0].text, Message: r.message})
	}
	return validations
}

// anchorFor returns the deepest node from which a rule sees the fields, all conditions, and its own old value.
func anchorFor(root *node, fields []*node, conditions []condition, whole bool) *node {
	if whole || len(fields) == 0 {
		return root
	}
	anchor := fields[0].parent
	include := func(n *node) {
		for !anchor.holds(n) {
			anchor = anchor.parent
		}
	}
	for _, field := range fields {
		if include(field.parent); field.path.IsName() {
			return root
		}
	}
	for _, c := range conditions {
		switch tail := optionalTail(c.node); {
		case (c.kind == unset || c.kind == vacant) && len(tail) > 0:
			include(tail[0].parent)
		case c.node.path.IsName():
			return root
		case !c.node.holds(anchor):
			include(c.node.parent)
		}
	}
	for _, collection := range anchor.collections() {
		if !collection.isKeyed() {
			return collection
		}
	}
	return anchor
}

func (c clause) rule() *rule {
	r := &rule{name: c.name, message: plain(c.message), updateOnly: c.updateOnly}
	r.anchor = anchorFor(c.name.lowering.root, fieldsOf(c.reads), c.conditions, c.name.when != nil)
	h := newHistory(c.variant, c.name.when, c.reads, r.anchor)
	excuses := append(negated(h.now.derived(h.when)), c.test(h.now)...)
	r.holds = h.now.forAll(h.now.loops, excuses)
	if len(h.reads) == 0 && allOf(exprsOf(h.now.derived(h.when))...).text == always.text && len(h.now.loops) == 0 {
		return r
	}

	r.updates = []expr{h.now.forAll(h.now.loops, append(excuses, h.wasTheSame(c)))}
	if len(h.now.literal(always, fieldsOf(h.reads)...).loops) == 0 {
		return r
	}
	if h.onlyLists() {
		offends := func(in scope) []literal { return negated(c.test(in)) }
		r.updates = append(r.updates, anyOf(r.holds, h.sameValues(offends)), anyOf(r.holds, h.sameValues(nil)))
		if len(h.now.loops) == 1 && h.now.loops[0].isKeyed() {
			r.updates = append(r.updates, h.sameOffenders(offends(h.now), r.holds))
		}
	}
	r.updates, r.freezes = append(r.updates, anyOf(r.holds, h.sameCollections())), h.keyedCollection()
	return r
}

func exprsOf(tests []literal) []expr {
	exprs := make([]expr, len(tests))
	for i, test := range tests {
		exprs[i] = test.expr
	}
	return exprs
}

// history compares a variant's inputs with those of the stored object.
type history struct {
	now, before scope
	when        *when
	// reads leaves out metadata.name, which never changes.
	reads row
}

func newHistory(v variant, w *when, reads row, anchor *node) history {
	h := history{now: newScope(v, anchor, "self", ""), before: newScope(v, anchor, "oldSelf", ""), when: w}
	h.reads = slices.DeleteFunc(slices.Clone(reads), func(p *piece) bool { return p.field.path.IsName() })
	return h
}

// wasTheSame says that the stored object derived the same offence as the current items do.
// It searches an old list once for each item, so it needs a short list. A map is looked up by key.
func (h history) wasTheSame(c clause) literal {
	old := newScope(h.now.variant, h.now.anchor, "oldSelf", "old_")
	same := h.now.literal(always, fieldsOf(h.reads)...)
	for _, loop := range same.loops {
		if loop.isMap() {
			old.vars[loop] = h.now.vars[loop]
			old.loops = slices.DeleteFunc(old.loops, func(n *node) bool { return n == loop })
		}
	}
	tests := old.derived(h.when)
	for _, p := range h.reads {
		switch {
		case p.field.step().Kind == schema.Key:
		case c.oneBadValue:
			tests = append(tests, negated(c.test(old))...)
		case p.kind == ordinalPiece:
			// Scaling down makes no new name.
			tests = append(tests, old.literal(compare(h.now.value(p.field), "<=", old.value(p.field)), p.field))
		default:
			tests = append(tests, old.literal(compare(h.now.value(p.field), "==", old.value(p.field)), p.field))
		}
	}
	same.expr = old.forSome(old.loops, tests)
	return same
}

func (h history) onlyLists() bool { return !slices.ContainsFunc(h.now.loops, (*node).isMap) }

func outsideLoops(tests []literal) []expr {
	return exprsOf(slices.DeleteFunc(slices.Clone(tests), func(l literal) bool { return len(l.loops) > 0 }))
}

// sameOutside says that all outside the loops was as it is now.
func (h history) sameOutside() expr {
	tests := outsideLoops(h.before.derived(h.when))
	for _, field := range fieldsOf(h.reads) {
		if len(h.now.literal(always, field).loops) == 0 {
			tests = append(tests, compare(h.now.value(field), "==", h.before.value(field)))
		}
	}
	return allOf(tests...)
}

// sameValues says that the lists hold the same values of the fields, in the items that pass the filter, or in all if it is nil.
// A map's order is not fixed, so this is only for lists.
func (h history) sameValues(filter func(scope) []literal) expr {
	tests := []expr{h.sameOutside()}
	for _, field := range fieldsOf(h.reads) {
		valuesIn := func(in scope) expr {
			selected := in.derived(h.when)
			if filter != nil {
				selected = append(selected, filter(in)...)
			}
			return in.collect(in.loops, selected, in.value(field))
		}
		if len(h.now.literal(always, field).loops) > 0 {
			tests = append(tests, compare(valuesIn(h.now), "==", valuesIn(h.before)))
		}
	}
	return allOf(tests...)
}

// collect lists a value for the items that pass the tests.
func (s scope) collect(loops []*node, tests []literal, value expr) expr {
	if len(loops) == 0 {
		return value
	}
	args := []expr{atom(s.vars[loops[0]])}
	here := slices.DeleteFunc(slices.Clone(tests), func(l literal) bool { return len(l.loops) == 0 || l.loops[len(l.loops)-1] != loops[0] })
	if filter := allOf(exprsOf(here)...); filter.text != always.text {
		args = append(args, filter)
	}
	return s.ref(loops[0]).call("map", append(args, s.collect(loops[1:], tests, value))...)
}

// sameOffenders says that each offending item of one keyed list is wholly unchanged. It is linear,
// because "+" on such a list merges by key.
func (h history) sameOffenders(offends []literal, otherwise expr) expr {
	loop, tests := h.now.loops[0], append(h.now.derived(h.when), offends...)
	inLoop := slices.DeleteFunc(slices.Clone(tests), func(l literal) bool { return len(l.loops) == 0 })
	offenders := h.now.ref(loop).call("filter", atom(h.now.vars[loop]), allOf(exprsOf(inLoop)...))
	unchanged := compare(plus(h.before.ref(loop), offenders), "==", h.before.ref(loop))
	return ternary(allOf(append(outsideLoops(tests), h.sameOutside())...), unchanged, otherwise)
}

func (h history) outermost() []*node {
	return slices.DeleteFunc(slices.Clone(h.now.loops), func(n *node) bool { return len(h.now.literal(always, n).loops) > 0 })
}

// sameCollections says that the lists and maps are wholly unchanged. It costs next to nothing.
func (h history) sameCollections() expr {
	tests := []expr{h.sameOutside()}
	for _, loop := range h.outermost() {
		tests = append(tests, compare(h.now.ref(loop), "==", h.before.ref(loop)))
	}
	return allOf(tests...)
}

func (h history) keyedCollection() *node {
	outermost := h.outermost()
	if i := slices.IndexFunc(outermost, (*node).isKeyed); i >= 0 {
		return outermost[i]
	}
	return nil
}
