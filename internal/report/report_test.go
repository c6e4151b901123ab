package report

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/namesake/namesake/internal/finding"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

const hostile = "100% `x` <b>@team</b> [a](b) {0} #1 \x1b[2J\n::error::injected"

// sample has every part that a finding can have, and text that means something in each format.
var sample = Report{
	Checked: 2, Noun: "CRD", Skipped: []Skipped{{"built-in", 3, "built-in"}},
	Rules: []finding.Rule{{ID: "quiet", Severity: finding.Note, Summary: "Not found.", Doc: "One.\n\nTwo."}, {ID: "first", Severity: finding.Error, Summary: "Found.", Doc: "Doc."}},
	Findings: []finding.Finding{
		{
			Rule: "first", Severity: finding.Error, Message: "it breaks", Help: "Do this:\n  key: value\nThen that.", Fingerprint: "f1",
			Position: finding.Position{File: "dir/a b,c.yaml", Line: 2, Column: 8}, CRD: "as.example.com", Version: "v1", Path: ".spec.é",
			Related: []finding.Place{{Message: "the other side", Position: finding.Position{File: "b.yaml", Line: 1}}, {CRD: "bs.example.com", Path: ".x"}},
			Verdict: finding.Breaking, StoredObjects: finding.Stranded, Witness: map[string]any{"spec": map[string]any{"text": "```"}}, OldWitness: map[string]any{"spec": 1},
		},
		{Rule: "second", Severity: finding.Warning, Message: hostile, Fingerprint: "f2", Position: finding.Position{File: "<stdin>", Line: 9, Column: 1}},
		{Rule: "third", Severity: finding.Note, Message: "nowhere", Fingerprint: "f3", Steps: []finding.Step{
			{Object: map[string]any{"spec": 1}, Stored: true},
			{Object: map[string]any{"spec": 2}, Subresource: "status", Message: hostile},
		}},
	},
	Names:    []Name{{Kind: "Cache", Template: "{.metadata.name}-x", As: "Service", File: "a.go", Line: 3, Confidence: "certain"}},
	Failures: []string{"c.yaml: unreadable"},
}

func printed(t *testing.T, r Report, opts Options) string {
	t.Helper()
	opts.Source = func(file string) ([]byte, error) {
		if file != "dir/a b,c.yaml" {
			return nil, errors.New("gone")
		}
		return []byte("spec:\r\n  été: 'it''s' # why\r\n"), nil
	}
	var out bytes.Buffer
	if err := Write(&out, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	for _, format := range Formats {
		golden, got := "testdata/sample."+format, printed(t, sample, Options{Format: Format(format), ToolVersion: "v1.0.0", StandIn: "README.md"})
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(golden); err != nil || got != string(want) {
			t.Errorf("%s differs (%v):\n%s", golden, err, got)
		}
		if strings.Contains(got, "\x1b") || strings.Contains(got, "\n::error::injected") {
			t.Errorf("%s passes on a user's control characters", format)
		}
	}
}

// officialSchema returns the OASIS schema of SARIF 2.1.0, of which go-sarif has a copy as an unexported constant.
func officialSchema(t *testing.T) gojsonschema.JSONLoader {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return gojsonschema.NewBytesLoader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')])
}

func TestSARIFMeetsItsSchema(t *testing.T) {
	schema, full := officialSchema(t), printed(t, sample, Options{Format: SARIF})
	for text, valid := range map[string]bool{
		full: true,
		printed(t, Report{}, Options{Format: SARIF}):                 true,
		strings.Replace(full, `"startLine": 2`, `"startLine": 0`, 1): false,
	} {
		result, err := gojsonschema.Validate(schema, gojsonschema.NewStringLoader(text))
		if err != nil {
			t.Fatal(err)
		}
		if result.Valid() != valid {
			t.Errorf("valid is %t: %v", result.Valid(), result.Errors())
		}
	}
}

func TestEmptyJSONHasItsArrays(t *testing.T) {
	for want, r := range map[string]Report{`{"checked":0,"findings":[]}`: {}, `{"checked":0,"findings":[],"names":[]}`: {Names: []Name{}}} {
		if got := strings.Join(strings.Fields(printed(t, r, Options{Format: JSON})), ""); got != want {
			t.Errorf("got %s", got)
		}
	}
}

func TestPathsAreFromTheRoot(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	for format, want := range map[Format]string{GitHub: "file=report/dir/a b%2Cc.yaml,", SARIF: `"report/dir/a%20b,c.yaml"`} {
		if got := printed(t, sample, Options{Format: format, Root: root}); !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestColor(t *testing.T) {
	if got := printed(t, sample, Options{Color: true}); !strings.Contains(got, "\x1b[1;33mwarning:\x1b[0m") {
		t.Errorf("got %q", got)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	notes := slices.Repeat([]finding.Finding{{Rule: "r", Severity: finding.Note, Message: strings.Repeat("x", 1000)}}, 100)
	got := printed(t, Report{Findings: append(notes, sample.Findings[0])}, Options{Format: Markdown})
	if len(got) > 65536 || !strings.Contains(got, "it breaks") || !strings.Contains(got, "more findings not shown") {
		t.Errorf("%d bytes, ending %q", len(got), got[len(got)-100:])
	}
}

func TestExcerpt(t *testing.T) {
	long := strings.Repeat(`"a":1,`, 100)
	for _, c := range []struct {
		line   string
		column int
		want   string
	}{
		{"key: some text # why", 1, "key"},
		{"key: some text # why", 6, "some text"},
		{"rule: self.all(x, x > 0)", 7, "self.all(x, x > 0)"},
		{"{a: [b, c], d: e}", 6, "b"},
		{"{a: [b, c], d: e}", 16, "e"},
		{`a: "x\"y" # z`, 4, `"x\"y"`},
		{"\t// +namesake:as=Label", 5, "+namesake:as=Label"},
		{long + `"key":"value",` + long, len(long) + 7, `"value"`},
		{"short", 40, ""},
	} {
		shown, offset, width := excerpt([]rune(c.line), c.column)
		if got := string([]rune(shown)[offset : offset+width]); got != c.want || len(shown) > 2*maxShown {
			t.Errorf("%.30q at %d: underlines %q of %q", c.line, c.column, got, shown)
		}
	}
}
