package solve_test

import (
	"fmt"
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

// The oracle builds names the plain way, one by one, and asks Kubernetes' own validators. It takes a parsed template from the product, and nothing else.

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
	// These two are the kinds of targetKinds.
	"Pooler.example.com": {func(s string) []string {
		return slices.Concat(validation.IsDNS1123Subdomain(s), validation.IsDNS1035Label(s+"-rw"))
	}, 60},
	"Fleet.example.com": {func(s string) []string {
		return slices.Concat(validation.IsDNS1123Subdomain(s), validation.IsDNS1035Label(s+"-eu-rw"))
	}, 57},
	"Role": {func(s string) []string {
		if s == "" {
			return []string{"is empty"}
		}
		return content.IsPathSegmentName(s)
	}, math.MaxInt32},
}

// targetKinds has the declarations of the other kinds of each run.
var targetKinds = map[string]string{"Pooler": "Service  {.metadata.name}-rw", "Fleet": "Pooler.example.com  {.metadata.name}-eu"}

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
	if key, isBound := items[path[:at].String()]; isBound {
		children = object{key: children[key]}
	}
	for key, child := range children {
		if child == nil && at+1 < len(path) && path[at+1].Kind == schema.Property {
			child = object{} // Go decodes a null item as an empty struct.
		}
		chosen := maps.Clone(items)
		chosen[path[:at].String()] = key
		if path[at].Kind == schema.Key {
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

// expansion is the template.Visitor that lists the texts of a part, for the items that earlier parts have chosen.
type expansion struct {
	obj   object
	items binding
}

func (e expansion) template(t template.Template) []derived {
	all := []derived{{items: e.items}}
	for _, part := range t {
		var longer []derived
		for _, prefix := range all {
			for _, next := range template.Visit(part, expansion{e.obj, prefix.items}) {
				longer = append(longer, derived{prefix.text + next.text, next.items})
			}
		}
		all = longer
	}
	return all
}

func (e expansion) texts(texts ...string) (parts []derived) {
	for _, text := range texts {
		parts = append(parts, derived{text, e.items})
	}
	return parts
}

func (e expansion) Literal(p template.Literal) []derived { return e.texts(p.Text) }

func (e expansion) OneOf(p template.OneOf) []derived { return e.texts(p.Words...) }

func (e expansion) Generated(p template.Generated) []derived {
	if p.Source == template.Digits {
		return e.texts(strings.Repeat("0", p.Length))
	}
	return e.texts(strings.Repeat("0", p.Length), strings.Repeat("a", p.Length))
}

func (e expansion) Param(p template.Param) []derived {
	parts := e.texts("a", "0", "0-0", "a--a", strings.Repeat("a", p.Max))
	if p.Like == "Subdomain" {
		parts = append(parts, e.texts("a.a")...)
	}
	return parts
}

func (e expansion) Field(p template.Field) (parts []derived) {
	lookup(e.obj, p.Path, 0, e.items, func(value any, items binding, orphan bool) {
		if !orphan {
			parts = append(parts, derived{textAt(value, p.Path), items})
		}
	})
	return parts
}

func (e expansion) Or(p template.Or) (parts []derived) {
	lookup(e.obj, p.Field.Path, 0, e.items, func(value any, items binding, _ bool) {
		if value == nil || value == "" {
			parts = append(parts, expansion{e.obj, items}.template(p.Fallback)...)
		} else {
			parts = append(parts, derived{textAt(value, p.Field.Path), items})
		}
	})
	return parts
}

// Ordinal lists the first two numbers and the last.
func (e expansion) Ordinal(p template.Ordinal) (parts []derived) {
	count := func(n int, items binding) {
		for i := range n {
			if i < 2 || i == n-1 {
				parts = append(parts, derived{strconv.Itoa(p.From + i), items})
			}
		}
	}
	if p.Path == nil {
		count(p.Count, e.items)
		return parts
	}
	lookup(e.obj, p.Path, 0, e.items, func(value any, items binding, orphan bool) {
		if bound, _ := value.(int64); !orphan {
			count(int(bound)+p.Offset, items)
		}
	})
	return parts
}

func (e expansion) Filtered(p template.Filtered) []derived {
	parts := e.template(p.Inner)
	for i := range parts {
		for _, f := range p.Filters {
			parts[i].text = filtered(parts[i].text, f)
		}
	}
	return parts
}

func filtered(text string, f template.Filter) string {
	switch f.Kind {
	case template.Lower:
		return strings.ToLower(text) // No drawn word has a capital outside ASCII.
	case template.Replace:
		return strings.Join(strings.Split(text, f.Old), f.New)
	case template.Cut:
		return fmt.Sprintf("%.*s", f.Length, text)
	}
	return strings.TrimRight(strings.TrimLeft(text, f.Chars), f.Chars)
}

// oracle knows the names of one case.
type oracle struct {
	declarations []names.Declaration
	// conditions has the meaning of each "when", by its text.
	conditions map[string]predicate
}

// namesOf lists the names that a declaration derives from an object.
func (o oracle) namesOf(d names.Declaration, obj object) []derived {
	all := expansion{obj, binding{}}.template(d.Template)
	when, isConditional := o.conditions[d.When]
	if !isConditional {
		return all
	}
	for _, item := range when.items {
		var forEachItem []derived
		for _, name := range all {
			lookup(obj, item, 0, name.items, func(_ any, items binding, orphan bool) {
				if !orphan {
					forEachItem = append(forEachItem, derived{name.text, items})
				}
			})
		}
		all = forEachItem
	}
	return slices.DeleteFunc(all, func(name derived) bool { return !when.eval(situation{obj: obj, items: name.items}) })
}

// offence returns a name that is invalid or not unique, in an object that has its defaults.
func (o oracle) offence(obj object) (string, bool) {
	type owner struct {
		declaration int
		items       binding
	}
	owners := map[string]owner{}
	for i, d := range o.declarations {
		for _, name := range o.namesOf(d, obj) {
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
