// Package gencli is the namesake-gen command: controller-gen's arguments, help and exit codes,
// around generators whose files are replaced whole or not at all.
//
// It knows which generators there are and where their output goes. It must not know what they write.
package gencli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-tools/pkg/genall/help"
	"sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/cli/interrupt"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/version"
)

const program = "namesake-gen"

const examples = `  # Write CRDs, with the constraints that their declared names need, and RBAC rules
  namesake-gen crd rbac:roleName=manager-role paths=./... output:crd:artifacts:config=config/crd/bases

  # Write deep copy methods, and the Go helpers of packages that ask for them
  namesake-gen object:headerFile=hack/boilerplate.go.txt paths=./...

  # Write admission policies for the names with enforce=warn or enforce=policy
  namesake-gen policy paths=./api/... output:policy:dir=config/policy

  # Use what clusters from 1.33 on understand
  namesake-gen crd:kubeVersion=1.33 paths=./api/... output:stdout

  # Describe the markers that the crd generator reads
  namesake-gen crd -ww`

// errFailed says that a generator failed, and that the cause has been printed.
var errFailed = errors.New("not all generators ran successfully")

// Main runs the command and returns its exit code, which is 1 for every failure, as in controller-gen.
func Main(args []string, stdout, stderr io.Writer) int {
	defer interrupt.Watch()()
	if os.Getenv("GOGC") == "" {
		// Nearly all that is allocated is syntax that lives to the end, so collecting often gains nothing.
		debug.SetGCPercent(200)
	}
	err := execute(args, stdout, stderr)
	if err == nil {
		return 0
	}
	message := fmt.Sprintf("Error: %v\n", err)
	if !errors.Is(err, errFailed) {
		message += fmt.Sprintf("Run `%[1]s -h` for the options, or `%[1]s crd -w` for a generator's markers.\n", program)
	}
	_, _ = io.WriteString(stderr, message) // there is nowhere left to report a failure
	return 1
}

func execute(args []string, stdout, stderr io.Writer) error {
	options, err := optionRegistry()
	if err != nil {
		return err
	}
	var (
		helpLevel, markersLevel int
		showVersion             bool
		tags                    []string
	)
	cmd := &cobra.Command{
		Use:           program + " GENERATOR[:OPTIONS]... [paths=PACKAGES]... [output:RULE]...",
		Long:          "Generate what controller-gen generates, and turn declared names into CRD validation and Go helpers.",
		Example:       examples,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case showVersion:
				_, err := io.WriteString(stdout, version.Text(program))
				return err
			case helpLevel > 0:
				return cmd.Usage()
			}
			plan, err := parseOptions(options, args)
			switch {
			case err != nil:
				return err
			case markersLevel > 0:
				reg := &markers.Registry{}
				if err := plan.generators().RegisterMarkers(reg); err != nil {
					return err
				}
				return printHelp(stdout, stderr, markersLevel, reg, help.SortByCategory)
			case len(plan.jobs) == 0:
				return errors.New("no generators specified")
			}
			return plan.run(tags, stdout, stderr)
		},
	}
	flags := cmd.Flags()
	flags.CountVarP(&markersLevel, "which-markers", "w", "describe the markers of the given generators (-ww and -www say more, -wwww is JSON)")
	flags.CountVarP(&helpLevel, "detailed-help", "h", "describe the options (-hh and -hhh say more, -hhhh is JSON)")
	flags.Bool("help", false, "print the usage and a summary of the options")
	flags.BoolVar(&showVersion, "version", false, "print the versions of Namesake and of its libraries")
	flags.StringSliceVar(&tags, "load-build-tags", []string{goload.DefaultTag}, "build tags with which Go packages are loaded")

	flagUsage := cmd.UsageFunc()
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		// For --help, cobra gathers what is written to the command's streams and prints it on standard output.
		text := cmd.ErrOrStderr()
		if helpLevel > 0 {
			cmd.SetOut(text)
		}
		if err := flagUsage(cmd); err != nil {
			return err
		}
		if _, err := io.WriteString(text, "\n\nOptions\n\n"); err != nil {
			return err
		}
		return printHelp(stdout, text, max(helpLevel, summaryLevel), options, help.SortByOption)
	})
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	cmd.SetArgs(append([]string{}, args...)) // cobra takes nil for os.Args
	return cmd.Execute()
}
