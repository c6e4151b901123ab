package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/report"
)

func newLintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint PATH...",
		Short: "Would a cluster accept and serve these CRDs together?",
		Long: "Lint runs the API server's validation on CRDs, and compares their names as its naming controller does.\n" +
			"Errors are what a cluster would refuse or fail to serve. Warnings are what it accepts, but cannot work.\n\n" +
			`A PATH is a YAML or JSON file, a directory, or "-" for standard input. Other kinds of object are skipped.`,
		Example: "  namesake lint config/crd\n" +
			"  helm template --include-crds chart | namesake lint --kube-version 1.31 -\n" +
			"  kubectl get crd -o yaml | namesake lint --installed - config/crd",
		Args:              needPaths,
		ValidArgsFunction: completeManifests,
	}
	flags := addCheckFlags(cmd)
	installed := cmd.Flags().StringArray("installed", nil, "simulate an upgrade of a cluster that holds the CRDs in `PATH`; may repeat")
	kubeVersion := cmd.Flags().String("kube-version", kube.Newest.String(), "check against the server of this `VERSION`")
	var versions []string
	for v := kube.Oldest; v <= kube.Newest; v++ {
		versions = append(versions, v.String())
	}
	completeWords(cmd, "kube-version", versions...)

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
		files, findErr := run.find(paths...)
		findings, checked, err := lint.Files(files, opts)
		return run.finish(report.Report{Checked: checked, Noun: "CRD", Findings: findings, Rules: lint.Rules}, errors.Join(installedErr, findErr, err))
	}
	return cmd
}
