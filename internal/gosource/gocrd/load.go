package gocrd

import (
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
)

// Load makes the CRDs of the packages that paths name, for a command that writes none.
func Load(options goload.Options, paths []string, maxDescLen *int) (*Set, error) {
	program, checker, err := gomarkers.Open(options, paths...)
	if err != nil {
		return nil, err
	}
	set, err := BuildLeniently(checker, program.Roots, maxDescLen)
	if errors.Is(err, ErrPackages) {
		err = goload.Errors(program.Roots)
	}
	return set, err
}

// BuildLeniently is Build for a caller that does not know the project's options of crd, which are
// in its Makefile. It accepts whatever any of those would.
func BuildLeniently(checker *loader.TypeChecker, roots []*loader.Package, maxDescLen *int) (*Set, error) {
	registry := &markers.Registry{}
	if err := (crd.Generator{}).RegisterMarkers(registry); err != nil {
		return nil, err
	}
	parser := &crd.Parser{
		Collector: &markers.Collector{Registry: registry}, Checker: checker,
		AllowDangerousTypes: true, IgnoreUnexportedFields: true, GenerateEmbeddedObjectMeta: true,
	}
	return build(parser, roots, maxDescLen, func(kinds []schema.GroupKind) { allowTextTypes(parser, kinds) })
}
