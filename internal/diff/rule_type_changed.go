package diff

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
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

// compareType reports whether the rest of the two schemas is worth comparing.
func (s schemaPair) compareType() bool {
	from, to := s.oldNode.Type, s.newNode.Type
	if from == to {
		return true
	}
	c := change{
		rule: TypeChanged, cause: from + " " + to, what: fromTo("changes its type", cmp.Or(from, "any"), cmp.Or(to, "any")),
		judgement: safeIn(finding.SectionRelaxed, "Every old value has the new type too. Typed clients may fail to read the new ones."),
	}
	switch {
	case s.oldNode == canonical.Anything:
		c.what = phrase("is now declared as %s, where any value was kept", cmp.Or(to, "any"))
	case s.newNode == canonical.Anything:
		c.what = phrase("is no longer declared, but still kept")
	}
	check := s.newNode.Check(canonical.Type)
	switch {
	case check == nil:
		s.record(".type", c)
	case check.Implied:
		embedding := s.describeEmbedding()
		embedding.judgement = s.proveOrQueueCheck(check, embedding.fix, c.judgement)
		c = embedding.change
		s.recordAt(embedding.at, s.declared.Source+".type", c)
	default:
		c.judgement = s.proveOrQueueCheck(check, "Add a field with the new type beside the old one.", c.judgement)
		s.record(".type", c)
	}
	numeric := []string{"integer", "number", canonical.IntOrString}
	return c.isSafe() || slices.Contains(numeric, from) && slices.Contains(numeric, to) || from == canonical.IntOrString && to == "string"
}

// describeEmbedding is for the checks that the server adds for x-kubernetes-embedded-resource, which are all one cause.
func (s schemaPair) describeEmbedding() checkChange {
	at := s.path
	for len(at) > 0 && !s.New.At(at).Embedded {
		at = at[:len(at)-1]
	}
	c := checkChange{at: at, whyHarmless: stillPasses, fix: "It must now have apiVersion, kind and valid metadata."}
	c.rule, c.source, c.cause, c.what = TypeChanged, s.declared.Source, at.String()+" embedded", phrase("is now an embedded resource")
	return c
}

// compareNullable reports whether the parent now sees a null that it did not.
func (s schemaPair) compareNullable(step schema.Step, child schemaPair) bool {
	// Whoever sends null for a field that nothing declares has no claim to have it kept.
	if child.oldNode.Nullable == child.newNode.Nullable || child.oldNode == canonical.Anything || child.newNode == canonical.Anything {
		return false
	}
	if child.oldNode.Nullable {
		hasNull := prove.Claim{Goal: encode.HasNull(s.path, step), At: child.path, Effect: prove.Refused | prove.Altered}
		child.record(".nullable", change{
			rule: TypeChanged, cause: "not nullable", what: phrase("is no longer nullable"),
			judgement: s.proveOrQueueWitness(hasNull, "Keep nullable: true.", safe("The old schema's own constraints refused null.")),
		})
		return false
	}
	j := safeIn(finding.SectionRelaxed, "An explicit null is kept, and no default or constraint tells that from leaving it out.")
	null := prove.Claim{Goal: encode.Unset(s.path, step), At: child.path, Edit: setNull(s.path, step), Effect: prove.Refused}
	refusedNull := s.newNode.Type == "array" && child.oldNode.Default == nil
	switch enum := child.newNode.Check(canonical.Enum); {
	case refusedNull:
	case child.oldNode.Default != nil:
		null.Effect |= prove.Altered
		j = s.proveOrQueueWitness(null, "An explicit null no longer gets the default.", j)
	case enum != nil && !enum.SkipsNull:
		null.Check = enum
		j = s.proveOrQueueWitness(null, "An explicit null used to be dropped. Now the enum sees it, and null passes no enum.", j)
	case step.IsEach() && s.hasChecksOnValues():
		j = s.proveOrQueueWitness(null, "An explicit null used to be dropped. Now the checks on the map see it.", j)
	}
	if j.isSafe() && !refusedNull && s.isComparedWhole(child.path) {
		null.Goal, null.Check = encode.At(s.path, encode.Replaces()), nil
		j = s.proveOrQueueWitness(null, "An explicit null used to be dropped. Now it differs from a stored object without the field.", j)
	}
	child.record(".nullable", change{rule: TypeChanged, cause: "nullable", what: phrase("is now nullable"), judgement: j})
	return j.isSafe() && !refusedNull
}

// hasChecksOnValues reports whether a check on the map at s, or a rule above it, may see its values.
func (s schemaPair) hasChecksOnValues() bool {
	if slices.ContainsFunc(s.newNode.Checks, func(c *canonical.Check) bool {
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

// isComparedWhole reports whether a transition rule reads a value that contains the one at path, as self == oldSelf does.
func (s schemaPair) isComparedWhole(path schema.Path) bool {
	for depth := range path {
		for _, check := range s.New.At(path[:depth]).Checks {
			if !encode.UsesOldSelf(check) {
				continue
			}
			rule, err := celexpr.Parse(check.Text)
			if err != nil || slices.ContainsFunc(rule.Reads, func(r celexpr.Read) bool {
				return r.Old && !r.Shallow && path[depth:len(path)-1].HasPrefix(r.Path)
			}) {
				return true
			}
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
