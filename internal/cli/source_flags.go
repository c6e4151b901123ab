package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/names/namesfile"
	"github.com/namesake/namesake/internal/patch"
)

// sourceFlags say where patch and policy find the declarations.
type sourceFlags struct{ from, names []string }

func addSourceFlags(cmd *cobra.Command) *sourceFlags {
	f := &sourceFlags{}
	cmd.Flags().StringArrayVar(&f.from, "from", nil, "take the declarations from the markers in `PACKAGE`, such as ./api/...; may repeat")
	cmd.Flags().StringArrayVar(&f.names, "names", nil, "take the declarations from the names `FILE`; may repeat")
	return f
}

func (f *sourceFlags) checkUsage() error {
	if (f.from == nil) == (f.names == nil) {
		return errors.New("give either --from or --names")
	}
	return nil
}

func (f *sourceFlags) source(run *checkRun, tags []string) (patch.Source, []finding.Finding, error) {
	if f.from != nil {
		declared, err := gomarkers.Load(goload.Options{Tags: tags}, f.from...)
		if err != nil {
			return nil, nil, err
		}
		if len(declared.Kinds) == 0 && len(declared.Findings) == 0 {
			return nil, nil, errors.New("--from: the packages hold no kind, which is a type that embeds metav1.TypeMeta and metav1.ObjectMeta")
		}
		return patch.FromGo(declared.Kinds), declared.Findings, nil
	}
	files, err := run.find(f.names...)
	if err == nil && len(files) == 0 {
		err = errors.New("--names: found no file")
	}
	var kinds []namesfile.Kind
	var findings []finding.Finding
	for _, file := range files {
		more, faults, readErr := namesfile.Read(file)
		kinds, findings, err = append(kinds, more...), append(findings, faults...), errors.Join(err, readErr)
	}
	return patch.FromNames(kinds), findings, err
}
