package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/scan"
	"github.com/namesake/namesake/internal/scan/derive"
)

func newScanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan PACKAGE...",
		Short: "Which names does this controller derive, and which markers are missing or out of date?",
		Long: "Scan reads a controller's Go code, and lists each name that it derives from a custom resource.\n" +
			"It reports the names that no marker or existing constraint covers, with the markers to add, and the markers that\n" +
			"the code contradicts. What it cannot follow is listed as unknown. The code is not compiled, and none of it runs.",
		Example: "  namesake scan ./...\n  namesake scan --write ./...\n  namesake scan --format github ./...",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name the controller's Go packages, such as ./... for all"))
			}
			return nil
		},
	}
	flags, solving := addCheckFlags(cmd), addSolveFlags(cmd)
	write := cmd.Flags().Bool("write", false, "insert the missing markers, less those that another implies")
	cobra.CheckErr(cmd.Flags().MarkHidden("name-schema"))
	tags := cmd.Flags().Lookup("load-build-tags")
	// The default of the other commands hides generated code, without which a controller does not compile.
	solving.tags, tags.DefValue = nil, "[]"

	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		run, err := flags.start(cmd)
		if err != nil {
			return err
		}
		options := scan.Options{
			Tags: solving.tags, Helpers: helpersOf(run.config), Excludes: run.finder.Excludes, Write: *write,
			Accepts: func(f finding.Finding) bool { return len(run.config.Filter([]finding.Finding{f}, nil)) == 0 },
		}
		if options.Solve, err = solving.options(run.config); err != nil {
			return err
		}
		result, err := scan.Packages(cmd.Context(), patterns, options)
		if bad, ok := errors.AsType[*derive.HelperError](err); ok {
			return fmt.Errorf("%s: %w", run.config.HelperPosition(bad.Index), err)
		} else if err != nil {
			return err
		}
		return printScan(run, result, *write)
	}
	return cmd
}

func printScan(run *checkRun, result *scan.Result, written bool) error {
	rep := report.Report{Checked: result.Checked, Noun: "kind", Findings: result.Findings, Rules: scan.Rules, Names: []report.Name{}}
	for _, n := range result.Names {
		name := report.Name{Kind: n.Kind.Name, Template: n.Template.String(), As: n.Target, File: n.Position.File, Line: n.Position.Line}
		if !slices.Contains(rep.Names, name) {
			rep.Names = append(rep.Names, name)
		}
	}
	if run.format != report.Text {
		return run.finish(rep, nil)
	}
	out := run.cmd.OutOrStdout()
	if err := result.WriteNames(out); err != nil {
		return err
	}
	verdict := run.finish(rep, nil)
	if err := result.WriteAdditions(out, written); err != nil {
		return err
	}
	return verdict
}

func helpersOf(cfg *config.Config) []derive.Helper {
	var helpers []derive.Helper
	for _, h := range cfg.Scan.Helpers {
		helper := derive.Helper{Func: h.Func, Sprintf: h.Sprintf, Shortens: h.Shortens}
		if h.Join != nil {
			helper.Separator = *h.Join
		}
		if h.Template != "" {
			helper.Template = template.MustParse(h.Template)
		}
		helpers = append(helpers, helper)
	}
	return helpers
}
