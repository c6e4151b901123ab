package emit

import (
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
)

// Objects is what a policy's expressions call the resource that is written, and the one that is stored.
type Objects struct{ New, Stored celexpr.Expr }

// PolicyObjects are the server's own variables.
var PolicyObjects = Objects{celexpr.Atom("object"), celexpr.Atom("oldObject")}

// PolicyRule is a constraint in the CEL of an admission policy.
type PolicyRule struct {
	limit.Constraint
	// Holds is the constraint itself. It reads only the new object.
	Holds celexpr.Expr
	// HoldsOrFailedBefore also accepts a bad name that the stored object had. It searches a stored list once for each bad
	// item. Its Text is empty for a Distinct test, and if nothing that the rule reads can change.
	HoldsOrFailedBefore celexpr.Expr
	// BadValues lists, in one pass, a string for each item that fails the test, and StoredBadValues does so in the stored
	// object. Equal strings stand for the same bad name. Their Text is empty if the test is about no item and is not Distinct.
	BadValues, StoredBadValues celexpr.Expr
}

// TranslateForPolicy writes a constraint on the version with this root. It must run under limit.Guard.
func TranslateForPolicy(c limit.Constraint, root *limit.Field, objects Objects) PolicyRule {
	historyOf := func(side limit.Side) history {
		h := newHistory(newScope(side, root, condition.Policy), c.Test.Reads())
		h.now.self, h.before.self = objects.New, objects.Stored
		return h
	}
	r, h := PolicyRule{Constraint: c}, historyOf(c.Sides()[0])
	if test, ok := c.Test.(limit.Distinct); ok {
		second := historyOf(test.Second)
		now, before := differs(h.now, second.now, test), differs(h.before, second.before, test)
		r.Holds = h.now.forAll(h.now.loops, append(negated(h.now.isDerived()), now))
		r.BadValues = h.now.listFailures([]literal{now}, h.now.render(test.First.Pieces, nil))
		r.StoredBadValues = h.before.listFailures([]literal{before}, h.before.render(test.First.Pieces, nil))
		return r
	}

	alternatives := append(negated(h.now.isDerived()), h.now.passes(c.Test)...)
	r.Holds = h.now.forAll(h.now.loops, alternatives)
	if forms := h.forms(c.Test, alternatives); len(forms) > 0 {
		r.HoldsOrFailedBefore = forms[0]
	}
	if h.now.inLoop(h.reads.Fields()...) {
		r.BadValues = h.now.listFailures(h.now.passes(c.Test), h.now.valuesRead(h.reads)...)
		r.StoredBadValues = h.before.listFailures(h.before.passes(c.Test), h.before.valuesRead(h.reads)...)
	}
	return r
}

// differs says that no other name equals that of the first scope's current items.
func differs(one, other scope, test limit.Distinct) literal {
	other = other.withVariables("other_")
	if test.SameVariant {
		return literal{onlyItself(one, other), one.loops}
	}
	return literal{celexpr.Not(other.forSome(other.loops, append(other.isDerived(), literal{canEqual(one, other), other.loops}))), one.loops}
}

// valuesRead returns the text of each field. Of an ordinal only the length counts, so that an item may scale while no name grows.
func (s scope) valuesRead(reads limit.Pieces) []celexpr.Expr {
	var values []celexpr.Expr
	for _, p := range reads {
		if p.Kind == limit.OrdinalPiece {
			values = append(values, celexpr.Call("string", s.lastOrdinalSize(p)))
		} else {
			values = append(values, s.text(p.Field))
		}
	}
	return values
}

// listFailures returns a flat list with one string, made of the values, for each item that derives the name and passes none of the alternatives.
func (s scope) listFailures(alternatives []literal, values ...celexpr.Expr) celexpr.Expr {
	// Only the loops that the test reads give entries. Of the others it is enough that they have a suitable item.
	var listed, others []*limit.Field
	for _, loop := range s.loops {
		if slices.ContainsFunc(alternatives, func(l literal) bool { return slices.Contains(l.loops, loop) }) {
			listed = append(listed, loop)
		} else {
			others = append(others, loop)
		}
	}
	var tests, onOthers []literal
	for _, test := range append(s.isDerived(), negated(alternatives)...) {
		if overlap(test.loops, others) {
			onOthers = append(onOthers, test)
		} else {
			tests = append(tests, test)
		}
	}
	someOther := literal{Expr: s.forSome(others, onOthers)}
	for _, loop := range listed {
		isRead := slices.ContainsFunc(onOthers, func(l literal) bool { return slices.Contains(l.loops, loop) })
		if isRead || slices.ContainsFunc(others, loop.Contains) {
			someOther.loops = append(someOther.loops, loop)
		}
	}
	tests = append(tests, someOther)

	entry := values[0]
	if len(values) > 1 || len(listed) > 1 {
		// Quotes keep the values apart, and line breaks out of them.
		quoted := make([]celexpr.Expr, len(values))
		for i, value := range values {
			quoted[i] = celexpr.Call("strings.quote", value)
		}
		entry = celexpr.Plus(quoted...)
	}
	list := celexpr.Atom("[" + entry.Text + "]")
	if len(listed) > 0 {
		list = s.mapItems(listed, tests, entry)
	}
	if len(listed) > 1 {
		// Kubernetes 1.30 cannot flatten a list, so the inner lists are lines of text.
		lineBreak, line := celexpr.String("\n"), celexpr.Atom("line")
		list = list.Call("join", lineBreak).Call("split", lineBreak).Call("filter", line, celexpr.IsNotEmpty(line))
	}
	return celexpr.If(celexpr.And(outsideLoops(tests)...), list, celexpr.Atom("[]"))
}

// mapItems lists the entry for each item of the first loop that passes its tests. With further loops, it lists their entries as lines.
func (s scope) mapItems(loops []*limit.Field, tests []literal, entry celexpr.Expr) celexpr.Expr {
	if len(loops) > 1 {
		entry = s.mapItems(loops[1:], tests, entry).Call("join", celexpr.String("\n"))
	}
	return s.collect(loops[:1], tests, entry)
}

// CountItems returns the number of items that a list or map has in an object, over all the items that it lies in.
func CountItems(collection *limit.Field, object celexpr.Expr) celexpr.Expr {
	loops := append(collection.Collections(), collection)
	s := scope{dialect: condition.Policy, anchor: collection.Lineage()[0].Parent, self: object, loops: loops}.withVariables("")
	var count celexpr.Expr
	for _, loop := range slices.Backward(loops) {
		if loop == collection {
			count = celexpr.Call("size", s.ref(loop))
		} else {
			count = s.ref(loop).Call("map", s.vars[loop], count).Call("sum")
		}
		count = celexpr.If(s.has(loop.OptionalTail()...), count, celexpr.Int(0))
	}
	return count
}

// CheckConditions returns a finding for each "when" of a version that the oldest supported server does not compile.
func CheckConditions(version *limit.Version, options solve.Options) []finding.Finding {
	w := &versionWriter{version: version, options: style{Options: options}}
	w.checkConditions()
	return w.findings
}
