package encode

import (
	"math"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
	"github.com/namesake/namesake/internal/schema"
)

// holds says that the value at p passes a check. before is the value that it replaces, if there is one.
func (e *encoder) holds(c *canonical.Check, p place, before *place) logic.Formula {
	limit := logic.Num(c.Number)
	on := func(kind logic.Kinds, f func() logic.Formula) logic.Formula {
		applies := p.Is(kind | logic.Absent)
		if p.sort.Kinds()&kind == 0 {
			return logic.True
		}
		return logic.Or(f(), logic.Not(applies))
	}
	atMost := func(a, b logic.Sum) func() logic.Formula {
		if c.Exclusive {
			return func() logic.Formula { return logic.Less(a, b) }
		}
		return func() logic.Formula { return logic.AtMost(a, b) }
	}
	// The server holds a whole number against only the whole part of a limit.
	onNumber := func(f func(limit float64) logic.Formula) logic.Formula {
		return on(logic.Number, func() logic.Formula {
			usable := e.isUsableLimit(c, p.view)
			if c.Number == math.Trunc(c.Number) {
				return logic.And(usable, f(c.Number))
			}
			whole := p.Number().MultipleOf(1)
			return logic.And(usable, logic.Or(logic.And(logic.Not(whole), f(c.Number)), logic.And(whole, f(math.Trunc(c.Number)))))
		})
	}
	const set = logic.Present &^ logic.Null
	switch c.Keyword {
	case canonical.Type:
		whole := logic.True
		if c.Text == "integer" || c.Text == canonical.IntOrString {
			whole = on(logic.Number, func() logic.Formula { return p.Number().MultipleOf(1) })
		}
		return logic.And(p.Is(kindsOf(c.Text)|logic.Null|logic.Absent), whole)
	case canonical.Enum:
		if c.SkipsNull {
			return on(set, func() logic.Formula { return e.isOneOf(p, c.Values) })
		}
		return e.isOneOf(p, c.Values)
	case canonical.Format:
		if e.ignoresFormat(c.Text) {
			return logic.True
		}
		return logic.And(
			on(logic.String, func() logic.Formula { return e.hasFormat(p.Text(), c.Text) }),
			on(logic.Number, func() logic.Formula { return fitsFormat(p.Number().Sum(), c.Text) }))
	case canonical.Pattern:
		return on(logic.String, func() logic.Formula { return p.Text().Matches(c.Text) })
	case canonical.Minimum:
		return onNumber(func(limit float64) logic.Formula { return atMost(logic.Num(limit), p.Number().Sum())() })
	case canonical.Maximum:
		return onNumber(func(limit float64) logic.Formula { return atMost(p.Number().Sum(), logic.Num(limit))() })
	case canonical.MultipleOf:
		return onNumber(func(factor float64) logic.Formula { return isMultiple(p.Number(), factor) })
	case canonical.MinLength:
		return on(logic.String, atMost(limit, p.Text().Length().Sum()))
	case canonical.MaxLength:
		return on(logic.String, atMost(p.Text().Length().Sum(), limit))
	case canonical.MinItems:
		return on(logic.List, atMost(limit, p.Count().Sum()))
	case canonical.MaxItems:
		return on(logic.List, atMost(p.Count().Sum(), limit))
	case canonical.MinProperties:
		return on(logic.Object, atMost(limit, p.size()))
	case canonical.MaxProperties:
		return on(logic.Object, atMost(p.size(), limit))
	case canonical.Required:
		return on(logic.Object, func() logic.Formula { return p.member(c.Text, anyPlace) })
	case canonical.Unique:
		return on(logic.List, func() logic.Formula { return e.unique(p, c.Keys) })
	case canonical.Rule:
		return on(set, func() logic.Formula { return e.rule(c, true, p, before) })
	}
	return on(set, func() logic.Formula { return e.junction(c, p) })
}

func (e *encoder) junction(c *canonical.Check, p place) logic.Formula {
	branches := make([]logic.Formula, len(c.Branches))
	for i, branch := range c.Branches {
		branches[i] = e.branch(branch, p)
	}
	switch c.Keyword {
	case canonical.Not:
		return logic.Not(branches[0])
	case canonical.OneOf:
		matches := logic.Num(0)
		for _, branch := range branches {
			matches = matches.Plus(1, e.indicator(branch))
		}
		return logic.And(logic.Or(branches...), logic.AtMost(matches, logic.Num(1)))
	}
	return logic.Or(branches...)
}

// branch says that the value at p passes a schema from anyOf, oneOf or not.
func (e *encoder) branch(n *canonical.Node, p place) logic.Formula {
	var all []logic.Formula
	for _, c := range n.Checks {
		all = append(all, e.holds(c, p, nil))
	}
	fails := func(n *canonical.Node) test { return func(p place) logic.Formula { return logic.Not(e.branch(n, p)) } }
	for _, name := range n.Names {
		all = append(all, logic.Not(p.member(name, fails(n.Fields[name]))))
	}
	if n.Element != nil {
		all = append(all, logic.Not(p.someElement(fails(n.Element))))
	}
	return logic.And(all...)
}

// isOneOf follows the server, for which null is in no enum.
func (e *encoder) isOneOf(p place, values []any) logic.Formula {
	var texts []string
	var others []logic.Formula
	for _, value := range values {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		} else if value != nil {
			others = append(others, e.is(p, value))
		}
	}
	return logic.Or(append(others, logic.And(p.Is(logic.String), p.Text().In(texts...)))...)
}

// is says that p holds exactly this JSON value.
func (e *encoder) is(p place, value any) logic.Formula {
	switch v := value.(type) {
	case string:
		return logic.And(p.Is(logic.String), p.Text().In(v))
	case bool:
		return logic.And(p.Is(logic.Boolean), logic.Iff(p.Bool().IsTrue(), logic.Const(v)))
	case int64:
		return logic.And(p.Is(logic.Number), logic.Equal(p.Number().Sum(), e.literal(v).number))
	case float64:
		return logic.And(p.Is(logic.Number), logic.Equal(p.Number().Sum(), logic.Num(v)))
	case []any:
		all := []logic.Formula{p.Is(logic.List), logic.Equal(p.Count().Sum(), logic.Num(float64(len(v))))}
		for i, item := range v {
			all = append(all, e.at(p, logic.Num(float64(i)), func(p place) logic.Formula { return e.is(p, item) }))
		}
		return logic.And(all...)
	case map[string]any:
		all := []logic.Formula{p.Is(logic.Object), logic.Equal(p.size(), logic.Num(float64(len(v))))}
		for _, name := range sortedKeys(v) {
			all = append(all, p.member(name, func(p place) logic.Formula { return e.is(p, v[name]) }))
		}
		return logic.And(all...)
	}
	return p.Is(logic.Null)
}

// at holds if the list has an item at this index, and t holds for it.
func (e *encoder) at(list place, index logic.Sum, t test) logic.Formula {
	isThere := func(item place) logic.Formula { return logic.Equal(item.Index().Sum(), index) }
	inRange := logic.And(logic.AtMost(logic.Num(0), index), logic.Less(index, list.Count().Sum()))
	// The anchor is always true. It brings along the fact that exactly one item has the index.
	anchor := e.world.Var(logic.Hash("anchor", list.ID(), inRange.ID()), logic.Bool)
	anchor.Given(func() logic.Formula {
		return logic.And(anchor.IsTrue(), logic.Implies(logic.And(list.Is(logic.List), inRange), list.someElement(func(a place) logic.Formula {
			return logic.And(isThere(a), list.everyElement(func(b place) logic.Formula {
				return logic.Or(logic.Same(a.Value, b.Value), logic.Not(isThere(b)))
			}))
		})))
	})
	return logic.And(anchor.IsTrue(), inRange, list.everyElement(func(item place) logic.Formula {
		return logic.Implies(logic.And(inRange, isThere(item)), t(item))
	}))
}

// unique says that no two items of a list are equal or, given keys, agree in those.
func (e *encoder) unique(list place, keys []string) logic.Formula {
	distinct := list.everyElement(func(a place) logic.Formula {
		return list.everyElement(func(b place) logic.Formula {
			return logic.Or(logic.Same(a.Value, b.Value), logic.Not(e.sameKey(a, b, keys)))
		})
	})
	// The search tells only a few items apart, so it is told how many there can be.
	item, most := list.sort.stored.Other(), 1.0
	if len(keys) == 0 {
		most = valueCount(item)
	}
	for _, key := range keys {
		most *= valueCount(item.Child(schema.Step{Name: key}))
	}
	if math.IsInf(most, 1) {
		return distinct
	}
	return logic.And(distinct, logic.AtMost(list.Count().Sum(), logic.Num(most)))
}

// valueCount bounds the number of values that a schema accepts.
func valueCount(n *canonical.Node) float64 {
	if n == nil || n.Nullable {
		return math.Inf(1)
	}
	least, most := n.Check(canonical.Minimum), n.Check(canonical.Maximum)
	switch enum := n.Check(canonical.Enum); {
	case enum != nil:
		return float64(len(enum.Values))
	case n.Type == "boolean":
		return 2
	case n.Type == "integer" && least != nil && most != nil:
		return max(0, math.Floor(most.Number)-math.Ceil(least.Number)+1)
	}
	return math.Inf(1)
}

func (e *encoder) sameKey(a, b place, keys []string) logic.Formula {
	if len(keys) == 0 {
		return e.equal(a, b)
	}
	var all []logic.Formula
	for _, key := range keys {
		all = append(all, e.equalMembers(a, b, key))
	}
	return logic.And(all...)
}

func isMultiple(x *logic.Var, factor float64) logic.Formula {
	if factor <= 0 {
		return logic.False
	}
	return x.MultipleOf(factor)
}

// indicator is 1 where f holds, and 0 elsewhere.
func (e *encoder) indicator(f logic.Formula) logic.Sum {
	switch f {
	case logic.True:
		return logic.Num(1)
	case logic.False:
		return logic.Num(0)
	}
	x := e.world.Var(logic.Hash("indicator", f.ID()), logic.Int)
	return x.Given(func() logic.Formula {
		return logic.And(logic.AtMost(logic.Num(0), x.Sum()), logic.AtMost(x.Sum(), logic.Num(1)), logic.Iff(logic.AtMost(logic.Num(1), x.Sum()), f))
	}).Sum()
}
