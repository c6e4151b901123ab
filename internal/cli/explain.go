package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/explain"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/report"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain PACKAGE...",
		Short: "Where does each limit come from?",
		Long: "Explain lists, for each kind in Go packages, the limits that its declared names put on its fields,\n" +
			"each with its arithmetic and its marker. It writes no files.",
		Example: "  namesake explain ./api/...\n  namesake explain --format json --kube-version 1.36 ./api/v1\n  namesake explain --format markdown ./api/... > docs/name-limits.md",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New(`name a Go package, such as "./api/..."`))
			}
			return nil
		},
	}
	flags, solving := addCheckFlags(cmd), addSolveFlags(cmd)
	cobra.CheckErr(cmd.Flags().MarkHidden("exclude"))
	cmd.Flags().Lookup("format").Usage = "print in this `FORMAT`: text, json, or markdown for a table of limits; github and sarif have the findings only"

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if flags.exclude != nil {
			return usageError(cmd, errors.New("--exclude is for files; name fewer packages instead"))
		}
		run, err := flags.start(cmd)
		if err != nil {
			return err
		}
		if run.format != report.JSON && !cmd.Flags().Changed("format") {
			// A default that is meant for CI would hide all that this command is for.
			run.format = report.Text
		}
		options, err := solving.options(run.config)
		if err != nil {
			return err
		}
		result, err := explain.Packages(goload.Options{Tags: solving.tags}, paths, options)
		if err != nil {
			return err
		}
		if finding.HasErrors(result.Findings) {
			// They stop the generator, whatever the configuration says.
			result.Findings = finding.Ordered(result.Findings)
			return printExplanation(run, result)
		}
		if len(result.Kinds) == 0 && !flags.allowEmpty {
			return errors.New(`nothing to explain: the packages declare no names ("namesake scan" proposes some; --allow-empty makes this a success)`)
		}
		result.Findings = run.config.Filter(result.Findings, nil)
		return printExplanation(run, result)
	}
	return cmd
}

func printExplanation(run *checkRun, result *explain.Result) error {
	out := run.cmd.OutOrStdout()
	switch run.format {
	case report.JSON:
		// The findings are part of this one object.
		whole := *result
		whole.Findings = append([]finding.Finding{}, result.Findings...)
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(whole); err != nil {
			return err
		}
		return run.outcome(result.Findings)
	case report.Markdown:
		if err := result.WriteMarkdown(out); err != nil {
			return err
		}
		// The table is meant to be copied into documentation, where a note to the author has no place.
		if !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Severity != finding.Note }) {
			return run.outcome(result.Findings)
		}
		if _, err := fmt.Fprintln(out); err != nil {
			return err
		}
	case report.Text:
		err := result.WriteText(out)
		if err == nil && len(result.Kinds) > 0 && len(result.Findings) > 0 {
			_, err = fmt.Fprintln(out)
		}
		if err != nil {
			return err
		}
	}
	return run.print(report.Report{Checked: result.Checked, Findings: result.Findings}, nil)
}
