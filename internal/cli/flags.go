package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/report"
)

// checkFlags are the flags of every command that prints findings.
type checkFlags struct {
	format     string
	strict     bool
	allowEmpty bool
	exclude    []string
	config     string
	// furtherFormats are those that only this command has.
	furtherFormats []string
}

// addCheckFlags adds the shared flags to cmd. Its RunE then calls start, and returns what the run's finish does.
func addCheckFlags(cmd *cobra.Command, furtherFormats ...string) *checkFlags {
	f := &checkFlags{furtherFormats: furtherFormats}
	formats := slices.Concat(report.Formats, furtherFormats)
	flags := cmd.Flags()
	flags.StringVar(&f.format, "format", string(report.Text), "print findings in this `FORMAT`: "+strings.Join(formats, ", "))
	flags.BoolVar(&f.strict, "strict", false, "exit 1 for warnings too")
	flags.BoolVar(&f.allowEmpty, "allow-empty", false, "exit 0 when there is nothing to check")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out the files and directories that match `GLOB`; may repeat")
	flags.StringVar(&f.config, "config", "", "read this `FILE` instead of the nearest "+config.FileName)
	completeWords(cmd, "format", formats...)
	return f
}

// addKubeVersionFlag is for a command that answers as one server.
func addKubeVersionFlag(cmd *cobra.Command) *string {
	value := cmd.Flags().String("kube-version", kube.Newest.String(), "check against the server of this `VERSION`")
	var versions []string
	for v := kube.Oldest; v <= kube.LastKnown; v++ {
		versions = append(versions, v.String())
	}
	completeWords(cmd, "kube-version", versions...)
	return value
}

func (f *checkFlags) loadConfig() (*config.Config, error) {
	if f.config != "" {
		return config.Load(f.config)
	}
	return config.Find(".")
}

// applyDefaults sets each flag that cmd has, the configuration names and the command line leaves out.
func applyDefaults(cmd *cobra.Command, cfg *config.Config) error {
	d := cfg.Defaults
	for name, value := range map[string]string{
		"format":       d.Format,
		"strict":       strconv.FormatBool(d.Strict),
		"allow-empty":  strconv.FormatBool(d.AllowEmpty),
		"kube-version": d.KubeVersion,
		"fail-on":      d.FailOn,
	} {
		if flag := cmd.Flags().Lookup(name); flag != nil && !flag.Changed && value != "" {
			if err := flag.Value.Set(value); err != nil {
				return fmt.Errorf("%s: %w", cfg.Position("defaults"), err)
			}
		}
	}
	return nil
}
