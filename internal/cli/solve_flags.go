package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/solve"
)

// solveFlags are the crd generator's options, for the commands that run its solver.
type solveFlags struct {
	kubeVersion string
	nameSchema  bool
	tags        []string
}

func addSolveFlags(cmd *cobra.Command) *solveFlags {
	f := &solveFlags{}
	flags := cmd.Flags()
	flags.StringVar(&f.kubeVersion, "kube-version", kube.Baseline.String(), "the oldest `VERSION` of Kubernetes that the constraints must work on")
	flags.BoolVar(&f.nameSchema, "name-schema", false, "put the limits of metadata.name in the schema, instead of in CEL rules")
	flags.StringSliceVar(&f.tags, "load-build-tags", []string{goload.DefaultTag}, "load Go packages with these build `TAGS`")
	return f
}

func (f *solveFlags) options(cfg *config.Config) (solve.Options, error) {
	options, err := constrain.Options(f.kubeVersion, f.nameSchema)
	if err != nil {
		err = fmt.Errorf("--kube-version: %w", err)
	}
	options.Enforce = cfg.Defaults.Enforce
	return options, err
}
