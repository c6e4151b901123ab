package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// fromFlags name the Go packages that CRDs are generated from, for the commands that can point at Go source.
type fromFlags struct {
	packages, tags []string
}

func addFromFlags(cmd *cobra.Command) *fromFlags {
	f := &fromFlags{}
	cmd.Flags().StringArrayVar(&f.packages, "from", nil, "show each finding at its marker or field in the Go packages that `PACKAGE` names; may repeat")
	cmd.Flags().StringSliceVar(&f.tags, "load-build-tags", []string{goload.DefaultTag}, "with --from, load Go packages with these build `TAGS`")
	return f
}

// load returns nil without --from. It leaves descriptions out of the CRDs, because how long the project lets them be
// is in its Makefile, and a guess could make a CRD look too large.
func (f *fromFlags) load() (*gocrd.Set, error) {
	if len(f.packages) == 0 {
		return nil, nil
	}
	set, err := gocrd.Load(goload.Options{Tags: f.tags}, f.packages, new(0))
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	if len(set.CRDs) == 0 {
		return nil, fmt.Errorf("--from: there is no kind in %s", finding.List(f.packages))
	}
	return set, nil
}

// relocate moves findings about CRD files to the Go source, if --from is given.
func (f *fromFlags) relocate(findings []finding.Finding) error {
	set, err := f.load()
	if set != nil {
		set.Relocate(findings, true)
	}
	return err
}

// generatedFiles returns the CRDs as files in memory. A package without a group gives a CRD that nobody installs.
func generatedFiles(set *gocrd.Set) ([]*manifest.File, error) {
	var files []*manifest.File
	for _, def := range set.CRDs {
		if def.Spec.Group == "" {
			continue
		}
		data, err := json.MarshalIndent(def, "", " ")
		if err != nil {
			return nil, err
		}
		files = append(files, manifest.FromBytes("<generated "+def.Name+">", data))
	}
	return files, nil
}
