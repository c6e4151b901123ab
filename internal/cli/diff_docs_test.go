package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestDiffManual runs the console sessions of docs/diff.md in order, beside the files that it shows.
func TestDiffManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/diff.md")
	if err != nil {
		t.Fatal(err)
	}
	script, files := "[!exec:sh] skip\n", ""
	for i, block := range regexp.MustCompile("(?ms)^```(yaml|console)\n(.*?)^```").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "yaml" {
			name, _, _ := strings.Cut(strings.TrimPrefix(block[2], "# "), "\n")
			files += fmt.Sprintf("-- %s --\n%s", name, block[2])
			continue
		}
		var commands, output string
		for line := range strings.Lines(block[2]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				commands += command
			} else {
				output += line
			}
		}
		script += fmt.Sprintf("exec sh session%d.sh\ncmp stdout session%[1]d.txt\n", i)
		files += fmt.Sprintf("-- session%d.sh --\nexec 2>&1\n%strue\n-- session%[1]d.txt --\n%[3]s", i, commands, output)
	}
	if !strings.Contains(script, "cmp") {
		t.Fatal("the page has no session")
	}
	params := scriptParams(t)
	params.Files = []string{filepath.Join(t.TempDir(), "manual.txtar")}
	if err := os.WriteFile(params.Files[0], []byte(script+files), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}
