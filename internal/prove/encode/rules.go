package encode

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
)

// scope binds the variables of an expression.
type scope struct {
	name  string
	value term
	outer *scope
	// conditions remembers the conditions that were read in this scope.
	conditions map[int64]truthConditions
}

func (s *scope) with(name string, value term) *scope {
	return &scope{name: name, value: value, outer: s}
}

func (s *scope) lookup(name string) (term, bool) {
	for ; s != nil; s = s.outer {
		if s.name == name {
			return s.value, true
		}
	}
	return term{}, false
}

// truthConditions says when a condition is true, and when it is false. Where neither holds, it fails with an error.
type truthConditions struct{ yes, no logic.Formula }

func (v truthConditions) defined() logic.Formula { return logic.Or(v.yes, v.no) }

// rule says when a rule gives this result for the value at p. A rule that the server skips counts as true.
// Of a rule with too many cases, it says nothing.
func (e *encoder) rule(c *canonical.Check, result bool, p place, before *place) logic.Formula {
	rule, err := celexpr.Parse(e.server().Emulate(c.Text))
	if err == nil && !e.tooLarge[c] {
		e.limit = min(e.work+maxRuleWork, maxWork)
		f := e.readRule(rule, c.OptionalOldSelf, result, p, before)
		fits := !e.spend(0)
		e.limit = maxWork
		if fits {
			return f
		}
		e.tooLarge[c] = true
	}
	id := logic.Hash(c.ID, p.ID(), p.view.Digest)
	if before != nil && UsesOldSelf(c) {
		id = logic.Hash("", id, before.ID())
	}
	if !result {
		return logic.And(logic.Not(logic.Flag(id)), logic.Flag(logic.Hash("succeeds", id)))
	}
	return logic.Flag(id)
}

func (e *encoder) readRule(rule *celexpr.Rule, optionalOldSelf, result bool, p place, before *place) logic.Formula {
	gives := func(s *scope) logic.Formula {
		if result {
			return e.condition(rule.AST.Expr(), s).yes
		}
		return e.condition(rule.AST.Expr(), s).no
	}
	return e.read(p, func(self term) logic.Formula {
		s := (*scope)(nil).with(celexpr.Self, self)
		switch {
		case !rule.UsesOldSelf():
			return gives(s)
		case before == nil && optionalOldSelf:
			return gives(s.with(celexpr.OldSelf, none))
		case before == nil:
			return logic.Const(result)
		}
		replacing := func(oldSelf term) logic.Formula {
			if optionalOldSelf {
				oldSelf = some(oldSelf)
			}
			return gives(s.with(celexpr.OldSelf, oldSelf))
		}
		changed := e.read(*before, replacing)
		if p.view.Type != "string" {
			return changed
		}
		// A calculation is known by its operands, so only this tells that it gives one result for an unchanged text.
		same := e.equal(p, *before)
		return logic.Or(logic.And(same, replacing(self)), logic.And(logic.Not(same), changed))
	})
}

func (e *encoder) condition(x ast.Expr, s *scope) truthConditions {
	v, ok := s.conditions[x.ID()]
	if !ok {
		v = e.readCondition(x, s)
		if s.conditions == nil {
			s.conditions = map[int64]truthConditions{}
		}
		s.conditions[x.ID()] = v
	}
	return v
}

func (e *encoder) readCondition(x ast.Expr, s *scope) truthConditions {
	if x.Kind() == ast.CallKind {
		args := x.AsCall().Args()
		switch x.AsCall().FunctionName() {
		case operators.LogicalNot:
			a := e.condition(args[0], s)
			return truthConditions{a.no, a.yes}
		case operators.LogicalAnd:
			a, b := e.condition(args[0], s), e.condition(args[1], s)
			return truthConditions{logic.And(a.yes, b.yes), logic.Or(a.no, b.no)}
		case operators.LogicalOr:
			a, b := e.condition(args[0], s), e.condition(args[1], s)
			return truthConditions{logic.Or(a.yes, b.yes), logic.And(a.no, b.no)}
		case operators.Conditional:
			c, a, b := e.condition(args[0], s), e.condition(args[1], s), e.condition(args[2], s)
			return truthConditions{
				logic.Or(logic.And(c.yes, a.yes), logic.And(c.no, b.yes)),
				logic.Or(logic.And(c.yes, a.no), logic.And(c.no, b.no)),
			}
		case operators.All, operators.Exists:
			if v, ok := e.quantifier(x, s); ok {
				return v
			}
		}
	}
	return truthConditions{e.eval(x, s, isTrue), e.eval(x, s, isFalse)}
}

var typeNames = map[string]bool{"int": true, "uint": true, "double": true, "string": true, "bool": true, "list": true, "map": true, "bytes": true, "null_type": true}

// eval says that x has a value, and that k holds for it.
func (e *encoder) eval(x ast.Expr, s *scope, k continuation) logic.Formula {
	if e.spend(1) {
		return logic.False
	}
	switch x.Kind() {
	case ast.LiteralKind:
		switch v := x.AsLiteral().(type) {
		case types.Null:
			return k(null)
		case types.Int:
			return k(e.literal(int64(v)))
		case types.Double:
			return k(e.constant(float64(v), doubleType, snippetOf(x, nil)))
		case types.Bool, types.String:
			return k(e.constant(v.Value(), "", snippet{}))
		}
	case ast.IdentKind:
		if t, ok := s.lookup(x.AsIdent()); ok {
			return k(t)
		}
		if typeNames[x.AsIdent()] {
			return k(typeNamed(x.AsIdent()))
		}
	case ast.SelectKind:
		if isPath(x, s) || x.AsSelect().Operand().Kind() == ast.CallKind {
			return e.eval(x.AsSelect().Operand(), s, func(t term) logic.Formula { return e.field(t, x.AsSelect().FieldName(), false, k) })
		}
	case ast.ListKind:
		if len(x.AsList().OptionalIndices()) == 0 {
			return e.evalEach(x.AsList().Elements(), s, func(items []term) logic.Formula {
				text := compose("[%s]", commaSeparated(snippetsOf(items)))
				l := &list{literal: &text}
				for _, item := range items {
					l.segments = append(l.segments, single(item))
				}
				return k(listOf(l))
			})
		}
	case ast.CallKind:
		return e.call(x, s, k)
	}
	return e.delegate(x, s, k)
}

// cases returns the values that x can have, and an ID that is equal for expressions with the same value under the same conditions.
func (e *encoder) cases(x ast.Expr, s *scope) (values []term, id uint64) {
	described := e.eval(x, s, func(t term) logic.Formula {
		values = append(values, t)
		return logic.Flag(t.snippet.id())
	})
	return values, described.ID()
}

func (e *encoder) evalEach(xs []ast.Expr, s *scope, k func([]term) logic.Formula) logic.Formula {
	var next func(done []term) logic.Formula
	next = func(done []term) logic.Formula {
		if len(done) == len(xs) {
			return k(done)
		}
		return e.eval(xs[len(done)], s, func(t term) logic.Formula { return next(append(done[:len(done):len(done)], t)) })
	}
	return next(nil)
}

func snippetsOf(terms []term) []snippet {
	out := make([]snippet, len(terms))
	for i, t := range terms {
		out[i] = t.snippet
	}
	return out
}

// isPath reports whether x is a variable, or a field below one.
func isPath(x ast.Expr, s *scope) bool {
	for x.Kind() == ast.SelectKind {
		x = x.AsSelect().Operand()
	}
	if x.Kind() != ast.IdentKind {
		return false
	}
	_, bound := s.lookup(x.AsIdent())
	return bound
}

// field continues with t.name or, if optional, with t.?name.
func (e *encoder) field(t term, name string, optional bool, k continuation) logic.Formula {
	if t.kind == opaqueTerm {
		return e.calculate(compose("%s."+optionalMark(optional)+"%s", t.snippet, snippet{text: name}), false, k)
	}
	if t.kind == objectTerm && t.place.view.Element == nil {
		name = celexpr.PropertyName(name)
	}
	return e.index(t, constantText(name), optional, k)
}

func optionalMark(optional bool) string {
	if optional {
		return "?"
	}
	return ""
}

// index continues with t[key] or, if optional, with t[?key].
func (e *encoder) index(t, key term, optional bool, k continuation) logic.Formula {
	switch {
	case t.kind == optionalTerm && t.inner == nil:
		return k(none)
	case t.kind == optionalTerm && t.inner.kind == objectTerm && key.kind == textTerm && key.text == nil:
		return e.field(*t.inner, key.constant, true, k)
	case t.kind == optionalTerm:
		return e.index(*t.inner, key, true, k)
	case t.kind == objectTerm && key.kind == textTerm, t.kind == listTerm && t.list.whole != nil && key.kind == numberTerm:
	default:
		return e.calculate(compose("%s["+optionalMark(optional)+"%s]", t.snippet, key.snippet), false, k)
	}
	if !optional {
		return e.lookup(t, key, k)
	}
	return logic.Or(
		logic.And(logic.Not(e.lookup(t, key, anyTerm)), k(none)),
		e.lookup(t, key, func(found term) logic.Formula { return k(some(found)) }))
}

// lookup holds if an object, a map or a list in the resource has the key, and k holds for its value.
func (e *encoder) lookup(t, key term, k continuation) logic.Formula {
	p, read := t.place, test(func(p place) logic.Formula { return e.read(p, k) })
	loopKey, isLoopKey := key.origin.(mapKey)
	switch {
	case t.kind == listTerm:
		return e.at(*t.list.whole, key.number, read)
	case isLoopKey && loopKey.of == p.Value:
		return read(loopKey.entry)
	case key.text == nil && p.view.Element == nil:
		// CEL takes a null field of an object for an absent one.
		return p.member(key.constant, notNull(read))
	case key.text == nil:
		return p.member(key.constant, read)
	}
	cases := []logic.Formula{p.someElement(func(m place) logic.Formula { return logic.And(logic.EqualText(m.Key(), key.text), read(m)) })}
	for _, name := range p.fieldNames() {
		cases = append(cases, logic.And(key.text.In(name), p.member(name, read)))
	}
	return logic.Or(cases...)
}

// delegate leaves all of x to the server's library. Only the paths that x reads from its scope are evaluated
// here, and become the operands of one calculation.
func (e *encoder) delegate(x ast.Expr, s *scope, k continuation) logic.Formula {
	if shadows(x, s) {
		return e.unknown(x, s, k)
	}
	paths := pathsIn(x, s)
	allReadable := e.evalEach(paths, s, func([]term) logic.Formula { return logic.True })
	calculated := e.evalEach(paths, s, func(values []term) logic.Formula {
		known := map[int64]term{}
		for i, path := range paths {
			known[path.ID()] = values[i]
		}
		return e.calculate(snippetOf(x, known), false, k)
	})
	if allReadable == logic.True {
		return calculated
	}
	// x may guard a path by itself, so one that cannot be read does not make x fail. Its value is then unknown.
	return logic.Or(calculated, logic.And(logic.Not(allReadable), e.unknown(x, s, k)))
}

// unknown continues with a value of which nothing is known, but that x gives it in this scope.
func (e *encoder) unknown(x ast.Expr, s *scope, k continuation) logic.Formula {
	id := snippetOf(x, nil).id()
	for ; s != nil; s = s.outer {
		id = logic.Hash(s.name, id, s.value.snippet.id())
	}
	return logic.And(logic.Flag(logic.Hash("succeeds", id)), k(term{snippet: opaqueOperand(id)}))
}

// pathsIn returns the longest paths that x reads from its scope.
func pathsIn(x ast.Expr, s *scope) []ast.Expr {
	if isPath(x, s) {
		return []ast.Expr{x}
	}
	var paths []ast.Expr
	for _, part := range celexpr.Parts(x) {
		paths = append(paths, pathsIn(part, s)...)
	}
	return paths
}

// shadows reports whether x declares a variable that its scope has too, or tests for a field of one.
func shadows(x ast.Expr, s *scope) bool {
	if x.Kind() == ast.CallKind {
		call := x.AsCall()
		if call.FunctionName() == operators.Has && isPath(call.Args()[0], s) {
			return true
		}
		for _, arg := range call.Args()[:max(0, len(call.Args())-1)] {
			if call.IsMemberFunction() && arg.Kind() == ast.IdentKind && isPath(arg, s) {
				return true
			}
		}
	}
	for _, part := range celexpr.Parts(x) {
		if shadows(part, s) {
			return true
		}
	}
	return false
}
