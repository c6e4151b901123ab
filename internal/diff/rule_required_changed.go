package diff

import (
	"github.com/namesake/namesake/internal/finding"
)

// RequiredChanged is the rule of required.
var RequiredChanged = finding.Rule{
	ID: "required-changed", Severity: finding.Error,
	Summary: "A field becomes required.",
	Doc: "Manifests that leave it out are refused.\n\n" +
		"It is safe if the field has always had a default, if it is new and has one, or if it is inside a new optional object.",
}

func (s schemaPair) describeRequired(step checkPair) checkChange {
	name := step.either().Text
	c := checkChange{at: s.path.Field(name), whyHarmless: "Every old object has it."}
	c.rule, c.source = RequiredChanged, s.declared.Source+".required"
	if member := s.newNode.Member(name); member != nil && member.Default != nil {
		c.whyHarmless = "Its default fills it in before that is checked."
	}
	switch {
	case step.next == nil:
		c.cause, c.what = name+" optional", phrase("is no longer required")
	case s.oldNode.Member(name) == nil:
		c.cause, c.what, c.fix = name+" new", phrase("is new, and required"), "Make it optional, or give it a default."
	default:
		c.cause, c.what, c.fix = name+" required", phrase("is now required"), "Keep it optional, or require it only in a new version."
	}
	return c
}
