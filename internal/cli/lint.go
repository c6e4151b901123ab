package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/lint/gochecks"
	"github.com/namesake/namesake/internal/report"
)

func newLintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint {PATH... | --from PACKAGE [PATH...]}",
		Short: "Would a cluster accept and serve these CRDs together?",
		Long: "Lint runs the API server's validation on CRDs, and compares their names as its naming controller does.\n" +
			"Errors are what a cluster would refuse or fail to serve. Warnings are what it accepts, but cannot work.\n\n" +
			`A PATH is a YAML or JSON file, a directory, or "-" for standard input. Other kinds of object are skipped.`,
		Example: "  namesake lint config/crd\n" +
			"  namesake lint --from ./api/... config/crd\n" +
			"  helm template --include-crds chart | namesake lint --kube-version 1.31 -\n" +
			"  kubectl get crd -o yaml | namesake lint --installed - config/crd",
		ValidArgsFunction: completeManifests,
	}
	flags, from := addCheckFlags(cmd), addFromFlags(cmd)
	cmd.Flags().Lookup("from").Usage += "; without a PATH, check the CRDs that they generate"
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(from.packages) > 0 {
			return nil
		}
		return needPaths(cmd, args)
	}
	installed := cmd.Flags().StringArray("installed", nil, "simulate an upgrade of a cluster that holds the CRDs in `PATH`; may repeat")
	kubeVersion := addKubeVersionFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		run, err := flags.start(cmd)
		if err != nil {
			return err
		}
		opts := lint.Options{Progress: run.progress.of("Checking file")}
		if opts.Server, err = kube.ParseVersion(*kubeVersion); err != nil {
			return fmt.Errorf("--kube-version: %w", err)
		}
		var installedErr error
		if len(*installed) > 0 {
			files, findErr := run.find(*installed...)
			opts.Installed, err = lint.ReadCluster(files, run.progress.of("Reading installed file"))
			// "kubectl get crd" prints an empty List for an empty cluster, so only the lack of files is suspect.
			if installedErr = errors.Join(findErr, err); installedErr == nil && len(files) == 0 && !flags.allowEmpty {
				installedErr = fmt.Errorf("--installed: no YAML or JSON files in %s", strings.Join(*installed, ", "))
			}
		}
		source, err := from.load()
		if err != nil {
			return err
		}
		files, findErr := run.find(paths...)
		if len(paths) == 0 {
			files, findErr = generatedFiles(source)
		}
		result, err := lint.Files(files, opts)
		rep := report.Report{Checked: result.Checked, Undecided: &result.Undecided, Noun: "CRD", Findings: result.Findings, Rules: lint.Rules}
		if source != nil {
			source.Relocate(rep.Findings, len(paths) > 0)
			inGo, goErr := gochecks.All(source, nil)
			rep.Findings, rep.Rules, err = append(rep.Findings, inGo...), slices.Concat(rep.Rules, gochecks.Rules), errors.Join(err, goErr)
		}
		return run.finish(rep, errors.Join(installedErr, findErr, err))
	}
	return cmd
}
