package diff

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// roundTrip is a place in an object of a served version, with the schemas that it passes through on its way to storage and back.
// Without a webhook, the server prunes and defaults it by the storage version's schema, but does not validate it there.
type roundTrip struct {
	*versionPair
	path                 schema.Path
	oldServed, newServed *canonical.Node
	oldStored, newStored *canonical.Node
	// source is the nearest place that the new storage version declares.
	source string
}

const storageFix = "Make the storage version agree with this one, or convert with a webhook.\n" +
	"A kustomize patch that adds a webhook counts if a kustomization.yaml among the compared files lists it."

// compare records what the new storage version does to values here that the old one did not.
// What the served version itself no longer keeps has a finding of its own.
func (r roundTrip) compare() {
	if r.oldStored.Digest == r.newStored.Digest {
		return
	}
	if !r.newStored.Implied {
		r.source = r.newStored.Source
	}
	if r.newStored.Embedded && !r.oldStored.Embedded && !r.newServed.Embedded {
		r.record(r.path, "embedded", phrase("is an embedded resource in the storage version %s", r.storageName()),
			unproven("The server drops what does not fit the metadata of a resource."))
	}
	if r.oldServed.Type == "array" || r.oldServed.Type == "" {
		r.descend(schema.Step{Kind: schema.Each}, itemsOf)
	}
	if r.oldServed.Type == "object" || r.oldServed.Type == "" {
		r.compareMembers()
	}
}

func (r roundTrip) compareMembers() {
	names := slices.Concat(r.oldServed.Names, r.oldStored.Names, r.newStored.Names)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		r.descend(schema.Step{Name: name}, func(n *canonical.Node) *canonical.Node {
			if n.Fields[name] != nil {
				return n.Fields[name]
			}
			return othersOf(n)
		})
	}
	r.descend(schema.Step{Kind: schema.Each}, othersOf)
}

// bare is the schema under which the server keeps a value, but none of its members.
var bare = &canonical.Node{Nullable: true, Implied: true, Digest: 1}

// itemsOf returns the schema by which the items of a list are pruned, where n may have been written for another type.
func itemsOf(n *canonical.Node) *canonical.Node {
	switch {
	case n.Type == "array":
		return n.Element
	case n.KeepsUnknown:
		return canonical.Anything
	}
	return bare
}

// othersOf is itemsOf for the members of an object that n does not name. It returns nil if they are dropped.
func othersOf(n *canonical.Node) *canonical.Node {
	switch {
	case n.Type != "array":
		return n.Other()
	case n.KeepsUnknown:
		return canonical.Anything
	}
	return nil
}

func (r roundTrip) descend(step schema.Step, childOf func(*canonical.Node) *canonical.Node) {
	child := r
	child.path = r.path.Child(step)
	child.oldServed, child.newServed = childOf(r.oldServed), childOf(r.newServed)
	child.oldStored, child.newStored = childOf(r.oldStored), childOf(r.newStored)
	storage := r.storageName()
	switch {
	case child.oldServed == nil || child.newServed == nil || child.oldStored == nil || child.oldServed == bare:
	case child.newStored == nil && step.IsEach():
		r.record(r.path, "undeclared", phrase("has members that the storage version %s does not keep", storage), r.judge(prunedUndeclared(r.path, r.newStored)))
	case child.newStored == nil:
		r.recordAt(child.path, r.source+".properties", change{
			rule: StorageChanged, cause: storage, what: phrase("is not in the storage version %s", storage), judgement: r.judge(pruned(r.path, step.Name)),
		})
	default:
		r.compareAbsence(step, child)
		// Where nothing is declared any more, one level shows all that can be lost.
		if r.oldServed != canonical.Anything || !r.oldStored.Implied || !r.newStored.Implied {
			child.compare()
		}
	}
}

// compareAbsence looks at what the storage versions make of a null, and of a field that is left out.
func (r roundTrip) compareAbsence(step schema.Step, child roundTrip) {
	storage := r.storageName()
	if !child.newStored.Implied {
		child.source = child.newStored.Source
	}
	// A null in a list is replaced by a default, but never dropped.
	keepsNull := func(n *canonical.Node) bool { return n.Nullable || r.oldServed.Type == "array" && n.Default == nil }
	if child.oldServed != canonical.Anything && child.oldServed.Nullable && child.newServed.Nullable && keepsNull(child.oldStored) && !keepsNull(child.newStored) {
		lostNull := prove.Claim{Goal: encode.HasNull(r.path, step), At: child.path, Effect: prove.Altered}
		child.record(child.path, "null", phrase("is not nullable in the storage version %s", storage), r.judge(lostNull))
	}
	from, to := canonical.JSON(child.oldServed.Kept(child.oldStored.Default)), canonical.JSON(child.oldServed.Kept(child.newStored.Default))
	if from != to && !step.IsEach() && child.oldServed.Default == nil && child.newServed.Default == nil {
		what := phrase("gets the default %s from the storage version %s", to, storage)
		if child.newStored.Default == nil {
			what = phrase("no longer gets the default %s from the storage version, which is now %s", from, storage)
		}
		child.record(child.path, "default "+from+" "+to, what, r.judge(leftOut(r.path, step)))
	}
}

func (r roundTrip) storageName() string { return r.NewEndpoint.Storage.Name }

// judge tries a proof only where it has a chance, because one storage move can affect thousands of fields.
func (r roundTrip) judge(claimed prove.Claim) judgement {
	switch {
	case (claimed.Edit != nil || mayForbid(r.Old, claimed.At)) && r.Impossible(claimed):
		return safe("The old schema's own constraints allow no object that this would change.")
	case !r.NewEndpoint.Version.Served:
		// No request to this version could show it.
		return breaking(finding.Altered, "Objects that are stored as "+r.OldEndpoint.Version.Name+" change for good at their next write.\n"+storageFix)
	}
	return r.queueWitness(claimed, storageFix)
}

// mayForbid reports whether a check on the way to a field could decide if objects have that field.
func mayForbid(root *canonical.Node, path schema.Path) bool {
	name := nearestField(path)
	decides := func(c *canonical.Check) bool {
		switch c.Keyword {
		case canonical.Rule:
			return encode.Mentions(c, name)
		case canonical.MaxItems:
			return c.Number == 0
		case canonical.MaxProperties, canonical.Enum, canonical.AllOf, canonical.AnyOf, canonical.OneOf, canonical.Not:
			return true
		}
		return false
	}
	for depth := range len(path) + 1 {
		if n := root.At(path[:depth]); n != nil && slices.ContainsFunc(n.Checks, decides) {
			return true
		}
	}
	return false
}

// record makes one cause of all that a storage version does in the same way.
func (r roundTrip) record(path schema.Path, cause string, what finding.Phrase, j judgement) {
	r.recordAt(path, r.source, change{rule: StorageChanged, cause: r.storageName() + " " + cause, what: what, judgement: j})
}
