package report

import (
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/finding"
)

func TestCasesThatShareANameStayApart(t *testing.T) {
	object := map[string]any{"kind": "K", "metadata": map[string]any{"name": "a"}}
	got := TestFile([]Case{
		{Title: "First", Steps: []finding.Step{{Object: object, Accepted: true}, {Object: object}}},
		{Title: "No steps"},
		{Steps: []finding.Step{{Object: object, Message: "too long\nand more"}, {Object: object, Accepted: true}}},
		{Steps: []finding.Step{{Object: object, Stored: true}, {Object: object, Accepted: true, Subresource: "status"}}},
	})
	want := "# First\n@---\n# want:\n@---\n# create\n# want: too long\n@---\n@---\n# stored\n@---\n# via: status\n@"
	if want = strings.ReplaceAll(want, "@", "kind: K\nmetadata:\n  name: a\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyATestFileHasLongValuesWhole(t *testing.T) {
	long := strings.Repeat("x", 2*maxShownRunes)
	r := Report{Findings: []finding.Finding{{Steps: []finding.Step{{Object: map[string]any{"a": long}}}}}}
	for format, want := range map[Format]bool{Test: true, Text: false, Markdown: false} {
		if got := printed(t, r, Options{Format: format}); strings.Contains(got, long) != want {
			t.Errorf("%s prints\n%s", format, got)
		}
	}
}
