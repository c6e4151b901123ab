package manifest

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

var blockSamples = []string{
	"---\nb: 1\na:\n- x\n- k: v\n  j:\n    - 'it''s'\n    - \"q\\n\"\n-\n  z: {}\n# comment\nc: # comment\nd: []\n",
	"a: |-\n  one\n\n    two <&>\n  \ttab\n\nb: |\n   x\n   \nc: >\n  folded\n  text\nd: |+\n  kept\n\ne: |2-\n    deep\n",
	"a: plain text\n  that goes on\n\n  and on\nb: 'quoted\n  too '\nc: x # comment\nd: http://a/b#c\n",
	"a: yes\nb: No\nc: 0x10\nd: 1e3\ne: 010\nf: -1\ng: .inf0\nh: .spec.x\ni: ~\nj: 2001-01-01\nk: 12345678901234567890\nl: é\n",
	"- a\n- b: [1, {c: d}]\n",
	"--- # only a comment\n",
}

// agree fails if blockToJSON gives a result that kubectl's converter does not, and reports whether it gives one.
func agree(t interface{ Fatalf(string, ...any) }, text []byte) bool {
	if mayHaveAliases(text) {
		return false
	}
	got, ok := blockToJSON(text)
	if !ok {
		return false
	}
	if want, err := yaml.YAMLToJSONStrict(text); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%.2000q\n got %.2000s\nwant %.2000s, %v", text, got, want, err)
	}
	return true
}

func TestBlockReaderTakesCommonLayouts(t *testing.T) {
	for _, sample := range blockSamples {
		if !agree(t, []byte(sample)) {
			t.Errorf("gave up on %q", sample)
		}
	}
}

// Random bytes rarely nest, so this builds documents from lines that nearly fit together.
func TestBlockReaderAgreesOnRandomLines(t *testing.T) {
	heads := []string{"a:", "b:", "c:", "d:", "e:", "f:", "-", "- a:", "- b:", "", "", "- -", "y:", "?", ":", "...", "%", "'k':"}
	tails := []string{"", "", "", " x", " x", " x y ", " |", " |-", " |+", " >", " |1", " 'q", " q'", " 'it''s'", ` "d`, ` d"`, " # c", "#c", " x # c", " x: y", " x:",
		" [", " ]", " {}", " 1", " 01", " no", " .5", " .a.b.c", " - x", " \t", "\tx", " x\t", "  ", " !!str", " &a", " ? x", " ''", " '", " ,"}
	taken, runs := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			var b strings.Builder
			for i := range rapid.IntRange(1, 5).Draw(t, "lines") {
				b.WriteString(strings.Repeat(" ", min(i*3, rapid.IntRange(0, 5).Draw(t, "indent"))))
				b.WriteString(rapid.SampledFrom(heads).Draw(t, "head") + rapid.SampledFrom(tails).Draw(t, "tail") + "\n")
			}
			if runs++; agree(t, []byte(b.String())) {
				taken++
			}
		}
	})
	if taken < runs/10 {
		t.Errorf("only %d of %d documents took the fast path", taken, runs)
	}
}

func TestBlockReaderAgreesOnCorpus(t *testing.T) {
	path := os.Getenv("NAMESAKE_BENCH_CRDS")
	if path == "" {
		t.Skip("NAMESAKE_BENCH_CRDS is not set")
	}
	files, err := Finder{}.Find(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		text, err := file.Text()
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range split(text) {
			if !agree(t, text[s.start:s.end]) {
				t.Logf("%s:%d takes the slow path", file.Name, s.line+1)
			}
		}
	}
}

func FuzzBlockReader(f *testing.F) {
	for _, sample := range blockSamples {
		f.Add([]byte(sample))
	}
	f.Fuzz(func(t *testing.T, text []byte) { agree(t, text) })
}
