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

// An occurrence is a name on one path through the code.
type occurrence struct {
	Name
	requirements []Test
}

func (m *machine) isCarried(field *types.Var) bool {
	return len(m.carried[field]) > 0 || m.writtenFromResource[field]
}

func (m *machine) outcomeOf(fn *ssa.Function) outcome {
	o := outcome{entry: fn}
	switch panicked := m.runFrom(fn); {
	case panicked != "":
		o.unknowns = append(o.unknowns, Unknown{Reasons: []Reason{Crashed.About(fn.Name())}, Panic: panicked, Position: m.place(fn.Pos())})
	case m.cutShort:
		o.unknowns = append(o.unknowns, Unknown{Reasons: []Reason{OutOfBudget.About(fn.Name())}, Position: m.place(fn.Pos())})
	}
	o.missed = m.missed
	for _, s := range m.uses {
		m.classify(&o, s)
	}
	return o
}

func (m *machine) classify(o *outcome, s nameUse) {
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
	unknown := func(reason Reason) {
		u := Unknown{Target: s.target, Kind: kind, Reasons: []Reason{reason}, Position: m.place(site.pos)}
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
	case t.firstLost() != nil:
		unknown(t.firstLost().loss)
		return
	case kind == nil:
		if !incidental && slices.ContainsFunc(t.symbols(), func(s *symbol) bool { return !isInteger(s.typ) }) {
			unknown(Reason{Cause: NotFromResource})
		}
		return
	case slices.ContainsFunc(t.symbols(), (*symbol).hasNoOrigin):
		unknown(Reason{Cause: PartWithoutOrigin})
		return
	case s.target == "":
		unknown(Reason{Cause: UnknownChildKind})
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
		unknown(BadTemplate.About(err.Error()))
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
		if field.path.IsName() {
			return as != kind.target()
		}
		if field.isBelow("metadata") {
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
