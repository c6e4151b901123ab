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

func (s spot) compareDefault(step schema.Step, child spot) {
	was, is := child.was, child.node
	from, to := canonical.JSON(was.Default), canonical.JSON(was.Kept(is.Default))
	// The defaults of fields below are judged there.
	if from == to || was.Default != nil && is.Default != nil && canonical.JSON(is.Complete(was.Written)) == canonical.JSON(is.Default) {
		return
	}
	what := "changes its default " + fromTo(from, to)
	switch {
	case was.Default == nil:
		what = "gains the default " + brief(canonical.JSON(is.Default))
	case is.Default == nil:
		what = "loses its default " + brief(from)
	}
	c := child.add(DefaultChanged, ".default", from+" "+to, what, "The old schema made every object set it.")
	// A list item gets its default only in place of null, which was refused.
	if s.node.Type == "array" && was.Default == nil || step.IsEach() && was.Nullable {
		return
	}
	edit := setNull(s.path, step)
	if !step.IsEach() {
		edit = func(object map[string]any) {
			for _, parent := range s.path.Values(object) {
				if parent, ok := parent.(map[string]any); ok {
					delete(parent, step.Name)
				}
			}
		}
	}
	s.proveOrQueueWitness(c, prove.Claim{Goal: encode.Unset(s.path, step), At: child.path, Edit: edit, Effect: prove.Altered},
		"If the controller treats the two values alike, accept this finding.")
}
