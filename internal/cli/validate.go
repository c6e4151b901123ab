package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/validate"
)

func newValidateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate --crds PATH [--old FILE] PATH...",
		Short: "Would the server accept these custom resources?",
		Long: "Validate takes custom resources through the API server's steps: metadata, unknown fields, defaults, schema,\n" +
			"list types and CEL rules. With --old, it checks updates, with transition rules and ratcheting.\n\n" +
			`A PATH is a YAML or JSON file, a directory, or "-" for standard input. Of built-in objects, only the names are checked.`,
		Example: "  namesake validate --crds config/crd config/samples\n" +
			"  namesake validate --crds config/crd --old before.yaml after.yaml\n" +
			"  helm template chart | namesake validate --crds chart/crds -\n" +
			"  kubectl get caches -A -o yaml | namesake validate --crds config/crd -",
		Args:              needPaths,
		ValidArgsFunction: completeManifests,
	}
	flags := addCheckFlags(cmd)
	crds := cmd.Flags().StringArray("crds", nil, "read CRDs from `PATH`; may repeat")
	old := cmd.Flags().StringArray("old", nil, "check objects as updates of those in `FILE`, which may be a directory; may repeat")
	kubeVersion := addKubeVersionFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		run, err := flags.start(cmd)
		if err != nil {
			return err
		}
		if len(*crds) == 0 && !flags.allowEmpty {
			return usageError(cmd, errors.New("name the CRDs with --crds PATH, or give --allow-empty to check only the names in built-in objects"))
		}
		server, err := kube.ParseVersion(*kubeVersion)
		if err != nil {
			return fmt.Errorf("--kube-version: %w", err)
		}
		rep := report.Report{Noun: "custom resource", Rules: validate.Rules}
		opts := validate.Options{Progress: run.progress.of("Checking file")}
		files, findErr := run.find(*crds...)
		opts.CRDs, err = validate.ReadCatalog(files, server, run.progress.of("Reading CRD file"))
		failure := errors.Join(findErr, err)
		if opts.CRDs.Len() == 0 && (failure != nil || !flags.allowEmpty) {
			return run.finish(rep, errors.Join(failure, fmt.Errorf("--crds: found no CRD in %s", strings.Join(*crds, ", "))))
		}
		if len(*old) > 0 {
			files, findErr = run.find(*old...)
			opts.Stored, err = validate.ReadStore(files, opts.CRDs, run.progress.of("Reading old file"))
			if findErr == nil && err == nil && opts.Stored.Len() == 0 && !flags.allowEmpty {
				err = fmt.Errorf("--old: found no custom resource in %s (--allow-empty allows this)", strings.Join(*old, ", "))
			}
			failure = errors.Join(failure, findErr, err)
		}
		files, findErr = run.find(paths...)
		result, err := validate.Files(run.byHelmSource(files), opts)
		rep.Findings, rep.Checked, rep.Skipped = result.Findings, result.Checked, describeSkipped(result.Skipped)
		rep, failure = run.filter(rep, errors.Join(failure, findErr, err))
		rep.Findings = result.Merge(rep.Findings)
		return run.print(rep, failure)
	}
	return cmd
}

func describeSkipped(counts map[validate.SkipReason]int) []report.Skipped {
	var skipped []report.Skipped
	for _, s := range []struct {
		reason      validate.SkipReason
		description string
	}{
		{validate.BuiltIn, "built-in (names checked)"}, {validate.NoCRD, "without a CRD"}, {validate.Kustomize, "for kustomize"},
		{validate.Encrypted, "encrypted"}, {validate.NotAnObject, "not for Kubernetes"},
	} {
		if counts[s.reason] > 0 {
			skipped = append(skipped, report.Skipped{Reason: string(s.reason), Count: counts[s.reason], Description: s.description})
		}
	}
	return skipped
}
