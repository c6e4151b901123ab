package solve_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/schema"
)

// style says what a test wants its cases to hold. The zero value suits limits that go into a CRD.
type style struct {
	// enforce is the project's default.
	enforce names.Enforce
	// namespace lets templates read .metadata.namespace, and puts resources into one of namespaces.
	namespace bool
	// unbounded leaves the bounds off lists and strings in three cases of four, and not in one.
	unbounded bool
	// maxPools, if it is not 0, is the maxItems of spec.pools, which every template then reads.
	maxPools int64
}

var namespaces = []string{"default", "1st", "a-namespace-that-takes-forty-characters0"}

// draw makes random schemas, declarations and objects.
type draw struct {
	*rand.Rand
	style
}

func pick[T any](d draw, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d draw) oneIn(n int) bool { return d.IntN(n) == 0 }

// authoredRules leave most words valid, so that they test what the solver concludes from them.
var authoredRules = []string{"!self.contains('.')", "size(self) < 12 || self.startsWith('d')", "self != '' && !(self in ['A', '_'])"}

func (d draw) text(bounded bool) schema.Props {
	s := schema.Props{Type: "string", Nullable: d.oneIn(8)}
	if bounded || d.oneIn(3) {
		s.MaxLength = new(pick[int64](d, 20, 70, 400))
	}
	switch d.IntN(16) {
	case 0:
		s.Pattern = `^[a-zA-Z0-9.-]*$`
	case 1:
		s.MinLength = new(int64(1))
	case 2:
		s.Default = &apiextensionsv1.JSON{Raw: []byte(`"main"`)}
	case 3:
		s.AnyOf = []schema.Props{{Pattern: `^[a-z0-9-]+$`}, {MaxLength: new(int64(2))}}
	case 4:
		if bounded {
			s.XValidations = apiextensionsv1.ValidationRules{{Rule: pick(d, authoredRules...)}}
		}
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
	s := schema.Props{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}, Nullable: d.oneIn(10)}
	if bounded {
		s.MaxItems = new(int64(4))
	}
	item.Nullable = d.oneIn(4)
	if item.Type == "object" && d.oneIn(2) {
		key := item.Properties["name"]
		key.Nullable, item.Nullable = false, false
		s.XListType, s.XListMapKeys, item.Properties["name"] = new("map"), []string{"name"}, key
	}
	if d.oneIn(8) {
		s.MinItems = new(int64(1))
	}
	return s
}

func (d draw) schema() *schema.Props {
	bounded := d.maxPools > 0 || d.oneIn(4) == d.unbounded
	count, flag, note := schema.Props{Type: "integer", Format: "int32"}, schema.Props{Type: "boolean"}, schema.Props{Type: "string"}
	pools := d.list(d.object(map[string]schema.Props{
		"name": d.text(bounded), "zone": d.text(bounded), "replicas": count, "tls": flag, "note": note,
		"disks": d.list(d.text(bounded), bounded),
	}, "name"), bounded)
	if d.maxPools > 0 {
		pools.MaxItems = &d.maxPools
	}
	cell := d.object(map[string]schema.Props{"id": d.text(bounded)})
	cells := schema.Props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &cell}}
	if bounded {
		cells.MaxProperties = new(int64(4))
	}
	backup := d.object(map[string]schema.Props{"enabled": flag, "namespace": d.text(bounded), "disks": d.list(d.text(bounded), bounded)})
	cell.Nullable, backup.Nullable = d.oneIn(4), d.oneIn(4)
	root := &schema.Props{Type: "object", Properties: map[string]schema.Props{
		"spec": d.object(map[string]schema.Props{
			"a": d.text(bounded), "b-c": d.text(bounded), "replicas": count, "note": note,
			"token": {Type: "string", Format: "password", MaxLength: new(int64(400))}, "port": {XIntOrString: true},
			"backup": backup, "pools": pools, "cells": cells,
		}),
		"status": {Type: "object", Properties: map[string]schema.Props{"phase": {Type: "string"}}},
	}}
	if d.oneIn(2) {
		root.Required = []string{"spec"}
	}
	return root
}

// withAnotherDefault returns the schema of a storage version, which gives one more field a default.
func (d draw) withAnotherDefault(root *schema.Props) *schema.Props {
	spec := schema.Properties("spec")
	type choice struct {
		path  schema.Path
		value string
	}
	c := pick(d, choice{spec.Field("a"), `"dd"`}, choice{spec.Field("replicas"), `11`}, choice{spec.Field("backup").Field("enabled"), `true`},
		choice{spec.Field("pools").Each().Field("zone"), `"dd"`}, choice{spec.Field("note"), `"none"`})
	return schema.Edited(root, c.path, func(s *schema.Props) { s.Default = &apiextensionsv1.JSON{Raw: []byte(c.value)} })
}

func (d draw) path() string {
	if d.namespace && d.oneIn(5) {
		return ".metadata.namespace"
	}
	return pick(d, ".metadata.name", ".metadata.name", ".metadata.name", ".spec.a", ".spec.a", ".spec.b-c", ".spec.backup.namespace", ".spec.backup.disks[*]",
		".spec.pools[*].name", ".spec.pools[*].name", ".spec.pools[*].zone", ".spec.pools[*].disks[*]", ".spec.cells[key]", ".spec.cells[*].id")
}

func (d draw) part(underCut bool) string {
	switch n := d.IntN(23); {
	case n == 0:
		return pick(d, "{oneof r write}", "{hash 8}", "{digits 3}")
	case n == 1:
		return pick(d, "{ordinal 100}", "{ordinal 10 from=1}", "{param p max=6}", "{param p like=Subdomain max=9}", "{.spec.replicas}")
	case n <= 4:
		return "{ordinal " + pick(d, ".spec.replicas", ".spec.pools[*].replicas") + pick(d, "", "", "+1", "+2", " - 1") + pick(d, "", "", " from=1") + "}"
	case n <= 6:
		return fmt.Sprintf("{%s or %s}", pick(d, ".spec.a", ".spec.backup.namespace", ".spec.pools[*].zone"), pick(d, "main", "{.metadata.name}-x", "{.spec.pools[*].name}"))
	case n <= 9 && !underCut:
		return fmt.Sprintf("{%s | %s}", d.path(), pick(d, "lower", "replace _ -", "replace . - | lower", "replace -- -", "replace _ __", "trim -.", "cut 9", "cut 9 | trim -._"))
	}
	return "{" + d.path() + "}"
}

func (d draw) template(underCut bool) string {
	text := ""
	for i := range pick(d, 1, 1, 2, 2, 3) {
		if i > 0 {
			text += pick(d, "-", "-", "-", "-", "-on-", ".", "")
		}
		text += d.part(underCut)
	}
	if d.maxPools > 0 {
		text = pick(d, "{.metadata.name}", "{.spec.a}", d.part(underCut)) + "-{.spec.pools[*].name}"
	}
	return pick(d, "", "", "", "db-", "x") + text + pick(d, "", "", "", "-svc", "0", ".local")
}

// drawnDeclarations is some declarations in the form that namestest.Declare reads, with what the oracle needs to know of them.
type drawnDeclarations struct {
	lines      string
	conditions map[string]predicate
	// inexact says that the manual allows a stricter rule than the names need, or that the oracle cannot list all the names.
	inexact bool
}

func (d draw) declarations() drawnDeclarations {
	drawn := drawnDeclarations{conditions: map[string]predicate{}}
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
			text = pick(d, "", "a", "{.metadata.name}-") + pick(d, "{"+d.path()+"}", "{"+d.path()+" | replace _ -}",
				"{.spec.pools[*].name}-{.spec.pools[*].disks[*]}", "{.spec.pools[*].name}-{ordinal .spec.pools[*].replicas from=1}", "a") + "  unique=all"
		case d.oneIn(10):
			text = "{(" + d.template(true) + ") | cut 12 | trim -._}" + pick(d, "", "-{hash 2}")
			drawn.inexact = drawn.inexact || strings.Contains(text, "{ordinal") || strings.Contains(text, "{param")
		}
		// It takes many seconds to find that a key is too intricate, which it is if the "/" can come from several fields.
		if strings.Contains(as, "LabelKey") && (d.oneIn(2) || strings.Count(text, "{.") > 1) {
			text = "example.com/" + text
		}
		// Where the "/" can come from a field, an ordinal counts at its longest.
		slashFromField := strings.Contains(as, "LabelKey") && !strings.HasPrefix(text, "example.com/")
		drawn.inexact = drawn.inexact || slashFromField && strings.Contains(text, "{ordinal .")
		if readsBackup := strings.Contains(text, ".spec.backup"); d.oneIn(3) || readsBackup && d.oneIn(2) {
			when := d.predicate(2, false)
			if readsBackup && d.oneIn(2) {
				// The condition and the template then share an optional parent.
				when = orZero[bool](field("self.spec.backup.enabled", "spec", "backup", "enabled"))
			}
			text, drawn.conditions[when.text] = text+"  when="+when.text, when
		}
		if d.oneIn(8) {
			text += "  max=30"
		}
		lines = append(lines, as+"  "+text)
	}
	if d.oneIn(6) {
		lines[0] += "  nameSchema"
	}
	drawn.lines = strings.Join(lines, "\n")
	return drawn
}
