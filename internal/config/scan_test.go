package config

import (
	"strings"
	"testing"
)

func TestScanHelpers(t *testing.T) {
	for helpers, want := range map[string]string{
		`[{func: a.B, join: ""}, {func: a.C, sprintf: true}]`: "",
		`[{join: "-"}]`: "needs a func",
		`[{func: a.B}]`: "exactly one of",
		`[{func: a.B, join: "-"}, {func: a.B, join: "."}]`: "described twice",
		`[{func: a.B, template: "{param"}]`:                `template "{param"`,
	} {
		_, err := Parse("f.yaml", []byte("version: 1\nscan:\n  helpers: "+helpers+"\n"))
		if want == "" && err != nil || want != "" && (err == nil || !strings.HasPrefix(err.Error(), "f.yaml:3:") || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", helpers, err, want)
		}
	}
}
