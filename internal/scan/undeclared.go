package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/template"
)

// UndeclaredName is the rule for a derived name that admission does not make sure of.
var UndeclaredName = finding.Rule{
	ID: "undeclared-name", Severity: finding.Error,
	Summary: "The code derives a name that no marker or existing constraint covers.",
	Doc: "The API server admits a resource from which the controller then derives an invalid name. The child is refused, " +
		"or its Pods never appear, and the person who applied the resource is told nothing.\n\n" +
		"Add the marker, or have \"namesake scan --write\" add it. A marker with enforce=none records the name and constrains nothing.",
}

func (v *version) checkNames() []finding.Finding {
	var findings []finding.Finding
	for _, p := range v.proposals {
		if p.covered {
			continue
		}
		message := fmt.Sprintf("no marker on %s covers the %s %s", v.kind.Name, nounFor(p.As[0]), p.Template)
		f := UndeclaredName.At(p.sites[0].Position, message, v.helpFor(p))
		if v.crd == nil {
			// The CRD comes from elsewhere, and may well have the constraint.
			f.Severity = finding.Warning
		}
		if fields := fieldsOf(p.Template); len(fields) > 0 {
			f.Path = fields[0]
		}
		if origin := p.sites[0].Origin; origin.File != "" {
			f.Related = append(f.Related, finding.Place{Message: "built here", Position: origin})
		}
		for _, site := range p.sites[1:] {
			f.Related = append(f.Related, finding.Place{Message: "also used here", Position: site.Position})
		}
		findings = append(findings, v.about(f, p.Template.String(), p.As[0]))
	}
	return findings
}

func (v *version) helpFor(p *proposal) string {
	marker := markerLine(p.Declaration)
	switch {
	case v.crd == nil:
		return fmt.Sprintf("Scan cannot tell what %s admits. %s\n%s", v.kind.Name, v.noSchema, marker)
	case v.skipped:
		return "This version has +namesake:skipVersion. To constrain it, replace that with:\n" + marker
	case p.obstacle != "":
		return marker + "\n" + strings.TrimSpace(p.obstacle) + "\nWith enforce=none, the marker records the name and constrains nothing."
	}
	isChosen := slices.ContainsFunc(v.chosen, func(d names.Declaration) bool {
		return d.Template.String() == p.Template.String() && slices.Contains(d.As, p.As[0])
	})
	lines := []string{p.consequence(), marker}
	if !isChosen {
		lines = append(lines, "The other markers that scan proposes imply this one.")
	} else if hasParam(p.Template) {
		lines = append(lines, paramAdvice)
	}
	return strings.Join(lines, "\n")
}

// consequence says which resources are admitted today, and should not be.
func (p *proposal) consequence() string {
	child := strings.TrimSuffix(nounFor(p.As[0]), " name")
	var breaches []string
	for _, limit := range p.limits {
		for _, reason := range limit.Reasons {
			if breach := breachOf(limit.Field, reason.MaxLength, reason.Characters); breach != "" && !slices.Contains(breaches, breach) {
				breaches = append(breaches, breach)
			}
		}
	}
	if len(breaches) == 0 {
		return "Resources that break this " + child + " are admitted today."
	}
	text := capitalized(breaches[0])
	if strings.Contains(text, ", or ") {
		text += ","
	}
	text += " are admitted today and break this " + child + "."
	for _, breach := range breaches[1:] {
		text += "\nSo are " + breach + "."
	}
	return text
}

// breachOf turns a limit into the values that exceed it: "names over 45 characters, or with a dot".
func breachOf(field string, maxLength int, characters string) string {
	var ways []string
	if maxLength > 0 {
		ways = append(ways, fmt.Sprintf("over %d characters", maxLength))
	}
	for demand := range strings.SplitSeq(characters, ", ") {
		way := "with a character that does not suit"
		switch {
		case demand == "", field != "metadata.name" && len(ways) > 0 && strings.HasPrefix(ways[len(ways)-1], "with"):
			continue
		case field == "metadata.name" && demand == "no dots":
			way = "with a dot"
		case field == "metadata.name" && demand == "a letter first":
			way = "with a digit first"
		}
		if !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	switch text := strings.Join(ways, ", or "); {
	case text == "" || field == "":
		return ""
	case field == "metadata.name":
		return "names " + text
	case strings.Contains(field, " + "):
		return "values of " + strings.ReplaceAll(field, " + ", " and ") + " together " + text
	default:
		return "values of " + field + " " + text
	}
}

// hasParam reports whether the limits of a template rest on the worst case of a value from outside.
func hasParam(t template.Template) bool {
	for part := range t.All() {
		if _, ok := part.(template.Param); ok {
			return true
		}
	}
	return false
}

const paramAdvice = "A param is taken at its longest. Set its max= to the real bound, so that the limit is no tighter than it need be."
