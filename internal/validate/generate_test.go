package validate_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// generator makes values that mostly fit a schema.
type generator struct {
	*rand.Rand
	// slips is the number of values out of which one is wrong on purpose.
	slips int
}

var (
	words   = []string{"a", "b", "web", "a.example.com", "/", "/a.b", "Service", "10s", "http", "A-b", "50%", "example.com/x"}
	formats = map[string]string{"date-time": "2020-01-01T00:00:00Z", "ipv4": "10.0.0.1"}
	wrong   = []any{nil, "", "Not a valid value, and rather a long one", -1, 1.5, 1 << 40, true, []any{}, []any{nil}, map[string]any{"odd": 1}}
)

func (g generator) value(s apiextensionsv1.JSONSchemaProps) any {
	switch {
	case g.IntN(g.slips) == 0:
		return wrong[g.IntN(len(wrong))]
	case len(s.Enum) > 0:
		return json.RawMessage(s.Enum[g.IntN(len(s.Enum))].Raw)
	case s.XEmbeddedResource:
		return map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": g.value(apiextensionsv1.JSONSchemaProps{Type: "string"})}}
	case s.Type == "object":
		return g.object(s)
	case s.Type == "array":
		items := []any{}
		for range max(g.IntN(3), int(*orZero(s.MinItems))) {
			items = append(items, g.value(*s.Items.Schema))
		}
		return items
	case s.Type == "boolean":
		return g.IntN(2) == 0
	case s.Type == "integer", s.Type == "number", s.XIntOrString && g.IntN(2) == 0:
		return int(*orZero(s.Minimum)) + g.IntN(3)
	case formats[s.Format] != "":
		return formats[s.Format]
	}
	pattern, word := regexp.MustCompile(s.Pattern), ""
	for _, i := range g.Perm(len(words)) {
		if word = words[i]; pattern.MatchString(word) {
			break
		}
	}
	return word
}

func orZero[T int64 | float64](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

func (g generator) object(s apiextensionsv1.JSONSchemaProps) map[string]any {
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if slices.Contains(s.Required, name) || g.IntN(len(s.Properties)+2) < 3 {
			object[name] = g.value(s.Properties[name])
		}
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		object[words[g.IntN(3)]] = g.value(*s.AdditionalProperties.Schema)
	}
	return object
}

// changed returns a copy of value in which one part is generated anew.
func (g generator) changed(value any, s apiextensionsv1.JSONSchemaProps) any {
	switch v := value.(type) {
	case map[string]any:
		if names := slices.Sorted(maps.Keys(s.Properties)); len(names) > 0 {
			name, out := names[g.IntN(len(names))], maps.Clone(v)
			out[name] = g.changed(v[name], s.Properties[name])
			return out
		}
	case []any:
		if len(v) > 0 && s.Items != nil && g.IntN(4) > 0 {
			i, out := g.IntN(len(v)), slices.Clone(v)
			out[i] = g.changed(v[i], *s.Items.Schema)
			return out
		}
	}
	return g.value(s)
}
