package encode

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/prove/logic"
)

// loop is a macro that runs its body for each item of a list or key of a map.
type loop struct {
	*encoder
	items *list
	outer *scope
	// names are the variables: one, or a map's key and value.
	names []string
}

// loopOver continues with the loop of the macro call x, whose first n arguments are its variables.
// Where the target is not a list that logic can see into, it continues with the result of all of x instead.
func (e *encoder) loopOver(x ast.Expr, s *scope, n int, k continuation, body func(loop) logic.Formula) logic.Formula {
	l := loop{encoder: e, outer: s}
	for _, arg := range x.AsCall().Args()[:n] {
		l.names = append(l.names, arg.AsIdent())
	}
	return e.eval(x.AsCall().Target(), s, func(target term) logic.Formula {
		switch {
		case target.kind == listTerm && n == 1:
			l.items = target.list
		case target.kind == objectTerm:
			l.items = e.keys(target.place)
			l.outer = s.with("", target)
		case target.kind == opaqueTerm || target.kind == listTerm:
			return e.delegate(x, s, k)
		default:
			return logic.False
		}
		return body(l)
	})
}

// on continues in the scope of one turn of the loop.
func (l loop) on(item term, k func(*scope) logic.Formula) logic.Formula {
	s := l.outer.with(l.names[0], item)
	if len(l.names) == 1 {
		return k(s)
	}
	return l.lookup(l.outer.value, item, func(value term) logic.Formula { return k(s.with(l.names[1], value)) })
}

// where holds for the items that give a condition this result.
func (l loop) where(condition ast.Expr, result func(truthConditions) logic.Formula) continuation {
	return func(item term) logic.Formula {
		return l.on(item, func(s *scope) logic.Formula { return result(l.condition(condition, s)) })
	}
}

func yes(v truthConditions) logic.Formula { return v.yes }
func no(v truthConditions) logic.Formula  { return v.no }

// filtered continues with the items for which a condition is true. An error for any item fails the whole.
func (l loop) filtered(condition ast.Expr, k func(*list) logic.Formula) logic.Formula {
	return logic.And(l.items.every(l.where(condition, truthConditions.defined)), k(l.items.through(true, func(item term, k continuation) logic.Formula {
		return logic.And(l.where(condition, yes)(item), k(item))
	})))
}

func (l loop) mapped(transform ast.Expr, k continuation) logic.Formula {
	step := func(item term, k continuation) logic.Formula {
		return l.on(item, func(s *scope) logic.Formula { return l.eval(transform, s, k) })
	}
	return logic.And(l.items.every(func(item term) logic.Formula { return step(item, anyTerm) }), k(listOf(l.items.through(false, step))))
}

// quantifier reads all() and exists(), in which one item that decides the result hides the errors of others.
func (e *encoder) quantifier(x ast.Expr, s *scope) (truthConditions, bool) {
	call := x.AsCall()
	n := len(call.Args()) - 1
	if !call.IsMemberFunction() || n < 1 || n > 2 {
		return truthConditions{}, false
	}
	body := call.Args()[n]
	forAll := func(k continuation, result func(truthConditions) logic.Formula) logic.Formula {
		return e.loopOver(x, s, n, k, func(l loop) logic.Formula { return l.items.every(l.where(body, result)) })
	}
	forSome := func(k continuation, result func(truthConditions) logic.Formula) logic.Formula {
		return e.loopOver(x, s, n, k, func(l loop) logic.Formula { return l.items.some(l.where(body, result)) })
	}
	if call.FunctionName() == operators.All {
		return truthConditions{forAll(isTrue, yes), forSome(isFalse, no)}, true
	}
	return truthConditions{forSome(isTrue, yes), forAll(isFalse, no)}, true
}

// macro returns false if x is not a call of one of CEL's other macros.
func (e *encoder) macro(x ast.Expr, s *scope, k continuation) (logic.Formula, bool) {
	call := x.AsCall()
	name, args := call.FunctionName(), call.Args()
	last := len(args) - 1
	switch {
	case name == operators.Has && last == 0 && args[0].Kind() == ast.SelectKind:
		selected := args[0].AsSelect()
		return e.eval(selected.Operand(), s, func(t term) logic.Formula {
			if t.kind == optionalTerm && t.inner == nil {
				return k(e.boolean(logic.False))
			} else if t.kind == optionalTerm {
				t = *t.inner
			}
			if t.kind != objectTerm {
				return e.unknown(x, s, k)
			}
			return k(e.boolean(e.field(t, selected.FieldName(), false, anyTerm)))
		}), true
	case !call.IsMemberFunction() || last < 1 || last > 3 || args[0].Kind() != ast.IdentKind:
		return logic.False, false
	}
	switch name {
	case operators.ExistsOne, "existsOne":
		return e.loopOver(x, s, last, k, func(l loop) logic.Formula {
			return l.filtered(args[last], func(matches *list) logic.Formula {
				return k(e.boolean(e.equalTerms(e.sizeTerm(matches), integer(1))))
			})
		}), true
	case operators.Filter:
		return e.loopOver(x, s, 1, k, func(l loop) logic.Formula {
			return l.filtered(args[1], func(kept *list) logic.Formula { return k(listOf(kept)) })
		}), true
	case operators.Map:
		return e.loopOver(x, s, 1, k, func(l loop) logic.Formula {
			if last == 1 {
				return l.mapped(args[1], k)
			}
			return l.filtered(args[1], func(kept *list) logic.Formula {
				l.items = kept
				return l.mapped(args[2], k)
			})
		}), true
	case "optMap", "optFlatMap":
		return e.eval(call.Target(), s, func(t term) logic.Formula {
			switch {
			case t.kind != optionalTerm:
				return e.delegate(x, s, k)
			case t.inner == nil:
				return k(none)
			case name == "optFlatMap":
				return e.eval(args[1], s.with(args[0].AsIdent(), *t.inner), k)
			}
			return e.eval(args[1], s.with(args[0].AsIdent(), *t.inner), func(t term) logic.Formula { return k(some(t)) })
		}), true
	case "transformList", "transformMap", "transformMapEntry", "sortBy":
		return e.delegate(x, s, k), true
	}
	return logic.False, false
}

func (e *encoder) sizeTerm(l *list) term {
	t := e.integerOf(e.sizeOf(l))
	t.origin = listSize{l}
	return t
}
