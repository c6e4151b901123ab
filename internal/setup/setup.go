// Package setup plans the changes that set Namesake up in the repository of the working directory.
//
// It only ever adds: new files, and lines in the Makefile. It knows the usual layouts of operators and charts.
// It writes nothing, and must not know how a plan is printed.
package setup

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/finding"
)

//go:embed install.sh templates
var files embed.FS

var templates = template.Must(template.New("").Delims("[[", "]]").Funcs(template.FuncMap{"join": strings.Join}).ParseFS(files, "install.sh", "templates/*"))

// The files that a plan adds.
const (
	includedMakefile = "namesake.mk"
	// InstallScript is the one file that is the same in every repository.
	InstallScript = "hack/install-namesake.sh"
	workflow      = ".github/workflows/namesake.yaml"
)

// replacedControllerGen is the version whose bytes namesake-gen writes. A test holds it to go.mod.
const replacedControllerGen = "v0.23.0"

// Options say what is being set up.
type Options struct {
	// Version is the release of Namesake to pin.
	Version string
	// Passes runs the namesake command with these arguments, and reports whether it succeeds.
	Passes func(args ...string) bool
}

// Plan is what setting up would do.
type Plan struct {
	// Found says what kind of repository this is, and Notes what is left to do by hand. Each is a list of sentences.
	Found, Notes []string
	// Changes is empty if Namesake is set up already.
	Changes []Change
}

// Change is a new file, or lines that are added to one.
type Change struct {
	Path string
	// Content is that of the whole file afterwards.
	Content string
	// Added is nil for a new file.
	Added []Addition
}

// Addition is text that goes after a line of the existing file, counted from 1.
type Addition struct {
	AfterLine int
	Text      string
}

// settings fill in the templates.
type settings struct {
	Version, Packages, Samples, Chart string
	CRDs                              []string
	// Generating has the targets that run namesake-gen instead of controller-gen, and Installing those that install the latter.
	Generating, Installing []string
	// Patching has the targets that run namesake patch after controller-gen.
	Patching []string
}

// NewPlan looks at the working directory. The error says what to do by hand where it holds no CRDs.
func NewPlan(options Options) (*Plan, error) {
	repo, err := survey()
	if err != nil {
		return nil, err
	}
	if repo.crdPaths == nil && repo.chart == "" {
		reason := "found no CRD, and no rule in a Makefile that generates one"
		if repo.unusable != nil {
			reason = fmt.Sprintf("the CRDs are in %q, a name that a Makefile cannot hold", repo.unusable[0])
		}
		return nil, errors.New(reason + "\nRun init at the top of the repository. Or add these commands to your CI by hand:\n" +
			"  namesake lint PATH\n  namesake diff --base origin/main PATH")
	}

	p := &Plan{}
	s := &settings{Version: options.Version, Packages: repo.packages, Chart: repo.chart, CRDs: repo.crdPaths}
	if repo.chart != "" {
		p.Found = append(p.Found, fmt.Sprintf("The CRDs are templates of the Helm chart in %s, so the checks need helm.", repo.chart))
	} else {
		p.Found = append(p.Found, fmt.Sprintf("The CRDs are in %s.", finding.List(repo.crdPaths)))
	}
	for _, dir := range repo.unusable {
		p.Notes = append(p.Notes, fmt.Sprintf("The CRDs in %q are not checked, because a Makefile cannot hold that name.", dir))
	}
	additions := p.planGeneration(repo, s)
	if exists(includedMakefile) {
		// The user may have reworked the set-up since, and only the lack of its first step is certain to be a gap.
		if !repo.makefile.includes(includedMakefile) {
			p.Notes = append(p.Notes, fmt.Sprintf("%s exists, so nothing is changed. If it is Namesake's, add \"include %[1]s\" to the end of %s.", includedMakefile, repo.makefile.name))
		}
		return p, nil
	}
	p.planChecks(repo, s, options)
	if repo.copies != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("The copies of the CRDs in %s are not checked. Keep them up to date as you do today.", finding.List(repo.copies)))
	}
	if s.FromGo() {
		p.Notes = append(p.Notes, "To protect the names of your operator's children too, start with:\n  namesake scan ./...")
	}

	newFiles := [][2]string{{config.FileName, "config.yaml"}, {includedMakefile, "namesake.mk"}, {InstallScript, "install.sh"}}
	if other := firstThatExists(".gitlab-ci.yml", "Jenkinsfile", ".circleci", "azure-pipelines.yml"); other != "" && !exists(".github/workflows") {
		p.Notes = append(p.Notes, fmt.Sprintf("Add \"make -k namesake-check\" to %s, in a clone with its whole history.", other))
	} else {
		newFiles = append(newFiles, [2]string{workflow, "workflow.yaml"})
	}
	for _, file := range newFiles {
		if err := p.create(file[0], file[1], s); err != nil {
			return nil, err
		}
	}
	p.Changes = append(p.Changes, repo.makefile.with(additions))
	return p, nil
}

func (p *Plan) create(path, templateName string, s *settings) error {
	if exists(path) {
		p.Notes = append(p.Notes, path+" exists, and stays as it is.")
		return nil
	}
	var content strings.Builder
	err := templates.ExecuteTemplate(&content, templateName, s)
	p.Changes = append(p.Changes, Change{Path: path, Content: content.String()})
	return err
}

// planGeneration chooses how markers become constraints, and returns the lines that the Makefile's recipes need for it.
func (p *Plan) planGeneration(repo *repository, s *settings) []Addition {
	m := repo.makefile
	switch {
	case repo.packages == "":
		return nil
	case !slices.ContainsFunc(m.commands, func(c command) bool { return c.crdDirectory() != "" }):
		p.Notes = append(p.Notes, fmt.Sprintf("No rule of %s shows how the CRDs are generated. For +namesake: markers to take effect, run this after your generator:\n  %s",
			m.name, "namesake patch --from "+repo.packages+" --write "+cmp.Or(strings.Join(repo.crdPaths, " "), "PATH")))
		return nil
	case repo.controllerGen == replacedControllerGen:
		p.Found = append(p.Found, fmt.Sprintf("controller-gen is %s, so namesake-gen takes its place and writes the same bytes.", replacedControllerGen))
		s.Generating = m.targetsWhere(command.runsControllerGen)
		s.Installing = slices.DeleteFunc(m.targetsWhere(command.mentionsControllerGen), func(target string) bool { return slices.Contains(s.Generating, target) })
		return nil
	}
	p.Found = append(p.Found, fmt.Sprintf("controller-gen is %s, and namesake-gen writes what %s does. To leave your output as it is, controller-gen stays,\nand \"namesake patch\" adds the name limits after it.",
		cmp.Or(repo.controllerGen, "of an unknown version"), replacedControllerGen))
	var additions []Addition
	for i, c := range m.commands {
		overwrites := func(later command) bool {
			return later.crdDirectory() == c.crdDirectory() && slices.Equal(later.targets, c.targets)
		}
		if c.crdDirectory() != "" && !slices.ContainsFunc(m.commands[i+1:], overwrites) {
			additions = append(additions, Addition{c.end, "\t$(NAMESAKE) patch --from $(NAMESAKE_PACKAGES) --write " + c.crdDirectory() + "\n"})
			s.Patching = append(s.Patching, c.targets...)
		}
	}
	s.Patching = slices.Compact(s.Patching)
	return additions
}

// planChecks tries the checks, so that the first run of CI holds no surprise.
func (p *Plan) planChecks(repo *repository, s *settings, options Options) {
	if repo.crdPaths == nil {
		return
	}
	if !exists(repo.crdPaths[0]) {
		s.Samples = repo.samples
		p.Notes = append(p.Notes, fmt.Sprintf("%s does not exist yet. Generate the CRDs, and commit them.", repo.crdPaths[0]))
		return
	}
	lint := append([]string{"lint"}, repo.crdPaths...)
	if !options.Passes(lint...) {
		p.Notes = append(p.Notes, "The CRDs have errors today, so CI will fail until you fix or accept them. To see them, run:\n  namesake "+strings.Join(lint, " "))
	}
	if repo.samples == "" {
		return
	}
	validate := []string{"validate", repo.samples}
	for _, crds := range repo.crdPaths {
		validate = append(validate, "--crds", crds)
	}
	if options.Passes(validate...) {
		s.Samples = repo.samples
		return
	}
	p.Notes = append(p.Notes, fmt.Sprintf("The samples do not pass today, so CI leaves them out. Set NAMESAKE_SAMPLES in %s once this passes:\n  namesake %s",
		includedMakefile, strings.Join(validate, " ")))
}

// FromGo reports whether controller-gen makes the CRDs of Packages, so that findings can point at the Go source.
func (s *settings) FromGo() bool { return s.Generating != nil || s.Patching != nil }
