package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/patch"
	"github.com/namesake/namesake/internal/report"
)

type policyFlags struct {
	*checkFlags
	*solveFlags
	*sourceFlags
}

func newPolicyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy (--from PACKAGE | --names FILE) PATH...",
		Short: "Print the admission policies for names with enforce=warn or enforce=policy",
		Long: "Policy prints the ValidatingAdmissionPolicies and bindings that \"namesake-gen policy\" would write, for CRDs from any\n" +
			"generator, or from none. It changes no file. Findings go to standard error.\n\n" +
			`A PATH is a YAML or JSON file, a directory, or "-" for standard input.`,
		Example: "  namesake policy --from ./api/... config/crd/bases > config/policy/policies.yaml\n" +
			"  namesake policy --names names.yaml crds > chart/templates/policies.yaml",
		Args:                  needPaths,
		ValidArgsFunction:     completeManifests,
		DisableFlagsInUseLine: true,
	}
	f := &policyFlags{addCheckFlags(cmd), addSolveFlags(cmd), addSourceFlags(cmd)}
	cobra.CheckErr(cmd.Flags().MarkHidden("name-schema"))
	cmd.RunE = f.run
	return cmd
}

func (f *policyFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.checkUsage(); err != nil {
		return usageError(cmd, err)
	}
	run, err := f.start(cmd)
	if err != nil {
		return err
	}
	// Standard output is for the policies.
	stdout := cmd.OutOrStdout()
	cmd.SetOut(cmd.ErrOrStderr())

	result, err := f.policies(run, paths)
	rep := report.Report{Checked: result.Checked, Findings: result.Findings}
	switch {
	case finding.HasErrors(result.Findings):
		// Nothing was printed, and accepting the cause must not make that a success.
		rep.Findings = finding.Ordered(rep.Findings)
		return run.print(rep, err)
	case err != nil:
	case result.Checked == 0:
		rep.Noun = "CRD"
	case len(result.Text) > 0:
		_, err = stdout.Write(result.Text)
	case run.format == report.Text:
		cmd.PrintErrln("No policy is needed: no name with enforce=warn or enforce=policy has a limit beyond those of its CRD.")
	}
	return run.finish(rep, err)
}

func (f *policyFlags) policies(run *checkRun, paths []string) (patch.PolicyResult, error) {
	options, err := f.options(run.config)
	if err != nil {
		return patch.PolicyResult{}, err
	}
	source, findings, err := f.source(run, f.tags)
	if err != nil || finding.HasErrors(findings) {
		return patch.PolicyResult{Findings: findings}, err
	}
	files, err := run.find(paths...)
	if err != nil {
		return patch.PolicyResult{}, err
	}
	result, err := patch.Policies(files, source, options)
	result.Findings = slices.Concat(result.Findings, findings)
	return result, err
}
