package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	pageFile    = regexp.MustCompile("(?s)<!-- file: (\\S+) -->\n```\\w*\n(.*?)```\n")
	pageSession = regexp.MustCompile("(?s)```console\n.*?```\n")
)

// TestManual runs each console block among the files that the page shows. -update records the output.
func TestManual(t *testing.T) {
	for _, name := range []string{"../README.md", "test.md", "generator.md", "markers.md", "patch.md", "policies.md", "lint.md", "proofs.md", "validate.md", "input-output.md", "configuration.md", "scan.md"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, dir := filepath.Join("../../docs", name), t.TempDir()
			read := func(path string) string {
				data, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				return string(data)
			}
			write := func(path, text string) {
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
					t.Fatal(err)
				}
			}
			page := read(path)
			write(filepath.Join(dir, "go.mod"), read("../../go.mod"))
			write(filepath.Join(dir, "go.sum"), read("../../go.sum"))
			for _, file := range pageFile.FindAllStringSubmatch(page, -1) {
				write(filepath.Join(dir, file[1]), file[2])
			}
			if name == "../README.md" {
				dir = "../../examples"
			}
			if !pageSession.MatchString(page) {
				t.Fatal("the page has no example")
			}
			replayed := pageSession.ReplaceAllStringFunc(page, func(want string) string {
				got := replayConsole(t, dir, want)
				if got != want && !*update {
					t.Errorf("the page has\n%s\nbut it is\n%s", want, got)
				}
				return got
			})
			if *update {
				write(path, replayed)
			}
		})
	}
}

func replayConsole(t *testing.T, dir, block string) string {
	t.Helper()
	replayed := "```console\n"
	for line := range strings.Lines(block) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			command, head, _ := strings.Cut(strings.TrimSpace(command), " | head -")
			words := strings.Fields(command)
			cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
			cmd.Dir = dir
			out, err := cmd.CombinedOutput()
			if cmd.ProcessState == nil {
				t.Fatal(err)
			}
			lines := slices.Collect(strings.Lines(string(out)))
			if count, err := strconv.Atoi(head); err == nil {
				lines = lines[:min(count, len(lines))]
			}
			replayed += line + strings.Join(lines, "")
		}
	}
	return replayed + "```\n"
}
