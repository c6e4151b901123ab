package yamltext

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	sigsyaml "sigs.k8s.io/yaml"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestRewriteKeepsTheRest(t *testing.T) {
	for name, c := range map[string]struct{ text, want, result string }{
		"comments and quotes": {
			"# head\n---\nb: 'x' # stays\n\n# about a\na:\n    max: 255 # why\n    type:   string\n# foot\n",
			`{b: x, a: {max: 63, type: string, pattern: "^a$"}}`,
			"# head\n---\nb: 'x' # stays\n\n# about a\na:\n    max: 63 # why\n    pattern: ^a$\n    type:   string\n# foot\n",
		},
		"unsorted keys get new ones last": {
			"type: string\ndefault: a\n",
			`{type: string, default: a, max: 1}`,
			"type: string\ndefault: a\nmax: 1\n",
		},
		"a block scalar that looks like a comment": {
			"a:\n  d: |\n    text\n    # more text\n  # about z\n  z: 1\n",
			`{a: {d: "text\n# more text\n", m: 1, z: 1}}`,
			"a:\n  d: |\n    text\n    # more text\n  m: 1\n  # about z\n  z: 1\n",
		},
		"an indented list": {
			"rules:\n   - rule: old\n   # mine\n   - rule: mine\nz: 1\n",
			`{rules: [{rule: mine}, {rule: new, message: m}], z: 1}`,
			"rules:\n   # mine\n   - rule: mine\n   - message: m\n     rule: new\nz: 1\n",
		},
		"CRLF":                                {"a: 1\r\nc: 1\r\n", `{a: 1, b: "x\ny", c: 1}`, "a: 1\r\nb: |-\r\n  x\r\n  y\r\nc: 1\r\n"},
		"no final break":                      {"a:\n  b: 1", `{a: {b: 1, c: 1}, d: 1}`, "a:\n  b: 1\n  c: 1\nd: 1"},
		"no final break, last member removed": {"a:\n  b: 1\n  c: 1\nd: 1", `{a: {b: 1}, e: 1}`, "a:\n  b: 1\ne: 1"},
		"no final break after a block scalar": {"a: |\n  x", `{a: "x\n", b: 1}`, "a: |\n  x\nb: 1"},
		"comments under an empty key":         {"a: # why\n  # b: c\nz: 1\n", `{a: {k: 1}, z: 1}`, "a: # why\n  # b: c\n  k: 1\nz: 1\n"},
		"comments in a removed member":        {"d: |\n  x\na: # why\n  # b: c\n  k: |\n    # text\nz: 1\n", `{d: "x\n", z: 1}`, "d: |\n  x\n# why\n# b: c\nz: 1\n"},
		"comments under a replaced scalar":    {"a: 1 # why\n  # more\nb: x\n  # too\n", `{a: 2, b: "x\ny"}`, "a: 2 # why\n  # more\n# too\nb: |-\n  x\n  y\n"},
		"an end marker":                       {"a: 1\n...\n", `{a: 1, b: 1}`, "a: 1\nb: 1\n...\n"},
		"a YAML 1.1 key":                      {"a: 1\ny: 1\n", `{a: 2, y: 1}`, "a: 2\ny: 1\n"},
		"flow":                                {"é: {type: string, max: 9, x: 'a}'} # c\n", `{é: {type: string, x: "a}", maxLength: 1}}`, "é: {type: string, x: 'a}', maxLength: 1} # c\n"},
		"an empty map":                        {"a: {}\nb: 1\n", `{a: {x: 1}, b: 1}`, "a:\n  x: 1\nb: 1\n"},
		"compact JSON":                        {`{"a":{"b":1},"c":[1]}`, `{a: {b: 1, d: "<"}, c: [1, 2]}`, `{"a":{"b":1,"d":"<"},"c":[1,2]}`},
		"JSON escapes":                        {`{"a\/": "\ud83d\ude00", "b": 1.0}`, `{a/: "😀", b: 1, c: 2}`, `{"a\/": "\ud83d\ude00", "b": 1.0, "c": 2}`},
		"indented JSON":                       {"{\n\t\"a\": 1,\n\t\"b\": 2\n}\n", `{b: 2, c: [1]}`, "{\n\t\"b\": 2,\n\t\"c\": [\n\t\t1\n\t]\n}\n"},
		"a suitable alias":                    {"a: &s\n  k: 1\nb: *s\n", `{a: {k: 1, m: 1}, b: {k: 1, m: 1}}`, "a: &s\n  k: 1\n  m: 1\nb: *s\n"},
		"a changed anchor":                    {"a: &s\n  k: 1\nb: *s\n", `{a: {k: 1, m: 1}, b: {k: 1}}`, "a: &s\n  k: 1\n  m: 1\nb:\n  k: 1\n"},
		"a changed alias":                     {"a: &s {k: 1}\nb: *s\nc: *s\n", `{a: {k: 1}, b: {k: 2}, c: {k: 1}}`, "a: &s {k: 1}\nb:\n  k: 2\nc: *s\n"},
		"a lost anchor":                       {"a: &s 9\nb: [*s]\n", `{a: 1, b: [9]}`, "a: 1\nb: [9]\n"},
		"a merge": {
			"a: &s\n  k: 1\nb:\n  <<: *s\n  d: 1\nc:\n  <<: *s\n  d: 1\n",
			`{a: {k: 1}, b: {k: 1, d: 1, m: 1}, c: {k: 2, d: 1}}`,
			"a: &s\n  k: 1\nb:\n  <<: *s\n  d: 1\n  m: 1\nc:\n  d: 1\n  k: 2\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			want, err := Read([]byte(c.want))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Rewrite([]byte(c.text), want); err != nil || string(got) != c.result {
				t.Errorf("got %q, %v\nwant %q", got, err, c.result)
			}
		})
	}
}

func TestRewriteNamesBareReturns(t *testing.T) {
	_, err := Rewrite([]byte("a:\r  b: 1\rc: 1\r"), map[string]any{"a": map[string]any{"b": "x", "d": "y"}, "c": json.Number("1")})
	if err == nil || !strings.Contains(err.Error(), "CR alone") {
		t.Errorf("the error is %v", err)
	}
}

var (
	keys  = rapid.SampledFrom([]string{"a", "b", "B", "x-k", "x_k", "k10", "k9", "on", "a/b", "a.b", "type"})
	words = rapid.SampledFrom([]string{
		"word", "a rather long run of words that makes the encoder fold its line", " ", "\n", "\n\n", "# no comment", ": ", "- ", "'", `"`, "é", "true", "1e3", "}", "\t", "<",
	})
	numbers = rapid.SampledFrom([]json.Number{"0", "-7", "1.5", "9223372036854776000", "1e+21"})
)

func drawValue(t *rapid.T, depth int) any {
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case kind == 0:
		return numbers.Draw(t, "number")
	case kind == 1 || depth == 0:
		return strings.Join(rapid.SliceOfN(words, 0, 5).Draw(t, "words"), "")
	case kind == 2:
		list := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			list = append(list, drawValue(t, depth-1))
		}
		return list
	}
	return drawObject(t, depth-1)
}

func drawObject(t *rapid.T, depth int) map[string]any {
	object := map[string]any{}
	for _, key := range rapid.SliceOfN(keys, 0, 4).Draw(t, "keys") {
		object[key] = drawValue(t, depth)
	}
	return object
}

func mutate(t *rapid.T, value any) any {
	if rapid.IntRange(0, 9).Draw(t, "replace") == 9 {
		return drawValue(t, 1)
	}
	keep := func() bool { return rapid.IntRange(0, 5).Draw(t, "drop") < 5 }
	switch value := value.(type) {
	case map[string]any:
		out := drawObject(t, 1)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if keep() {
				out[key] = mutate(t, value[key])
			}
		}
		return out
	case []any:
		out := []any{}
		for _, item := range append(slices.Clone(value), drawValue(t, 1)) {
			if keep() {
				out = append(out, mutate(t, item))
			}
		}
		return out
	}
	return value
}

func drawChange(t *rapid.T) (before, after map[string]any) {
	spec := drawObject(t, 3)
	return map[string]any{"kind": "K", "spec": spec}, map[string]any{"kind": "K", "spec": mutate(t, spec)}
}

func TestRewriteOfMarshalledTextIsMarshalledText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawChange(t)
		text, err := Marshal(before)
		if err != nil {
			t.Fatal(err)
		}
		want, err := sigsyaml.Marshal(after)
		if err != nil {
			t.Fatal(err)
		}
		if direct, err := Marshal(after); err != nil || string(direct) != string(want) {
			t.Fatalf("Marshal gives %q, %v\nwant %q", direct, err, want)
		}
		if got, err := Rewrite(text, after); err != nil || string(got) != string(want) {
			t.Fatalf("%q\nbecomes %q, %v\nwant %q", text, got, err, want)
		}
	})
}

func TestRewriteOfJSONIsJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawChange(t)
		text := compact(before)
		if rapid.Bool().Draw(t, "indented") {
			text, _ = json.MarshalIndent(before, "", "    ")
		}
		got, err := Rewrite(text, after)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if read, err := Decode(got); err != nil || string(compact(read)) != string(compact(after)) {
			t.Fatalf("%s\nbecomes %s, %v", text, got, err)
		}
	})
}
