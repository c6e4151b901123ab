package gocrd

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/finding"
)

// Relocate moves findings about CRD files to the Go source that those were generated from. With keepFiles, the place
// in the file becomes a related one. A finding about a CRD that the set does not have stays where it is.
func (s *Set) Relocate(findings []finding.Finding, keepFiles bool) {
	for i := range findings {
		f := &findings[i]
		inFile := finding.Place{Message: "the generated CRD has it here", Position: f.Position}
		position, found := s.locatePlace(finding.Place{CRD: f.CRD, Version: f.Version, Path: f.Path, Source: f.Source})
		if !found {
			continue
		}
		f.Position = position
		for j, related := range f.Related {
			if position, found := s.locatePlace(related); found && (!keepFiles || position != f.Position) {
				f.Related[j].Position = position
			}
		}
		if keepFiles {
			f.Related = slices.Insert(f.Related, 0, inFile)
		}
	}
}

func (s *Set) locatePlace(place finding.Place) (finding.Position, bool) {
	for _, def := range s.CRDs {
		if def.Name == place.CRD {
			position := s.locate(def, place.Version, cmp.Or(place.Source, place.Path))
			return position, position.File != ""
		}
	}
	return finding.Position{}, false
}
