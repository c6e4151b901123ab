package solve_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/schema"
)

func (d draw) word(mischief int) string {
	if d.IntN(mischief) > 0 {
		return pick(d, "a", "b", "aa", "db", "web", "a-b", "x1")
	}
	return pick(d, "", "1", "1a", "a.b", "a.", ".a", "-a", "a-", "A", "a_b", "_", "-", ".", "..", "a--b", "a/b", "a b", "é", "a\nb", "a.-b", "aaaaaaaa-b", "aaaaaaaaaaa.b", "aaaaaaaaaaaa_")
}

// value draws an instance of the schema. One word in mischief is likely to make a bad name.
func (d draw) value(s *schema.Props, mischief int) any {
	switch {
	case s.Nullable && d.oneIn(5):
		return nil
	case s.Type == "string", s.XIntOrString && d.oneIn(2):
		return d.word(mischief)
	case s.Type == "integer", s.XIntOrString:
		return pick[int64](d, -2, -1, 0, 1, 2, 9, 10, 11, 100, 101)
	case s.Type == "boolean":
		return d.oneIn(2)
	case s.Type == "array":
		items := []any{}
		for range pick(d, 0, 1, 1, 1, 1, 2, 2, 4) {
			items = append(items, d.value(schema.Elements(s), mischief))
		}
		return items
	}
	fields := object{}
	if values := schema.MapValues(s); values != nil {
		for range pick(d, 0, 1, 1, 1, 2, 4) {
			fields[d.word(mischief)] = d.value(values, mischief)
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
func (c drawnCase) resource() object {
	d := c.draw
	obj := d.value(schema.OfVersion(&c.before.Spec.Versions[0]), pick(d, 2, 5, 50)).(object)
	delete(obj, "status")
	obj["apiVersion"], obj["kind"] = "example.com/v1", c.before.Spec.Names.Kind
	metadata := object{"name": pick(d, "a", "db", "db", "my-db", "1a", "a.b", "12", "aaaaaaaa-b", "aaaaaaaaaaa.b")}
	if d.namespace {
		metadata["namespace"] = pick(d, namespaces...)
	}
	obj["metadata"] = metadata

	declaration := pick(d, c.oracle.declarations...)
	longest := func(obj object) (n int) {
		for _, name := range c.namesOf(declaration, obj) {
			n = max(n, len([]rune(name.text)))
		}
		return n
	}
	before := longest(obj)
	gap := min(limitOf(declaration), pick(d, 63, 317, 317)) - before + pick(d, 0, 0, 1)
	for try := 0; try < 12 && before > 0 && gap > 0 && !d.oneIn(30); try++ {
		longer := d.stretch(runtime.DeepCopyJSON(obj), gap/pick(d, 1, 1, 1, 2)).(object)
		if longest(longer) > before && longer["metadata"].(object)["namespace"] == metadata["namespace"] {
			return longer
		}
	}
	return obj
}

func stretched(text string, by int) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size] + strings.Repeat("a", by) + text[size:]
}

func (d draw) stretch(value any, by int) any {
	switch v := value.(type) {
	case string:
		return stretched(v, by)
	case []any:
		if len(v) > 0 {
			i := d.IntN(len(v))
			v[i] = d.stretch(v[i], by)
		}
	case object:
		keys := slices.DeleteFunc(slices.Sorted(maps.Keys(v)), func(k string) bool {
			return slices.Contains([]string{"apiVersion", "kind", "note", "token", "port", "tls"}, k)
		})
		if len(keys) == 0 {
			break
		}
		key := pick(d, keys...)
		child := v[key]
		if fields, ok := child.(object); ok && fields["id"] != nil && d.oneIn(2) {
			delete(v, key)
			v[stretched(key, by)] = child
		} else {
			v[key] = d.stretch(child, by)
		}
	}
	return value
}

// filled returns a copy of the resource in which spec.pools has count items, or false if it has none to copy.
// Their names differ only in digits in the middle, so all of them are good or all are bad.
func filled(obj object, count int64) (object, bool) {
	obj = runtime.DeepCopyJSON(obj)
	first, _ := at(obj, "spec", "pools", 0).(object)
	name, _ := first["name"].(string)
	if name == "" {
		return nil, false
	}
	_, size := utf8.DecodeRuneInString(name)
	pools := make([]any, count)
	for i := range pools {
		pool := maps.Clone(first)
		pool["name"], pools[i] = name[:size]+strconv.Itoa(1000+i)+name[size:], pool
	}
	obj["spec"].(object)["pools"] = pools
	return obj, true
}
