package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/limit"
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
		if !p.covered {
			findings = append(findings, v.undeclared(p, v.helpFor(p)))
		}
	}
	return findings
}

func (v *version) undeclared(p *proposal, help string) finding.Finding {
	f := UndeclaredName.At(p.Position, fmt.Sprintf("no marker on %s covers the %s %s", v.kind.Name, nounFor(p.Target), p.Template), help)
	if v.crd == nil {
		// The CRD comes from elsewhere, and may well have the constraint.
		f.Severity = finding.Warning
	}
	if fields := fieldsOf(p.Template); len(fields) > 0 {
		f.Path = fields[0]
	}
	if p.Origin.File != "" {
		f.Related = append(f.Related, finding.Place{Message: "built here", Position: p.Origin})
	}
	for _, site := range p.sites {
		if site.Position != p.Position {
			f.Related = append(f.Related, finding.Place{Message: "also used here", Position: site.Position})
		}
	}
	for _, former := range formerSpellings(p.Name) {
		f.FormerFingerprints = append(f.FormerFingerprints, v.about(f, former.Template.String(), former.Target).Fingerprint)
	}
	return v.about(f, p.Template.String(), p.Target)
}

func (v *version) helpFor(p *proposal) string {
	marker := markerLine(p.main().Declaration)
	if field := p.main().field; field != nil {
		marker = fmt.Sprintf("On the field %s.%s: %s", field.Type, field.Name, markerLine(p.main().declaration()))
	}
	switch {
	case v.crd == nil:
		return fmt.Sprintf("Scan cannot tell what %s admits. %s\n%s", v.kind.Name, v.noSchema, marker)
	case v.skipped:
		return "This version has +namesake:skipVersion. To constrain it, replace that with:\n" + marker
	case p.obstacle != "":
		return "Scan cannot propose a limit: " + p.obstacle + ".\n--write records the name with that reason, and constrains nothing."
	}
	lines := []string{p.consequence(), marker}
	if !p.IsCertain() {
		lines = append(lines, p.warning.comment.String())
	}
	if !v.hasChosen(p) {
		lines = append(lines, "The other markers that scan proposes imply this one.")
	}
	return strings.Join(lines, "\n")
}

func (v *version) hasChosen(p *proposal) bool {
	return slices.ContainsFunc(v.chosen, func(m *marker) bool { return slices.Contains(m.proposals, p) })
}

// Exception is a name that no marker can even record. The project has to accept its finding.
type Exception struct {
	Finding finding.Finding
	Reason  string
}

func (a *api) exceptions() []Exception {
	var all []Exception
	for _, v := range a.versions {
		for _, p := range v.proposals {
			if p.covered || v.crd == nil || a.accepts(v, p) {
				continue
			}
			reason := cmp.Or(p.obstacle, "no marker could be written for it")
			if v.skipped {
				reason = "version " + v.kind.Version + " has +namesake:skipVersion"
			} else if !v.kind.Editable {
				reason = "the type " + v.kind.Name + " belongs to another module"
			}
			all = append(all, Exception{v.undeclared(p, ""), fmt.Sprintf("The %s %s is not checked: %s.", nounFor(p.Target), p.Template, reason)})
		}
	}
	return all
}

// consequence says which resources are admitted today, and should not be.
func (p *proposal) consequence() string {
	child := strings.TrimSuffix(nounFor(p.Target), " name")
	var breaches []string
	for _, r := range slices.SortedStableFunc(slices.Values(p.limits), limit.CompareRequirements) {
		if breach := breachOf(r); breach != "" && !slices.Contains(breaches, breach) {
			breaches = append(breaches, breach)
		}
	}
	effect := "break this " + child
	if !p.IsCertain() {
		effect = "may " + effect
	}
	if len(breaches) == 0 {
		return "Resources that " + effect + " are admitted today."
	}
	text := capitalized(breaches[0])
	if strings.Contains(text, ", or ") {
		text += ","
	}
	text += " are admitted today and " + effect + "."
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
