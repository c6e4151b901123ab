package diff

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// DefaultChanged is the rule of defaults on fields that the old CRD has.
var DefaultChanged = finding.Rule{
	ID: "default-changed", Severity: finding.Error,
	Summary: "An existing field gains, loses or changes its default.",
	Doc: "The same manifest now makes another object. A new default also appears in every stored object that lacks the field.\n\n" +
		"If the controller has always taken the field's absence to mean the new default, accept the finding.",
}

func (s schemaPair) compareDefault(step schema.Step, child schemaPair) {
	old, next := child.oldNode, child.newNode
	if old.Default == nil && next.Default == nil {
		return
	}
	from, to := canonical.JSON(old.Default), canonical.JSON(old.Kept(next.Default))
	// The defaults of fields below are judged there.
	if from == to || old.Default != nil && next.Default != nil && canonical.JSON(next.Complete(old.Written)) == canonical.JSON(next.Default) {
		return
	}
	c := change{rule: DefaultChanged, cause: from + " " + to, judgement: safeIn(finding.SectionRelaxed, "The old schema made every object set it.")}
	switch {
	case old.Default == nil:
		c.what = phrase("gains the default %s", canonical.JSON(next.Default))
		c.note = phrase("now defaults to %s", canonical.JSON(next.Default))
	case next.Default == nil:
		c.what, c.note = phrase("loses its default %s", from), phrase("no longer defaults to %s", from)
	default:
		c.what, c.note = fromTo("changes its default", from, to), phrase("now defaults to %s (was %s)", to, from)
	}
	// An element gets its default only in place of null. A list refused that, and a nullable element keeps it.
	neverDefaulted := s.newNode.Type == "array" && old.Default == nil || step.IsEach() && old.Nullable
	if !neverDefaulted {
		c.judgement = s.proveOrQueueWitness(leftOut(s.path, step), "If the controller treats the two values alike, accept this finding.", c.judgement)
	}
	child.record(".default", c)
}

// leftOut is the claim that a write without the value at one step below path is stored differently.
func leftOut(path schema.Path, step schema.Step) prove.Claim {
	claimed := prove.Claim{Goal: encode.Unset(path, step), At: path.Child(step), Edit: setNull(path, step), Effect: prove.Altered}
	if !step.IsEach() {
		claimed.Edit = func(object map[string]any) {
			for _, parent := range objectsAt(path, object) {
				delete(parent, step.Name)
			}
		}
	}
	return claimed
}
