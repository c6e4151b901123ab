package helpergen_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

type object = map[string]any

// generator makes declarations and objects for the types in testdata/agree.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) declaration() names.Arguments {
	args := names.Arguments{
		Template: g.template(2),
		As:       []string{pick(g, slices.Sorted(maps.Keys(validators))...)},
		Fit:      pick(g, "", "", "", "", "hash"),
	}
	if g.IntN(5) == 0 {
		args.Max = new(12 + g.IntN(50))
	}
	return args
}

func (g generator) template(depth int) string {
	text := pick(g, "", "", "a-", "x")
	for i := range 1 + g.IntN(depth+1) {
		if i > 0 {
			text += pick(g, "-", "-", "-", ".", "", "-b-")
		}
		text += g.part(depth)
	}
	return text + pick(g, "", "", "-z", "0")
}

func (g generator) part(depth int) string {
	field := "." + pick(g, "metadata.name", "metadata.name", "metadata.name", "spec.free", "spec.opt", "spec.role", "spec.team", "spec.mode",
		"spec.port", "spec.shard", "spec.count", "spec.backup.bucket", "spec.pools[*].name", "spec.pools[*].alias", "spec.cells[key]",
		"spec.cells[*].zone", "spec.tags[*]")
	filter := pick(g, "lower", "replace _ -", "replace . -", "cut 10", "cut 40 | trim -.", "trim -")
	switch n := g.IntN(10); {
	case n == 0:
		return "{" + pick(g, "ordinal .spec.replicas", "ordinal 11", "oneof rw r", "random 5", "hash 8", "digits 3") + "}"
	case n == 1:
		return "{" + pick(g, "param node max=9", "param host like=Subdomain max=12", ".status.hash max=6", ".metadata.namespace max=7") + "}"
	case n == 2:
		return "{" + field + " | " + filter + "}"
	case n == 3 && depth > 0:
		return "{(" + g.template(depth-1) + ") | " + filter + "}"
	case n == 4 && depth > 0:
		return "{.spec." + pick(g, "free", "opt", "team", "backup.bucket", "count") + " or " + g.template(depth-1) + "}"
	}
	return "{" + field + "}"
}

// word returns a label of exactly n characters.
func (g generator) word(n int) string {
	chars := make([]byte, n)
	for i := range chars {
		if chars[i] = pick[byte](g, 'a', 'a', 'b', 'z', '0', '-'); chars[i] == '-' && (i == 0 || i == n-1) {
			chars[i] = 'c'
		}
	}
	return string(chars)
}

func (g generator) length() int { return 1 + g.IntN(pick(g, 3, 8, 8, 30, 64)) }

// subdomain returns one of exactly n characters.
func (g generator) subdomain(n int) string {
	if n < 3 || g.IntN(4) > 0 {
		return g.word(n)
	}
	dot := 1 + g.IntN(n-2)
	return g.word(dot) + "." + g.subdomain(n-dot-1)
}

func (g generator) text() string {
	text := g.subdomain(g.length())
	switch at := g.IntN(len(text) + 1); g.IntN(12) {
	case 0:
		return ""
	case 1, 2:
		return text[:at] + pick(g, "_", "A", ".", "-", "é", "/", " ") + text[at:]
	}
	return text
}

// object returns one that the types' own markers admit.
func (g generator) object(kind string) object {
	number := func() int64 { return pick[int64](g, 0, 1, 9, 10, 11, 100, 101, 2147483647) }
	spec := object{"mode": pick(g, "fast", "fast", "Slow", "read_only"), "port": number(), "replicas": number()}
	pools, cells, tags := []any{}, object{}, []any{}
	for range 1 + g.IntN(2) {
		pools, tags = append(pools, object{"name": g.text(), "alias": pick(g, "", g.text())}), append(tags, g.text())
		cells[g.text()] = object{"zone": g.text()}
	}
	optional := object{
		"free": g.text(), "opt": g.text(), "role": g.text(), "team": g.text(), "shard": number() * pick[int64](g, 1, 1, 1, -1), "count": number(),
		"backup": object{"bucket": g.text()}, "pools": pools, "cells": cells, "tags": tags,
	}
	for _, key := range slices.Sorted(maps.Keys(optional)) {
		if g.IntN(4) > 0 {
			spec[key] = optional[key]
		}
	}
	return object{"apiVersion": "example.com/v1", "kind": kind, "metadata": object{"name": g.subdomain(g.length())}, "spec": spec}
}

// call is one call of a helper. The exported fields go to the program that makes it.
type call struct {
	Kind      string
	Object    object
	Arguments []any

	declaration names.Declaration
	admitted    bool
	// rendered is the name by the template's definition, before any fit.
	rendered string
}

// calls returns a few calls for a stored object, with random items and valid outside parts. Names that are not derived get none.
func (g generator) calls(c call, stored object) []call {
	var all []call
	for range 2 {
		c.Object = maps.Clone(stored)
		metadata := maps.Clone(stored["metadata"].(object))
		metadata["uid"] = "0b6b5e6e-7c0f-4c52-9d5b-3f0e8a1c2d4f"
		c.Object["metadata"], c.Object["status"] = metadata, object{"phase": pick(g, "Running", "Failed")}
		r := rendering{generator: g, root: c.Object, chosen: map[string]any{}, given: map[string]bool{}, derived: true}
		c.rendered = r.render(c.declaration.Template, true)
		if c.Arguments = r.arguments; r.derived {
			all = append(all, c)
		}
	}
	return all
}

// rendering works a name out from JSON, and with it the arguments that the manual promises.
type rendering struct {
	generator
	root      object
	chosen    map[string]any
	given     map[string]bool
	arguments []any
	derived   bool
}

// render also walks a fallback that is not taken, since its arguments must still be passed.
func (r *rendering) render(t template.Template, taken bool) string {
	var b strings.Builder
	for _, part := range t {
		switch p := part.(type) {
		case template.Literal:
			b.WriteString(p.Text)
		case template.Field:
			b.WriteString(r.field(p, taken))
		case template.Or:
			value, _ := r.lookup(p.Field.Path)
			set := value != nil && value != ""
			if fallback := r.render(p.Fallback, taken && !set); set {
				fmt.Fprint(&b, value)
			} else {
				b.WriteString(fallback)
			}
		case template.Ordinal:
			bound := int64(p.Count)
			if p.Path != nil {
				value, _ := r.lookup(p.Path)
				bound = value.(int64) + int64(p.Offset)
			}
			r.derived = r.derived && (bound > 0 || !taken)
			b.WriteString(r.argument(int64(p.From) + pick(r.generator, 0, bound-1, bound-1)))
		case template.OneOf:
			b.WriteString(r.argument(pick(r.generator, p.Words...)))
		case template.Generated:
			b.WriteString(r.argument(strings.Repeat(pick(r.generator, "7", p.Class()[1:2]), p.Length)))
		case template.Param:
			value := r.outside(p.Name, p.Like, p.Max)
			r.once(p.Name, value)
			b.WriteString(value)
		case template.Filtered:
			text := r.render(p.Inner, taken)
			for _, filter := range p.Filters {
				text = filter.Apply(text)
			}
			b.WriteString(text)
		}
	}
	return b.String()
}

func (r *rendering) field(f template.Field, taken bool) string {
	if template.Unconstrainable(f.Path) && f.Path[1].Name != "uid" && f.Path[1].Name != "phase" {
		r.root[f.Path[0].Name].(object)[f.Path[1].Name] = r.outside(f.Path.String(), f.Like, f.Max)
	}
	value, hasParents := r.lookup(f.Path)
	r.derived = r.derived && (hasParents || !taken)
	switch {
	case value != nil:
		return fmt.Sprint(value)
	case f.Path.Dotless() == "spec.shard", f.Path.Dotless() == "spec.count":
		return "0"
	}
	return ""
}

func (r *rendering) outside(key, like string, limit int) string {
	if r.chosen[key] == nil {
		limit = cmp.Or(limit, 253)
		n := pick(r.generator, limit, limit, 1, 1+r.IntN(limit))
		if r.chosen[key] = r.word(n); like == "Subdomain" {
			r.chosen[key] = r.subdomain(n)
		}
	}
	return r.chosen[key].(string)
}

// lookup follows a path, which has one list or map at most.
func (r *rendering) lookup(path schema.Path) (value any, hasParents bool) {
	value = r.root
	for i, step := range path {
		if step.Kind == schema.Property {
			parent, ok := value.(object)
			if !ok {
				return nil, false
			}
			value = parent[step.Name]
			continue
		}
		container := path[:i].String()
		switch items := value.(type) {
		case []any:
			if r.chosen[container] == nil {
				r.chosen[container] = r.IntN(len(items))
			}
			value = items[r.chosen[container].(int)]
		case object:
			if r.chosen[container] == nil {
				r.chosen[container] = pick(r.generator, slices.Sorted(maps.Keys(items))...)
			}
			if value = r.chosen[container]; step.Kind == schema.Each {
				value = items[value.(string)]
			}
		default:
			r.derived = false // A method with an item for an argument has nothing to be called with.
			return nil, false
		}
		r.once(path[:i+1].String(), value)
	}
	return value, true
}

func (r *rendering) once(key string, value any) {
	if !r.given[key] {
		r.given[key] = true
		r.argument(value)
	}
}

func (r *rendering) argument(value any) string {
	r.arguments = append(r.arguments, value)
	return fmt.Sprint(value)
}
