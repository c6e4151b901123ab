package diff

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// TypeChanged is the rule of type, nullable and x-kubernetes-embedded-resource.
var TypeChanged = finding.Rule{
	ID: "type-changed", Severity: finding.Error,
	Summary: "A field's type changes, or what becomes of null there.",
	Doc: "Values of the old type are refused. Declaring a field that was kept as unknown is such a change, because it could have had any type.\n\n" +
		"Add a field with the new type beside the old one. A wider type is safe for the server, but typed clients may fail to read the new values.",
}

// compareType reports whether the rest of the spot is worth comparing.
func (s spot) compareType() bool {
	from, to := s.was.Type, s.node.Type
	if from == to {
		return true
	}
	what := "changes its type from " + cmp.Or(from, "any") + " to " + cmp.Or(to, "any")
	switch {
	case s.was == canonical.Anything:
		what = "is now declared as " + cmp.Or(to, "any") + ", where any value was kept"
	case s.node == canonical.Anything:
		what = "is no longer declared, but still kept"
	}
	c := s.add(TypeChanged, ".type", from+" "+to, what, "Every old value has the new type too. Typed clients may fail to read the new ones.")
	if required := s.node.Check(canonical.Type); required != nil {
		s.proveOrQueueCheck(c, required, "Add a field with the new type beside the old one.")
	}
	numeric := []string{"integer", "number", canonical.IntOrString}
	return c.verdict == finding.Safe || slices.Contains(numeric, from) && slices.Contains(numeric, to) || from == canonical.IntOrString && to == "string"
}

// compareNullable reports whether the parent now sees a null that it did not.
func (s spot) compareNullable(step schema.Step, child spot) bool {
	was, is := child.was.Nullable, child.node.Nullable
	// Whoever sends null for a field that nothing declares has no claim to have it kept.
	if was == is || child.was == canonical.Anything || child.node == canonical.Anything {
		return false
	}
	if was {
		s.proveOrQueueWitness(child.add(TypeChanged, ".nullable", "not nullable", "is no longer nullable", "The old schema's own constraints refused null."),
			prove.Claim{Goal: encode.HasNull(s.path, step), At: child.path, Effect: prove.Refused | prove.Altered}, "Keep nullable: true.")
		return false
	}
	c := child.add(TypeChanged, ".nullable", "nullable", "is now nullable", "An explicit null is kept, and no default or constraint tells that from leaving it out.")
	null := prove.Claim{Goal: encode.Unset(s.path, step), At: child.path, Edit: setNull(s.path, step), Effect: prove.Refused}
	var fix string
	enum := child.node.Check(canonical.Enum)
	switch {
	case child.was.Default != nil:
		null.Effect, fix = prove.Refused|prove.Altered, "An explicit null no longer gets the default."
	case s.node.Type == "array":
		return false
	case enum != nil && !enum.SkipsNull:
		null.Check, fix = enum, "An explicit null used to be dropped. Now the enum sees it, and null passes no enum."
	case step.IsEach() && s.isWatched():
		fix = "An explicit null used to be dropped. Now the checks on the map see it."
	default:
		return true
	}
	s.proveOrQueueWitness(c, null, fix)
	return c.verdict == finding.Safe
}

// isWatched reports whether a check on the map at s, or a rule above it, may see its values.
func (s spot) isWatched() bool {
	if slices.ContainsFunc(s.node.Checks, func(c *canonical.Check) bool {
		return c.Keyword != canonical.Type && c.Keyword != canonical.MinProperties
	}) {
		return true
	}
	for depth := range s.path {
		if slices.ContainsFunc(s.New.At(s.path[:depth]).Checks, func(c *canonical.Check) bool { return c.Keyword == canonical.Rule && encode.Mentions(c, s.name()) }) {
			return true
		}
	}
	return false
}

// setNull returns an edit that puts null one step below path.
func setNull(path schema.Path, step schema.Step) func(map[string]any) {
	return func(object map[string]any) {
		for _, parent := range path.Values(object) {
			switch parent := parent.(type) {
			case []any:
				clear(parent)
			case map[string]any:
				parent[cmp.Or(step.Name, "a")] = nil
			}
		}
	}
}
