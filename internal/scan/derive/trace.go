package derive

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/resource"
)

// Trace shows how the code gets to one use of a name.
type Trace struct {
	// Calls starts at the entry point, and ends in the function that uses the name.
	Calls []TraceStep
	// Strings has the steps that put the name together, each with the text that it makes.
	Strings []TraceStep
	// Branches has the tests on the way, less those of errors, status and other progress.
	Branches []TraceBranch
}

// TraceStep is a function and the place that calls it, or a text and the place that makes it.
type TraceStep struct {
	What     string
	Position finding.Position
}

// TraceBranch is a test that the code makes. Test has no Kind unless it is one of a field of a resource.
type TraceBranch struct {
	Test     resource.Test
	Doubt    Doubt
	Position finding.Position
}

// traceAt returns the trace of a text that is used at a place, or nil if nobody has asked for it.
func (m *finder) traceAt(place finding.Position, t *interp.Text, g interp.Guard) *Trace {
	if m.traces == nil || !m.traces(place) {
		return nil
	}
	trace := &Trace{}
	for c := t.Site.Calls; c != nil; c = c.Caller {
		if !gotypes.IsWrapper(c.Fn) {
			trace.Calls = append(trace.Calls, TraceStep{gotypes.DisplayName(c.Fn), m.Place(cmp.Or(c.Pos, c.Fn.Pos()))})
		}
	}
	slices.Reverse(trace.Calls)
	m.traceOrigin(trace, t.Origin, token.NoPos, sourceOf(t))
	m.traceGuard(trace, g, map[interp.Literal]bool{})
	slices.SortStableFunc(trace.Branches, func(a, b TraceBranch) int { return a.Position.Compare(b.Position) })
	return trace
}

// traceOrigin adds the steps that lead to o. One expression takes several, of which the last is shown.
func (m *finder) traceOrigin(trace *Trace, o *interp.Origin, usedAt token.Pos, kind *resource.Kind) {
	if o == nil {
		return
	}
	for _, input := range o.Inputs {
		m.traceOrigin(trace, input, o.Pos, kind)
	}
	place, next := m.Place(o.Pos), m.Place(usedAt)
	if place.File != next.File || place.Line != next.Line {
		trace.Strings = append(trace.Strings, TraceStep{templateWriter{kind}.text(interp.NewText(o.Parts...)).String(), place})
	}
}

func (m *finder) traceGuard(trace *Trace, g interp.Guard, seen map[interp.Literal]bool) {
	for _, l := range g {
		meaning := m.MeaningOf(l)
		if seen[l] || seen[-l] || meaning.IsProgressOnly {
			continue
		}
		seen[l] = true
		for _, way := range meaning.Ways {
			m.traceGuard(trace, way, seen)
		}
		if len(meaning.Ways) > 0 {
			continue
		}
		branch := TraceBranch{Doubt: doubtAbout(meaning), Position: m.Place(meaning.Pos)}
		if field := meaning.Fact.Field; field != nil && field.Kind != nil {
			branch.Test = meaning.Fact.AsTest()
		}
		trace.Branches = append(trace.Branches, branch)
	}
}

// doubtAbout returns what to say of an atomic condition that a marker cannot state.
func doubtAbout(c *interp.Meaning) Doubt {
	if c.Dependence == interp.OnSetting {
		return SettingCondition
	}
	return HiddenCondition
}
