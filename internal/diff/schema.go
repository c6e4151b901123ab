package diff

import (
	"slices"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/schema"
)

// schemaPair is a place in an object, with its old and its new schema.
type schemaPair struct {
	*versionPair
	path             schema.Path
	oldNode, newNode *canonical.Node
	// declared is the nearest node that the new manifest has, for findings to point at.
	declared *canonical.Node
	// inAtomic is set below a value that server-side apply replaces whole.
	inAtomic bool
}

func (v *versionPair) compareSchemas() {
	// With another kind, no object passes both CRDs, so none can show what else has changed.
	if v.Kind == v.NewEndpoint.CRD.Spec.Names.Kind {
		schemaPair{versionPair: v, oldNode: v.Old, newNode: v.New, declared: v.New}.compare()
		v.compareAsWritten(schema.Root(schema.OfVersion(v.OldEndpoint.Version)), schema.Root(schema.OfVersion(v.NewEndpoint.Version)))
	}
}

// compare records the changes at and below a place. It returns the names of the fields there in which the checks of
// their ancestors see something else than before: another type, a new default, or a null that used to be dropped.
func (s schemaPair) compare() (fieldsSeenDifferently []string) {
	if s.oldNode.Digest == s.newNode.Digest || !s.compareType() {
		return nil
	}
	fieldsSeenDifferently = s.compareMembers()
	retyped := s.oldNode.Type != s.newNode.Type || s.oldNode.Type == "string" && s.oldNode.Format != s.newNode.Format
	s.compareChecks(fieldsSeenDifferently, retyped)
	s.compareMerging()
	if retyped {
		fieldsSeenDifferently = append(fieldsSeenDifferently, s.name())
	}
	return fieldsSeenDifferently
}

func (s schemaPair) compareMembers() (fieldsSeenDifferently []string) {
	descend := func(step schema.Step) {
		child := s.child(step)
		s.compareDefault(step, child)
		if s.compareNullable(step, child) {
			fieldsSeenDifferently = append(fieldsSeenDifferently, child.name())
		}
		fieldsSeenDifferently = append(fieldsSeenDifferently, child.compare()...)
	}
	for _, name := range s.oldNode.Names {
		if s.newNode.Member(name) == nil {
			s.fieldRemoved(name)
		} else {
			descend(schema.Step{Name: name})
		}
	}
	for _, name := range s.newNode.Names {
		switch {
		case s.oldNode.Fields[name] != nil:
		case s.oldNode.Other() != nil:
			descend(schema.Step{Name: name})
		default:
			s.fieldAdded(name)
			if s.newNode.Fields[name].Default != nil {
				fieldsSeenDifferently = append(fieldsSeenDifferently, name)
			}
		}
	}
	if s.oldNode.Other() != nil && s.newNode.Other() != nil {
		descend(schema.Step{Kind: schema.Each})
	} else {
		s.compareUndeclared()
	}
	return fieldsSeenDifferently
}

func (s schemaPair) child(step schema.Step) schemaPair {
	child := schemaPair{
		versionPair: s.versionPair, path: s.path.Child(step), oldNode: s.oldNode.Child(step), newNode: s.newNode.Child(step),
		declared: s.declared, inAtomic: s.inAtomic || s.newNode.Atomic,
	}
	if child.newNode != nil && !child.newNode.Implied {
		child.declared = child.newNode
	}
	return child
}

// name is that of the nearest field.
func (s schemaPair) name() string { return nearestField(s.path) }

func nearestField(path schema.Path) string {
	for _, step := range slices.Backward(path) {
		if !step.IsEach() {
			return step.Name
		}
	}
	return ""
}

// record adds a change at this place. keyword is where it shows in the new schema.
// The field's name becomes part of the cause, since a shared type has the same names wherever it is used.
func (s schemaPair) record(keyword string, c change) {
	c.cause = s.name() + " " + c.cause
	s.recordAt(s.path, s.declared.Source+keyword, c)
}
