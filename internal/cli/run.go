package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/cli/catalog"
	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/version"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// checkRun is one run of a command that prints findings.
type checkRun struct {
	cmd    *cobra.Command
	flags  *checkFlags
	format report.Format
	config *config.Config
	// finder has the exclusions of both the flags and the configuration.
	finder   manifest.Finder
	progress *progressLine
	// files lets findings quote their source, which standard input cannot give twice.
	files map[string]*manifest.File
	// offDisk has the names of the files that come from a git revision.
	offDisk map[string]bool
}

// start reads the configuration, and applies its defaults to the flags of cmd. Read those only afterwards.
func (f *checkFlags) start(cmd *cobra.Command) (*checkRun, error) {
	cfg, err := f.loadConfig()
	if err != nil {
		return nil, err
	}
	for i, accepted := range cfg.Accept {
		if _, err := catalog.Lookup(accepted.Rule); err != nil {
			return nil, fmt.Errorf("%s: %w", cfg.AcceptPosition(i), err)
		}
	}
	if err := applyDefaults(cmd, cfg); err != nil {
		return nil, err
	}
	r := &checkRun{
		cmd: cmd, flags: f, config: cfg, progress: newProgressLine(cmd.ErrOrStderr()), files: map[string]*manifest.File{},
		offDisk: map[string]bool{}, finder: manifest.Finder{Exclude: slices.Clone(cfg.Excluded()), Stdin: cmd.InOrStdin()},
	}
	if r.format, err = report.ParseFormat(f.format, f.furtherFormats...); err != nil {
		return nil, err
	}
	for _, pattern := range f.exclude {
		glob, err := manifest.ParseGlob(pattern, "")
		if err != nil {
			return nil, fmt.Errorf("--exclude: %w", err)
		}
		r.finder.Exclude = append(r.finder.Exclude, glob)
	}
	return r, nil
}

// find lists the files of paths. With an error it still returns some: check those, and pass the error to finish.
func (r *checkRun) find(paths ...string) ([]*manifest.File, error) {
	if r.files[manifest.StdinName] != nil && slices.Contains(paths, "-") {
		return nil, errors.New(`standard input ("-") can stand for only one of the inputs`)
	}
	if i := slices.IndexFunc(paths, func(path string) bool { return strings.HasSuffix(path, "/...") }); i >= 0 {
		advice := "name the directory of the YAML files"
		if r.cmd.Flags().Lookup("from") != nil {
			advice += ", and give Go packages to --from"
		}
		return nil, fmt.Errorf("%s is a pattern of Go packages: %s", paths[i], advice)
	}
	files, err := r.finder.Find(paths...)
	r.quote(files)
	return files, err
}

// byHelmSource makes findings in piped output of "helm template" name the chart's template instead of standard input.
func (r *checkRun) byHelmSource(files []*manifest.File) []*manifest.File {
	i := slices.IndexFunc(files, func(f *manifest.File) bool { return f.Name == manifest.StdinName })
	if i < 0 {
		return files
	}
	templates := files[i].ByHelmSource("")
	r.quoteOffDisk(templates)
	return slices.Concat(files[:i], templates, files[i+1:])
}

// quote makes findings in these files show their source line. Files on disk need no such call.
func (r *checkRun) quote(files []*manifest.File) {
	for _, file := range files {
		r.files[file.Name] = file
	}
}

func (r *checkRun) source(name string) ([]byte, error) {
	if file, ok := r.files[name]; ok {
		return file.Text()
	}
	return os.ReadFile(name)
}

// finish prints the findings that are left after the configuration, and returns the error that RunE should.
// rep.Rules are the rules that ran. failure, which may be nil, is what kept the command from doing its whole job.
func (r *checkRun) finish(rep report.Report, failure error) error {
	return r.print(r.filter(rep, failure))
}

// filter is the first step of finish. It applies the configuration, and fails a run that had nothing to check.
func (r *checkRun) filter(rep report.Report, failure error) (report.Report, error) {
	if failure == nil && rep.Checked == 0 && len(rep.Findings) == 0 && !r.flags.allowEmpty {
		failure = fmt.Errorf("nothing to check: found no %s (--allow-empty makes this a success)", rep.Noun)
	}
	ran := rep.Rules
	if failure != nil {
		ran = nil // An accepted finding that matches nothing may well be in what could not be read.
	}
	rep.Findings = r.config.Filter(rep.Findings, ran)
	return rep, failure
}

// print is the last step of finish, for a command that has itself decided which findings count.
func (r *checkRun) print(rep report.Report, failure error) error {
	r.progress.clear()
	if failure != nil {
		if r.format == report.Text && rep.Checked == 0 && len(rep.Findings) == 0 {
			return failure
		}
		rep.Failures = strings.Split(failure.Error(), "\n")
	}
	rep.Rules = slices.Concat(rep.Rules, config.Rules)
	out := r.cmd.OutOrStdout()
	opts := report.Options{
		Format: r.format, Color: report.WantsColor(out), Source: r.source, Root: repositoryRoot(), OffDisk: r.offDisk, ToolVersion: version.Namesake(),
	}
	switch r.format {
	case report.SARIF:
		opts.StandIn = standInFile(r.config.Path, opts.Root)
	case report.GitHub:
		// The annotations and the exit code stand without it.
		if err := writeJobSummary(rep); err != nil {
			r.cmd.PrintErrln("namesake: cannot write the job summary:", err)
		}
	case report.Test:
		withSteps := slices.DeleteFunc(slices.Clone(rep.Findings), func(f finding.Finding) bool { return len(f.Steps) == 0 })
		if len(withSteps) < len(rep.Findings) {
			r.cmd.PrintErrf("Printed %d of %d findings. The others have no writes that show them.\n", len(withSteps), len(rep.Findings))
		}
	}
	if err := errors.Join(failure, report.Write(out, rep, opts)); err != nil {
		return err
	}
	return r.outcome(rep.Findings)
}

// outcome returns errFindings if the findings fail the run, and otherwise nil.
func (r *checkRun) outcome(findings []finding.Finding) error {
	fails := func(f finding.Finding) bool {
		return f.Severity == finding.Error || r.flags.strict && f.Severity == finding.Warning
	}
	if slices.ContainsFunc(findings, fails) {
		return errFindings
	}
	return nil
}
