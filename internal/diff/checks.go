package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

const stillPasses = "Every value that the old schema accepts here passes it."

// checkPair is the step from one check to another. Either may be nil, and both are the same if only its input has changed.
type checkPair struct{ old, next *canonical.Check }

func (c checkPair) either() *canonical.Check { return cmp.Or(c.next, c.old) }

// compareChecks judges each check that is new or gone, and each one that stays and sees something new:
// one of the fields, or the value itself if it is retyped.
func (s schemaPair) compareChecks(fieldsSeenDifferently []string, retyped bool) {
	gone, added, kept := matchChecks(s.oldNode.Checks, s.newNode.Checks)
	var steps []checkPair
	for _, c := range added {
		step := checkPair{next: c}
		if i := predecessor(c, gone, added); i >= 0 {
			step.old = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
		steps = append(steps, step)
	}
	for _, c := range gone {
		if !c.Implied && s.newNode != canonical.Anything {
			steps = append(steps, checkPair{old: c})
		}
	}
	for _, c := range kept {
		if s.seesDifference(c, fieldsSeenDifferently, retyped) {
			steps = append(steps, checkPair{c, c})
		}
	}
	var changes []checkChange
	for _, step := range steps {
		c := s.judgeCheck(step)
		// A check that the author has not touched, or not written, is news only if it may refuse something.
		if !c.isSafe() || step.old != step.next && !step.either().Implied {
			changes = append(changes, c)
		}
	}
	for _, c := range s.mergeGeneratedRules(changes) {
		s.recordAt(c.at, c.source, c.change)
	}
}

func (s schemaPair) seesDifference(c *canonical.Check, fieldsSeenDifferently []string, retyped bool) bool {
	switch c.Keyword {
	case canonical.Rule:
		return retyped || slices.ContainsFunc(fieldsSeenDifferently, func(name string) bool { return encode.Mentions(c, name) || name == s.name() })
	case canonical.MaxProperties, canonical.Enum, canonical.AllOf, canonical.AnyOf, canonical.OneOf, canonical.Not:
		return len(fieldsSeenDifferently) > 0
	case canonical.Minimum, canonical.Maximum, canonical.MultipleOf:
		// A bound that no longer fits the type or the format makes the server refuse every value.
		return retyped || s.oldNode.Format != s.newNode.Format
	}
	return false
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
			reformatted := slices.IndexFunc(gone, func(old *canonical.Check) bool {
				return old.Keyword == canonical.Rule && c.Keyword == canonical.Rule && encode.SameRule(old, c)
			})
			if reformatted < 0 {
				added = append(added, c)
			} else {
				gone, kept = slices.Delete(gone, reformatted, reformatted+1), append(kept, c)
			}
		}
	}
	return gone, added, kept
}

// predecessor returns the index of the check that c seems to replace, or -1. No verdict depends on it.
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

// checkChange is a change to a check, on its way to be recorded. Its source leads from openAPIV3Schema.
type checkChange struct {
	change
	checkPair
	at schema.Path
	// whyHarmless is the argument if the new check refuses nothing, and fix the advice if it does.
	whyHarmless, fix string
}

func (s schemaPair) judgeCheck(step checkPair) checkChange {
	var c checkChange
	switch {
	case step.next != nil && step.next.Implied:
		c = s.describeEmbedding()
	case step.either().Keyword == canonical.Required:
		c = s.describeRequired(step)
	case step.either().Keyword == canonical.Rule:
		c = s.describeRule(step)
	default:
		c = s.describeConstraint(step)
	}
	c.checkPair = step
	if step.next == nil {
		c.judgement = safe("A constraint is dropped.")
	} else {
		c.judgement = s.proveOrQueueCheck(step.next, c.fix, safe(c.whyHarmless))
	}
	if step.next != nil && !step.next.Implied {
		c.source = step.next.Source
	}
	if c.isSafe() && s.pair.ReleaseNotes && s.isRelaxed(step) {
		c.section = finding.SectionRelaxed
	}
	return c
}

func (s schemaPair) proveOrQueueCheck(check *canonical.Check, fix string, ifAlwaysPassed judgement) judgement {
	return s.proveOrQueueWitness(prove.Claim{Goal: encode.Fails(s.path, check), At: s.path, Effect: prove.Refused, Check: check}, fix, ifAlwaysPassed)
}

// isRelaxed tells a check that is loosened or dropped from one that is only restated, perhaps as another keyword or rule.
func (s schemaPair) isRelaxed(step checkPair) bool {
	if step.old == nil || step.old == step.next || step.old.Keyword == canonical.Required && s.newNode.Member(step.old.Text) == nil {
		return false
	}
	if s.backwards == nil {
		s.backwards = prove.Compare(s.NewEndpoint, s.OldEndpoint, s.New, s.Old)
	}
	return !s.backwards.Impossible(prove.Claim{Goal: encode.Fails(s.path, step.old), At: s.path, Check: step.old})
}

// causeOf identifies the step from one check to another. A long pattern, rule or enum is taken to come
// from one shared type, whatever the field is called.
func (s schemaPair) causeOf(step checkPair) string {
	const longText, longEnum = 24, 60
	ids := make([]string, 2)
	for i, c := range []*canonical.Check{step.old, step.next} {
		if c != nil {
			ids[i] = c.ID
		}
	}
	if c := step.either(); len(c.Text) >= longText || c.Keyword == canonical.Enum && len(c.ID) >= longEnum {
		return strings.Join(ids, " ")
	}
	return s.name() + " " + strings.Join(ids, " ")
}
