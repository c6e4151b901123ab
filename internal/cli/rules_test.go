package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/cli/catalog"
)

// TestRules runs the example of every rule, and compares the rules pages with what the catalogue would write.
// After -update has changed an example, run it once more for the pages: the catalogue embeds the examples.
func TestRules(t *testing.T) {
	scripts := t.TempDir()
	for _, rule := range catalog.All() {
		example, err := txtar.ParseFile(examplePath(rule.ID))
		if err != nil {
			t.Errorf("rule %s needs an example: %v", rule.ID, err)
			continue
		}
		script := &txtar.Archive{Comment: []byte("example " + rule.ID + " " + strings.TrimSpace(string(example.Comment)) + "\n"), Files: example.Files}
		if err := os.WriteFile(filepath.Join(scripts, rule.ID+".txtar"), txtar.Format(script), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if examples, _ := filepath.Glob(examplePath("*")); len(examples) > len(catalog.All()) {
		t.Errorf("%d examples for %d rules: is a package of rules missing from the catalogue?", len(examples), len(catalog.All()))
	}
	params := scriptParams(t)
	params.Dir, params.Cmds["example"] = scripts, runExample
	testscript.Run(t, params)

	for name, want := range catalog.Pages() {
		page := filepath.Join("../../docs", name)
		if *update {
			if err := atomicfile.Write(page, []byte(want)); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(page); err != nil || string(got) != want {
			t.Errorf("%s is stale: run this test with -update", page)
		}
	}
}

func examplePath(id string) string { return "catalog/examples/" + id + ".txtar" }

// runExample is "example RULE PROGRAM ARG...".
func runExample(ts *testscript.TestScript, _ bool, args []string) {
	id := args[0]
	if _, err := os.Stat(ts.MkAbs("go.mod")); err != nil {
		// Go source in an example may import what this module does.
		for _, name := range []string{"go.mod", "go.sum"} {
			ts.Check(os.WriteFile(ts.MkAbs(name), []byte(ts.ReadFile(filepath.Join(ts.Getenv("REPO"), name))), 0o600))
		}
	}
	_ = ts.Exec(args[1], args[2:]...) // The exit code depends on the rule's severity.
	output := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	if !strings.Contains(output, "["+id+"]") {
		ts.Fatalf("the example does not show its rule")
	}
	example, err := txtar.ParseFile(examplePath(id))
	ts.Check(err)
	isOutput := func(f txtar.File) bool { return f.Name == catalog.OutputFile }
	if *update {
		example.Files = append(slices.DeleteFunc(example.Files, isOutput), txtar.File{Name: catalog.OutputFile, Data: []byte(output)})
		ts.Check(os.WriteFile(examplePath(id), txtar.Format(example), 0o600))
	} else if i := slices.IndexFunc(example.Files, isOutput); i < 0 || string(example.Files[i].Data) != output {
		ts.Fatalf("the example's output is stale: run this test with -update")
	}
}
