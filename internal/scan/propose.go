package scan

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

// A proposal is one template for one target, wherever the code uses it, and the markers that it calls for.
type proposal struct {
	// Name is the first of the sites that the manager reaches, or else the first of all.
	derive.Name
	sites []derive.Name
	// refusal refuses what is sure to break the child, and warning warns of what may. A certain name has only the
	// first. A guessed one has the second, and the first too if it has a best case.
	refusal, warning *marker
	// covered is set when the markers and constraints that are there suffice.
	covered bool
	// obstacle says why the name gets no limit, or is empty.
	obstacle string
	limits   []limit.Requirement
}

// main returns the marker that stands for the whole name.
func (p *proposal) main() *marker { return cmp.Or(p.warning, p.refusal) }

// gather makes one proposal of the places that derive the same name for the same target.
func (v *version) gather() []*proposal {
	var all []*proposal
	for _, n := range v.names {
		i := slices.IndexFunc(all, func(p *proposal) bool { return p.Target == n.Target && p.Template.String() == n.Template.String() })
		if i < 0 {
			i, all = len(all), append(all, &proposal{Name: n})
		}
		if assumes(all[i].Name, derive.OutsideManager) && !assumes(n, derive.OutsideManager) {
			all[i].Name = n
		}
		all[i].sites = append(all[i].sites, n)
	}
	for _, p := range all {
		p.Shortened = !slices.ContainsFunc(p.sites, func(n derive.Name) bool { return !n.Shortened })
		v.draftMarkers(p)
	}
	return all
}

func assumes(n derive.Name, doubt derive.Doubt) bool {
	return slices.ContainsFunc(n.Assumptions, func(a derive.Assumption) bool { return a.Doubt == doubt })
}

func (v *version) draftMarkers(p *proposal) {
	t, as := spellingOf(p.Name)
	if p.IsCertain() {
		p.refusal = v.draft(p, t, as, p.When)
		p.refusal.field = v.fieldToMark(p)
		return
	}
	p.warning = v.draft(p, replaceParts(t, assumedLength), as, p.When)
	p.warning.Enforce = names.EnforceWarn
	p.warning.comment = comment{"Warns only: " + assumptionText(p.Assumptions[0]), placeOf(p.Assumptions[0])}
	if len(p.SureWhen) > 0 && p.hasUsefulBestCase() {
		p.refusal = v.draft(p, replaceParts(t, shortestLength), as, p.SureWhen)
		if assumes(p.Name, derive.UnknownLength) {
			p.refusal.comment.text = "Refuses what is too long even if the parts from outside have one character each"
		}
	}
	if i := slices.IndexFunc(p.Assumptions, func(a derive.Assumption) bool { return a.Doubt == derive.Repaired }); i >= 0 && v.schema != nil {
		// A warning for all values would be about the very ones that the code takes care of.
		p.warning.When = v.whilePlain(p.When, t)
		p.warning.comment = comment{text: "Warns only: " + assumptionText(p.Assumptions[i])}
	}
}

// hasUsefulBestCase reports whether a guessed name is worth a second marker. One for each volume and container that
// the user names, under part of its condition, would double the change and catch little.
func (p *proposal) hasUsefulBestCase() bool {
	return assumes(p.Name, derive.UnknownLength) || derive.IsObject(p.Target) || slices.Contains(fieldsOf(p.Template), "metadata.name")
}

// spellingOf returns the template and target that say most exactly what a name must suit.
func spellingOf(n derive.Name) (template.Template, string) {
	if n.PodSuffix != nil {
		// The target IndexedJob leaves room for the largest index there can be.
		return slices.Concat(n.Template, n.PodSuffix), "Hostname"
	}
	return n.Template, n.Target
}

// draft returns a marker for the proposal. It never makes an optional field mandatory: scan does not see every
// reason that the code has for not deriving the name, so that would refuse resources that work.
func (v *version) draft(p *proposal, t template.Template, as string, when resource.Condition) *marker {
	for _, path := range slices.Concat(v.optionalFields(t), v.emptyByDefault(t)) {
		if !template.Unconstrainable(path) && !allowsEmpty(t, as) {
			when = whileSet(when, path)
		}
	}
	m := &marker{Declaration: names.Declaration{Template: t, As: []string{as}, When: whenOf(when), Position: p.Position}, proposals: []*proposal{p}}
	if p.Shortened {
		m.Fit = names.FitExternal
	}
	return m
}

// fieldToMark returns the Go field on which +namesake:as says the same as the proposal, or nil. That marker follows
// the field's type everywhere, so the type must be used in one place only.
func (v *version) fieldToMark(p *proposal) *resource.Field {
	field, ok := p.Template[0].(template.Field)
	if !ok || len(p.Template) > 1 || p.PodSuffix != nil || p.Shortened || field.Path[0].Name == "metadata" {
		return nil
	}
	if node := schema.Root(v.schema).At(field.Path); node == nil || node.Type != "string" {
		return nil
	}
	if whenOf(whileSet(p.When, field.Path)) != whenOf(whileSet(resource.Always, field.Path)) {
		return nil
	}
	// On a field that must be there, the marker also refuses the empty string.
	if !p.When.IsAlways() && !v.canBeUnset(field.Path) {
		return nil
	}
	return v.kind.UnsharedField(field.Path)
}

// The lengths that a warning takes a part from outside the resource to have.
const (
	assumedDigits     = 3
	assumedCharacters = 20
)

// assumedLength returns a part with a length that a person might choose. At its longest, most names could not exist at all.
func assumedLength(part template.Part) template.Part {
	switch p := part.(type) {
	case template.Param:
		if p.Max > 0 {
			p.Max = assumedDigits
		} else {
			p.Max = assumedCharacters
		}
		return p
	case template.Field:
		// A policy reads the real namespace.
		if derive.HasUnknownLength(p) && p.Path[0].Name == "status" {
			p.Max = assumedCharacters
		}
		return p
	}
	return part
}

// shortestLength returns a part in its best case.
func shortestLength(part template.Part) template.Part {
	switch p := part.(type) {
	case template.Param:
		return template.Param{Name: p.Name, Max: 1}
	case template.Field:
		if derive.HasUnknownLength(p) {
			return template.Param{Name: cmp.Or(p.Path[len(p.Path)-1].Name, "value"), Max: 1}
		}
	}
	return part
}

// replaceParts returns t with each of its innermost parts replaced.
func replaceParts(t template.Template, replace func(template.Part) template.Part) template.Template {
	out := make(template.Template, len(t))
	for i, part := range t {
		switch p := part.(type) {
		case template.Or:
			out[i] = template.Or{Field: p.Field, Fallback: replaceParts(p.Fallback, replace)}
		case template.Filtered:
			out[i] = template.Filtered{Inner: replaceParts(p.Inner, replace), Filters: p.Filters}
		default:
			out[i] = replace(part)
		}
	}
	return out
}
