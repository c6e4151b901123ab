// Package cli is the namesake command: its subcommands, flags and exit codes.
//
// A subcommand reads its input, calls one package of checks and hands the findings to a checkRun, which applies
// the configuration, prints, and decides the exit code. The package makes no findings of its own.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/cli/interrupt"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/version"
)

// commands lists the subcommands, one to a line.
func commands() []*cobra.Command {
	return []*cobra.Command{
		newInitCommand(),
		newLintCommand(),
		newDiffCommand(),
		newValidateCommand(),
		newTestCommand(),
		newExplainCommand(),
		newPatchCommand(),
		newPolicyCommand(),
		newScanCommand(),
		newRulesCommand(),
	}
}

// The exit codes.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command with exitFindings. Any other error is printed, and ends it with exitFailure.
var errFindings = errors.New("there are findings")

// Main runs the command line of this process, and returns its exit code.
func Main() int {
	defer interrupt.Watch()()
	collectLessOften()
	root := &cobra.Command{
		Use:   "namesake",
		Short: "Check CRDs, changes to them and their objects, without a cluster",
		Long: "Namesake checks CustomResourceDefinitions, changes to them and their objects with the API server's own code.\n" +
			"It contacts no cluster.\n\n" +
			"Exit codes: 0, no errors. 1, errors (or warnings, with --strict). 2, it could not do the job.",
		Version:       version.Namesake(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate(strings.TrimRight(version.Text("namesake"), "\n") + "\n")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(commands()...)
	switch err := root.Execute(); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		for line := range strings.Lines(strings.TrimSpace(err.Error())) {
			if line = strings.TrimRight(line, "\n"); line != "" {
				fmt.Fprintln(os.Stderr, "namesake: "+report.Printable(line))
			}
		}
		return exitFailure
	}
}

// usageError adds the way to the command's help.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see %q)", err, cmd.CommandPath()+" --help")
}

// needPaths is the cobra.PositionalArgs of a command that takes PATH...
func needPaths(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError(cmd, errors.New(`name a file, a directory, or "-" for standard input`))
	}
	return nil
}

// completeWords offers fixed values for a flag.
func completeWords(cmd *cobra.Command, flag string, words ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

// completeManifests is the cobra.CompletionFunc of a PATH.
func completeManifests(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt
}
