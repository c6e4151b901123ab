package derive

import (
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/bdd"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/heuristics"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/loss"
	"github.com/namesake/namesake/internal/scan/models"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

// An outcome is what one run found.
type outcome struct {
	entry     *ssa.Function
	standing  heuristics.Standing
	missed    []*types.Var
	names     []occurrence
	unknowns  []Unknown
	constants []Constant
}

// An occurrence is a name on one path through the code.
type occurrence struct {
	Name
	guard interp.Guard
	// doubts are what the occurrence takes for granted besides its guard.
	doubts       []Assumption
	inController bool
	// written is set if the guard holds where the child is created, and not only where it is filled in.
	written bool
	formula bdd.Formula
}

// An identity is what the occurrences of one name have in common.
type identity struct {
	kind             *resource.Kind
	template, target string
	// outsideManager keeps what a tool does from counting for the manager's name.
	outsideManager bool
}

func (o occurrence) identity() identity {
	return identity{o.Kind, o.Template.String(), o.Target, len(o.doubts) > 0 && o.doubts[0].Doubt == OutsideManager}
}

func (m *finder) outcomeOf(fn *ssa.Function, r *heuristics.Reach) outcome {
	o := outcome{entry: fn, standing: r.StandingOf(fn)}
	budget := 0
	if o.standing == heuristics.IsController {
		budget = interp.MaxSteps / 2 / len(r.Roots)
	}
	switch panicked := m.RunFrom(fn, budget); {
	case panicked != "":
		o.unknowns = append(o.unknowns, Unknown{Reasons: []loss.Reason{loss.Crashed.About(fn.Name())}, Panic: panicked, Position: m.Place(fn.Pos())})
	case m.CutShort:
		o.unknowns = append(o.unknowns, Unknown{Reasons: []loss.Reason{loss.OutOfBudget.About(fn.Name())}, Position: m.Place(fn.Pos())})
	}
	o.missed = m.Missed
	for _, s := range m.Uses {
		m.classify(&o, s)
	}
	o.names = withParents(withoutDrafts(m.withoutEarlier(o.names)), m.Subject)
	return o
}

func (m *finder) classify(o *outcome, s interp.NameUse) {
	site := s.Text.Site
	t := heuristics.WithoutUnset(m.Machine, s.Text, s.Guard).At(site)
	if m.Claims[site] {
		s.Target = "VolumeName"
	}
	if word, ok := t.Constant(); ok {
		if word != "" && slices.Contains([]string{"Finalizer", "LabelKey", "AnnotationKey", "LabelValue"}, s.Target) {
			o.constants = append(o.constants, Constant{word, s.Target, m.Place(site.Pos)})
		}
		return
	}
	kind := sourceOf(t)
	unknown := func(reason loss.Reason) {
		u := Unknown{Target: s.Target, Kind: kind, Reasons: []loss.Reason{reason}, Position: m.Place(site.Pos)}
		u.Template, u.OutsideManager = templateWriter{kind}.text(t), o.standing == heuristics.IsOutsideManager
		u.Trace = m.traceAt(u.Position, t, s.Guard)
		if lost := t.FirstLost(); lost != nil {
			u.Func = lost.LostIn
		}
		o.unknowns = append(o.unknowns, u)
	}
	// Most label values, keys and variables that vary have nothing to do with a resource.
	incidental := site.Entry || s.Target == "EnvVarName" || s.Target == "Finalizer"
	switch {
	case slices.ContainsFunc(t.Symbols(), func(s *interp.Symbol) bool { return s.Earlier }):
		// The name was derived, and is reported, from the spec itself.
		return
	case t.FirstLost() != nil:
		unknown(t.FirstLost().Loss)
		return
	case kind == nil:
		if !incidental && slices.ContainsFunc(t.Symbols(), func(s *interp.Symbol) bool { return !gotypes.IsInteger(s.Typ) }) {
			unknown(loss.Reason{Cause: loss.NotFromResource})
		}
		return
	case slices.ContainsFunc(t.Symbols(), (*interp.Symbol).HasNoOrigin):
		unknown(loss.Reason{Cause: loss.PartWithoutOrigin})
		return
	case s.Target == "":
		unknown(loss.Reason{Cause: loss.UnknownChildKind})
		return
	case !isWorthNaming(t, kind, s.Target, incidental):
		return
	}
	shortened := t.Shortened
	if site.Generated {
		t = m.AsText(models.WithRandomSuffix(m.Machine, interp.Only(t))[0].Term)
		// The server cuts the prefix so that the name has at most 63 characters.
		limit, ok := target.Lookup(s.Target, kube.Baseline)
		shortened = shortened || !ok || limit.Max == 0 || limit.Max >= 63
	}
	tmpl, err := templateOf(t, kind)
	if err != nil {
		unknown(loss.BadTemplate.About(err.Error()))
		return
	}
	name := Name{Kind: kind, Template: tmpl, Target: s.Target, Shortened: shortened, Position: m.Place(site.Pos)}
	if origin := m.Place(t.Origin.Position()); origin.File != name.Position.File || origin.Line != name.Position.Line {
		name.Origin = origin
	}
	if s.PodIndex != nil {
		name.PodSuffix = append(template.Template{template.Literal{Text: "-"}}, templateWriter{kind}.text(s.PodIndex)...)
	}
	name.Checked, name.Trace = m.checkedFields(s.Guard, kind), m.traceAt(name.Position, t.At(site), s.Guard)
	for _, part := range t.Symbols() {
		if part.Kind == kind && part.Assigned && part.IsBelow("spec") {
			name.Checked = append(name.Checked, part.Path)
		}
	}
	o.names = append(o.names, occurrence{
		Name: name, guard: m.WithoutPreconditions(s.Guard), doubts: m.doubtsAbout(o, name, t),
		inController: o.standing == heuristics.IsController, written: s.Written,
	})
}

// doubtsAbout returns what a name takes for granted, besides the branches on the way to it and the lengths of its parts.
func (m *finder) doubtsAbout(o *outcome, name Name, t *interp.Text) []Assumption {
	var doubts []Assumption
	entry := Assumption{Subject: shortName(o.entry), Position: m.Place(o.entry.Pos())}
	switch {
	case o.standing == heuristics.IsOutsideManager:
		entry.Doubt = OutsideManager
	case o.standing == heuristics.IsCutOff:
		entry.Doubt = UnknownCallers
	case o.standing == heuristics.IsController && m.Subject != nil && m.Subject != name.Kind:
		entry.Doubt, entry.Subject = OtherController, m.Subject.Name
	}
	if entry.Doubt != 0 {
		doubts = append(doubts, entry)
	}
	if t.Repairer != "" {
		doubts = append(doubts, Assumption{Repaired, t.Repairer, name.Position})
	}
	return doubts
}

// shortName returns package.Function or package.Type.Method.
func shortName(fn *ssa.Function) string { return path.Base(gotypes.DisplayName(fn)) }

// checkedFields returns the fields that a guard says are not empty.
func (m *finder) checkedFields(g interp.Guard, kind *resource.Kind) []schema.Path {
	var paths []schema.Path
	for _, l := range g {
		if f := m.MeaningOf(l).Fact; l > 0 && f.Field != nil && f.Field.Kind == kind && f.AsTest().NeedsValue() {
			paths = append(paths, f.Field.Path)
		}
	}
	return paths
}

// isWorthNaming rejects what is true but is no derived name.
func isWorthNaming(t *interp.Text, kind *resource.Kind, as string, incidental bool) bool {
	if field := interp.SoleField(t); field != nil {
		if field.Path.IsName() {
			return as != kind.Target()
		}
		if field.IsBelow("metadata") {
			return false
		}
	}
	if t.Gap {
		// A variable that no case of a switch has set leaves a dangling dash. The code does not mean that to happen.
		first, last := t.Parts[0].Literal, t.Parts[len(t.Parts)-1].Literal
		if strings.HasPrefix(first, "-") || strings.HasSuffix(last, "-") && !t.Site.Generated ||
			slices.ContainsFunc(t.Parts, func(p interp.Part) bool { return strings.Contains(p.Literal, "--") }) {
			return false
		}
	}
	return !incidental || slices.ContainsFunc(t.Symbols(), func(s *interp.Symbol) bool { return s.Kind != nil && gotypes.IsString(s.Typ) })
}
