package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/derive"
)

// ContradictedMarker is the rule for a marker that the code has moved away from.
var ContradictedMarker = finding.Rule{
	ID: "contradicted-marker", Severity: finding.Error,
	Summary: "The code builds a name differently from the marker that declares it.",
	Doc: "No code derives the marker's name, and the code derives an undeclared name from the same fields for the same target, " +
		"or the same name for another target. The CRD then enforces the limits of a name that does not exist.\n\n" +
		"Change the marker to what the code does. If both names exist, and something else derives the marker's, declare the other too.",
}

// UnmatchedMarker is the rule for a marker that the code neither confirms nor contradicts.
var UnmatchedMarker = finding.Rule{
	ID: "unmatched-marker", Severity: finding.Note,
	Summary: "The scanned code does not derive a marker's name.",
	Doc: "The name may be gone, and its limit with it. It may also be derived where scan does not look: in a package " +
		"that was not named, or by another controller.\n\nRemove the marker if the name is gone, and otherwise accept the finding.",
}

func (v *version) checkMarkers(unknowns []derive.Unknown) []finding.Finding {
	var findings []finding.Finding
	for _, d := range v.declared {
		suits := func(as string) bool {
			return slices.ContainsFunc(d.As, func(declared string) bool {
				t, ok := target.Lookup(declared, kube.Baseline)
				return standsFor(declared, as) || ok && t.Class == target.Format
			})
		}
		// The field before an "or" proves nothing: it stays the same when the code changes its default.
		declared := withFallbacks(d.Template)
		confirmed := slices.ContainsFunc(v.names, func(n derive.Name) bool {
			t, as := spellingOf(n)
			return (suits(n.Target) || n.PodSuffix != nil && suits("Job")) && overlaps(declared, n.Template) || suits(as) && overlaps(declared, t)
		})
		// The short forms follow a type wherever it goes, and need no code of their own.
		if d.Value || confirmed || slices.ContainsFunc(unknowns, func(u derive.Unknown) bool { return suits(u.Target) && v.looksLike(u, d) }) {
			continue
		}
		as := strings.Join(d.As, ";")
		f := UnmatchedMarker.At(d.Position, fmt.Sprintf("the scanned code does not derive %s as %s", d.Template, as),
			"Remove the marker if the name is gone. If it is one that scan cannot follow, accept this finding.")
		if rival, ok := v.rivalOf(d, suits); ok {
			f = ContradictedMarker.At(d.Position,
				fmt.Sprintf("the marker declares %s as %s, but the code derives %s as %s", d.Template, as, rival.Template, rival.Target),
				"The CRD enforces the limits of a name that the controller does not use. Change the marker to:\n"+
					markerLine(rival.main().Declaration))
			f.Related = []finding.Place{{Message: "derived here", Position: rival.Position}}
		}
		findings = append(findings, v.about(f, d.Template.String(), as))
	}
	return findings
}

// looksLike reports whether what is known of an unknown name shows it to be the marker's. It must have some fixed text for that.
func (v *version) looksLike(u derive.Unknown, d names.Declaration) bool {
	hasText := slices.ContainsFunc(u.Template, func(part template.Part) bool {
		literal, ok := part.(template.Literal)
		return ok && strings.Trim(literal.Text, "-.") != ""
	})
	return hasText && (u.Kind == nil || u.Kind == v.kind) && slices.ContainsFunc(shapesOf(u.Template), func(s shape) bool {
		return slices.ContainsFunc(shapesOf(d.Template), func(declared shape) bool { return s.matches(declared, ".+", ".+") })
	})
}

// rivalOf returns the undeclared name that is most like the marker's.
func (v *version) rivalOf(d names.Declaration, suits func(string) bool) (best *proposal, found bool) {
	bestScore := 0
	for _, n := range v.proposals {
		score := 0
		switch {
		case isDeclared(v.declared, n.Name), assumes(n.Name, derive.OutsideManager):
		case suits(n.Target) && slices.ContainsFunc(fieldsOf(d.Template), func(f string) bool { return slices.Contains(fieldsOf(n.Template), f) }):
			score = 2 + sharedEnds(d.Template.String(), n.Template.String())
		case overlaps(d.Template, n.Template) && derive.IsObject(n.Target) && slices.ContainsFunc(d.As, derive.IsObject):
			score = 1
		}
		if score > bestScore {
			best, bestScore = n, score
		}
	}
	return best, bestScore > 0
}

// sharedEnds counts the bytes that a and b have in common at the start and at the end.
func sharedEnds(a, b string) int {
	n, limit := 0, min(len(a), len(b))
	for n < limit && a[n] == b[n] {
		n++
	}
	for back := 1; n < limit && a[len(a)-back] == b[len(b)-back]; back++ {
		n++
	}
	return n
}
