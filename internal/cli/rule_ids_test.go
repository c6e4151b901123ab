package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/cli/catalog"
)

// TestRuleIDs holds the list that package config checks settings against to the catalogue.
func TestRuleIDs(t *testing.T) {
	const list = "../config/rule_ids.txt"
	var lines []string
	for _, rule := range catalog.All() {
		lines = append(lines, rule.ID+"\n")
	}
	slices.Sort(lines)
	want := strings.Join(lines, "")
	if *update {
		if err := os.WriteFile(list, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(list); err != nil || string(got) != want {
		t.Errorf("%s is stale: run this test with -update", list)
	}
}
