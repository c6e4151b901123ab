package encode

import (
	"slices"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
	"github.com/namesake/namesake/internal/schema"
)

// Goal is a property of a write that the old schema accepts.
type Goal struct {
	path schema.Path
	Condition
	// waived are checks that the written object need not pass. A stored one has passed them.
	waived []*canonical.Check
}

// Condition is a property of one value in a write, and of the value that it replaces.
type Condition struct {
	test func(e *encoder, now place, before *place) logic.Formula
	// needs says whether an update could meet the condition where no create can.
	needs updateNeed
}

// updateNeed is zero where a create suffices.
type updateNeed int

const (
	// updateIfCreateRules is for a schema with rules that ask more of a create than of an update.
	updateIfCreateRules updateNeed = iota + 1
	updateMatters
)

// At is the goal of a value at path, not null, that meets all the conditions.
func At(path schema.Path, conditions ...Condition) Goal {
	return Goal{path: path, Condition: allOf(conditions)}
}

// Waiving returns the goal for a written object that need not pass these checks of the old schema.
func (g Goal) Waiving(checks ...*canonical.Check) Goal {
	g.waived = checks
	return g
}

func allOf(conditions []Condition) Condition {
	all := Condition{needs: updateIfCreateRules, test: func(e *encoder, now place, before *place) logic.Formula {
		parts := []logic.Formula{logic.Not(now.Is(logic.Null))}
		for _, c := range conditions {
			parts = append(parts, c.test(e, now, before))
		}
		return logic.And(parts...)
	}}
	for _, c := range conditions {
		all.needs = max(all.needs, c.needs)
	}
	return all
}

// Below holds if the path leads from the value to one, not null, that meets all the conditions.
func Below(path schema.Path, conditions ...Condition) Condition {
	inner := allOf(conditions)
	return Condition{needs: inner.needs, test: func(e *encoder, now place, before *place) logic.Formula {
		return e.along(now, before, path, func(now place, before *place) logic.Formula { return inner.test(e, now, before) })
	}}
}

func about(c *canonical.Check, test func(e *encoder, now place, before *place) logic.Formula) Condition {
	if UsesOldSelf(c) {
		return Condition{test: test, needs: updateMatters}
	}
	return Condition{test: test, needs: updateIfCreateRules}
}

// Passes holds if the value passes a check, which need not be one of the schema's.
func Passes(c *canonical.Check) Condition {
	return about(c, func(e *encoder, now place, before *place) logic.Formula { return e.holds(c, now, before) })
}

// OneOf holds if the value is one of these JSON values.
func OneOf(values ...any) Condition {
	return Passes(&canonical.Check{Keyword: canonical.Enum, Values: values})
}

// PassesWhenNew holds if the value would pass a check if it replaced none.
func PassesWhenNew(c *canonical.Check) Condition {
	return Condition{test: func(e *encoder, now place, _ *place) logic.Formula { return e.holds(c, now, nil) }}
}

// Violates holds if the server would refuse the value for a check, which need not be one of the schema's.
func Violates(c *canonical.Check) Condition {
	return about(c, func(e *encoder, now place, before *place) logic.Formula {
		fails := logic.Not(e.holds(c, now, before))
		if before == nil || UsesOldSelf(c) {
			return fails
		}
		// The server forgives a value that an update leaves as it was.
		return logic.And(fails, logic.Not(e.equal(now, *before)))
	})
}

// ViolatesWhenUnchanged holds if a transition rule would refuse an update that leaves the value as it is.
func ViolatesWhenUnchanged(rule *canonical.Check) Condition {
	return Condition{test: func(e *encoder, now place, _ *place) logic.Formula { return logic.Not(e.holds(rule, now, &now)) }}
}

// MakesFalse holds if a rule is false for the value, without an error.
func MakesFalse(rule *canonical.Check) Condition {
	return about(rule, func(e *encoder, now place, before *place) logic.Formula {
		return logic.And(Violates(rule).test(e, now, before), e.rule(rule, false, now, before))
	})
}

// MakesError holds if a rule ends in an error for the value.
func MakesError(rule *canonical.Check) Condition {
	return about(rule, func(e *encoder, now place, before *place) logic.Formula {
		return logic.And(Violates(rule).test(e, now, before), logic.Not(e.rule(rule, false, now, before)))
	})
}

// Replaces holds if the value replaces a stored one, in an update.
func Replaces() Condition {
	return Condition{needs: updateMatters, test: func(_ *encoder, _ place, before *place) logic.Formula { return logic.Const(before != nil) }}
}

// Previously holds if the value replaces a stored one that meets the condition.
func Previously(c Condition) Condition {
	return Condition{needs: updateMatters, test: func(e *encoder, _ place, before *place) logic.Formula {
		if before == nil {
			return logic.False
		}
		return c.test(e, *before, nil)
	}}
}

// Newly holds if the value meets the condition, and replaces none that did.
// If that is impossible, no sequence of writes leads to a value that meets it.
func Newly(c Condition) Condition {
	return Condition{needs: c.needs, test: func(e *encoder, now place, before *place) logic.Formula {
		return logic.And(c.test(e, now, before), logic.Not(Previously(c).test(e, now, before)))
	}}
}

// Fails is the goal of a value at path, null included, that fails one of the new schema's checks.
func Fails(path schema.Path, c *canonical.Check) Goal {
	return Goal{path: path, Condition: Violates(c)}
}

func onStored(path schema.Path, t func(*encoder, place) logic.Formula) Goal {
	return Goal{path: path, Condition: Condition{test: func(e *encoder, now place, _ *place) logic.Formula { return t(e, now.asStored()) }}}
}

// Has is the goal of an object at path with this member.
func Has(path schema.Path, name string) Goal {
	return onStored(path, func(_ *encoder, p place) logic.Formula {
		return logic.And(p.Is(logic.Object), p.member(name, notNull(anyPlace)))
	})
}

// HasNull is the goal of an object or a list at path with null at one more step.
func HasNull(path schema.Path, step schema.Step) Goal {
	return onStored(path, func(e *encoder, p place) logic.Formula {
		return e.along(p, nil, schema.Path{step}, func(p place, _ *place) logic.Formula { return p.Is(logic.Null) })
	})
}

// HasUndeclared is the goal of an object at path with a member that neither schema declares.
// The member has none of the other names either.
func HasUndeclared(path schema.Path, otherNames ...string) Goal {
	return Goal{path: path, Condition: Condition{test: func(_ *encoder, p place, _ *place) logic.Formula {
		names := slices.Concat(otherNames, p.view.Names)
		return logic.And(p.Is(logic.Object), p.someElement(func(m place) logic.Formula { return logic.Not(m.Key().In(names...)) }))
	}}}
}

// Unset is the goal of an object or a list at path in which the value at one more step need not have been given:
// it is absent, or it is the old default.
func Unset(path schema.Path, step schema.Step) Goal {
	return onStored(path, func(e *encoder, p place) logic.Formula {
		child := p.view.Child(step)
		switch {
		case child.Default != nil && !e.droppedOnCreate(p.view, step.Name):
			return e.along(p, nil, schema.Path{step}, func(p place, _ *place) logic.Formula { return e.is(p, child.Default) })
		case step.IsEach():
			return p.Is(logic.Object)
		}
		return logic.And(p.Is(logic.Object), logic.Not(p.member(step.Name, anyPlace)))
	})
}
