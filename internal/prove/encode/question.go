package encode

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
	"github.com/namesake/namesake/internal/schema"
)

// Schemas is an old and a new schema of one version. It is safe for concurrent use.
type Schemas struct {
	Old, New *canonical.Node
	// APIVersion and Kind are those of the objects. They are empty if the schemas are those of a value inside one.
	APIVersion, Kind string
	// StatusApart is set if the old version has the status subresource.
	StatusApart bool
	// Server decides which formats are enforced, and which calls fail. The zero value is the newest.
	Server kube.Version

	once        sync.Once
	createRules bool
}

func (s *Schemas) server() kube.Version { return cmp.Or(s.Server, kube.Newest) }

// The cases of an expression can multiply. These bound the expressions that are read for a question, and for one rule.
const (
	maxWork     = 100_000
	maxRuleWork = 20_000
)

// encoder builds the formulas of one question.
type encoder struct {
	*Schemas
	world       *logic.World
	work, limit int
	tooLarge    map[*canonical.Check]bool
}

// spend reports whether the work is used up. From then on, formulas are wrong and answers must be discarded.
func (e *encoder) spend(work int) bool {
	e.work += work
	return e.work > e.limit
}

// Example is a create of Object or, with Before, an update to it.
type Example struct {
	Object, Before map[string]any
}

// request is the kind of write that a question is about.
type request int

const (
	create request = iota
	// update starts from any object that passes the old checks without oldSelf.
	update
	// firstUpdate starts from an object that has just been created.
	firstUpdate
)

// question is a formula, with the documents that it is about.
type question struct {
	*encoder
	formula     logic.Formula
	now, before place
}

// ask looks at the whole object or, if local, only at the value that the goal is about.
func (s *Schemas) ask(g Goal, r request, local bool) question {
	e := &encoder{Schemas: s, world: logic.NewWorld(), limit: maxWork, tooLarge: map[*canonical.Check]bool{}}
	from, rest := schema.Path(nil), g.path
	if local {
		from, rest = g.path, nil
	}
	document := func(name string, created bool, waived []*canonical.Check) place {
		root := &sort{enc: e, stored: s.Old.At(from), next: s.New.At(from), created: created, waived: waived}
		return place{e.world.Document(name, root), root, root.next}
	}
	q := question{encoder: e, now: document("now", r == create, g.waived)}
	reach := func(before *place) logic.Formula {
		return e.along(q.now, before, rest, func(now place, before *place) logic.Formula { return g.test(e, now, before) })
	}
	all := []logic.Formula{q.now.Is(logic.Present)}
	if r == create {
		all = append(all, reach(nil))
	} else {
		q.before = document("before", r == firstUpdate, nil)
		stored := q.before.asStored()
		isTransition := func(c *canonical.Check) bool { return UsesOldSelf(c) && !slices.Contains(g.waived, c) }
		all = append(all, q.before.Is(logic.Present&^logic.Null), reach(&q.before), e.obeys(q.now.asStored(), &stored, isTransition))
	}
	if len(from) == 0 && s.Kind != "" {
		all = append(all, q.identity(r))
	}
	q.formula = logic.And(all...)
	return q
}

// identity fixes what makes an object the one that it is.
func (q question) identity(r request) logic.Formula {
	typed := func(p place) logic.Formula {
		return logic.And(p.Field("apiVersion").Text().In(q.APIVersion), p.Field("kind").Text().In(q.Kind))
	}
	if r == create {
		return typed(q.now)
	}
	name := func(p place) *logic.Var { return p.Field("metadata").Field("name").Text() }
	return logic.And(typed(q.now), typed(q.before), logic.EqualText(name(q.now), name(q.before)))
}

func (q question) decide() logic.Outcome {
	outcome, _ := logic.Solve(q.formula, 0)
	if q.spend(0) {
		return logic.Unknown
	}
	return outcome
}

func (q question) impossible() bool { return q.decide() == logic.Impossible }

// isLocal reports whether the two nodes at a path say all that matters about the values there.
func (s *Schemas) isLocal(path schema.Path) bool {
	old, next := s.Old, s.New
	for _, step := range path {
		child := old.Child(step)
		if next = next.Child(step); child == nil || next == nil || next.Nullable && !child.Nullable {
			return false
		}
		old = child
	}
	return true
}

// needsUpdate reports whether an update could reach the goal where no create can.
func (s *Schemas) needsUpdate(g Goal) bool {
	s.once.Do(func() { s.createRules = hasCheck(s.Old, isCreateRule) })
	return g.needs == updateMatters || g.needs == updateIfCreateRules && s.createRules
}

// Unreachable reports whether it is proved that no write which the old schema accepts reaches the goal.
func (s *Schemas) Unreachable(g Goal) bool {
	// The value by itself is cheap to ask about, and usually enough. An update may bring it in for
	// the first time, which is then like a create.
	if len(g.path) > 0 && s.isLocal(g.path) && s.ask(g, create, true).impossible() && (!s.needsUpdate(g) || s.ask(g, update, true).impossible()) {
		return true
	}
	if !s.ask(g, create, false).impossible() {
		return false
	}
	if !s.needsUpdate(g) || s.ask(g, update, false).impossible() {
		return true
	}
	return s.createRules && s.ask(g, firstUpdate, false).impossible() && s.createRulesLast()
}

// Decide says for each condition whether a value of the schema can meet it, if it need not pass the waived checks.
// Possible has not been confirmed. The conditions share the schema's formulas, which take longest to build.
func (s *Schemas) Decide(conditions []Condition, waived []*canonical.Check) []logic.Outcome {
	outcomes := make([]logic.Outcome, len(conditions))
	var shared question
	for i, condition := range conditions {
		if shared.encoder == nil || shared.spend(0) {
			shared = s.ask(At(nil).Waiving(waived...), create, false)
		}
		shared.work = 0
		q := shared
		q.formula = logic.And(q.formula, condition.test(q.encoder, q.now, nil))
		outcomes[i] = q.decide()
		goal := At(nil, condition).Waiving(waived...)
		if outcomes[i] == logic.Possible || !s.needsUpdate(goal) {
			continue
		}
		if updated := s.ask(goal, update, false).decide(); updated != logic.Impossible {
			outcomes[i] = updated
		}
	}
	return outcomes
}

// createRulesLast reports whether no update can undo the old create rules.
// What is proved of the first update then holds of them all.
func (s *Schemas) createRulesLast() bool {
	same := &Schemas{Old: s.Old, New: s.Old, APIVersion: s.APIVersion, Kind: s.Kind, StatusApart: s.StatusApart, Server: s.Server}
	undone := Goal{Condition: Condition{test: func(e *encoder, now place, _ *place) logic.Formula { return logic.Not(e.obeys(now, nil, isCreateRule)) }}}
	return same.ask(undone, firstUpdate, false).impossible()
}

// attempts is how many models are offered for each kind of request.
const attempts = 8

// Examples yields writes that probably reach the goal, the smallest first.
func (s *Schemas) Examples(g Goal) iter.Seq[Example] {
	requests := []request{create}
	if s.needsUpdate(g) {
		requests = append(requests, firstUpdate)
	}
	return func(yield func(Example) bool) {
		for _, r := range requests {
			q := s.ask(g, r, false)
			for attempt, misses := 0, 0; attempt < attempts && misses < 3; attempt++ {
				outcome, model := logic.Solve(q.formula, attempt)
				if outcome == logic.Impossible || q.spend(0) {
					break
				}
				if model == nil {
					misses++
					continue
				}
				example := Example{Object: q.object(model, q.now)}
				if r != create {
					example.Before = q.object(model, q.before)
				}
				if !yield(example) {
					return
				}
			}
		}
	}
}

func (q question) object(model *logic.Model, p place) map[string]any {
	value, _ := model.JSON(p.Value)
	// This drops what stands for the new schema's defaults.
	object, _ := q.Old.Kept(value).(map[string]any)
	return object
}
