package cli

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestReleased holds this build to what each release wrote and printed, which is in testdata/released/COMMIT.
// Those files are a record, so -update does not touch them.
func TestReleased(t *testing.T) {
	releases, err := filepath.Glob("testdata/released/*")
	if err != nil || len(releases) == 0 {
		t.Fatalf("no releases: %v", err)
	}
	for _, dir := range releases {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			params := scriptParams(t)
			params.Dir, params.Cmds["accepts"], params.Cmds["offers"] = dir, stillAccepts, stillOffers
			testscript.Run(t, params)
		})
	}
}

// stillAccepts is "accepts RULE PROGRAM ARG...". The command must report the rule, with the JSON fields that
// fields.txt lists, and must no longer report it under accepted.yaml, which has the fingerprints of the release.
func stillAccepts(ts *testscript.TestScript, _ bool, args []string) {
	rule, program := args[0], args[1]
	findingsOfRule := func(more ...string) (report map[string]any, found []any) {
		_ = ts.Exec(program, slices.Concat(args[2:], []string{"--format", "json"}, more)...) // The exit code depends on the other findings.
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
		if ts.ReadFile("stderr") != "" {
			ts.Fatalf("the command could not do its job")
		}
		found = slices.DeleteFunc(report["findings"].([]any), func(f any) bool { return f.(map[string]any)["rule"] != rule })
		report["findings"] = found
		return report, found
	}
	report, found := findingsOfRule()
	if len(found) == 0 {
		ts.Fatalf("%s is no longer reported", rule)
	}
	fields := map[string]bool{}
	collectFields(report, "", fields)
	for field := range strings.FieldsSeq(ts.ReadFile("fields.txt")) {
		if !fields[field] {
			ts.Fatalf("the JSON no longer has %s", field)
		}
	}
	if _, found := findingsOfRule("--config", "accepted.yaml"); len(found) > 0 {
		ts.Fatalf("the stored fingerprints no longer match")
	}
}

func collectFields(value any, path string, fields map[string]bool) {
	fields[path] = true
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			collectFields(item, path+"[*]", fields)
		}
	case map[string]any:
		for name, member := range value {
			collectFields(member, path+"."+name, fields)
		}
	}
}

// stillOffers is "offers WORD... -- PROGRAM ARG...". The command must print each of the words.
func stillOffers(ts *testscript.TestScript, _ bool, args []string) {
	end := slices.Index(args, "--")
	ts.Check(ts.Exec(args[end+1], args[end+2:]...))
	printed := strings.Fields(ts.ReadFile("stdout"))
	for _, word := range args[:end] {
		if !slices.Contains(printed, word) {
			ts.Fatalf("%s is gone", word)
		}
	}
}
