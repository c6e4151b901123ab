package collision

import (
	"slices"

	"github.com/namesake/namesake/internal/automata"
)

// isOneObject reports whether one resource of the pair makes the other. Both markers then describe the same
// object, which the first resource gets by way of the second.
func (p pair) isOneObject(children []*child) bool {
	for i := range p.patterns {
		owner, owned := p.patterns[i].child.parent, p.patterns[1-i].child.parent
		ownerName, ownerNamed := p.values[i][nameKey]
		ownedName, ownedNamed := p.values[1-i][nameKey]
		if ownerNamed && ownedNamed && makes(children, owner, ownerName, owned, ownedName) {
			return true
		}
	}
	return false
}

// makes reports whether a resource has another as its child, or as a child of one of its children. Of a child
// in between it tries only the shortest name. The solver has refused targets that form a cycle.
func makes(children []*child, owner *parent, ownerName string, owned *parent, ownedName string) bool {
	return slices.ContainsFunc(children, func(c *child) bool {
		if c.parent != owner {
			return false
		}
		between := slices.IndexFunc(children, func(other *child) bool { return other.parent.asTarget() == c.kind })
		if between < 0 {
			return false
		}
		pattern, ok := patternFor(c, ownerName)
		if !ok {
			return false
		}
		if c.kind == owned.asTarget() {
			_, ok = pattern.valuesFor(ownedName)
			return ok
		}
		names, err := pattern.language()
		if err != nil {
			return false
		}
		name, ok := names.Shortest()
		return ok && makes(children, children[between].parent, name, owned, ownedName)
	})
}

// patternFor returns the names of a child for one name of its parent.
func patternFor(c *child, parentName string) (namePattern, bool) {
	pattern, ok := patternOf(c)
	only, err := automata.Words(parentName)
	if !ok || err != nil {
		return pattern, false
	}
	pattern, err = pattern.named(only)
	return pattern, err == nil
}
