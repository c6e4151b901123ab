package condition

import (
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
)

// macro translates a call that binds variables. An absent list or map counts as an empty one.
func (t *translator) macro(name string, macro celexpr.Macro, env environment) value {
	target := t.nonNull(t.translate(macro.Target, env))
	t.recordRead(target)
	last := macro.Body[len(macro.Body)-1]
	if name == "optMap" || name == "optFlatMap" {
		guards := target.guards
		target.guards, target.isOptional = nil, false
		result := t.translate(last, env.with(macro.Value, target))
		if !result.isOptional {
			result = t.read(result)
		}
		result.guards, result.isOptional, result.constant = slices.Concat(guards, result.guards), true, nil
		return result
	}
	if target.kind != listKind && target.kind != mapKind || target.isOptional {
		return t.fail("", "when calls %s on a value that is neither a list nor a map", name)
	}

	key, element := valueType{kind: intKind}, target.element()
	if target.kind == mapKind {
		key = valueType{kind: stringKind}
		if macro.Key == "" {
			element = key
		}
	}
	var args []celexpr.Expr
	declare := func(name string, variableType valueType) {
		variable := celexpr.Atom(t.freeName(name, env))
		args, env = append(args, variable), env.with(name, value{valueType: variableType, expr: variable})
	}
	if macro.Key != "" {
		declare(macro.Key, key)
	}
	declare(macro.Value, element)
	if len(macro.Body) > 1 {
		filter := t.boolean(macro.Body[0], env)
		args, env = append(args, filter.expr), env.knowing(filter.ifTrue)
	}
	call := func(body value) celexpr.Expr { return target.expr.Call(name, append(args, body.expr)...) }

	switch name {
	case "all", "exists", "exists_one", "existsOne":
		return t.unlessAbsent(target, call(t.boolean(last, env)), name == "all")
	case "filter":
		return value{valueType: listOf(element), expr: call(t.boolean(last, env)), guards: target.guards}
	case "transformMapEntry":
		return t.refuse(name)
	}
	body := t.read(t.translate(last, env))
	if len(body.guards) > 0 {
		return t.fail("Read one of its fields instead, or use exists(...).", "in when, %s yields a value that may be absent", name)
	}
	result := value{valueType: listOf(body.valueType), expr: call(body), guards: target.guards}
	switch {
	case name == "sortBy":
		result.valueType = listOf(element)
	case name == "transformMap" && target.kind == listKind:
		return t.refuse(name)
	case name == "transformMap":
		result.kind = mapKind
	}
	return result
}
