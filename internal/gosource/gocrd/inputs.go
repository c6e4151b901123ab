package gocrd

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/names/solve"
)

// Declarations arranges the declarations of Go types by kind and version.
func Declarations(kinds []gomarkers.Kind) map[schema.GroupKind]map[string]solve.Version {
	declared := map[schema.GroupKind]map[string]solve.Version{}
	for _, k := range kinds {
		if k.Omitted {
			continue
		}
		key := schema.GroupKind{Group: k.Group, Kind: k.Name}
		if declared[key] == nil {
			declared[key] = map[string]solve.Version{}
		}
		declared[key][k.Version] = solve.Version{Declarations: k.Declarations, Skip: k.Skip, Position: k.Position}
	}
	return declared
}

// Inputs pairs each CRD with the declarations of its Go types.
func (s *Set) Inputs() []solve.Input {
	declared := Declarations(s.Kinds)
	inputs := make([]solve.Input, len(s.CRDs))
	for i, def := range s.CRDs {
		inputs[i] = solve.Input{CRD: def, Versions: declared[schema.GroupKind{Group: def.Spec.Group, Kind: def.Spec.Names.Kind}]}
	}
	return inputs
}
