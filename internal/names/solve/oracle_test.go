package solve_test

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// The oracle builds names the plain way, one by one, and asks Kubernetes' own validators. It shares nothing with the solver.

type object = map[string]any

// validators has a function for each target that the property tests draw, and the target's effective length.
var validators = map[string]struct {
	check func(string) []string
	max   int
}{
	"Secret":       {validation.IsDNS1123Subdomain, 253},
	"Deployment":   {validation.IsDNS1123Subdomain, 242},
	"Job":          {validation.IsDNS1123Subdomain, 63},
	"CronJob":      {validation.IsDNS1123Subdomain, 52},
	"StatefulSet":  {validation.IsDNS1123Label, 52},
	"VolumeName":   {validation.IsDNS1123Label, 63},
	"Service":      {validation.IsDNS1035Label, 63},
	"LabelValue":   {validation.IsValidLabelValue, 63},
	"LabelKey":     {validation.IsQualifiedName, 317},
	"Hostname":     {orEmpty(validation.IsDNS1123Label), 63},
	"PortName":     {orEmpty(validation.IsValidPortName), 15},
	"ConfigMapKey": {validation.IsConfigMapKey, 253},
	"EnvVarName":   {validation.IsEnvVarName, math.MaxInt32},
	"Role": {func(s string) []string {
		if s == "" {
			return []string{"is empty"}
		}
		return content.IsPathSegmentName(s)
	}, math.MaxInt32},
}

func orEmpty(check func(string) []string) func(string) []string {
	return func(s string) []string {
		if s == "" {
			return nil
		}
		return check(s)
	}
}

func limitOf(d names.Declaration) int {
	limit := math.MaxInt32
	for _, as := range d.As {
		limit = min(limit, validators[as].max)
	}
	if d.Max > 0 {
		limit = min(limit, d.Max)
	}
	return limit
}

func suits(d names.Declaration, name string) bool {
	return len([]rune(name)) <= limitOf(d) && !slices.ContainsFunc(d.As, func(as string) bool { return len(validators[as].check(name)) > 0 })
}

// binding has the chosen index or key of each list or map, by its path.
type binding map[string]string

// derived is one name, for one choice of items and unseen parts.
type derived struct {
	text  string
	items binding
}

// lookup returns the values of a path that agree with the binding. A value is nil where the field is absent.
// orphan is set where one of its parents is absent, or has no items.
func lookup(value any, path schema.Path, at int, items binding, visit func(value any, items binding, orphan bool)) {
	if at == len(path) {
		visit(value, items, false)
		return
	}
	if value == nil {
		visit(nil, items, true)
		return
	}
	if path[at].Kind == schema.Property {
		lookup(value.(object)[path[at].Name], path, at+1, items, visit)
		return
	}
	children, isMap := value.(object)
	if !isMap {
		children = object{}
		for i, item := range value.([]any) {
			children[strconv.Itoa(i)] = item
		}
	}
	if len(children) == 0 {
		visit(nil, items, true)
	}
	for key, child := range children {
		if bound, ok := items[path[:at].String()]; ok && bound != key {
			continue
		}
		chosen := maps.Clone(items)
		if chosen[path[:at].String()] = key; path[at].Kind == schema.Key {
			child = key
		}
		lookup(child, path, at+1, chosen, visit)
	}
}

func textAt(value any, path schema.Path) string {
	if text, ok := value.(string); ok || !strings.HasSuffix(path.String(), "replicas") {
		return text
	}
	n, _ := value.(int64)
	return strconv.FormatInt(n, 10)
}

func namesOf(t template.Template, obj object, items binding) []derived {
	names := []derived{{items: items}}
	for _, part := range t {
		var longer []derived
		for _, prefix := range names {
			for _, next := range partsOf(part, obj, prefix.items) {
				longer = append(longer, derived{prefix.text + next.text, next.items})
			}
		}
		names = longer
	}
	return names
}

func partsOf(part template.Part, obj object, items binding) (parts []derived) {
	add := func(texts ...string) {
		for _, text := range texts {
			parts = append(parts, derived{text, items})
		}
	}
	switch p := part.(type) {
	case template.Literal:
		add(p.Text)
	case template.OneOf:
		add(p.Words...)
	case template.Generated:
		if add(strings.Repeat("0", p.Length)); p.Source != template.Digits {
			add(strings.Repeat("a", p.Length))
		}
	case template.Param:
		add("a", "0", "0-0", "a--a", strings.Repeat("a", p.Max))
		if p.Like == "Subdomain" {
			add("a.a")
		}
	case template.Field:
		lookup(obj, p.Path, 0, items, func(value any, items binding, orphan bool) {
			if !orphan {
				parts = append(parts, derived{textAt(value, p.Path), items})
			}
		})
	case template.Or:
		lookup(obj, p.Field.Path, 0, items, func(value any, items binding, _ bool) {
			if value == nil || value == "" {
				parts = append(parts, namesOf(p.Fallback, obj, items)...)
			} else {
				parts = append(parts, derived{textAt(value, p.Field.Path), items})
			}
		})
	case template.Ordinal:
		if p.Path == nil {
			add("0", strconv.Itoa(p.Count-1))
			break
		}
		lookup(obj, p.Path, 0, items, func(value any, items binding, _ bool) {
			if bound, _ := value.(int64); bound > 0 {
				parts = append(parts, derived{"0", items}, derived{strconv.FormatInt(bound-1, 10), items})
			}
		})
	case template.Filtered:
		parts = namesOf(p.Inner, obj, items)
		for i := range parts {
			for _, f := range p.Filters {
				parts[i].text = f.Apply(parts[i].text)
			}
		}
	}
	return parts
}

// conditions are the values of "when" that the property tests draw.
var conditions = map[string]func(spec object) bool{
	"has(self.spec.backup)": func(spec object) bool { return spec["backup"] != nil },
	"self.spec.backup.enabled": func(spec object) bool {
		backup, _ := spec["backup"].(object)
		return backup["enabled"] == true
	},
	"self.spec.replicas < 11": func(spec object) bool {
		replicas, _ := spec["replicas"].(int64)
		return replicas < 11
	},
}

func declaredNames(d names.Declaration, obj object) []derived {
	if spec, _ := obj["spec"].(object); d.When != "" && !conditions[d.When](spec) {
		return nil
	}
	return namesOf(d.Template, obj, binding{})
}

// offence returns a name that is invalid or not unique, in an object that has its defaults.
func offence(declarations []names.Declaration, obj object) (string, bool) {
	type owner struct {
		declaration int
		items       binding
	}
	owners := map[string]owner{}
	for i, d := range declarations {
		for _, name := range declaredNames(d, obj) {
			first, taken := owners[name.text]
			if !suits(d, name.text) || d.Unique != "" && taken && (first.declaration != i || !maps.Equal(first.items, name.items)) {
				return name.text, true
			}
			if d.Unique != "" {
				owners[name.text] = owner{i, name.items}
			}
		}
	}
	return "", false
}
