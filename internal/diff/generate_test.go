package diff_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// generator makes schemas and objects from one small vocabulary, so that objects often land on a schema's edges.
type generator struct{ *rand.Rand }

type schema = map[string]any

var (
	fieldNames = []string{"a", "b", "c"}
	words      = []any{"", "a", "b", "ab", "abc", "abcd", "A", "1", "a-1", "10%", "192.0.2.1", "2024-01-01"}
	patterns   = []any{"^[a-z]+$", "^[a-z]*$", "^a", "b", "^[a-z0-9-]{1,3}$", "^(a|b)$", `^\d+%?$`}
)

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) small() int64 { return int64(g.IntN(5)) }

// limit is a small number or, now and then, one around 2^53, where a float64 stops counting in ones.
func (g generator) limit() int64 {
	if g.IntN(6) == 0 {
		return 1<<53 - 2 + g.small()
	}
	return g.small()
}

func (g generator) schema(depth int) schema {
	kinds := []string{"string", "string", "integer", "integer", "number", "boolean", "ios"}
	if depth > 0 {
		kinds = append(kinds, "object", "object", "object", "array", "array", "map", "any")
	}
	return g.schemaOf(pick(g, kinds...), depth)
}

func (g generator) schemaOf(kind string, depth int) schema {
	s := schema{"type": kind}
	switch kind {
	case "ios":
		s = schema{"x-kubernetes-int-or-string": true, "maxLength": int64(9)}
	case "any":
		return schema{"x-kubernetes-preserve-unknown-fields": true}
	case "string":
		s["maxLength"] = int64(12)
	case "array":
		s["items"], s["maxItems"] = g.schema(depth-1), int64(4)
	case "map":
		s = schema{"type": "object", "additionalProperties": g.schema(depth - 1), "maxProperties": int64(4)}
	case "object":
		properties := schema{}
		for _, name := range fieldNames[:1+g.IntN(3)] {
			properties[name] = g.schema(depth - 1)
		}
		s["properties"] = properties
	}
	for range g.IntN(3) {
		g.constrain(s)
	}
	return s
}

// constrain sets one keyword.
func (g generator) constrain(s schema) {
	name := func() any { return pick(g, fieldNames...) }
	required := func() any { return schema{"required": []any{name()}} }
	options := map[string]any{"nullable": true, "default": g.value(s, 0)}
	switch s["type"] {
	case "string":
		maps.Copy(options, schema{
			"minLength": g.small(), "maxLength": g.small(), "pattern": pick(g, patterns...), "enum": []any{pick(g, words...), pick(g, words...)},
			"format": pick(g, "ipv4", "hostname", "password"), "not": schema{"enum": []any{pick(g, words...)}},
			pick(g, "anyOf", "oneOf", "allOf"): []any{schema{"pattern": pick(g, patterns...)}, schema{"maxLength": g.small()}},
		})
	case "integer", "number", nil:
		maps.Copy(options, schema{"minimum": g.small() - 1, "maximum": g.limit(), "multipleOf": 1 + g.small()})
		if s["type"] != nil {
			options["enum"] = []any{g.limit(), g.limit()}
			options[pick(g, "anyOf", "oneOf")] = []any{schema{"maximum": g.small()}, schema{"minimum": g.small()}}
		}
		if s["type"] == "number" {
			// The server compares a fraction with a whole number in an enum by cutting it off.
			delete(options, "enum")
		}
		if s["minimum"] != nil {
			options["exclusiveMinimum"] = true
		}
	case "array":
		maps.Copy(options, schema{"minItems": g.small() / 2, "maxItems": g.small(), "x-kubernetes-list-type": pick(g, "set", "atomic")})
	case "object":
		maps.Copy(options, schema{
			"required": []any{name()}, "minProperties": g.small() / 2, "maxProperties": g.small(), "x-kubernetes-preserve-unknown-fields": true,
			pick(g, "anyOf", "oneOf", "allOf"): []any{required(), required()}, "not": schema{"required": []any{name(), name()}},
		})
	}
	if s["x-kubernetes-preserve-unknown-fields"] == nil && g.IntN(3) == 0 {
		rule := schema{"rule": g.condition("self", s, 2)}
		switch g.IntN(8) {
		case 0:
			rule["rule"] = fmt.Sprintf("%s || self == oldSelf", rule["rule"])
		case 1:
			rule["rule"] = fmt.Sprintf("%s || %s", rule["rule"], g.condition("oldSelf", s, 1))
		case 2:
			rule["rule"], rule["optionalOldSelf"] = fmt.Sprintf("oldSelf.hasValue() || %s", rule["rule"]), true
		}
		rules, _ := s["x-kubernetes-validations"].([]any)
		s["x-kubernetes-validations"] = append(rules[:g.IntN(len(rules)+1)], rule)
		return
	}
	keyword := pick(g, slices.Sorted(maps.Keys(options))...)
	s[keyword] = options[keyword]
}

// condition returns CEL about the value x, whose schema is s.
func (g generator) condition(x string, s schema, depth int) string {
	if depth > 0 && g.IntN(2) == 0 {
		a, b := g.condition(x, s, depth-1), g.condition(x, s, depth-1)
		return fmt.Sprintf(pick(g, "(%s && %s)", "(%s || %s)", "(!(%s) || %s)", "((%s) == (%s))", "(%s ? %s : true)"), a, b)
	}
	compare := pick(g, " < ", " <= ", " == ", " != ", " >= ", " > ")
	n, word := fmt.Sprint(g.small()), fmt.Sprintf("%q", pick(g, words...))
	item := fmt.Sprint("x", len(x))
	switch s["type"] {
	case "string":
		return pick(g, "size("+x+")"+compare+n, x+" == "+word, x+" != "+word, x+".startsWith("+word+")", x+" in ['a', "+word+"]",
			fmt.Sprintf("%s.matches(%q)", x, pick(g, patterns...)), x+".upperAscii() == "+word, x+compare+word,
			x+pick(g, ".indexOf(", ".lastIndexOf(")+word+")"+compare+pick(g, "-1", "0"))
	case "integer":
		n = fmt.Sprint(g.limit())
		return pick(g, x+compare+n, x+compare+n, x+" % 2"+compare+"0", x+" * 2 - 1"+compare+n, x+" / 2"+compare+"1")
	case "number":
		return x + pick(g, "", "", " + 0.1", " * 3.0", " + 0.1 - 0.1") + compare + pick(g, n+".0", n+".5", "0.3", x)
	case "boolean":
		return pick(g, x, "!"+x)
	case "array":
		items := s["items"].(schema)
		return pick(g, "size("+x+")"+compare+n, g.condition(x+"[0]", items, 0),
			x+"."+pick(g, "all", "exists", "exists_one")+"("+item+", "+g.condition(item, items, depth-1)+")",
			x+".filter("+item+", "+g.condition(item, items, 0)+").size()"+compare+n)
	case "object":
		if values, ok := s["additionalProperties"].(schema); ok {
			return pick(g, "size("+x+")"+compare+n, "'a' in "+x, g.condition(x+"['a']", values, 0),
				x+".all("+item+", "+g.condition(x+"["+item+"]", values, 0)+")", x+".exists("+item+", "+item+" == 'b')")
		}
		properties := s["properties"].(schema)
		names := slices.Sorted(maps.Keys(properties))
		if len(names) == 0 {
			return "true"
		}
		a, b := pick(g, names...), pick(g, names...)
		has, inner := "has("+x+"."+a+")", g.condition(x+"."+a, properties[a].(schema), depth-1)
		if kind := properties[a].(schema)["type"]; kind == properties[b].(schema)["type"] && (kind == "integer" || kind == "string") && a != b {
			inner = x + "." + a + compare + x + "." + b
		}
		return pick(g, has, "!"+has, inner, "(!"+has+" || "+inner+")", "(!"+has+" || "+inner+")", "("+has+" != has("+x+"."+b+"))")
	}
	if s["x-kubernetes-int-or-string"] == true {
		return pick(g, x+compare+n, x+" == "+word, "(type("+x+") == int ? "+x+compare+n+" : "+x+".endsWith('%'))")
	}
	return "true"
}

// mutated returns a copy of a schema with one edit somewhere.
func (g generator) mutated(root schema) schema {
	root = runtime.DeepCopyJSON(root)
	nodes := nodesOf(root)
	s := pick(g, nodes...)
	properties, isObject := s["properties"].(schema)
	switch choice := g.IntN(10); {
	case choice < 2 && isObject:
		properties[pick(g, fieldNames...)] = g.schema(1)
		g.constrain(s)
	case choice < 3 && isObject:
		delete(properties, pick(g, fieldNames...))
	case choice == 9 && len(nodes) > 1:
		nullable := pick(g, nodes[1:]...)
		nullable["nullable"] = nullable["nullable"] != true
	case choice < 5:
		if keyword := pick(g, slices.Sorted(maps.Keys(s))...); !strings.Contains("type items properties additionalProperties", keyword) {
			delete(s, keyword)
		}
		fallthrough
	default:
		g.constrain(s)
	}
	return root
}

// reshaped returns a copy of a schema in which one node has another type, default or treatment of null, or fewer fields.
func (g generator) reshaped(root schema) schema {
	root = runtime.DeepCopyJSON(root)
	s := pick(g, nodesOf(root)[1:]...)
	switch g.IntN(5) {
	case 0:
		s["default"] = g.value(s, 0)
	case 1:
		s["nullable"] = s["nullable"] != true
	default:
		clear(s)
		maps.Copy(s, g.schema(2))
	}
	return root
}

// nodesOf lists a schema and all those below it.
func nodesOf(s schema) []schema {
	nodes := []schema{s}
	properties, _ := s["properties"].(schema)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		nodes = append(nodes, nodesOf(properties[name].(schema))...)
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if child, ok := s[keyword].(schema); ok {
			nodes = append(nodes, nodesOf(child)...)
		}
	}
	return nodes
}

// value returns a value of the schema's type, which may well fail its constraints. One in nulls is null.
func (g generator) value(s schema, nulls int) any {
	if nulls > 0 && g.IntN(nulls) == 0 && s["x-kubernetes-preserve-unknown-fields"] == nil {
		return nil
	}
	if enum, ok := s["enum"].([]any); ok {
		return pick(g, enum...)
	}
	switch s["type"] {
	case "string":
		return pick(g, words...)
	case "integer":
		return pick(g, int64(g.IntN(8)-2), g.limit())
	case "number":
		return float64(g.IntN(16)-4) / pick(g, 2.0, 10.0)
	case "boolean":
		return g.IntN(2) == 0
	case "array":
		list := []any{}
		for range g.IntN(4) {
			list = append(list, g.value(s["items"].(schema), nulls))
		}
		return list
	case "object":
		object := map[string]any{}
		properties, _ := s["properties"].(schema)
		for _, name := range fieldNames {
			member, ok := properties[name].(schema)
			if !ok {
				member, ok = s["additionalProperties"].(schema)
			}
			if !ok && s["x-kubernetes-preserve-unknown-fields"] == true {
				member, ok = schema{"x-kubernetes-preserve-unknown-fields": true}, true
			}
			if ok && g.IntN(3) > 0 {
				object[name] = g.value(member, nulls)
			}
		}
		return object
	}
	if s["x-kubernetes-int-or-string"] == true {
		return pick(g, pick(g, words...), any(g.small()-1))
	}
	return pick[any](g, "a", int64(1), 0.5, true, []any{"a"}, map[string]any{"a": "a"})
}
