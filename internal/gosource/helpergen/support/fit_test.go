package support

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/names/target"
)

func as(t *testing.T, names string) []namesakeTarget {
	t.Helper()
	var targets []namesakeTarget
	for name := range strings.SplitSeq(names, ";") {
		row, ok := target.Lookup(name, 30)
		if !ok {
			t.Fatalf("no target %s", name)
		}
		targets = append(targets, namesakeTarget{
			name: name, max: row.Max, empty: row.Empty, qualified: row.Syntax.Qualified,
			pattern: regexp.MustCompile(row.Syntax.Pattern), must: row.Syntax.Description,
		})
	}
	return targets
}

// Never change a line here: users' live objects have these names. The hashes are from sha256sum.
func TestFitHashIsFrozen(t *testing.T) {
	a := func(n int) string { return strings.Repeat("a", n) }
	for _, c := range []struct {
		as         string
		max        int
		name, want string
	}{
		{"Job", 0, "a.b", "a.b"},
		{"Job", 0, a(63), a(63)},
		{"Job", 0, a(64), a(52) + "-ffe054fe7a"},
		{"Job", 0, "apply-k3s-server-on-ip-172-31-8-4.us-east-2.compute.internal-with-v1.31.4-k3s1",
			"apply-k3s-server-on-ip-172-31-8-4-us-east-2-compute-3cebac97d8"},
		{"Job;StatefulSet", 0, "a.b", "a-b-2e7336dc8e"},
		{"StatefulSet", 0, a(53), a(41) + "-abe346a725"},
		{"Service", 0, "1st", "x1st-e01ddf6594"},
		{"Service", 0, "_My__Cache.", "my-cache-e7c5abccac"},
		{"Service", 0, "Größe\u212a", "gr-e-a0c7008a64"},
		{"Service", 0, "", "x-e3b0c44298"},
		{"Service", 12, "abcdefghijklm", "a-ff10304f1a"},
		{"LabelValue", 0, "", ""},
		{"LabelValue", 0, "My_Cache", "My_Cache"},
		{"PortName", 0, "http--metrics", "http-eb72c823e2"},
		{"PortName", 0, "8080", "x808-6c237681e7"},
		{"EnvVarName", 0, "1_A", "x1-a-77ac3499c4"},
		{"Role", 0, a(300), a(300)},
		{"Role", 0, "/" + a(300), a(242) + "-d7a2578fdb"},
		{"LabelKey", 0, "example.com/a b", "example.com/a-b-1e0f657048"},
		{"LabelKey", 0, a(64), a(52) + "-ffe054fe7a"},
		{"LabelKey", 0, "Example.com/a", "example-com-a-94b9fe5de2"},
		{"Finalizer", 0, "example.com/" + a(64), "example.com/" + a(52) + "-92016796af"},
	} {
		targets := as(t, c.as)
		if c.max > 0 {
			targets[0] = targets[0].upTo(c.max)
		}
		if got, err := new(namesakeName).fitHash(c.name, targets...); got != c.want || err != nil {
			t.Errorf("%q as %s:\n got %q, %v\nwant %q", c.name, c.as, got, err, c.want)
		}
	}
}

func FuzzFitHash(f *testing.F) {
	for _, seed := range []string{"", "-", "a/b/c", "a.-b", "\xff", strings.Repeat("a.", 200) + "/x", strings.Repeat("é", 70)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range target.Names() {
			row, _ := target.Lookup(name, 30)
			raw := text
			if name == "Finalizer" {
				raw = "example.com/" + text
			}
			got, err := new(namesakeName).fitHash(raw, as(t, name)...)
			if err != nil || !row.Accepts(got) || row.Accepts(raw) && got != raw {
				t.Errorf("%q as %s: got %q, %v", raw, name, got, err)
			}
		}
	})
}

func TestFitHashInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/go-helpers.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `([^`]*)` \\| (\\w+) \\| `([^`]*)` \\|$").FindAllStringSubmatch(string(manual), -1)
	if len(rows) < 5 {
		t.Fatalf("found only %d rows", len(rows))
	}
	for _, row := range rows {
		if got, err := new(namesakeName).fitHash(row[1], as(t, row[2])...); got != row[3] {
			t.Errorf("%s: got %q, %v", row[0], got, err)
		}
	}
}
