package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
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
	for _, r := range slices.SortedStableFunc(slices.Values(p.limits), limit.CompareRequirements) {
		if breach := breachOf(r); breach != "" && !slices.Contains(breaches, breach) {
			breaches = append(breaches, breach)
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

// breachOf turns a requirement into the values that exceed it: "names over 45 characters, or with a dot".
func breachOf(r limit.Requirement) string {
	var ways, fields []string
	if r.MaxLength > 0 {
		ways = append(ways, fmt.Sprintf("over %d characters", r.MaxLength))
	}
	if r.Chars != nil {
		ways = append(ways, badCharacters(r.Fields[0], r.Chars)...)
	}
	for _, field := range r.Fields {
		fields = append(fields, field.String())
	}
	switch text := strings.Join(ways, ", or "); {
	case text == "":
		return ""
	case len(fields) > 1:
		return "values of " + strings.Join(fields, " and ") + " together " + text
	case r.Fields[0].Path.IsName():
		return "names " + text
	default:
		return "values of " + fields[0] + " " + text
	}
}

// badCharacters says how values that the field admits today can be outside chars.
func badCharacters(field *limit.Field, chars *automata.DFA) []string {
	var ways []string
	refused, err := field.Authored.Chars.Minus(chars)
	explain := func(way, pattern string) {
		if err != nil {
			return
		}
		var rest *automata.DFA
		if rest, err = refused.Minus(limit.Language(pattern)); err == nil && !rest.Equal(refused) {
			ways, refused = append(ways, way), rest
		}
	}
	if field.Path.IsName() && !chars.Profile().First.Has('0') {
		explain("with a digit first", `^[0-9]`)
	}
	if field.Path.IsName() && !chars.Profile().Any.Has('.') {
		explain("with a dot", `\.`)
	}
	explain("with a character that does not suit", `(?s).`)
	return ways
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
