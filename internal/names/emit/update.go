package emit

import (
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// history compares the inputs of a variant with those of the stored object.
type history struct {
	now, before scope
	// reads leaves out metadata.name, which never changes.
	reads limit.Pieces
	// exactOrdinals says that each number matters, and not only the length of the last one.
	exactOrdinals bool
}

func newHistory(now scope, reads limit.Pieces) history {
	reads = slices.DeleteFunc(slices.Clone(reads), func(p *limit.Piece) bool { return p.Field.Path.IsName() })
	return history{now: now, before: now.stored(), reads: reads}
}

// noWorse compares a piece with what it was in the stored object. Scaling down makes no new name, and scaling up
// makes no longer one until the last ordinal gains a digit.
func (h history) noWorse(old scope, p *limit.Piece) celexpr.Expr {
	now, before := h.now.value(p.Field), old.value(p.Field)
	switch {
	case p.Kind != limit.OrdinalPiece:
		return celexpr.Compare(now, "==", before)
	case h.exactOrdinals:
		return celexpr.Compare(now, "<=", before)
	}
	// The second test covers the first, but only with the first can diff prove that the rule forgives all that one without the second does.
	return celexpr.Or(celexpr.Compare(now, "<=", before), celexpr.Compare(h.now.lastOrdinalSize(p), "<=", old.lastOrdinalSize(p)))
}

// forms returns the ways to check an update, the most forgiving first, as docs/markers.md lists them.
// The constraint holds for an item if one of the alternatives does.
func (h history) forms(test limit.Test, alternatives []literal) []celexpr.Expr {
	alwaysDerived := celexpr.And(exprsOf(h.now.isDerived())...).Text == celexpr.True.Text && len(h.now.loops) == 0
	if len(h.reads) == 0 && alwaysDerived {
		return nil
	}
	holds := h.now.forAll(h.now.loops, alternatives)
	itemByItem := h.now.forAll(h.now.loops, append(slices.Clip(alternatives), h.failedBefore(test)))
	forms := []celexpr.Expr{itemByItem}
	if !h.now.inLoop(h.reads.Fields()...) {
		return forms
	}
	if h.onlyLists() {
		fails := func(in scope) []literal { return negated(in.passes(test)) }
		exact := h
		exact.exactOrdinals = true
		for _, filter := range []func(scope) []literal{fails, nil} {
			// Letting an item scale costs more, so each form also comes without that.
			forms = append(forms, celexpr.Or(holds, h.sameValues(filter)), celexpr.Or(holds, exact.sameValues(filter)))
		}
		forms = slices.CompactFunc(forms, func(a, b celexpr.Expr) bool { return a.Text == b.Text })
		if len(h.now.loops) == 1 && h.now.loops[0].IsKeyed() && h.now.dialect == condition.CRD && h.canCompareItems() {
			forms = append(forms, h.sameBadItems(fails(h.now), holds))
		}
	}
	if !h.canCompareItems() {
		heldBefore := h.before.forAll(h.before.loops, append(negated(h.before.isDerived()), h.before.passes(test)...))
		return append(forms, celexpr.Or(holds, celexpr.And(h.noMoreItems(), celexpr.Not(heldBefore))))
	}
	return append(forms, celexpr.Or(holds, h.sameCollections()))
}

// canCompareItems reports whether "==" is true of the lists and maps whenever they are unchanged.
func (h history) canCompareItems() bool {
	return !slices.ContainsFunc(h.outermostLoops(), func(loop *limit.Field) bool { return equalityOf(loop.Node) != reliable })
}

// noMoreItems is sameCollections for items that cannot be compared: it says only that no list or map has grown.
func (h history) noMoreItems() celexpr.Expr {
	tests := []celexpr.Expr{h.sameOutsideLoops()}
	for _, loop := range h.outermostLoops() {
		tests = append(tests, celexpr.Compare(h.now.count(loop), "<=", h.before.count(loop)))
	}
	return celexpr.And(tests...)
}

// failedBefore says that the stored object derived the same bad name as the current items do.
// It searches an old list once for each item, so it needs a short list. A map is looked up by key.
func (h history) failedBefore(test limit.Test) literal {
	old := h.before.withVariables("old_")
	same := h.now.literal(celexpr.True, h.reads.Fields()...)
	for _, loop := range same.loops {
		if loop.IsMap() {
			old.vars[loop] = h.now.vars[loop]
			old.loops = slices.DeleteFunc(old.loops, func(f *limit.Field) bool { return f == loop })
		}
	}
	for _, p := range h.reads {
		// A string that equals one which is set was set too.
		if _, _, chained := old.optionalChain(p.Field.Node); chained && old.mayBeNew && old.Has(limit.Set, p.Field) && !onlyEmptyFails(test) {
			old.Conditions = slices.DeleteFunc(slices.Clone(old.Conditions), func(c limit.Condition) bool { return c.Field.Contains(p.Field) })
		}
	}
	tests := old.isDerived()
	for _, p := range h.reads {
		switch {
		case p.Field.IsKey():
		case onlyEmptyFails(test):
			// Any old failure is the same failure.
			tests = append(tests, negated(old.passes(test))...)
		default:
			tests = append(tests, old.literal(h.noWorse(old, p), p.Field))
		}
	}
	same.Expr = old.forSome(old.loops, tests)
	return same
}

func onlyEmptyFails(test limit.Test) bool {
	if several, ok := test.(limit.AnyMatch); ok && len(several) == 1 {
		test = several[0]
	}
	m, ok := test.(limit.Match)
	return ok && m.OnlyEmptyFails()
}

func (h history) onlyLists() bool {
	return !slices.ContainsFunc(h.now.loops, func(loop *limit.Field) bool { return loop.IsMap() })
}

// sameOutsideLoops says that all outside the loops was as it is now.
func (h history) sameOutsideLoops() celexpr.Expr {
	tests := outsideLoops(h.before.isDerived())
	for _, p := range h.reads {
		if !h.now.inLoop(p.Field) {
			tests = append(tests, h.noWorse(h.before, p))
		}
	}
	return celexpr.And(tests...)
}

// sameValues says that the lists hold the same values of the fields, in the items that pass the filter, or in all if it is nil.
// A map's order is not fixed, so this is only for lists.
func (h history) sameValues(filter func(scope) []literal) celexpr.Expr {
	tests := []celexpr.Expr{h.sameOutsideLoops()}
	same := func(value func(scope) celexpr.Expr) celexpr.Expr {
		valuesIn := func(in scope) celexpr.Expr {
			selected := in.isDerived()
			if filter != nil {
				selected = append(selected, filter(in)...)
			}
			return in.collect(in.loops, selected, value(in))
		}
		return celexpr.Compare(valuesIn(h.now), "==", valuesIn(h.before))
	}
	for _, p := range h.reads {
		if !h.now.inLoop(p.Field) {
			continue
		}
		test := same(func(in scope) celexpr.Expr { return in.value(p.Field) })
		if p.Kind == limit.OrdinalPiece && !h.exactOrdinals {
			test = celexpr.Or(test, same(func(in scope) celexpr.Expr { return in.lastOrdinalSize(p) }))
		}
		tests = append(tests, test)
	}
	return celexpr.And(tests...)
}

// sameBadItems says that each bad item of one list with keys is wholly unchanged. It is linear,
// because "+" on such a list merges by key.
func (h history) sameBadItems(fails []literal, otherwise celexpr.Expr) celexpr.Expr {
	loop, isBad := h.now.loops[0], append(h.now.isDerived(), fails...)
	inLoop := slices.DeleteFunc(slices.Clone(isBad), func(l literal) bool { return len(l.loops) == 0 })
	badItems := h.now.ref(loop).Call("filter", h.now.vars[loop], celexpr.And(exprsOf(inLoop)...))
	unchanged := celexpr.Compare(celexpr.Plus(h.before.ref(loop), badItems), "==", h.before.ref(loop))
	return celexpr.If(celexpr.And(append(outsideLoops(isBad), h.sameOutsideLoops())...), unchanged, otherwise)
}

func (h history) outermostLoops() []*limit.Field {
	return slices.DeleteFunc(slices.Clone(h.now.loops), func(loop *limit.Field) bool { return h.now.inLoop(loop) })
}

// sameCollections says that the lists and maps are wholly unchanged. It needs those of the new object to exist.
func (h history) sameCollections() celexpr.Expr {
	tests := []celexpr.Expr{h.sameOutsideLoops()}
	for _, loop := range h.outermostLoops() {
		tests = append(tests, equal(loop.Node, h.now.ref(loop), h.before.ref(loop)))
	}
	return celexpr.And(tests...)
}

// unchanged is sameCollections for any new object.
func (h history) unchanged() celexpr.Expr {
	return celexpr.And(append(outsideLoops(h.now.isDerived()), h.sameCollections())...)
}

// searchesCollection reports whether "when" may run a loop of its own, over a list or map that it reads.
func (h history) searchesCollection() bool {
	root := h.now.anchor.Node
	for root.Parent != nil {
		root = root.Parent
	}
	return slices.ContainsFunc(h.now.Name.Terms(), func(term *condition.Condition) bool {
		_, isSimple := term.Simple()
		return !isSimple && slices.ContainsFunc(term.Reads(), func(path schema.Path) bool {
			n := root.At(path)
			return n != nil && (n.IsList() || n.IsMap())
		})
	})
}

// sameParts says that the parts of the object which hold these paths are unchanged. On the root, status is not among them.
func (h history) sameParts(paths []schema.Path) celexpr.Expr {
	if h.now.anchor.Parent != nil {
		return equal(h.now.anchor.Node, h.now.self, h.before.self)
	}
	var tests []celexpr.Expr
	for _, path := range slices.DeleteFunc(paths, schema.Path.IsName) {
		part := func(in scope) celexpr.Expr { return in.dialect.Select(in.self, path[0].Name) }
		n := h.now.anchor.Field(path[0].Name)
		if n != nil && n.IsOptional() {
			tests = append(tests, celexpr.Call("has", part(h.now)), celexpr.Call("has", part(h.before)))
		}
		tests = append(tests, equal(n, part(h.now), part(h.before)))
	}
	return celexpr.And(tests...)
}

// keyedCollection returns a list or map with keys to which the last form lets a stored violator add nothing, or nil.
func (h history) keyedCollection() *limit.Field {
	for _, loop := range h.outermostLoops() {
		if loop.IsKeyed() {
			return loop
		}
	}
	return nil
}
