package encode

import (
	"slices"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
	"github.com/namesake/namesake/internal/schema"
)

// pairTest is a formula about a value, and the one that it replaces if there is one.
type pairTest func(now place, before *place) logic.Formula

// somePair holds if t does for a value one step below now, with the value that the server pairs it with.
func (e *encoder) somePair(now place, before *place, step schema.Step, t pairTest) logic.Formula {
	each := func(child place) logic.Formula {
		earlier := e.counterpart(now, before, step, child)
		if earlier == nil {
			return t(child, nil)
		}
		return logic.Or(
			earlier(notNull(func(b place) logic.Formula { return t(child, &b) })),
			logic.And(logic.Not(earlier(notNull(anyPlace))), t(child, nil)))
	}
	if !step.IsEach() {
		// No CRD has a default that fails its own checks, so one that is new leads to no goal.
		found, _ := now.memberOrDefault(step.Name, each)
		return found
	}
	return now.someElement(func(child place) logic.Formula {
		return logic.And(logic.Not(child.Key().In(now.view.Names...)), each(child))
	})
}

// counterpart returns a way to test the value that child replaces, or nil if the server pairs it with none.
func (e *encoder) counterpart(now place, before *place, step schema.Step, child place) func(test) logic.Formula {
	if before == nil {
		return nil
	}
	paired := func(same test) func(test) logic.Formula {
		return func(t test) logic.Formula {
			return before.someElement(func(b place) logic.Formula { return logic.And(same(b), t(b)) })
		}
	}
	switch {
	case !step.IsEach():
		return func(t test) logic.Formula { return before.member(step.Name, t) }
	case now.view.Type != "array":
		return paired(func(b place) logic.Formula { return logic.EqualText(child.Key(), b.Key()) })
	case now.view.ListType == "map":
		return paired(func(b place) logic.Formula { return e.sameKey(child, b, now.view.Check(canonical.Unique).Keys) })
	}
	return nil
}

// along holds if t does for some value at the end of a path.
func (e *encoder) along(now place, before *place, path schema.Path, t pairTest) logic.Formula {
	if len(path) == 0 {
		return t(now, before)
	}
	container := logic.Object
	if now.view.Type == "array" {
		container = logic.List
	} else if now.view.Type == "" && path[0].IsEach() {
		container |= logic.List
	}
	return logic.And(now.Is(container), e.somePair(now, before, path[0], func(now place, before *place) logic.Formula {
		return e.along(now, before, path[1:], t)
	}))
}

// obeys says that all checks which pick selects hold, at now and below it.
func (e *encoder) obeys(now place, before *place, pick func(*canonical.Check) bool) logic.Formula {
	var all []logic.Formula
	for _, c := range now.view.Checks {
		if pick(c) {
			all = append(all, e.holds(c, now, before))
		}
	}
	for _, step := range stepsOf(now.view) {
		if hasCheck(now.view.Child(step), pick) {
			all = append(all, logic.Not(e.along(now, before, schema.Path{step}, func(now place, before *place) logic.Formula {
				return logic.Not(e.obeys(now, before, pick))
			})))
		}
	}
	return logic.And(all...)
}

func stepsOf(n *canonical.Node) []schema.Step {
	var steps []schema.Step
	for _, name := range n.Names {
		steps = append(steps, schema.Step{Name: name})
	}
	if n.Element != nil {
		steps = append(steps, schema.Step{Kind: schema.Each})
	}
	return steps
}

func hasCheck(n *canonical.Node, pick func(*canonical.Check) bool) bool {
	if slices.ContainsFunc(n.Checks, pick) || n.Element != nil && hasCheck(n.Element, pick) {
		return true
	}
	for _, field := range n.Fields {
		if hasCheck(field, pick) {
			return true
		}
	}
	return false
}

// isCreateRule reports whether a check can ask more of a create than of an update.
func isCreateRule(c *canonical.Check) bool { return c.OptionalOldSelf && UsesOldSelf(c) }

// droppedOnCreate reports whether a field is the status that a create cannot set, default or not.
func (e *encoder) droppedOnCreate(parent *canonical.Node, name string) bool {
	return e.StatusApart && parent == e.Old && name == "status"
}

// holdsOnceCreated reports whether a create rule on n still holds after the first write of the status.
func (e *encoder) holdsOnceCreated(c *canonical.Check, n *canonical.Node) bool {
	return !e.droppedOnCreate(n, "status") || !Mentions(c, "status")
}
