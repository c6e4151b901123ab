package gencli

import (
	"encoding/json"
	"io"

	"sigs.k8s.io/controller-tools/pkg/genall/help"
	"sigs.k8s.io/controller-tools/pkg/genall/help/pretty"
	"sigs.k8s.io/controller-tools/pkg/markers"
)

// How often -h or -w was given.
const (
	summaryLevel = iota + 1
	detailedLevel
	fullLevel
	jsonLevel
)

// printHelp describes a registry's markers. As in controller-gen, only JSON goes to standard output.
func printHelp(stdout, stderr io.Writer, level int, reg *markers.Registry, grouping help.SortGroup) error {
	categories := help.ByCategory(reg, grouping)
	if level >= jsonLevel {
		return json.NewEncoder(stdout).Encode(categories)
	}
	for _, c := range categories {
		if c.Category == "" {
			continue
		}
		page := pretty.MarkersSummary(c.Category, c.Markers)
		if level >= detailedLevel {
			page = pretty.MarkersDetails(level == fullLevel, c.Category, c.Markers)
		}
		if err := page.Write(stderr); err != nil {
			return err
		}
	}
	return nil
}
