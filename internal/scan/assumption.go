package scan

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/scan/derive"
)

// Assumptions says what a guessed name takes for granted, and where.
func Assumptions(n derive.Name) []finding.Place {
	var places []finding.Place
	for _, a := range n.Assumptions {
		places = append(places, finding.Place{Message: assumptionText(a), Position: a.Position})
	}
	return places
}

func assumptionText(a derive.Assumption) string {
	switch a.Doubt {
	case derive.OutsideManager:
		return "the name comes from " + a.Subject + ", which the manager never calls"
	case derive.Repaired:
		return a.Subject + " changes some values first, in a way that scan cannot follow"
	case derive.OtherController:
		return "the name is only derived on behalf of " + wording.Article(a.Subject)
	case derive.ThroughChild:
		return "assumes that the name comes from " + wording.Article(a.Subject) + " that this resource creates"
	case derive.UnknownCallers:
		return "assumes that " + a.Subject + " is called for every resource"
	case derive.SettingCondition:
		return "assumes that a condition on the operator's settings holds"
	case derive.OtherObject:
		return "assumes that " + wording.Article(a.Subject) + " exists which the controller only looks for"
	case derive.Mishap:
		return "the name is only derived after a failure or an abort"
	case derive.HiddenCondition:
		return "assumes that a condition holds which a marker cannot state"
	case derive.ComplexCondition:
		return "leaves out part of a condition that is too long for a marker"
	case derive.UnknownLength:
		if a.Subject == "metadata.namespace" {
			return "the name has the namespace in it, which a CRD cannot see"
		}
		return "the length of " + a.Subject + " is assumed"
	}
	return ""
}

// placeOf returns the place that a comment on the assumption gives. A function's name is enough, and lasts longer.
func placeOf(a derive.Assumption) finding.Position {
	if a.Doubt <= derive.UnknownCallers {
		return finding.Position{}
	}
	return finding.Position{File: a.Position.File, Line: a.Position.Line}
}
