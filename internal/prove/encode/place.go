package encode

import (
	"slices"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
	"github.com/namesake/namesake/internal/schema"
)

// sort describes a place in an object to package logic.
type sort struct {
	enc *encoder
	// stored is the old schema, and next the new one, if that has the place.
	stored, next *canonical.Node
	// created is set if the object has just been created, so that rules with optionalOldSelf held without one.
	created bool
	// waived are checks that are not assumed of the object.
	waived []*canonical.Check
	// keptNull is set for a field whose explicit null the old schema drops and the new one keeps.
	keptNull bool
	// supplied marks what only the new schema's defaults put there. Its stored schema is the new one.
	supplied bool
	// fixed is the whole value, at the top of what is supplied.
	fixed any
}

func (s *sort) Kinds() logic.Kinds {
	kinds := kindsOf(s.stored.Type)
	if s.stored.Nullable || s.keptNull {
		kinds |= logic.Null
	}
	return kinds
}

func kindsOf(schemaType string) logic.Kinds {
	switch schemaType {
	case "string":
		return logic.String
	case "integer", "number":
		return logic.Number
	case canonical.IntOrString:
		return logic.String | logic.Number
	case "boolean":
		return logic.Boolean
	case "object":
		return logic.Object
	case "array":
		return logic.List
	}
	return logic.Present &^ logic.Null
}

func (s *sort) Whole() bool {
	return s.stored.Type == "integer" || s.stored.Type == canonical.IntOrString
}

func (s *sort) Field(name string) logic.Sort { return s.child(schema.Step{Name: name}) }

func (s *sort) Element() logic.Sort { return s.child(schema.Step{Kind: schema.Each}) }

func (s *sort) child(step schema.Step) *sort {
	c := &sort{enc: s.enc, stored: s.stored.Child(step), next: s.next.Child(step), created: s.created, waived: s.waived, supplied: s.supplied}
	switch {
	case c.stored == nil && c.next != nil && c.next.Default != nil:
		c.stored, c.supplied, c.fixed = c.next, true, c.next.Default
	case c.stored == nil:
		c.stored = canonical.Anything
	case !step.IsEach() && c.next != nil:
		c.keptNull = c.next.Nullable && !c.stored.Nullable && c.stored.Default == nil
	}
	return c
}

func (s *sort) Axiom(v *logic.Value) logic.Formula {
	e, p := s.enc, place{v, s, s.stored}
	switch {
	case s.fixed != nil:
		return e.is(p, s.fixed)
	case s.supplied:
		return logic.True
	}
	var all []logic.Formula
	for _, c := range s.stored.Checks {
		applies := !UsesOldSelf(c) || s.created && e.holdsOnceCreated(c, s.stored)
		if applies && !slices.Contains(s.waived, c) {
			all = append(all, e.holds(c, p, nil))
		}
	}
	if s.Kinds()&logic.Object != 0 {
		all = append(all, logic.Implies(v.Is(logic.Object), s.members(v)))
	}
	if s.keptNull {
		return logic.Or(logic.And(all...), v.Is(logic.Null))
	}
	return logic.And(all...)
}

// members says that fields with a default are there, and that no two members share a name.
func (s *sort) members(v *logic.Value) logic.Formula {
	var all []logic.Formula
	for _, name := range s.stored.Names {
		if s.stored.Fields[name].Default != nil && !s.enc.droppedOnCreate(s.stored, name) {
			all = append(all, v.Field(name).Is(logic.Present))
		}
	}
	for _, name := range s.suppliedNames() {
		all = append(all, v.Field(name).Is(logic.Present))
	}
	if s.stored.Other() != nil {
		all = append(all, v.All(func(a *logic.Value) logic.Formula {
			return logic.And(logic.Not(a.Key().In(s.stored.Names...)), v.All(func(b *logic.Value) logic.Formula {
				return logic.Or(logic.Same(a, b), logic.Not(logic.EqualText(a.Key(), b.Key())))
			}))
		}))
	}
	return logic.And(all...)
}

// suppliedNames lists the fields that only the new schema has, and fills by default.
func (s *sort) suppliedNames() []string {
	if s.next == nil || s.stored.Other() != nil {
		return nil
	}
	var names []string
	for _, name := range s.next.Names {
		if s.stored.Fields[name] == nil && s.next.Fields[name].Default != nil {
			names = append(names, name)
		}
	}
	return names
}

// place is a value that is present, as one of the two schemas sees it.
type place struct {
	*logic.Value
	sort *sort
	view *canonical.Node
}

// test is a formula about a place.
type test func(place) logic.Formula

func anyPlace(place) logic.Formula { return logic.True }

func (t test) negated() test { return func(p place) logic.Formula { return logic.Not(t(p)) } }

func notNull(t test) test {
	return func(p place) logic.Formula { return logic.And(logic.Not(p.Is(logic.Null)), t(p)) }
}

// asStored returns the old schema's view of the place.
func (p place) asStored() place { return place{p.Value, p.sort, p.sort.stored} }

// element returns the place of an item or of a map's value.
func (p place) element(v *logic.Value) place {
	view := p.view.Other()
	if view == nil {
		view = canonical.Anything
	}
	return place{v, p.sort.child(schema.Step{Kind: schema.Each}), view}
}

// someElement holds if t does for an item of a list, or for a member of an object other than its stored fields.
func (p place) someElement(t test) logic.Formula {
	if p.sort.stored.Other() == nil {
		return logic.False
	}
	return p.Some(func(v *logic.Value) logic.Formula { return t(p.element(v)) })
}

func (p place) everyElement(t test) logic.Formula { return logic.Not(p.someElement(t.negated())) }

// member holds if the object has a member of this name, and t holds for it.
func (p place) member(name string, t test) logic.Formula {
	found, defaulted := p.memberOrDefault(name, t)
	// A default that is new to a stored field is a break of its own, so here it gets the benefit of the doubt.
	return logic.Or(found, defaulted)
}

// memberOrDefault tells the member that the old schema stores, and for which t holds, from one that only a new default puts there.
func (p place) memberOrDefault(name string, t test) (found, defaulted logic.Formula) {
	view, stored := p.view.Member(name), p.sort.stored
	if view == nil {
		return logic.False, logic.False
	}
	visible := logic.Present
	if !view.Nullable {
		visible &^= logic.Null
	}
	inView := func(m place) logic.Formula {
		m.view = view
		return logic.And(m.Is(visible), t(m))
	}
	var missing logic.Formula
	child := p.sort.child(schema.Step{Name: name})
	switch {
	case stored.Fields[name] == nil && stored.Element != nil:
		named := func(m place) logic.Formula { return m.Key().In(name) }
		found = p.someElement(func(m place) logic.Formula { return logic.And(named(m), inView(m)) })
		missing = logic.Not(p.someElement(named))
	case stored.Member(name) != nil || child.fixed != nil:
		field := p.Field(name)
		found, missing = inView(place{field, child, view}), logic.Not(field.Is(visible))
	default:
		return logic.False, logic.False
	}
	if view.Default != nil && child.stored.Default == nil && !p.sort.enc.droppedOnCreate(stored, name) {
		return found, missing
	}
	return found, logic.False
}

// size returns the number of an object's members.
func (p place) size() logic.Sum {
	total := logic.Num(0)
	if p.sort.stored.Other() != nil {
		total = p.Count().Sum()
	}
	for _, name := range p.fieldNames() {
		total = total.Plus(1, p.sort.enc.indicator(p.member(name, anyPlace)))
	}
	return total
}

// fieldNames lists the members that an object can have besides its elements.
func (p place) fieldNames() []string {
	return append(p.sort.suppliedNames(), p.sort.stored.Names...)
}
