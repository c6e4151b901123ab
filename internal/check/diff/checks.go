package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/check"
	"github.com/namesake/namesake/internal/check/diff/encode"
	"github.com/namesake/namesake/internal/check/diff/shape"
)

const stillPasses = "Every value that the old schema accepts here passes it."

// compareChecks judges each check that is new, and each old one that sees something new: a field in shifted,
// or the value itself if it is retyped.
func (s spot) compareChecks(shifted []string, retyped bool) {
	gone, added, kept := matchChecks(s.was.Checks, s.node.Checks)
	for _, c := range added {
		var old *shape.Check
		if i := predecessor(c, gone, added); i >= 0 {
			old = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
		s.judge(old, c)
	}
	for _, old := range gone {
		if !old.Implied && s.node != shape.Anything {
			s.judge(old, nil)
		}
	}
	for _, c := range kept {
		switch c.Keyword {
		case shape.Rule:
			if !retyped && !slices.ContainsFunc(shifted, func(name string) bool { return encode.Mentions(c, name) || name == s.name() }) {
				continue
			}
		case shape.MaxProperties, shape.Enum, shape.AllOf, shape.AnyOf, shape.OneOf, shape.Not:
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
func matchChecks(old, next []*shape.Check) (gone, added, kept []*shape.Check) {
	index := func(checks []*shape.Check) map[string]bool {
		ids := make(map[string]bool, len(checks))
		for _, c := range checks {
			ids[c.ID] = true
		}
		return ids
	}
	elsewhere := func(c *shape.Check) bool { return c.Keyword == shape.Type || c.Keyword == shape.Unique }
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
			reworded := slices.IndexFunc(gone, func(old *shape.Check) bool {
				return old.Keyword == shape.Rule && c.Keyword == shape.Rule && encode.SameRule(old, c)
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
func predecessor(c *shape.Check, gone, added []*shape.Check) int {
	alike := func(other *shape.Check) bool { return other.Keyword == c.Keyword && !other.Implied }
	count := func(checks []*shape.Check) int {
		return len(slices.DeleteFunc(slices.Clone(checks), func(c *shape.Check) bool { return !alike(c) }))
	}
	switch {
	case c.Keyword == shape.Required || c.Implied:
		return -1
	case c.Keyword == shape.Rule && (count(gone) != 1 || count(added) != 1):
		return slices.IndexFunc(gone, func(old *shape.Check) bool { return alike(old) && old.Message != "" && old.Message == c.Message })
	}
	return slices.IndexFunc(gone, alike)
}

// judge records the step from one check to another. Either may be nil, and both are one if only its input changed.
func (s spot) judge(old, next *shape.Check) {
	var c *change
	var fix string
	switch either := cmp.Or(next, old); either.Keyword {
	case shape.Required:
		c, fix = s.requiredChanged(either, next != nil)
	case shape.Rule:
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
	s.pursueCheck(c, next, fix)
	if c.verdict == check.Safe && (old == next || next.Implied) {
		s.pair.changes = s.pair.changes[:len(s.pair.changes)-1]
	}
}

func (s spot) pursueCheck(c *change, refusing *shape.Check, fix string) {
	if refusing.Implied {
		// The server adds these for x-kubernetes-embedded-resource, and they are all one cause.
		at := s.path
		for len(at) > 0 && !s.New.At(at).Embedded {
			at = at[:len(at)-1]
		}
		c.rule, c.subject, c.path, c.what, c.cause = TypeChanged, at.String(), at.String(), "is now an embedded resource", at.String()+" embedded"
		fix = "It must now have apiVersion, kind and valid metadata."
	}
	s.pursue(c, &claim{goal: encode.Fails(s.path, refusing), at: s.path, refused: true, check: refusing, fix: fix})
}

// causeOf identifies the step from one check to another. A long pattern, rule or enum is taken to come
// from one shared type, whatever the field is called.
func (s spot) causeOf(old, next *shape.Check) string {
	const longText, longEnum = 24, 60
	var ids []string
	for _, c := range []*shape.Check{old, next} {
		if ids = append(ids, ""); c != nil {
			ids[len(ids)-1] = c.ID
		}
	}
	if c := cmp.Or(next, old); len(c.Text) >= longText || c.Keyword == shape.Enum && len(c.ID) >= longEnum {
		return strings.Join(ids, " ")
	}
	return s.name() + " " + strings.Join(ids, " ")
}
