package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/crdtest"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/validate"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

func newTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test --crds PATH {PATH... | --generate [PATH...]}",
		Short: "Do the CRDs accept and refuse what you meant them to?",
		Long: "Test runs manifests as test cases. In one file, the first write of an object is a create, and each later one\n" +
			"replaces what is stored. A write must be accepted, unless a comment above it says otherwise:\n\n" +
			"  # want: TEXT    it is refused, with TEXT in a message\n" +
			"  # warn: TEXT    it is accepted, with such a warning\n" +
			"  # stored        it is stored unchecked, as under an earlier CRD\n" +
			"  # via: status   it is a write to /status\n" +
			"  # create        what is stored under its name is forgotten first",
		Example: "  namesake test --crds config/crd --coverage test/crd\n" +
			"  namesake test --crds config/crd --generate > test/crd/generated.yaml",
		ValidArgsFunction: completeManifests,
	}
	flags, kubeVersion := addCheckFlags(cmd), addKubeVersionFlag(cmd)
	crds := cmd.Flags().StringArray("crds", nil, "read CRDs, and Namesake's admission policies, from `PATH`; may repeat")
	withCoverage := cmd.Flags().Bool("coverage", false, "list the CEL rules that no case has made fail")
	generate := cmd.Flags().Bool("generate", false, "print cases for those rules")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(*crds) == 0:
			return usageError(cmd, errors.New("name the CRDs with --crds PATH"))
		case *generate:
			return nil
		}
		return needPaths(cmd, args)
	}

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		run, err := flags.start(cmd)
		if err != nil {
			return err
		}
		server, err := kube.ParseVersion(*kubeVersion)
		if err != nil {
			return fmt.Errorf("--kube-version: %w", err)
		}
		rep := report.Report{Noun: "test case", Rules: crdtest.Rules}
		crdFiles, findErr := run.find(*crds...)
		catalog, err := validate.ReadCatalog(crdFiles, server, run.progress.of("Reading CRD file"))
		if err == nil && findErr == nil && catalog.Len() == 0 {
			err = fmt.Errorf("--crds: found no CRD in %s", strings.Join(*crds, ", "))
		}
		var coverage *crdtest.Coverage
		if err == nil && (*withCoverage || *generate) {
			coverage, err = crdtest.NewCoverage(catalog, server)
		}
		if err := errors.Join(findErr, err); err != nil {
			return run.finish(rep, err)
		}

		files, findErr := run.find(paths...)
		// The CRDs may lie beside their tests.
		files = slices.DeleteFunc(files, func(file *manifest.File) bool {
			return slices.ContainsFunc(crdFiles, func(crdFile *manifest.File) bool { return crdFile.Name == file.Name })
		})
		result, err := crdtest.Run(files, catalog, coverage)
		rep.Findings, rep.Checked, err = result.Findings, result.Cases, errors.Join(findErr, err)
		if err == nil && *generate && len(rep.Findings) == 0 {
			return printGeneratedCases(run, coverage)
		}
		if *generate {
			// Standard output is on its way to a test file.
			cmd.SetOut(cmd.ErrOrStderr())
		}
		if err == nil && *withCoverage && rep.Checked > 0 {
			rules, tested := coverage.Counts()
			rep.Findings, rep.Coverage = append(rep.Findings, coverage.Findings()...), &report.Coverage{Rules: rules, Tested: tested}
		}
		return run.finish(rep, err)
	}
	return cmd
}

// printGeneratedCases prints the cases, and on standard error the rules that got none.
func printGeneratedCases(run *checkRun, coverage *crdtest.Coverage) error {
	run.progress.clear()
	cases, gaps := coverage.Generate()
	if _, err := io.WriteString(run.cmd.OutOrStdout(), report.TestFile(cases)); err != nil {
		return err
	}
	stderr := run.cmd.ErrOrStderr()
	if err := report.Write(stderr, report.Report{Findings: gaps}, report.Options{Color: report.WantsColor(stderr)}); err != nil {
		return err
	}
	rules, tested := coverage.Counts()
	_, err := fmt.Fprintf(stderr, "CEL rules: %d. Tested already: %d. With new cases: %d. Without: %d.\n", rules, tested, rules-tested-len(gaps), len(gaps))
	return err
}
