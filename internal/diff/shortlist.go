package diff

import (
	"cmp"
	"slices"
	"sync"
)

// maxSearches is how many places of one cause are searched for a witness.
const maxSearches = 4

// shortlist holds, for each cause, the changes that will be searched for a witness: the shallowest, and among equals the first.
// It takes the claims from all others as soon as it can, because a claim keeps both sides of its CRD in memory.
type shortlist struct {
	mu      sync.Mutex
	byCause map[groupKey][]candidate
}

// candidate is a change, with the index of its CRD.
type candidate struct {
	*change
	crdIndex int
}

// offer considers all the changes to one CRD. The outcome does not depend on the order of the calls.
func (s *shortlist) offer(crdIndex int, changes []*change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range changes {
		if len(c.claims) == 0 {
			continue
		}
		list := append(s.byCause[c.groupKey()], candidate{c, crdIndex})
		slices.SortStableFunc(list, func(a, b candidate) int { return cmp.Or(a.depth()-b.depth(), a.crdIndex-b.crdIndex) })
		if len(list) > maxSearches {
			list[maxSearches].claims, list = nil, list[:maxSearches]
		}
		s.byCause[c.groupKey()] = list
	}
}

// depth is that of the place which a change's claims are about.
func (c *change) depth() int { return len(c.claims[0].At) }
