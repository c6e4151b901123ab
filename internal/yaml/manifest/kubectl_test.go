package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"
	kjson "sigs.k8s.io/json"
)

// readAsKubectl decodes a file with the calls that kubectl's resource builder makes.
func readAsKubectl(text string) ([]string, error) {
	decoder := utilyaml.NewYAMLOrJSONDecoder(transform.NewReader(strings.NewReader(text), unicode.BOMOverride(unicode.UTF8.NewDecoder())), 4096)
	var objects []string
	for {
		var document runtime.RawExtension
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Raw) == 0 {
			continue
		}
		data, err := normalized(document.Raw)
		if err != nil {
			return nil, err
		}
		for _, doc := range (Document{JSON: data}).flatten(nil) {
			objects = append(objects, string(doc.JSON))
		}
	}
}

func normalized(data []byte) ([]byte, error) {
	var value any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// compareWithKubectl reports whether the text held any object. The reader may refuse what kubectl reads only
// where kubectl would lose or alter a part of it in silence, or past a limit.
func compareWithKubectl(t interface{ Fatalf(string, ...any) }, text string) bool {
	docs, err := FromBytes("f", []byte(text)).Documents()
	for _, deliberate := range []error{errSkippedText, errBareList, errExpansion, errAliasCycle, errTooDeep} {
		if errors.Is(err, deliberate) {
			return false
		}
	}
	if err != nil && !utf8.ValidString(text) {
		return false
	}
	var got []string
	for _, doc := range docs {
		data, _ := normalized(doc.JSON)
		got = append(got, string(data))
	}
	want, wantErr := readAsKubectl(text)
	if (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got, want) {
		t.Fatalf("%q\n got %q, %v\nwant %q, %v", text, got, err, want, wantErr)
	}
	return err == nil && len(got) > 0
}

func FuzzReadsAsKubectl(f *testing.F) {
	for _, text := range slices.Concat(blockSamples, []string{
		"a: 1\n---# comment\nb: 1\n", "---#\na: 1\n", "a: 1\n---b: 1\n", "a: 1\n--- !!map\nb: 1\n", "a: 1\n----\n", "--- {a: 1}\n",
		"a: 1\n---\n---\n---\t\r\nb: 1\n---", "a: |\n  x\n---\u00a0\nb: 1\n",
		"a: |\n  x", "a: |+\n  x\n\n---\nb: >\n  y", "a: |\r\n  x\r\n  y\r",
		"\uFEFFa: 1\n---\n\uFEFFb: 1\n", "\uFEFF\uFEFFa: 1\n", "a: 1\n\uFEFF---\nb: 1\n", "\uFEFF{\"a\": 1}\n\uFEFF{\"b\": 1}\n",
		`{"a": 1} {"b": 1} {"c": `, `{"a": 1}{"b": 1}` + "\n---\nc: 1\n", `{"a": 1}` + "\n---\nc: 1\n", `{"a": 1}` + "\nb: 1\n", `{"a": 1}` + "\n#",
		`{"a": 1} {"b": `, `{"a": 1} 2 null [3] {"b": 1.0}`, "{a: 1}\n---\n{b: 1}\n", strings.Repeat(" ", jsonLookahead) + `{"a": 1}`,
		"kind: List\nitems:\n- a: 1\n# comment\n-\n  b: |+\n   x\n\n- 3\nmetadata: {}\n", "kind: List\nitems:\n  - a: \"x\n  - y\"\n  - b: 1\n",
		"kind: List\nitems:\n- &a {b: 1}\n- *a\n", "kind: List\nitems:\n- a: 1\nitems:\n- b: 1\n", "kind: AList\r\nitems:\r\n- a: 1\r\n- kind: List\r\n  items: [{}]",
		`{"items": [{"a": 1}, 2, {"b": [1.0]}], "kind": "List"}`, `{"kind": "List", "items": {"a": 1}}`,
	}) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { compareWithKubectl(t, text) })
}

// Random bytes rarely make a stream, so this joins pieces of real ones.
func TestJoinedPiecesReadAsKubectl(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a: 1\n", "b: |\n  x", "c: 2", "\n", "\r\n", "\r", " ", "---\n", "---", "# c", "#", "...\n", "\uFEFF", `{"a": 1}`, `{"b":`, "{c: 1}", "%YAML 1.1\n",
		"kind: List\nitems:\n", "- a: 1\n", "- b: '\n", "  - c: |+\n    '\n", "  d: 1\n", `{"kind": "List", "items": [{"a": 1}`, "]}",
	})
	read, runs := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			runs++
			if compareWithKubectl(t, strings.Join(rapid.SliceOfN(pieces, 1, 7).Draw(t, "pieces"), "")) {
				read++
			}
		}
	})
	if read < runs/10 {
		t.Errorf("only %d of %d texts held an object", read, runs)
	}
}

func TestItemsOfAListAreLocatedAlone(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\nkind: List\nitems:\n  - a: 1\n\n  - b:\n      c: 2\n    b: {c: 3}\n": "f:9:12",
		"{\"kind\": \"List\",\n \"items\": [{\"é\": 1}, {\"b\": 1, \"b\": {\"c\": 3}}]}": "f:2:42",
	} {
		docs, err := FromBytes("f", []byte(text)).Documents()
		if err != nil {
			t.Fatal(err)
		}
		last := docs[len(docs)-1]
		start, end := last.Range()
		if last.source.list == nil || !bytes.Contains([]byte(text[start:end]), []byte("List")) {
			t.Errorf("the item is not cut out of %q", text[start:end])
		}
		if got := last.Position(".b.c").String(); got != want || len(last.RepeatedKeys()) != 1 {
			t.Errorf("b.c is at %s, want %s; repeated keys: %v", got, want, last.RepeatedKeys())
		}
	}
}
