package derive

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// Assumption is something that a name's template or condition takes for granted, and that the code does not show.
type Assumption struct {
	Doubt Doubt
	// Subject is the function, kind or part of the template that the doubt is about, if it has one.
	Subject  string
	Position finding.Position
}

// Doubt is a kind of Assumption. The gravest comes first.
type Doubt int

// The doubts.
const (
	// OutsideManager: the function Subject derives the name, and the manager never calls it.
	OutsideManager Doubt = iota + 1
	// Repaired: the function Subject hands a part back unchanged, as the template has it, or else changes it in a way that was lost.
	Repaired
	// OtherController: the name is derived while a resource of the kind Subject is reconciled, so only for some resources of its own.
	OtherController
	// ThroughChild: the name comes from a resource of the kind Subject, which is taken to be one that the controller has created.
	ThroughChild
	// UnknownCallers: the calls that lead to the function Subject were not followed.
	UnknownCallers
	// SettingCondition: a flag, the environment or the cluster decides whether the name is derived.
	SettingCondition
	// OtherObject: the name is only derived if an object of the kind Subject exists, which the controller does not make.
	OtherObject
	// Mishap: the name is only derived once the status tells of a failure, or an abort.
	Mishap
	// HiddenCondition: something else that a marker cannot state decides it.
	HiddenCondition
	// ComplexCondition: the condition is too long to write down.
	ComplexCondition
	// UnknownLength: the part Subject comes from outside the resource, and may have any length.
	UnknownLength
)

// assumedLengths returns an assumption for each part of a name whose length the code does not show.
func assumedLengths(n Name) []Assumption {
	var all []Assumption
	for part := range slices.Concat(n.Template, n.PodSuffix).All() {
		subject := ""
		switch p := part.(type) {
		case template.Param:
			subject = p.Name
		case template.Field:
			if HasUnknownLength(p) {
				subject = p.Path.Dotless()
			}
		}
		if a := (Assumption{UnknownLength, subject, cmp.Or(n.Origin, n.Position)}); subject != "" && !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	return all
}

// HasUnknownLength reports whether admission can neither constrain the field nor know how long it is.
func HasUnknownLength(f template.Field) bool {
	return template.Unconstrainable(f.Path) && !slices.Equal(f.Path, schema.Properties("metadata", "uid"))
}
