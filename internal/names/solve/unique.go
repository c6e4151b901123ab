package solve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/schema"
)

// member is one variant of a name in a scope of unique names.
type member struct {
	name *name
	variant
	values values
}

// members spells out each oneof, so that no word of one is left open.
func (n *name) members() ([]member, error) {
	l := n.lowering
	l.spellOut = true
	variants, err := l.template(n.Template)
	members := make([]member, len(variants))
	for i, v := range variants {
		members[i] = member{n, v, v.values(admittedNow)}
		members[i].pieces = members[i].values.simplify(v.pieces, endless)
	}
	return members, err
}

// distinctRule returns the rule that no name of a equals one of b, or nil if none can.
// If same is set, a and b are one variant, and its items are compared with each other.
func distinctRule(a, b member, same bool) (*rule, error) {
	x, y, canBeEqual := difference(a.pieces, b.pieces)
	if !canBeEqual || must(a.values.image(x).Intersect(b.values.image(y))).IsEmpty() || same && keyedBy(a, x) {
		return nil, nil
	}
	if len(x.find((*piece).isOpen)) > 0 {
		a, b, x, y = b, a, y, x
	}
	if opens := y.find((*piece).isOpen); len(x.find((*piece).isOpen)) > 0 || len(opens) > 1 || len(opens) == 1 && opens[0] != y[len(y)-1] {
		return nil, &fault{
			impossibleName, fmt.Sprintf("admission cannot tell whether %s equals %s", a.name.Template.Short(), b.name.Template.Short()),
			"The names differ only around parts that it cannot see. Give each a fixed prefix of its own, move those parts to the end, or leave unique out.",
		}
	}

	whole := a.name.when != nil || b.name.when != nil
	r := &rule{name: b.name, message: plain(distinctMessage(a, b, slices.Concat(x, y)))}
	r.dearBecause = "unique compares each name with all the others. "
	r.anchor = anchorFor(a.name.lowering.root, fieldsOf(slices.Concat(x, y).find(isSeen)), slices.Concat(a.conditions, b.conditions), whole)
	for _, c := range slices.Concat(a.conditions, b.conditions) {
		// The rule must see all items, and not run once for each.
		if c.kind == each && c.node.holds(r.anchor) {
			r.anchor = c.node
		}
	}
	one, other := newScope(a.variant, r.anchor, "self", ""), newScope(b.variant, r.anchor, "self", "other_")
	var apart expr
	if same {
		apart = onlyItself(one, other, x)
	} else {
		apart = not(other.forSome(other.loops, append(other.derived(b.name.when), other.literal(equal(one, other, x, y), other.inLoops()...))))
	}
	r.holds = one.forAll(one.loops, append(negated(one.derived(a.name.when)), one.literal(apart, one.inLoops()...)))
	if r.holds.text == never.text {
		return nil, &fault{impossibleName, fmt.Sprintf("%s always equals %s", a.name.Template.Short(), b.name.Template.Short()), "Change one of the templates, or its unique scope."}
	}

	sides := []history{newHistory(a.variant, a.name.when, x.find(isSeen), r.anchor), newHistory(b.variant, b.name.when, y.find(isSeen), r.anchor)}
	if sides[0].onlyLists() && sides[1].onlyLists() && !slices.ContainsFunc(sides, history.hidesItems) {
		r.updates = append(r.updates, anyOf(r.holds, allOf(sides[0].sameValues(nil), sides[1].sameValues(nil))))
	}
	r.updates = append(r.updates, anyOf(r.holds, allOf(sides[0].sameCollections(), sides[1].sameCollections())))
	return r, nil
}

// hidesItems reports whether the loops could gain items without a change in any field that is read.
func (h history) hidesItems() bool {
	return len(h.now.loops) > 0 && len(h.now.literal(always, fieldsOf(h.reads)...).loops) == 0
}

// inLoops returns a node inside each loop, for a test that must run for every item.
func (s scope) inLoops() []*node {
	inside := make([]*node, len(s.loops))
	for i, loop := range s.loops {
		inside[i] = &node{path: loop.path.Child(schema.Step{Kind: schema.Each})}
	}
	return inside
}

// onlyItself says that no other items give the same name. CEL has no index to compare, so it counts:
// in each loop, with the outer ones fixed, exactly one item leads to this name.
func onlyItself(one, other scope, r row) expr {
	var counts []expr
	for i, loop := range one.loops {
		rest := scope{variant: other.variant, anchor: other.anchor, self: other.self, loops: other.loops[i:], vars: map[*node]string{}}
		for j, l := range one.loops {
			if rest.vars[l] = other.vars[l]; j < i {
				rest.vars[l] = one.vars[l]
			}
		}
		tests := slices.DeleteFunc(rest.derived(nil), func(l literal) bool { return len(l.loops) == 0 })
		found := rest.forSome(rest.loops[1:], append(tests, rest.literal(equal(one, rest, r, r), rest.inLoops()...)))
		counts = append(counts, rest.ref(loop).call("exists_one", atom(rest.vars[loop]), found))
	}
	return allOf(counts...)
}

// equal says that x can equal y. Only the last piece of y may be open.
func equal(one, other scope, x, y row) expr {
	if len(y) == 0 || !y[len(y)-1].isOpen() {
		switch {
		case len(x) == 0 && len(y) == 0:
			return always
		case len(x) == 1 && len(y) == 1 && isField(x[0]) && isField(y[0]) && x[0].field.isInteger() && y[0].field.isInteger():
			return compare(one.value(x[0].field), "==", other.value(y[0].field))
		}
		return compare(one.render(x, nil), "==", other.render(y, nil))
	}
	last, text, prefix := y[len(y)-1], one.render(x, nil), other.render(y[:len(y)-1], nil)
	rest := text.call("substring", call("size", prefix))
	// One digit fewer than an int64 can have, so that the conversion cannot fail.
	pattern, _ := patternFor(last.values.chars, automata.All)
	most := last.values.most
	if last.kind == ordinalPiece {
		most = min(most, digits(1<<63-1)-1)
	}
	tests := []expr{text.call("startsWith", prefix), rest.call("matches", quote(pattern)), compare(call("size", rest), "<=", number(most))}
	if last.kind == ordinalPiece {
		tests = append(tests, compare(call("int", rest), "<", other.value(last.field)))
	}
	return allOf(tests...)
}

// keyedBy reports whether the variant's items differ in r anyway: it has no loop, or r is the key of its only one.
func keyedBy(m member, r row) bool {
	loops := newScope(m.variant, m.name.lowering.root, "self", "").loops
	if len(loops) != 1 || len(r) != 1 || !isField(r[0]) {
		return len(loops) == 0
	}
	field, s := r[0].field, loops[0].schema
	switch {
	case field.parent == loops[0]:
		return field.step().Kind == schema.Key || s.XListType != nil && *s.XListType == "set"
	case field.parent.parent == loops[0]:
		return slices.Equal(s.XListMapKeys, []string{field.step().Name})
	}
	return false
}

// image returns a language that holds every value of the row, and perhaps more.
func (v values) image(r row) *automata.DFA {
	all := language(emptyPattern)
	for _, p := range r {
		next := automata.All
		if p.kind == textPiece {
			next = words(p.text).chars
		} else if p.kind != filterPiece {
			next = v.chars(p)
		}
		all = must(all.Concat(next))
	}
	return all
}

// difference strips from both ends what cannot tell two names apart. It is false if they can never be equal.
func difference(x, y row) (row, row, bool) {
	for range 2 {
		for len(x) > 0 && len(y) > 0 {
			if x[0].kind == textPiece && y[0].kind == textPiece {
				a, b := []rune(x[0].text), []rune(y[0].text)
				n := min(len(a), len(b))
				if !slices.Equal(a[:n], b[:n]) {
					return nil, nil, false
				}
				x, y = withText(string(a[n:]), x[1:]), withText(string(b[n:]), y[1:])
			} else if x[0].String() == y[0].String() && cancels(x) && cancels(y) || bothOrdinals(x, y) {
				x, y = x[1:], y[1:]
			} else {
				break
			}
		}
		x, y = mirror(x), mirror(y)
	}
	return x, y, true
}

// bothOrdinals reports whether both rows start with a whole ordinal. Any two have the number 0 in common.
func bothOrdinals(x, y row) bool {
	isOrdinal := func(r row) bool {
		return r[0].isOpen() && r[0].values.chars.Equal(language(naturalPattern)) && cancels(r)
	}
	return isOrdinal(x) && isOrdinal(y)
}

func withText(text string, rest row) row {
	if text == "" {
		return rest
	}
	return row{{text: text}}.then(rest)
}

// mirror turns a row back to front, so that what works on its start works on its end.
func mirror(r row) row {
	out := make(row, len(r))
	for i, p := range r {
		if p.kind == textPiece {
			runes := []rune(p.text)
			slices.Reverse(runes)
			p = &piece{text: string(runes)}
		}
		out[len(r)-1-i] = p
	}
	return out
}

// cancels reports whether the first piece can be dropped from two rows that both start with it.
// A field must be the same for all items. An open piece must have a clear end.
func cancels(r row) bool {
	p := r[0]
	if !p.isOpen() {
		return len(row{p}.find(func(p *piece) bool { return p.isOpen() || isField(p) && len(p.field.collections()) > 0 })) == 0
	}
	if len(r) == 1 || p.values.least() == p.values.most {
		return true
	}
	next, _ := utf8.DecodeRuneInString(r[1].text)
	return r[1].kind == textPiece && !p.values.chars.Profile().Any.Has(next)
}

func distinctMessage(a, b member, differing row) string {
	subject, child := cmp.Or(fieldsInWords(differing), "the resource"), a.name.child(a.name.As...)
	if a.name != b.name {
		return fmt.Sprintf("%s must not make %s equal to %s", subject, child, b.name.child(b.name.As...))
	}
	return fmt.Sprintf("%s must not give two items the same %s", subject, strings.TrimPrefix(child, "the "))
}
