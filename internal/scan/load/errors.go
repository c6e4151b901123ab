package load

import (
	"errors"
	"fmt"
	"go/build"
	"go/version"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// isNewerThanOurs reports whether a version of Go, such as "go1.27.0", has a later language than the one that built this program.
func isNewerThanOurs(goVersion string) bool {
	return version.Compare(version.Lang(goVersion), version.Lang(ourGo())) > 0
}

// ourGo returns the version of the parser and type checker in this program.
func ourGo() string {
	tags := build.Default.ReleaseTags
	return tags[len(tags)-1]
}

// failure returns an error if the project's code does not type-check, since it then has no SSA form. The go command
// decides whose fault that is.
func (c *checker) failure(config *packages.Config) error {
	var errs []error
	var failed []string
	for p, u := range c.units {
		if len(u.errs) > 0 {
			errs, failed = append(errs, u.errs[:min(len(u.errs), maxErrors)]...), append(failed, p.PkgPath)
		}
	}
	if len(errs) == 0 {
		return nil
	}
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	first := errors.Join(errs[:min(len(errs), maxErrors)]...)

	installed, _ := goCommand(config, "env", "GOVERSION") // Without an answer, the build below decides.
	if installed = strings.TrimSpace(installed); isNewerThanOurs(installed) {
		return fmt.Errorf("this namesake was built with %s, and cannot read the code, which is for %s. "+
			"If go build accepts the code, rebuild namesake with %[2]s. It stopped at:\n%w", ourGo(), installed, first)
	}
	if _, err := goCommand(config, slices.Concat([]string{"build", "-o", os.DevNull}, config.BuildFlags, failed)...); err == nil {
		return fmt.Errorf("go build accepts the code, but scan cannot read it. Please report this:\n%w", first)
	}
	return fmt.Errorf("the code does not compile:\n%w", first)
}

func goCommand(config *packages.Config, args ...string) (string, error) {
	cmd := exec.CommandContext(config.Context, "go", args...)
	cmd.Dir = config.Dir
	out, err := cmd.Output()
	return string(out), err
}

// listErrors returns what the go command found wrong, such as a module that is not downloaded.
func listErrors(roots []*packages.Package) error {
	var errs []error
	packages.Visit(roots, nil, func(p *packages.Package) {
		for _, e := range p.Errors {
			if e.Pos == "" {
				e.Pos = p.ID
			}
			errs = append(errs, e)
		}
	})
	return errors.Join(errs[:min(len(errs), maxErrors)]...)
}

// maxErrors bounds a report of broken code: the first errors cause the rest.
const maxErrors = 10
