package solve_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/schema"
)

// draw makes random schemas, declarations and objects.
type draw struct{ *rand.Rand }

func pick[T any](d draw, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d draw) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d draw) text(bounded bool) schema.Props {
	s := schema.Props{Type: "string"}
	if bounded || d.oneIn(3) {
		s.MaxLength = new(pick[int64](d, 20, 70, 400))
	}
	switch d.IntN(12) {
	case 0:
		s.Pattern = `^[a-zA-Z0-9.-]*$`
	case 1:
		s.MinLength = new(int64(1))
	case 2:
		s.Default = &apiextensionsv1.JSON{Raw: []byte(`"main"`)}
	}
	return s
}

func (d draw) object(properties map[string]schema.Props, required ...string) schema.Props {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if name != "backup" && name != "note" && !slices.Contains(required, name) && d.oneIn(3) {
			required = append(required, name)
		}
	}
	return schema.Props{Type: "object", Properties: properties, Required: required}
}

func (d draw) list(item schema.Props, bounded bool) schema.Props {
	s := schema.Props{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
	if bounded {
		s.MaxItems = new(int64(8))
	}
	if item.Type == "object" && d.oneIn(2) {
		s.XListType, s.XListMapKeys = new("map"), []string{"name"}
	}
	if d.oneIn(8) {
		s.MinItems = new(int64(1))
	}
	return s
}

func (d draw) schema() *schema.Props {
	bounded := !d.oneIn(4)
	count := schema.Props{Type: "integer", Format: "int32"}
	pool := d.object(map[string]schema.Props{
		"name": d.text(bounded), "zone": d.text(bounded), "replicas": count, "note": {Type: "string"},
		"disks": d.list(d.text(bounded), bounded),
	}, "name")
	cells := schema.Props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{
		Allows: true, Schema: new(d.object(map[string]schema.Props{"id": d.text(bounded)})),
	}}
	if bounded {
		cells.MaxProperties = new(int64(8))
	}
	root := &schema.Props{Type: "object", Properties: map[string]schema.Props{
		"spec": d.object(map[string]schema.Props{
			"a": d.text(bounded), "b-c": d.text(bounded), "replicas": count, "note": {Type: "string"},
			"backup": d.object(map[string]schema.Props{"enabled": {Type: "boolean"}, "namespace": d.text(bounded)}),
			"pools":  d.list(pool, bounded), "cells": cells,
		}),
		"status": {Type: "object", Properties: map[string]schema.Props{"phase": {Type: "string"}}},
	}}
	if d.oneIn(2) {
		root.Required = []string{"spec"}
	}
	return root
}

func (d draw) path() string {
	return pick(d, ".metadata.name", ".metadata.name", ".metadata.name", ".spec.a", ".spec.a", ".spec.b-c", ".spec.backup.namespace",
		".spec.pools[*].name", ".spec.pools[*].name", ".spec.pools[*].zone", ".spec.pools[*].disks[*]", ".spec.cells[key]", ".spec.cells[*].id")
}

// part draws one part. Under a cut the oracle could not list the values of an unseen part whose length varies.
func (d draw) part(underCut bool) string {
	switch n := d.IntN(22); {
	case n == 0:
		return pick(d, "{oneof r write}", "{hash 8}", "{digits 3}")
	case n == 1 && !underCut:
		return pick(d, "{ordinal 100}", "{param p max=6}", "{param p like=Subdomain max=9}", "{.spec.replicas}")
	case n <= 3 && !underCut:
		return pick(d, "{ordinal .spec.replicas}", "{ordinal .spec.pools[*].replicas}")
	case n <= 5:
		return fmt.Sprintf("{%s or %s}", pick(d, ".spec.a", ".spec.backup.namespace", ".spec.pools[*].zone"), pick(d, "main", "{.metadata.name}-x", "{.spec.pools[*].name}"))
	case n <= 8 && !underCut:
		return fmt.Sprintf("{%s | %s}", d.path(), pick(d, "lower", "replace _ -", "replace . - | lower", "replace -- -", "replace _ __", "trim -.", "cut 9", "cut 9 | trim -._"))
	}
	return "{" + d.path() + "}"
}

func (d draw) template(underCut bool) string {
	text := pick(d, "", "", "", "", "db-", "x", "example.com/")
	for i := range pick(d, 1, 1, 2, 2, 3) {
		if i > 0 {
			text += pick(d, "-", "-", "-", "-", "-on-", ".", "")
		}
		text += d.part(underCut)
	}
	return text + pick(d, "", "", "", "-svc", "0", ".local")
}

// declarations draws lines in the form of golden.txtar.
func (d draw) declarations() string {
	targets := slices.Sorted(maps.Keys(validators))
	var lines []string
	unique := d.oneIn(6)
	for range pick(d, 1, 1, 1, 2, 3) {
		as, text := pick(d, targets...), d.template(false)
		if d.oneIn(5) {
			as += ";" + pick(d, targets...)
		}
		switch {
		case unique:
			text = pick(d, "", "a", "{.metadata.name}-") + pick(d, "{"+d.path()+"}", "{"+d.path()+" | replace _ -}", "{.spec.pools[*].name}-{.spec.pools[*].disks[*]}", "a") + "  unique=all"
		case d.oneIn(10):
			text = "{(" + strings.TrimPrefix(d.template(true), "example.com/") + ") | cut 12 | trim -._}" + pick(d, "", "-{hash 2}")
		case !strings.Contains(as, "LabelKey"):
			text = strings.TrimPrefix(text, "example.com/")
		case strings.Contains(text, "{ordinal ."):
			// Where the "/" can come from a field, an ordinal counts at its longest.
			text = "example.com/" + strings.TrimPrefix(text, "example.com/")
		}
		if d.oneIn(5) {
			text += "  when=" + pick(d, slices.Sorted(maps.Keys(conditions))...)
		}
		if d.oneIn(8) {
			text += "  max=30"
		}
		lines = append(lines, as+"  "+text)
	}
	if d.oneIn(6) {
		lines[0] += "  nameSchema"
	}
	return strings.Join(lines, "\n")
}

func (d draw) word(mischief int) string {
	if d.IntN(mischief) > 0 {
		return pick(d, "a", "b", "aa", "db", "web", "a-b", "x1")
	}
	return pick(d, "", "1", "1a", "a.b", "a.", ".a", "-a", "a-", "A", "a_b", "_", "-", ".", "..", "a--b", "a/b", "a b", "é", "a\nb", "a.-b", "aaaaaaaa-b", "aaaaaaaaaaa.b", "aaaaaaaaaaaa_")
}

// value draws an instance of the schema. One word in mischief is likely to make a bad name.
func (d draw) value(s *schema.Props, mischief int) any {
	switch s.Type {
	case "string":
		return d.word(mischief)
	case "integer":
		return pick[int64](d, -1, 0, 1, 2, 10, 11, 100, 101)
	case "boolean":
		return d.oneIn(2)
	case "array":
		items := []any{}
		for range pick(d, 0, 1, 1, 1, 2, 2) {
			items = append(items, d.value(schema.Elements(s), mischief))
		}
		return items
	}
	fields := object{}
	for range pick(d, 0, 1, 1, 2) {
		if schema.MapValues(s) != nil {
			fields[d.word(mischief)] = d.value(schema.MapValues(s), mischief)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if slices.Contains(s.Required, name) || !d.oneIn(6) {
			fields[name] = d.value(new(s.Properties[name]), mischief)
		}
	}
	return fields
}

// resource draws an object, and most often stretches one of its strings until a name is just within its limit or just past it.
func (d draw) resource(crd *apiextensionsv1.CustomResourceDefinition, declarations []names.Declaration) object {
	obj := d.value(namestest.RootOf(crd), pick(d, 2, 5, 50)).(object)
	delete(obj, "status")
	obj["apiVersion"], obj["kind"] = "example.com/v1", crd.Spec.Names.Kind
	obj["metadata"] = object{"name": pick(d, "a", "db", "db", "my-db", "1a", "a.b", "12", "aaaaaaaa-b", "aaaaaaaaaaa.b")}

	declaration := pick(d, declarations...)
	longest := func(obj object) (n int) {
		for _, name := range declaredNames(declaration, obj) {
			n = max(n, len([]rune(name.text)))
		}
		return n
	}
	limit := min(limitOf(declaration), pick(d, 63, 317, 317))
	gap := limit - longest(obj) + pick(d, 0, 0, 1)
	for try := 0; try < 12 && gap > 0 && !d.oneIn(30); try++ {
		if longer := d.stretch(runtime.DeepCopyJSON(obj), gap/pick(d, 1, 1, 1, 2)).(object); longest(longer) > longest(obj) {
			return longer
		}
	}
	return obj
}

func (d draw) stretch(value any, by int) any {
	switch v := value.(type) {
	case string:
		_, size := utf8.DecodeRuneInString(v)
		return v[:size] + strings.Repeat("a", by) + v[size:]
	case []any:
		if len(v) > 0 {
			i := d.IntN(len(v))
			v[i] = d.stretch(v[i], by)
		}
	case object:
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(v)), func(k string) bool { return k == "apiVersion" || k == "kind" })
		if len(keys) == 0 {
			break
		}
		key := pick(d, keys...)
		child := v[key]
		if fields, ok := child.(object); ok && fields["id"] != nil && d.oneIn(2) {
			delete(v, key)
			v[d.stretch(key, by).(string)] = child
		} else {
			v[key] = d.stretch(child, by)
		}
	}
	return value
}
