package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/report"
)

// repositoryRoot returns the top of the git work tree around the working directory, or "".
func repositoryRoot() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// standInFile returns a file of the repository on which to show a finding that has none there, or "".
func standInFile(configPath, root string) string {
	root, err := filepath.Abs(root) // The working directory, if root is "".
	if err != nil {
		return ""
	}
	configPath, _ = filepath.Abs(configPath) // It fails only where the call above does.
	candidates := []string{configPath, filepath.Join(root, "README.md"), filepath.Join(root, "go.mod"), filepath.Join(root, "Makefile")}
	entries, _ := os.ReadDir(root) // Without them, the usual names are still worth a try.
	for _, entry := range entries {
		candidates = append(candidates, filepath.Join(root, entry.Name()))
	}
	i := slices.IndexFunc(candidates, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular() && strings.HasPrefix(path, root+string(filepath.Separator)) && filepath.Base(path) != ".git"
	})
	if i < 0 {
		return ""
	}
	return candidates[i]
}

// writeJobSummary adds the report to the summary page of a GitHub Actions job, which has room for more findings than
// the ten annotations of each severity that GitHub shows for a step.
func writeJobSummary(rep report.Report) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	err = report.Write(file, rep, report.Options{Format: report.Markdown})
	// A blank line parts this report from the next command's.
	_, blankErr := file.WriteString("\n")
	return errors.Join(err, blankErr, file.Close())
}
