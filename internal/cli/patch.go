package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/patch"
	"github.com/namesake/namesake/internal/report"
)

type patchFlags struct {
	*checkFlags
	*solveFlags
	*sourceFlags
	write, check bool
	maxDescLen   int
}

func newPatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "patch (--from PACKAGE | --names FILE) [--write | --check] PATH...",
		Short: "Add name constraints to CRDs from any generator, or from none",
		Long: "Patch gives existing CRDs the constraints that namesake-gen would, from Go markers or from a names file.\n" +
			"It can run again on its own output: constraints whose declaration changed or went are replaced or removed.\n" +
			"Comments and layout stay. It prints the files that hold CRDs, unless --write or --check is given.\n\n" +
			`A PATH is a YAML or JSON file, a directory, or "-" for standard input.`,
		Example: "  namesake patch --from ./api/... --write config/crd/bases\n" +
			"  namesake patch --names names.yaml --check crds\n" +
			"  cargo run --bin crdgen | namesake patch --names names.yaml - > crds.yaml",
		Args:                  needPaths,
		ValidArgsFunction:     completeManifests,
		DisableFlagsInUseLine: true,
	}
	f := &patchFlags{checkFlags: addCheckFlags(cmd), solveFlags: addSolveFlags(cmd), sourceFlags: addSourceFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&f.write, "write", false, "replace the files, all of them or none")
	flags.BoolVar(&f.check, "check", false, "change nothing, and exit 1 if --write would")
	flags.IntVar(&f.maxDescLen, "max-desc-len", 0, "add no sentence that takes a description past `N` bytes, like crd:maxDescLen")
	cmd.RunE = f.run
	return cmd
}

func (f *patchFlags) checkUsage(paths []string) error {
	switch {
	case f.write && f.check:
		return errors.New("give --write or --check, not both")
	case f.write && slices.Contains(paths, "-"):
		return errors.New("--write cannot replace standard input; leave it out to print the result")
	}
	return f.sourceFlags.checkUsage()
}

func (f *patchFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.checkUsage(paths); err != nil {
		return usageError(cmd, err)
	}
	run, err := f.start(cmd)
	if err != nil {
		return err
	}
	stdout := cmd.OutOrStdout()
	if !f.write && !f.check {
		// Standard output is for the CRDs.
		cmd.SetOut(cmd.ErrOrStderr())
	}
	result, err := f.patch(run, paths)
	rep := report.Report{Checked: result.Checked, Noun: "CRD", Findings: result.Findings, Rules: patch.Rules}
	if result.Checked > 0 && !f.check {
		rep.Noun = ""
	}
	switch {
	case finding.HasErrors(result.Findings):
		// Nothing was patched, and accepting the cause must not make that a success.
		rep.Findings = finding.Ordered(rep.Findings)
		return run.print(rep, err)
	case err != nil:
	case f.check:
		rep.Findings = append(rep.Findings, result.Stale...)
	case f.write:
		err = writePatched(cmd, result.Files)
	default:
		err = patch.Print(stdout, result.Files)
	}
	return run.finish(rep, err)
}

// patch always returns a result, if only an empty one.
func (f *patchFlags) patch(run *checkRun, paths []string) (*patch.Result, error) {
	var options patch.Options
	var err error
	if options.Options, err = f.options(run.config); err != nil {
		return &patch.Result{}, err
	}
	if run.cmd.Flags().Changed("max-desc-len") {
		options.MaxDescLen = &f.maxDescLen
	}
	source, findings, err := f.source(run, f.tags)
	if err != nil || finding.HasErrors(findings) {
		return &patch.Result{Findings: findings}, err
	}
	files, err := run.find(paths...)
	if err != nil {
		return &patch.Result{}, err
	}
	result, err := patch.Files(files, source, options)
	result.Findings = append(result.Findings, findings...)
	return result, err
}

func writePatched(cmd *cobra.Command, files []patch.File) error {
	var changed []atomicfile.File
	for _, file := range files {
		if file.Patched == nil {
			continue
		}
		if info, err := os.Stat(file.Name); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("--write cannot replace %s, which is no regular file; leave it out to print the result", file.Name)
		}
		data, err := file.Stored()
		if err != nil {
			return err
		}
		changed = append(changed, atomicfile.File{Path: file.Name, Data: data})
	}
	if err := atomicfile.WriteAll(changed); err != nil {
		return err
	}
	for _, file := range changed {
		cmd.PrintErrln("patched", report.Printable(file.Path))
	}
	return nil
}
