package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
)

const stillPasses = "Every value that the old schema accepts here passes it."

// compareChecks judges each check that is new, and each old one that sees something new: a field in shifted,
// or the value itself if it is retyped.
func (s spot) compareChecks(shifted []string, retyped bool) {
	gone, added, kept := matchChecks(s.was.Checks, s.node.Checks)
	for _, c := range added {
		var old *canonical.Check
		if i := predecessor(c, gone, added); i >= 0 {
			old = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
		s.judge(old, c)
	}
	for _, old := range gone {
		if !old.Implied && s.node != canonical.Anything {
			s.judge(old, nil)
		}
	}
	for _, c := range kept {
		switch c.Keyword {
		case canonical.Rule:
			if !retyped && !slices.ContainsFunc(shifted, func(name string) bool { return encode.Mentions(c, name) || name == s.name() }) {
				continue
			}
		case canonical.MaxProperties, canonical.Enum, canonical.AllOf, canonical.AnyOf, canonical.OneOf, canonical.Not:
			if len(shifted) == 0 {
				continue
			}
		default:
			continue
		}
		s.judge(c, c)
	}
}

// matchChecks leaves out the checks that other rules judge.
func matchChecks(old, next []*canonical.Check) (gone, added, kept []*canonical.Check) {
	index := func(checks []*canonical.Check) map[string]bool {
		ids := make(map[string]bool, len(checks))
		for _, c := range checks {
			ids[c.ID] = true
		}
		return ids
	}
	elsewhere := func(c *canonical.Check) bool { return c.Keyword == canonical.Type || c.Keyword == canonical.Unique }
	oldIDs, newIDs := index(old), index(next)
	for _, c := range old {
		if !elsewhere(c) && !newIDs[c.ID] {
			gone = append(gone, c)
		}
	}
	for _, c := range next {
		switch {
		case elsewhere(c):
		case oldIDs[c.ID]:
			kept = append(kept, c)
		default:
			reworded := slices.IndexFunc(gone, func(old *canonical.Check) bool {
				return old.Keyword == canonical.Rule && c.Keyword == canonical.Rule && encode.SameRule(old, c)
			})
			if reworded < 0 {
				added = append(added, c)
			} else {
				gone, kept = slices.Delete(gone, reworded, reworded+1), append(kept, c)
			}
		}
	}
	return gone, added, kept
}

// predecessor returns the index of the check that c seems to replace, or -1. It matters only to the wording.
func predecessor(c *canonical.Check, gone, added []*canonical.Check) int {
	alike := func(other *canonical.Check) bool { return other.Keyword == c.Keyword && !other.Implied }
	count := func(checks []*canonical.Check) int {
		return len(slices.DeleteFunc(slices.Clone(checks), func(c *canonical.Check) bool { return !alike(c) }))
	}
	switch {
	case c.Keyword == canonical.Required || c.Implied:
		return -1
	case c.Keyword == canonical.Rule && (count(gone) != 1 || count(added) != 1):
		return slices.IndexFunc(gone, func(old *canonical.Check) bool { return alike(old) && old.Message != "" && old.Message == c.Message })
	}
	return slices.IndexFunc(gone, alike)
}

// judge records the step from one check to another. Either may be nil, and both are one if only its input changed.
func (s spot) judge(old, next *canonical.Check) {
	var c *change
	var fix string
	switch either := cmp.Or(next, old); either.Keyword {
	case canonical.Required:
		c, fix = s.requiredChanged(either, next != nil)
	case canonical.Rule:
		c, fix = s.ruleChanged(old, next)
	default:
		c, fix = s.constraintChanged(old, next)
	}
	if next == nil {
		c.why = "A constraint is dropped."
		return
	}
	if !next.Implied {
		c.source = versionPath(s.index) + ".schema.openAPIV3Schema" + next.Source
	}
	s.proveOrQueueCheck(c, next, fix)
	if c.verdict == finding.Safe && (old == next || next.Implied) {
		s.pair.changes = s.pair.changes[:len(s.pair.changes)-1]
	}
}

func (s spot) proveOrQueueCheck(c *change, refusing *canonical.Check, fix string) {
	if refusing.Implied {
		// The server adds these for x-kubernetes-embedded-resource, and they are all one cause.
		at := s.path
		for len(at) > 0 && !s.New.At(at).Embedded {
			at = at[:len(at)-1]
		}
		c.rule, c.subject, c.path, c.what, c.cause = TypeChanged, at.String(), at.String(), "is now an embedded resource", at.String()+" embedded"
		fix = "It must now have apiVersion, kind and valid metadata."
	}
	s.proveOrQueueWitness(c, prove.Claim{Goal: encode.Fails(s.path, refusing), At: s.path, Effect: prove.Refused, Check: refusing}, fix)
}

// causeOf identifies the step from one check to another. A long pattern, rule or enum is taken to come
// from one shared type, whatever the field is called.
func (s spot) causeOf(old, next *canonical.Check) string {
	const longText, longEnum = 24, 60
	var ids []string
	for _, c := range []*canonical.Check{old, next} {
		if ids = append(ids, ""); c != nil {
			ids[len(ids)-1] = c.ID
		}
	}
	if c := cmp.Or(next, old); len(c.Text) >= longText || c.Keyword == canonical.Enum && len(c.ID) >= longEnum {
		return strings.Join(ids, " ")
	}
	return s.name() + " " + strings.Join(ids, " ")
}
