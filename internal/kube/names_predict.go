package kube

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// NameConflict is a reason for which a CRD ends up with NamesAccepted=False.
type NameConflict struct {
	// Wanted is the name that the CRD does not get. If Stale is set, it has only its CRD.
	Wanted Claim
	// Holder is the claim that stands in the way. It may be another field of the same CRD.
	Holder Claim
	// Lingering says that the holder no longer asks for the name, but cannot release it.
	Lingering bool
	// Stale says that the CRD asks for no more than it has, but an earlier refusal is never cleared.
	Stale bool
	// Served says that the CRD was established before, and is still served under its old names.
	Served bool
	// Racy says that some order of the writes avoids every conflict among these CRDs.
	Racy bool
}

// PredictNames returns the conflicts that remain when applied is written to a cluster that holds installed.
// Nothing is deleted. An installed CRD without accepted names in its status counts as applied in its turn.
//
// The conflicts are those of writing one CRD at a time, in order. If that order is clean and another is not,
// they are the other's. Only the name, group, spec.names and status of a CRD are read.
func PredictNames(installed, applied []*apiextensionsv1.CustomResourceDefinition) []NameConflict {
	var conflicts []NameConflict
	for _, set := range entangled(installed, applied) {
		conflicts = append(conflicts, set.predict()...)
	}
	return conflicts
}

// crdSet is CRDs that have names in common, directly or through others. What happens in one set affects no other.
type crdSet struct {
	installed, applied []*apiextensionsv1.CustomResourceDefinition
}

func entangled(installed, applied []*apiextensionsv1.CustomResourceDefinition) []*crdSet {
	all := slices.Concat(installed, applied)
	parent := make([]int, len(all))
	find := func(i int) int {
		for parent[i] != i {
			i, parent[i] = parent[i], parent[parent[i]]
		}
		return i
	}
	type groupedName struct {
		group string
		nameKey
	}
	first := map[groupedName]int{}
	for i := range all {
		all[i], parent[i] = DefaultedCRD(all[i]), i
		crd := all[i]
		keys := []groupedName{{nameKey: nameKey{name: crd.Name}}}
		for _, claim := range slices.Concat(Claims(crd.Name, crd.Spec.Names), Claims(crd.Name, crd.Status.AcceptedNames)) {
			keys = append(keys, groupedName{crd.Spec.Group, claim.key()})
		}
		for _, key := range keys {
			if j, ok := first[key]; ok {
				parent[find(i)] = find(j)
			} else {
				first[key] = i
			}
		}
	}
	var sets []*crdSet
	byRoot := map[int]*crdSet{}
	for i, crd := range all {
		set := byRoot[find(i)]
		if set == nil {
			set = &crdSet{}
			byRoot[find(i)], sets = set, append(sets, set)
		}
		if i < len(installed) {
			set.installed = append(set.installed, crd)
		} else {
			set.applied = append(set.applied, crd)
		}
	}
	return sets
}

func (set *crdSet) predict() []NameConflict {
	start, order := set.start()
	end := slices.Clone(start)
	end.write(order)
	conflicts := end.conflicts()
	// Two CRDs that want one name conflict in any order. Other outcomes can depend on who is first.
	if len(start) == 1 || slices.ContainsFunc(conflicts, func(c NameConflict) bool { return !c.Stale && !c.Lingering && c.Holder.CRD != c.Wanted.CRD }) {
		return conflicts
	}
	other := start.search(func(end namingState) bool { return (len(end.conflicts()) == 0) != (len(conflicts) == 0) })
	if other == nil {
		return conflicts
	}
	conflicts = append(conflicts, other.conflicts()...)
	for i := range conflicts {
		conflicts[i].Racy = true
	}
	return conflicts
}

// start returns the cluster as it is, with the writes of applied pending, and the order of those writes.
func (set *crdSet) start() (state namingState, order []int) {
	index := map[string]int{}
	for _, crd := range set.installed {
		c := namedCRD{name: crd.Name, pending: &crd.Spec.Names}
		if accepted := crd.Status.AcceptedNames; len(Claims(crd.Name, accepted)) > 0 {
			c = c.written()
			c.accepted, c.refused = accepted, apihelpers.IsCRDConditionFalse(crd, apiextensionsv1.NamesAccepted)
			c.established = !apihelpers.IsCRDConditionFalse(crd, apiextensionsv1.Established)
		} else {
			order = append(order, len(state))
		}
		index[crd.Name], state = len(state), append(state, c)
	}
	state.write(order)
	order = nil
	for _, crd := range set.applied {
		i, ok := index[crd.Name]
		if !ok {
			i, index[crd.Name], state = len(state), len(state), append(state, namedCRD{name: crd.Name})
		}
		if state[i].pending == nil && !sameNames(state[i].wanted, crd.Spec.Names) {
			state[i].pending, order = &crd.Spec.Names, append(order, i)
		}
	}
	return state, order
}

// maxSettled is the number of CRDs up to which the controller settles after each write. Beyond it, that would
// take quadratic time, and it settles once.
const maxSettled = 64

func (s namingState) write(order []int) {
	for _, i := range order {
		if len(s) <= maxSettled {
			s.settle()
		}
		s[i] = s[i].written()
	}
	s.settle()
}

// maxSearchWork bounds the search for another order, in states times CRDs. That covers all orders of about
// seven CRDs that pass names to each other.
const maxSearchWork = 200_000

// search tries all interleavings of writes and passes of the controller, and returns an end that matches, or nil.
func (s namingState) search(match func(namingState) bool) namingState {
	seen := map[string]bool{}
	for stack := []namingState{s}; len(stack) > 0 && len(seen)*len(s) < maxSearchWork; {
		state := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		held, final := state.held(), true
		try := func(i int, crd namedCRD) {
			if final = false; len(seen)*len(s) >= maxSearchWork {
				return
			}
			next := slices.Clone(state)
			next[i] = crd
			if key := next.key(); !seen[key] {
				seen[key], stack = true, append(stack, next)
			}
		}
		for i, crd := range state {
			if crd.pending != nil {
				try(i, crd.written())
			}
			if next, changed := crd.synced(held); changed {
				try(i, next)
			}
		}
		if final && match(state) {
			return state
		}
	}
	return nil
}

func (s namingState) key() string {
	var b strings.Builder
	for _, c := range s {
		fmt.Fprint(&b, c.accepted, c.refused, c.established, c.pending == nil)
	}
	return b.String()
}

func (s namingState) conflicts() []NameConflict {
	held := s.held()
	// wanted has the first claim to each name, and wantedBy says who asks for it.
	wanted := map[nameKey]Claim{}
	type asker struct {
		crd string
		nameKey
	}
	wantedBy := map[asker][]Claim{}
	for _, crd := range s {
		for _, claim := range Claims(crd.name, crd.wanted) {
			if _, ok := wanted[claim.key()]; !ok {
				wanted[claim.key()] = claim
			}
			key := asker{crd.name, claim.key()}
			wantedBy[key] = append(wantedBy[key], claim)
		}
	}
	var conflicts []NameConflict
	for _, crd := range s {
		if !crd.refused {
			continue
		}
		blocked := crd.blocked(held)
		if len(blocked) == 0 {
			conflicts = append(conflicts, NameConflict{Wanted: Claim{CRD: crd.name}, Stale: true, Served: crd.established})
		}
		for _, claim := range blocked {
			c := NameConflict{Wanted: claim, Holder: held[claim.key()], Lingering: true, Served: crd.established}
			for _, still := range wantedBy[asker{c.Holder.CRD, claim.key()}] {
				if c.Lingering && (still.CRD != claim.CRD || still.Field != claim.Field) {
					c.Holder, c.Lingering = still, false
				}
			}
			conflicts = append(conflicts, c)
		}
		// Short names are taken all or none, so two CRDs can want one that neither holds. It would be the next conflict.
		for _, claim := range Claims(crd.name, crd.wanted) {
			if _, taken := held[claim.key()]; !taken && wanted[claim.key()].CRD != crd.name {
				conflicts = append(conflicts, NameConflict{Wanted: claim, Holder: wanted[claim.key()], Served: crd.established})
			}
		}
	}
	return conflicts
}
