package gocrd

import (
	"errors"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/collect"
	"github.com/namesake/namesake/internal/goload"
)

// Load makes the CRDs of the packages that paths name, for a command that writes none.
func Load(options goload.Options, paths []string, maxDescLen *int) (*Set, error) {
	program, checker, err := collect.Open(options, paths...)
	if err != nil {
		return nil, err
	}
	registry := &markers.Registry{}
	if err := (crd.Generator{}).RegisterMarkers(registry); err != nil {
		return nil, err
	}
	// The project's own options are in its Makefile. These accept whatever any of those would.
	set, err := Build(&crd.Parser{
		Collector: &markers.Collector{Registry: registry}, Checker: checker,
		AllowDangerousTypes: true, IgnoreUnexportedFields: true, GenerateEmbeddedObjectMeta: true,
	}, program.Roots, maxDescLen)
	if errors.Is(err, ErrPackages) {
		err = goload.Errors(program.Roots)
	}
	return set, err
}
