package solve_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/target"
)

var update = flag.Bool("update", false, "rewrite docs/targets.md")

// TestManualListsTheTargets keeps the tables of docs/targets.md equal to the table in the code.
func TestManualListsTheTargets(t *testing.T) {
	var b strings.Builder
	b.WriteString("| Target | Length | Characters | Note |\n|---|---|---|---|\n")
	for _, name := range target.Names() {
		row, _ := target.Lookup(name, kube.Baseline)
		length, note := "any", []string{}
		if row.Max > 0 {
			length = fmt.Sprint(row.Max)
		}
		if row.Why != "" {
			note = append(note, regexp.MustCompile(`<name>.*>`).ReplaceAllString("I"+row.Why[1:], "`$0`")+".")
		}
		if row.Empty {
			note = append(note, "May be empty.")
		}
		for minor := 31; minor < 100; minor++ {
			if later, _ := target.Lookup(name, kube.Version(minor)); later.Syntax != row.Syntax {
				note = append(note, fmt.Sprintf("%s from `kubeVersion=1.%d` on.", later.Syntax.Name, minor))
				break
			}
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", name, length, row.Syntax.Name, strings.Join(note, " "))
	}
	b.WriteString("\n| Characters | Meaning |\n|---|---|\n")
	for _, syntax := range target.Syntaxes {
		fmt.Fprintf(&b, "| %s | %s |\n", syntax.Name, syntax.Description)
	}

	const file = "../../../docs/targets.md"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`(?s)<!-- generated -->\n.*<!-- end -->`).ReplaceAllLiteralString(string(page), "<!-- generated -->\n"+b.String()+"<!-- end -->")
	if *update {
		err = os.WriteFile(file, []byte(want), 0o644)
	} else if want != string(page) || !strings.Contains(want, b.String()) {
		t.Error(`docs/targets.md is stale: run "make generate"`)
	}
	if err != nil {
		t.Fatal(err)
	}
}
