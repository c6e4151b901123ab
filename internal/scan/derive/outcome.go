package derive

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/names/target"
)

// An outcome is what one run found.
type outcome struct {
	entry     *ssa.Function
	missed    []*types.Var
	names     []occurrence
	unknowns  []Unknown
	constants []Constant
}

// untraced is the vaguest reason, and sorts after those that begin with "a" or "it".
const untraced = "nothing ties it to a resource"

// An occurrence is a name on one path through the code.
type occurrence struct {
	Name
	requirements []requirement
}

func (m *machine) isCarried(field *types.Var) bool { return len(m.carried[field]) > 0 || m.fed[field] }

func (m *machine) outcomeOf(fn *ssa.Function) outcome {
	o := outcome{entry: fn}
	if problem := m.runFrom(fn); problem != "" {
		o.unknowns = append(o.unknowns, Unknown{Reason: "names below " + fn.Name() + " may be missing: " + problem, Position: m.place(fn.Pos())})
	}
	o.missed = m.missed
	for _, s := range m.sightings {
		m.classify(&o, s)
	}
	return o
}

func (m *machine) classify(o *outcome, s sighting) {
	site := s.text.site
	t := m.withoutUnset(s.text, s.guard).at(site)
	if m.claims[site] {
		s.target = "VolumeName"
	}
	if word, ok := t.constant(); ok {
		if word != "" && slices.Contains([]string{"Finalizer", "LabelKey", "AnnotationKey", "LabelValue"}, s.target) {
			o.constants = append(o.constants, Constant{word, s.target, m.place(site.pos)})
		}
		return
	}
	kind := sourceOf(t)
	unknown := func(reason string) {
		u := Unknown{Target: s.target, Kind: kind, Reason: reason, Position: m.place(site.pos)}
		if lost := t.firstLost(); lost != nil {
			u.Func = lost.lostIn
		}
		o.unknowns = append(o.unknowns, u)
	}
	// Most label values, keys and variables that vary have nothing to do with a resource.
	incidental := site.entry || s.target == "EnvVarName" || s.target == "Finalizer"
	switch {
	case slices.ContainsFunc(t.symbols(), func(s *symbol) bool { return s.earlier }):
		// The name was derived, and is reported, from the spec itself.
		return
	case t.loss() != "":
		unknown(t.loss())
		return
	case kind == nil:
		if !incidental && slices.ContainsFunc(t.symbols(), func(s *symbol) bool { return !isInteger(s.typ) }) {
			unknown(untraced)
		}
		return
	case slices.ContainsFunc(t.symbols(), (*symbol).isStray):
		unknown("it has a part whose origin was not found")
		return
	case s.target == "":
		unknown("the child's kind cannot be told")
		return
	case !isWorthNaming(t, kind, s.target, incidental):
		return
	}
	shortened := t.shortened
	if site.generated {
		t = m.asText(m.withRandomSuffix(only(t))[0].term)
		// The server cuts the prefix so that the name has at most 63 characters.
		limit, ok := target.Lookup(s.target, 0)
		shortened = shortened || !ok || limit.Max == 0 || limit.Max >= 63
	}
	tmpl, err := templateOf(t, kind)
	if err != nil {
		unknown("it does not fit a template: " + err.Error())
		return
	}
	name := Name{Kind: kind, Template: tmpl, Target: s.target, Shortened: shortened, Repairer: t.repairer, Position: m.place(site.pos)}
	if origin := m.place(t.origin); origin.File != name.Position.File || origin.Line != name.Position.Line {
		name.Origin = origin
	}
	o.names = append(o.names, occurrence{name, m.requirements(s.guard, kind)})
}

// isWorthNaming rejects what is true but is no derived name.
func isWorthNaming(t *text, kind *Kind, as string, incidental bool) bool {
	if field := soleField(t); field != nil {
		if field.path == ".metadata.name" {
			return as != kind.target()
		}
		if strings.HasPrefix(field.path, ".metadata.") {
			return false
		}
	}
	if t.gap {
		// A variable that no case of a switch has set leaves a dangling dash. The code does not mean that to happen.
		first, last := t.parts[0].literal, t.parts[len(t.parts)-1].literal
		if strings.HasPrefix(first, "-") || strings.HasSuffix(last, "-") && !t.site.generated ||
			slices.ContainsFunc(t.parts, func(p part) bool { return strings.Contains(p.literal, "--") }) {
			return false
		}
	}
	return !incidental || slices.ContainsFunc(t.symbols(), func(s *symbol) bool { return s.kind != nil && isString(s.typ) })
}
