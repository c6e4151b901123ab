package policy

import (
	"cmp"
	"math"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// maxStoredItems is the size of a list or map beyond which a stored object's updates are not checked. The time that the
// server takes for a loop grows with the square of its length: on 1.30, one second for 10,000 items, and three for 20,000.
// A few such loops would reach the request's timeout, which no failure policy catches.
const maxStoredItems = 10_000

// skipIfUnchanged spares the loops an update that changes only the metadata or the status, as most of a controller's do.
func (d *draft) skipIfUnchanged(rules []emit.PolicyRule) {
	var reads []schema.Path
	for _, rule := range rules {
		reads = append(reads, rule.Reads()...)
	}
	hasLoop := slices.ContainsFunc(rules, func(rule emit.PolicyRule) bool { return len(loopsOf(rule)) > 0 })
	if !hasLoop || slices.ContainsFunc(reads, func(path schema.Path) bool { return len(path) == 0 }) {
		return
	}
	changed := celexpr.False
	for _, path := range reads {
		if isMutable(path) {
			member := "[?" + celexpr.String(path[0].Name).Text + "]"
			now, before := celexpr.Atom(emit.PolicyObjects.New.Text+member), celexpr.Atom(emit.PolicyObjects.Stored.Text+member)
			changed = celexpr.Or(changed, celexpr.Compare(now, "!=", before))
		}
	}
	d.conditions = append(d.conditions, registrationv1.MatchCondition{Name: "changed", Expression: changed.Text})
}

// skipIfStoredIsHuge keeps an object writable that has more than maxStoredItems where the rules loop.
func (d *draft) skipIfStoredIsHuge(rules []emit.PolicyRule) {
	small := celexpr.True
	for _, rule := range rules {
		for _, loop := range loopsOf(rule) {
			if mostItems(loop) > maxStoredItems {
				count := emit.CountItems(loop, emit.PolicyObjects.Stored)
				small = celexpr.And(small, celexpr.Compare(count, "<=", celexpr.Int(maxStoredItems)))
			}
		}
	}
	if small.Text == celexpr.True.Text {
		return
	}
	if slices.Contains(d.operations, registrationv1.Create) {
		small = celexpr.Or(celexpr.Compare(emit.PolicyObjects.Stored, "==", celexpr.Atom("null")), small)
	}
	d.conditions = append(d.conditions, registrationv1.MatchCondition{Name: "small-enough-to-check", Expression: small.Text})
}

// loopsOf returns the lists and maps whose items a rule visits, parents first.
func loopsOf(rule emit.PolicyRule) []*limit.Field {
	var loops []*limit.Field
	for _, side := range rule.Sides() {
		loops = append(loops, side.Loops()...)
	}
	return loops
}

// mostItems returns how many items a list or map can have in one resource, over all the items that it lies in.
func mostItems(collection *limit.Field) float64 {
	most := 1.0
	for _, c := range append(collection.Collections(), collection) {
		bound := cmp.Or(c.MaxItems, c.MaxProperties)
		if bound == nil {
			return math.Inf(1)
		}
		most *= float64(*bound)
	}
	return most
}
