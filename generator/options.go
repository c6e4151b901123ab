package generator

import (
	"cmp"
	"fmt"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/solve"
)

// checkKubeVersion checks a generator's own option, which is wrong even in a run without markers.
func checkKubeVersion(generator, kubeVersion string) error {
	if _, err := constrain.Options(kubeVersion, false); err != nil {
		return fmt.Errorf("%s:kubeVersion: %w", generator, err)
	}
	return nil
}

// solveOptions combines a generator's option, which has passed checkKubeVersion, with the project's defaults.
func solveOptions(cfg *config.Config, kubeVersion string) (solve.Options, error) {
	options, err := constrain.Options(cmp.Or(kubeVersion, cfg.Defaults.KubeVersion), false)
	if err != nil {
		return options, fmt.Errorf("%s: %w", cfg.Position("defaults"), err)
	}
	options.Enforce = cfg.Defaults.Enforce
	return options, nil
}
