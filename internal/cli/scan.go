package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/scan"
	"github.com/namesake/namesake/internal/scan/models"
)

type scanFlags struct {
	write, verbose bool
	samples        []string
	trace          string
}

func newScanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan PACKAGE...",
		Short: "Which names does this controller derive, and which markers are missing or out of date?",
		Long: "Scan reads a controller's Go code, and lists each name that it derives from a custom resource.\n" +
			"It reports the names that no marker or existing constraint covers, with the markers to add, and the markers that\n" +
			"the code contradicts. A marker refuses only what is certain to break a child, and warns of what scan had to guess.\n" +
			"None of the code runs.",
		Example: "  namesake scan ./...\n  namesake scan --write --samples config/samples ./...\n  namesake scan --trace internal/controller/service.go:41 ./...\n  namesake scan --format github ./...",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name the controller's Go packages, such as ./... for all"))
			}
			return nil
		},
	}
	flags, solving := addCheckFlags(cmd), addSolveFlags(cmd)
	var own scanFlags
	cmd.Flags().BoolVar(&own.write, "write", false, "insert the missing markers, less those that another implies")
	cmd.Flags().BoolVarP(&own.verbose, "verbose", "v", false, "list every name, and print every finding in full")
	cmd.Flags().StringArrayVar(&own.samples, "samples", nil, "say which custom resources in `PATH` the new markers refuse or warn of; may repeat")
	cmd.Flags().StringVar(&own.trace, "trace", "", "only show how the names at `FILE:LINE` were derived")
	cmd.MarkFlagsMutuallyExclusive("trace", "write")
	cmd.MarkFlagsMutuallyExclusive("trace", "samples")
	cmd.MarkFlagsMutuallyExclusive("trace", "format")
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
			Tags: solving.tags, Helpers: helpersOf(run.config), Excludes: run.finder.Excludes, Write: own.write,
			Accepts: func(f finding.Finding) bool { return len(run.config.Filter([]finding.Finding{f}, nil)) == 0 },
		}
		if options.Solve, err = solving.options(run.config); err != nil {
			return err
		}
		if options.Traces, err = parseTracePlace(own.trace); err != nil {
			return usageError(cmd, err)
		}
		// A path that is wrong should stop the run before it writes anything.
		samples, err := run.find(own.samples...)
		if err != nil {
			return fmt.Errorf("--samples: %w", err)
		}
		result, err := scan.Packages(cmd.Context(), patterns, options)
		if bad, ok := errors.AsType[*models.HelperError](err); ok {
			return fmt.Errorf("%s: %w", run.config.HelperPosition(bad.Index), err)
		} else if err != nil {
			return err
		}
		if own.trace != "" {
			return printTraces(run, result, own.trace)
		}
		if err := acceptExceptions(run, result.Exceptions); err != nil {
			return err
		}
		if len(own.samples) == 0 {
			return printScan(run, result, own, nil)
		}
		affected, checked, failure := checkSamples(result, samples, options.Solve)
		result.Findings = append(result.Findings, affected...)
		verdict := printScan(run, result, own, failure)
		if run.format == report.Text && failure == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "\nSamples checked: %d. New refusals and warnings: %d.\n", checked, len(affected))
		}
		return verdict
	}
	return cmd
}

// parseTracePlace returns a test for the place that --trace names, or nil without one.
func parseTracePlace(text string) (func(finding.Position) bool, error) {
	if text == "" {
		return nil, nil
	}
	match := tracePlace.FindStringSubmatch(text)
	if match == nil {
		return nil, fmt.Errorf("--trace takes FILE:LINE, as scan --verbose prints it, and not %q", text)
	}
	file := filepath.Clean(match[1])
	return func(p finding.Position) bool {
		return strconv.Itoa(p.Line) == match[2] && (p.File == file || strings.HasSuffix(p.File, string(filepath.Separator)+file))
	}, nil
}

var tracePlace = regexp.MustCompile(`^(.+?):(\d+)(:\d+)?$`)

func printTraces(run *checkRun, result *scan.Result, place string) error {
	count, err := result.WriteTraces(run.cmd.OutOrStdout())
	if err == nil && count == 0 {
		return fmt.Errorf("--trace: no name is used at %s. scan --verbose lists the places", place)
	}
	return err
}

// acceptExceptions records in the configuration the names that could get no marker.
func acceptExceptions(run *checkRun, exceptions []scan.Exception) error {
	var entries []config.Accepted
	for _, e := range exceptions {
		entries = append(entries, config.Accept(e.Finding, e.Reason))
	}
	if len(entries) == 0 {
		return nil
	}
	_, _, err := run.config.EditAccepted(entries, nil)
	return err
}

func printScan(run *checkRun, result *scan.Result, own scanFlags, failure error) error {
	rep := report.Report{Checked: result.Checked, Noun: "kind", Findings: result.Findings, Rules: scan.Rules, Names: reportedNames(result)}
	if run.format != report.Text {
		return run.finish(rep, failure)
	}
	out := run.cmd.OutOrStdout()
	if !own.verbose {
		rep.Abridged = []string{scan.UndeclaredName.ID, scan.UnknownName.ID, scan.EmptyNamePart.ID, scan.UnmatchedMarker.ID}
		rep.Foremost = result.LimitSetters()
	} else if err := result.WriteNames(out); err != nil {
		return err
	}
	if err := result.WriteSummary(out); err != nil {
		return err
	}
	verdict := run.finish(rep, failure)
	if err := result.WriteAdditions(out, own.write); err != nil {
		return err
	}
	for i, e := range result.Exceptions {
		if i == 0 {
			fmt.Fprintf(out, "\nAccepted in %s, since no marker can say it:\n", report.Printable(run.config.Path))
		}
		fmt.Fprintln(out, report.Printable(e.Reason))
	}
	return verdict
}

func reportedNames(result *scan.Result) []report.Name {
	all := []report.Name{}
	for _, n := range result.Names {
		name := report.Name{
			Kind: n.Kind.Name, Template: n.Template.String(), As: n.Target, File: n.Position.File, Line: n.Position.Line,
			Confidence: scan.Confidence(n), When: scan.When(n), Assumptions: scan.Assumptions(n),
		}
		if !slices.ContainsFunc(all, func(other report.Name) bool { return reflect.DeepEqual(other, name) }) {
			all = append(all, name)
		}
	}
	return all
}

func helpersOf(cfg *config.Config) []models.Helper {
	var helpers []models.Helper
	for _, h := range cfg.Scan.Helpers {
		helper := models.Helper{Func: h.Func, Sprintf: h.Sprintf, Shortens: h.Shortens}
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
