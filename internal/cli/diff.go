package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/report"
)

type diffFlags struct {
	base, render, reason, failOn, kubeVersion string
	all, accept                               bool
	from                                      *fromFlags
}

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff {OLD NEW | --base REF PATH... | --base REF --render COMMAND}",
		Short: "Does this change to CRDs break existing users?",
		Long: "Diff compares what two sets of CRDs accept. A change is breaking if an object shows it, which is then printed,\n" +
			"or if clients lose a way to reach the resource. It is safe if that is proved, and otherwise unproven.\n\n" +
			`OLD, NEW and PATH are YAML or JSON files or directories. One of OLD and NEW may be "-" for standard input,` + "\n" +
			"and either may be REVISION:PATH, as in git.",
		Example: "  namesake diff --base origin/main config/crd\n" +
			"  namesake diff v1.2.0:config/crd v1.3.0:config/crd --format changelog\n" +
			"  namesake diff --base v1.2.0 --render 'helm template --include-crds chart'\n" +
			"  kubectl get crd widgets.example.com -o yaml | namesake diff - config/crd/widgets.yaml\n" +
			"  namesake diff --base origin/main config/crd --accept --reason 'these URLs never worked'",
		ValidArgsFunction: completeManifests,
	}
	shared, f := addCheckFlags(cmd, string(report.Changelog)), &diffFlags{from: addFromFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "compare the work tree with `REF`: a git tag itself, or the merge base with any other revision")
	flags.StringVar(&f.render, "render", "", "run this shell `COMMAND` in both trees, and read the CRDs from its output")
	flags.BoolVar(&f.all, "all", false, "show safe changes too, as notes")
	flags.StringVar(&f.failOn, "fail-on", string(finding.Unproven), "the mildest `VERDICT` that is an error: unproven or breaking")
	flags.BoolVar(&f.accept, "accept", false, "record the current errors in "+config.FileName+", and remove the entries that the base no longer needs")
	flags.StringVar(&f.reason, "reason", "", "with --accept, the `TEXT` that says why")
	flags.StringVar(&f.kubeVersion, "kube-version", kube.Newest.String(), "judge the change as a server of this `VERSION` does")
	completeWords(cmd, "fail-on", string(finding.Unproven), string(finding.Breaking))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := shared.start(cmd)
		if err != nil {
			return err
		}
		if err := f.check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		server, err := kube.ParseVersion(f.kubeVersion)
		if err != nil {
			return fmt.Errorf("--kube-version: %w", err)
		}
		rep := report.Report{Noun: "CRD", Rules: diff.Rules}
		err = f.compare(run, args, diff.Options{Server: server, All: f.all, ReleaseNotes: run.format == report.Changelog}, &rep)
		return run.finish(rep, err)
	}
	return cmd
}

// compare fills in the report, and records what --accept is to.
func (f *diffFlags) compare(run *checkRun, args []string, opts diff.Options, rep *report.Report) error {
	sides, err := f.sides(run, args)
	if err != nil {
		return err
	}
	rep.Revisions = revisionsOf(sides)
	base := sides[0].revision
	if base != nil && base.IsEmpty() {
		run.flags.allowEmpty = true // A first commit can break nobody, with or without CRDs.
	}
	// With a file unread, its CRDs would look removed or new. So nothing is compared unless all is read.
	old, next, err := f.read(run, sides, args)
	if err != nil {
		return err
	}
	rep.Findings, rep.Checked, err = diff.Compare(old, next, opts)
	if err == nil && len(rep.Findings) > 0 {
		err = f.from.relocate(rep.Findings)
	}
	if err != nil {
		return err
	}
	f.applyFailOn(rep.Findings)
	if opts.ReleaseNotes {
		rep.Changes = run.config.ApplyRules(rep.Findings)
	}
	return f.updateAccepted(run, base, rep.Findings)
}

func (f *diffFlags) applyFailOn(findings []finding.Finding) {
	for i, change := range findings {
		switch {
		case change.Verdict != finding.Unproven || change.Severity != finding.Error:
		case f.failOn == string(finding.Breaking):
			findings[i].Severity = finding.Warning
		default:
			findings[i].Help += "\nWith --fail-on=breaking, unproven changes are only warnings."
		}
	}
}

func (f *diffFlags) check(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	switch {
	case f.failOn != string(finding.Unproven) && f.failOn != string(finding.Breaking):
		return fmt.Errorf("--fail-on takes unproven or breaking, not %q", f.failOn)
	case f.accept && f.base == "" && strings.TrimSpace(f.reason) == "":
		return errNoReason
	case given("reason") && !f.accept:
		return errors.New("--reason goes with --accept")
	case given("base") && f.base == "":
		return errors.New("--base is empty: name a git revision, such as origin/main")
	case given("render") && strings.TrimSpace(f.render) == "":
		return errors.New("--render is empty: give a command that prints CRDs")
	case f.base == "" && len(args) != 2:
		return errors.New("name the old and the new CRDs, or give --base REF")
	case f.base == "" && args[0] == "-" && args[1] == "-":
		return errors.New(`standard input ("-") can stand for only one of OLD and NEW`)
	case f.base != "" && f.render != "" && len(args) > 0:
		return errors.New("--base with --render takes no PATH: the command's output is what is compared")
	case f.base != "" && f.render == "" && len(args) == 0:
		return errors.New("name the files or directories that hold the CRDs")
	case f.base != "" && slices.Contains(args, "-"):
		return errors.New(`standard input ("-") has no earlier revision: use --render with the command that writes it`)
	}
	return nil
}
