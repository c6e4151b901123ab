package diff

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// FieldRemoved is the rule of data that the server used to keep.
var FieldRemoved = finding.Rule{
	ID: "field-removed", Severity: finding.Error,
	Summary: "A field is removed, or undeclared fields are no longer kept.",
	Doc: "kubectl refuses a manifest that has the field, and other clients lose it without an error. Stored objects lose it too.\n\n" +
		"Keep the field and mark it as deprecated, or remove it in a new version.",
}

func (s spot) fieldRemoved(name string) {
	s.dropped(FieldRemoved, s.path, name, s.anchor, "is removed", "Keep it in the schema, or remove it only in a new version.")
}

// dropped records a field that is now pruned from the object at path, whose new schema is parent.
func (v *versions) dropped(rule finding.Rule, path schema.Path, name string, parent *canonical.Node, what, fix string) *change {
	field := spot{versions: v, path: path.Field(name), anchor: parent}
	c := field.add(rule, ".properties", "removed", what, "The old schema's own constraints kept any object from having it.")
	v.proveOrQueueWitness(c, prove.Claim{Goal: encode.Has(path, name), At: field.path, Effect: prove.Altered}, fix)
	return c
}

// fieldAdded reports whether old objects gain a value.
func (s spot) fieldAdded(name string) bool {
	field := s.child(schema.Step{Name: name})
	if field.node.Default == nil {
		field.add(CompatibleChange, "", "added", "is new", "No old object has it.")
		return false
	}
	field.add(CompatibleChange, ".default", "added", "is new, with the default "+brief(canonical.JSON(field.node.Default)), "Old objects gain that value, and lose nothing.")
	return true
}

// compareUndeclared handles an object that keeps members besides its fields on one side at most.
func (s spot) compareUndeclared() {
	switch {
	case s.was.Other() != nil && (s.node.Type == "object" || s.node.Type == ""):
		s.proveOrQueueWitness(s.add(FieldRemoved, "", "undeclared", "no longer keeps fields that it does not declare", "The old schema's own constraints allowed none."),
			prove.Claim{Goal: encode.HasUndeclared(s.path), At: s.path, Effect: prove.Altered},
			"Keep x-kubernetes-preserve-unknown-fields or additionalProperties beside what you declare.")
	case s.node.Other() != nil:
		s.add(CompatibleChange, "", "undeclared", "now keeps fields that it does not declare", "Declared fields are checked as before, and less is pruned.")
	}
}
