package solve_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// The grammar of "when". Each production has its CEL text, and its meaning as a controller in Go would have it.

// situation is what a condition is evaluated on.
type situation struct {
	obj   object
	items binding
	// pool is the variable p of the macro around the expression.
	pool any
}

type expression[T any] struct {
	text string
	// items lists the [*] and [key] that the expression reads.
	items []schema.Path
	eval  func(situation) T
}

type predicate = expression[bool]

func unary[A, T any](format string, a expression[A], f func(A) T) expression[T] {
	return expression[T]{fmt.Sprintf(format, a.text), a.items, func(s situation) T { return f(a.eval(s)) }}
}

func binary[A, B, T any](format string, a expression[A], b expression[B], f func(A, B) T) expression[T] {
	return expression[T]{fmt.Sprintf(format, a.text, b.text), slices.Concat(a.items, b.items), func(s situation) T { return f(a.eval(s), b.eval(s)) }}
}

// at follows field names and list indexes, and returns nil where it finds nothing.
func at(value any, steps ...any) any {
	for _, step := range steps {
		fields, _ := value.(object)
		items, _ := value.([]any)
		switch step := step.(type) {
		case string:
			value = fields[step]
		case int:
			value = nil
			if step >= 0 && step < len(items) {
				value = items[step]
			}
		}
	}
	return value
}

func field(text string, steps ...any) expression[any] {
	return expression[any]{text: text, eval: func(s situation) any { return at(s.obj, steps...) }}
}

func fieldOfPool(name string) expression[any] {
	return expression[any]{text: "p." + name, eval: func(s situation) any { return at(s.pool, name) }}
}

// fieldOfItem reads a path that has [*] or [key].
func fieldOfItem(path schema.Path) expression[any] {
	return expression[any]{"self" + path.String(), []schema.Path{itemOf(path)}, func(s situation) (found any) {
		lookup(s.obj, path, 0, s.items, func(value any, _ binding, _ bool) { found = value })
		return found
	}}
}

func itemOf(path schema.Path) schema.Path {
	if path[len(path)-1].Kind == schema.Property {
		return path[:len(path)-1]
	}
	return path
}

var (
	eachPool = schema.Properties("spec", "pools").Each()
	allCells = schema.Properties("spec", "cells")
)

// orZero reads a field as Go does.
func orZero[T any](e expression[any]) expression[T] {
	return unary("%s", e, func(value any) T {
		typed, _ := value.(T)
		return typed
	})
}

// poolField draws a way to a field of a pool: by an index, as the current item, or by a macro's variable.
func (d draw) poolField(name string, inMacro bool) expression[any] {
	if inMacro {
		return fieldOfPool(name)
	}
	if i := d.IntN(5); i < 2 {
		return field(fmt.Sprintf("self.spec.pools[%d].%s", i, name), "spec", "pools", i, name)
	}
	return fieldOfItem(eachPool.Field(name))
}

func (d draw) textField(inMacro bool) expression[any] {
	if inMacro || d.oneIn(3) {
		return d.poolField(pick(d, "name", "zone"), inMacro)
	}
	return pick(d, field("self.spec.a", "spec", "a"), field("self.spec.b__dash__c", "spec", "b-c"), field("self.spec.token", "spec", "token"),
		field("self.spec.backup.__namespace__", "spec", "backup", "namespace"), field("self.spec.cells['a'].id", "spec", "cells", "a", "id"),
		fieldOfItem(allCells.Each().Field("id")))
}

func (d draw) textValue(inMacro bool) expression[string] {
	switch d.IntN(8) {
	case 0:
		return orZero[string](pick(d, field("self.metadata.name", "metadata", "name"), field("self.spec.pools[0].disks[1]", "spec", "pools", 0, "disks", 1)))
	case 1:
		return orZero[string](fieldOfItem(pick(d, eachPool.Field("disks").Each(), allCells.Child(schema.Step{Kind: schema.Key}))))
	case 2:
		return unary("%s.orValue('db')", field("self.?spec.?a", "spec", "a"), func(value any) string {
			if value == nil {
				return "db"
			}
			return value.(string)
		})
	}
	return orZero[string](d.textField(inMacro))
}

func (d draw) number(depth int, inMacro bool) expression[int64] {
	switch n := d.IntN(8); {
	case n == 0 && depth > 0:
		return binary("(%s - %s)", d.number(depth-1, inMacro), d.number(depth-1, inMacro), func(a, b int64) int64 { return a - b })
	case n == 1 && depth > 0:
		return unary("(20 / %s)", d.number(depth-1, inMacro), func(divisor int64) int64 {
			if divisor == 0 {
				return 0
			}
			return 20 / divisor
		})
	case n == 2:
		return unary("size(%s)", d.textValue(inMacro), func(s string) int64 { return int64(len([]rune(s))) })
	case n == 3:
		return unary("size(%s)", orZero[[]any](field("self.spec.pools", "spec", "pools")), func(pools []any) int64 { return int64(len(pools)) })
	case n == 4:
		return unary("int(%s)", orZero[string](field("self.spec.token", "spec", "token")), func(s string) int64 {
			parsed, _ := strconv.ParseInt(s, 10, 64)
			return parsed
		})
	case n == 5 || inMacro:
		return orZero[int64](d.poolField("replicas", inMacro))
	}
	return orZero[int64](field("self.spec.replicas", "spec", "replicas"))
}

func (d draw) predicate(depth int, inMacro bool) predicate {
	switch n := d.IntN(12); {
	case depth == 0:
	case n <= 1:
		return binary("%s && %s", d.operand(depth, inMacro), d.operand(depth, inMacro), func(a, b bool) bool { return a && b })
	case n == 2:
		return binary("%s || %s", d.operand(depth, inMacro), d.operand(depth, inMacro), func(a, b bool) bool { return a || b })
	case n == 3:
		return unary("!(%s)", d.predicate(depth-1, inMacro), func(a bool) bool { return !a })
	case n <= 5 && !inMacro:
		return d.macro(depth)
	}
	return d.test(inMacro)
}

func (d draw) operand(depth int, inMacro bool) predicate {
	return unary("(%s)", d.predicate(depth-1, inMacro), func(a bool) bool { return a })
}

func (d draw) macro(depth int) predicate {
	list, name, body := "self.spec.pools", pick(d, "exists", "all", "exists_one"), d.predicate(depth-1, true)
	filter := predicate{eval: func(situation) bool { return true }}
	if d.oneIn(3) {
		filter = d.test(true)
		list += ".filter(p, " + filter.text + ")"
	}
	return predicate{fmt.Sprintf("%s.%s(p, %s)", list, name, body.text), slices.Concat(filter.items, body.items), func(s situation) bool {
		pools, _ := at(s.obj, "spec", "pools").([]any)
		counts := map[bool]int{}
		for _, s.pool = range pools {
			if filter.eval(s) {
				counts[body.eval(s)]++
			}
		}
		return map[string]bool{"exists": counts[true] > 0, "all": counts[false] == 0, "exists_one": counts[true] == 1}[name]
	}}
}

func (d draw) test(inMacro bool) predicate {
	isSet := func(value any) bool { return value != nil }
	port := field("self.spec.port", "spec", "port")
	switch d.IntN(12) {
	case 0:
		return unary("has(%s)", field("self.spec.backup", "spec", "backup"), isSet)
	case 1, 2:
		return unary("has(%s)", d.textField(inMacro), isSet)
	case 3:
		return orZero[bool](field("self.spec.backup.enabled", "spec", "backup", "enabled"))
	case 4:
		return orZero[bool](d.poolField("tls", inMacro))
	case 5:
		return unary(pick(d, "%s != ''", "size(%s) > 0"), d.textValue(inMacro), func(s string) bool { return s != "" })
	case 6:
		return unary("%s in ['', 'a', 'db']", d.textValue(inMacro), func(s string) bool { return s == "" || s == "a" || s == "db" })
	case 7:
		return pick(d, unary("%s == 'a'", d.textValue(inMacro), func(s string) bool { return s == "a" }),
			unary("%s.startsWith('a')", d.textValue(inMacro), func(s string) bool { return strings.HasPrefix(s, "a") }))
	case 8:
		return pick(d, unary("%s != ''", port, func(value any) bool { return value != nil && value != "" }),
			unary("%s > 1", orZero[int64](port), func(n int64) bool { return n > 1 }))
	case 9:
		return unary("%s < 10", d.number(1, inMacro), func(n int64) bool { return n < 10 })
	case 10:
		return unary("%s > 1", d.number(1, inMacro), func(n int64) bool { return n > 1 })
	}
	return binary("%s <= %s", d.number(1, inMacro), d.number(0, inMacro), func(a, b int64) bool { return a <= b })
}
