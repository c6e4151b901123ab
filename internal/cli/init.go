package cli

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/setup"
	"github.com/namesake/namesake/internal/version"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set Namesake up in this repository",
		Long: "Init looks at the repository in the working directory, and prints the changes that set Namesake up:\n" +
			"its configuration, Makefile targets and a CI workflow. It only adds, and never replaces a file or a line of yours.",
		Example: "  namesake init\n  namesake init --write",
		Args:    cobra.NoArgs,
	}
	write := cmd.Flags().Bool("write", false, "make the changes: all of them, or none")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		plan, err := setup.NewPlan(setup.Options{Version: versionToPin(), Passes: passesQuietly})
		if err != nil {
			return err
		}
		if *write {
			var files []atomicfile.File
			for _, change := range plan.Changes {
				files = append(files, atomicfile.File{Path: change.Path, Data: []byte(change.Content)})
			}
			if err := atomicfile.WriteAll(files); err != nil {
				return err
			}
		}
		for line := range strings.Lines(describePlan(plan, *write)) {
			// A recipe's tabs are part of what is shown.
			text := strings.TrimSpace(line)
			indent := line[:strings.Index(line, text)]
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), indent+report.Printable(text)); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

var publishedVersion = regexp.MustCompile(`^v\d[\w.-]*$`)

// versionToPin returns this program's version, unless it was built from a checkout that nobody else can install.
func versionToPin() string {
	if own := version.Namesake(); publishedVersion.MatchString(own) {
		return own
	}
	return "latest"
}

func passesQuietly(args ...string) bool {
	root := &cobra.Command{SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(newLintCommand(), newValidateCommand())
	root.SetArgs(append(args, "--format=json"))
	root.SetOut(io.Discard)
	root.SetErr(io.Discard)
	return root.Execute() == nil
}

// describePlan shows the content of the changes only before they are made.
func describePlan(plan *setup.Plan, written bool) string {
	paragraphs := []string{strings.Join(plan.Found, "\n")}
	var names []string
	for _, change := range plan.Changes {
		names = append(names, change.Path)
		if !written {
			paragraphs = append(paragraphs, describeChange(change))
		}
	}
	if written && names != nil {
		paragraphs = append(paragraphs, "Wrote "+finding.List(names)+".")
	}
	paragraphs = append(paragraphs, plan.Notes...)
	switch {
	case names == nil:
		paragraphs = append(paragraphs, "There is nothing to change.")
	case written:
		paragraphs = append(paragraphs, `Commit these files. "make namesake-check" runs what CI will.`)
	default:
		paragraphs = append(paragraphs, `Nothing was changed. "namesake init --write" makes these changes.`)
	}
	return strings.Join(paragraphs, "\n\n")
}

func describeChange(change setup.Change) string {
	indented := func(text string) string {
		return "\n    " + strings.ReplaceAll(strings.Trim(text, "\n"), "\n", "\n    ")
	}
	switch {
	case change.Path == setup.InstallScript:
		return "Create " + change.Path + ", which downloads a release and verifies its checksum."
	case change.Added == nil:
		return "Create " + change.Path + ":" + indented(change.Content)
	}
	var parts []string
	for _, addition := range change.Added {
		parts = append(parts, fmt.Sprintf("Add to %s, after line %d:%s", change.Path, addition.AfterLine, indented(addition.Text)))
	}
	return strings.Join(parts, "\n")
}
