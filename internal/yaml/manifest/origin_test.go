package manifest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const placed = `# first
---
a:
  b.c: 1
  b: {c: 2, "d[0]": 3}
  list:
  - x
  -   é: é
      k: v
  empty:
base: &base {inherited: 4}
merged:
  <<: *base
twice: 5
twice: 6
`

func TestPosition(t *testing.T) {
	doc := only(t, placed)
	for path, want := range map[string]string{
		"":                  "3:1",
		".a":                "3:1",
		"a.b.c":             "4:8",
		".a[b][c]":          "5:10",
		".a.b[d[0]]":        "5:21",
		".a.list[0]":        "7:5",
		".a.list[1].é":      "8:10",
		".a.list[1].absent": "8:7",
		".a.list[7]":        "6:3",
		".a.empty":          "10:3",
		".merged.inherited": "11:25",
		".twice":            "15:8",
	} {
		if got := doc.Position(path).String(); got != "f.yaml:"+want {
			t.Errorf("%q is at %s, want %s", path, got, want)
		}
	}
	if repeats := doc.RepeatedKeys(); len(repeats) != 1 || repeats[0].First.Line != 14 || repeats[0].Last.Line != 15 {
		t.Errorf("repeated keys: %+v", repeats)
	}
}

func TestPositionInLongDocument(t *testing.T) {
	var text strings.Builder
	for i := range 400 {
		fmt.Fprintf(&text, "k%d:\n  value\n", i)
	}
	doc := only(t, text.String())
	for i := range 400 {
		if got := doc.Position(fmt.Sprintf(".k%d", i)); got.Line != 2*i+2 || got.Column != 3 {
			t.Fatalf("k%d is at %s", i, got)
		}
	}
}

func TestReloader(t *testing.T) {
	docs, err := FromBytes("f", []byte("a: 1\n---\n"+widgetCRD)).Documents()
	if err != nil {
		t.Fatal(err)
	}
	again, err := docs[1].Reloader()()
	if err != nil || again.Digest() != docs[1].Digest() || again.Position(".kind").Line != 4 {
		t.Errorf("got %+v, %v", again, err)
	}
}

var plainKey = regexp.MustCompile(`^[a-m][a-m0-9]*$`)

// FuzzPosition checks that any path gives a place in the file, and that a plain key is found where it stands.
func FuzzPosition(f *testing.F) {
	f.Add(placed, ".a.list[1].k")
	f.Add(`{"a": 1} {"b": {"c": [2]}}`, "b.c[0]")
	f.Add("kind: List\nitems:\n- a: 1\n- {b: 2}\n", "[b]")
	f.Fuzz(func(t *testing.T, text, path string) {
		file := FromBytes("f", []byte(text))
		docs, _ := file.Documents()
		// YAML counts more kinds of line break than editors do, and has many ways to spell a key.
		plain := !strings.ContainsAny(text, "\r\u0085\u2028\u2029\uFEFF\uFFFD\\!&?")
		lines := strings.Split(text, "\n")
		for _, doc := range docs {
			doc.RepeatedKeys()
			if pos := doc.Position(path); pos.Line < 1 || plain && pos.Line > len(lines)+1 {
				t.Errorf("%q is at %s", path, pos)
			}
			for key := range members(doc.JSON) {
				pos := doc.KeyPosition(string(key))
				if !plain || !plainKey.Match(key) || pos.Column == 0 {
					continue
				}
				if there := string([]rune(lines[pos.Line-1])[pos.Column-1:]); !strings.HasPrefix(strings.TrimLeft(there, `"'`), string(key)) {
					t.Errorf("%s is at %s, where the text is %q", key, pos, there)
				}
			}
		}
	})
}
