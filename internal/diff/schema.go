package diff

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/schema"
)

// versions is one version of a CRD, before and after.
type versions struct {
	pair *pair
	*prove.Comparison
	// index is the place in spec.versions of the new schema that changes point into.
	index int
}

func hasSchema(v *version) bool { return v.Schema != nil && v.Schema.OpenAPIV3Schema != nil }

func (p *pair) shapeOf(v *version) *canonical.Node {
	if p.shapes[v] == nil {
		p.shapes[v] = canonical.New(v.Schema.OpenAPIV3Schema)
	}
	return p.shapes[v]
}

// newVersions returns nil if the two cannot be compared.
func (p *pair) newVersions(old, next *version, index int) *versions {
	if !hasSchema(old) || !hasSchema(next) {
		(&versions{pair: p, index: index}).servable(old, next)
		return nil
	}
	v := &versions{pair: p, index: index, Comparison: prove.Compare(
		&prove.Endpoint{CRD: p.old.Def, Version: old, Server: p.server}, &prove.Endpoint{CRD: p.next.Def, Version: next, Server: p.server},
		p.shapeOf(old), p.shapeOf(next))}
	if (v.Old.Digest != v.New.Digest || (subresourcesOf(next).Status != nil) != v.StatusApart) && !v.servable(old, next) {
		return nil
	}
	return v
}

// servable reports whether a server could work with both versions. If not, it says so, unless a refusal has.
func (v *versions) servable(old, next *version) bool {
	side, err := "old", kube.Servable(old)
	if err == nil {
		side, err = "new", kube.Servable(next)
	}
	if err != nil && !slices.ContainsFunc(v.pair.changes, func(c *change) bool { return c.rule.ID == UpgradeRefused.ID }) {
		v.pair.add(UpgradeRefused, finding.Unproven, versionPath(v.index)+".schema", old.Name, "unusable "+old.Name,
			"cannot be compared in version "+old.Name, "No server accepts the "+side+" CRD: "+err.Error()+".")
	}
	return err == nil
}

// spot is a place in an object, with its old and new schema.
type spot struct {
	*versions
	path      schema.Path
	was, node *canonical.Node
	// anchor is the nearest node that the new manifest has.
	anchor *canonical.Node
	// inAtomic is set below a value that server-side apply replaces whole.
	inAtomic bool
}

func (v *versions) compareSchemas() {
	// With another kind, no object passes both CRDs, so none can show what else has changed.
	if v.Kind == v.NewEndpoint.CRD.Spec.Names.Kind {
		spot{versions: v, was: v.Old, node: v.New, anchor: v.New}.compare()
	}
}

// compare records the changes at and below a spot. It returns the names of the fields there that the checks
// of their ancestors see in another way than before.
func (s spot) compare() (shifted []string) {
	if s.was.Digest == s.node.Digest {
		return nil
	}
	if !s.compareType() {
		return nil
	}
	shifted = s.compareMembers()
	retyped := s.was.Type != s.node.Type || s.was.Type == "string" && s.was.Format != s.node.Format
	s.compareChecks(shifted, retyped)
	s.compareMerging()
	if retyped {
		shifted = append(shifted, s.name())
	}
	return shifted
}

func (s spot) compareMembers() (shifted []string) {
	descend := func(step schema.Step) {
		child := s.child(step)
		s.compareDefault(step, child)
		if s.compareNullable(step, child) {
			shifted = append(shifted, child.name())
		}
		shifted = append(shifted, child.compare()...)
	}
	for _, name := range s.was.Names {
		if s.node.Member(name) == nil {
			s.fieldRemoved(name)
		} else {
			descend(schema.Step{Name: name})
		}
	}
	for _, name := range s.node.Names {
		switch {
		case s.was.Fields[name] != nil:
		case s.was.Other() != nil:
			descend(schema.Step{Name: name})
		case s.fieldAdded(name):
			shifted = append(shifted, name)
		}
	}
	if s.was.Other() != nil && s.node.Other() != nil {
		descend(schema.Step{Kind: schema.Each})
	} else {
		s.compareUndeclared()
	}
	return shifted
}

func (s spot) child(step schema.Step) spot {
	child := spot{
		versions: s.versions, path: append(slices.Clip(s.path), step), was: s.was.Child(step), node: s.node.Child(step),
		anchor: s.anchor, inAtomic: s.inAtomic || s.node.Atomic,
	}
	if child.node != nil && !child.node.Implied {
		child.anchor = child.node
	}
	return child
}

// name is that of the nearest field.
func (s spot) name() string {
	for _, step := range slices.Backward(s.path) {
		if !step.IsEach() {
			return step.Name
		}
	}
	return ""
}

// add records a change as safe. keyword is where it shows in the new schema, below the spot.
func (s spot) add(rule finding.Rule, keyword, cause, what, why string) *change {
	c := s.pair.add(rule, finding.Safe, versionPath(s.index)+".schema.openAPIV3Schema"+s.anchor.Source+keyword, s.OldEndpoint.Version.Name, "", what, why)
	c.path, c.subject, c.cause = s.path.String(), s.path.String(), s.name()+" "+cause
	if len(s.path) == 0 {
		c.subject = s.Kind
	}
	return c
}

// proveOrQueueWitness leaves a change safe if no object can make good the claim, and otherwise holds it for a witness.
func (v *versions) proveOrQueueWitness(c *change, claimed prove.Claim, fix string) {
	if !v.Impossible(claimed) {
		c.verdict, c.why, c.claim = finding.Unproven, "", &claim{versions: v, Claim: claimed, fix: fix}
	}
}
