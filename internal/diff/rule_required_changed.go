package diff

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove/canonical"
)

// RequiredChanged is the rule of required.
var RequiredChanged = finding.Rule{
	ID: "required-changed", Severity: finding.Error,
	Summary: "A field becomes required.",
	Doc: "Manifests that leave it out are refused.\n\n" +
		"It is safe if the field has always had a default, if it is new and has one, or if it is inside a new optional object.",
}

func (s spot) requiredChanged(required *canonical.Check, added bool) (_ *change, fix string) {
	field := s
	field.path = s.path.Field(required.Text)
	if !added {
		return field.add(RequiredChanged, ".required", "optional", "is no longer required", ""), ""
	}
	why := "Every old object has it."
	if member := s.node.Member(required.Text); member != nil && member.Default != nil {
		why = "Its default fills it in before that is checked."
	}
	if s.was.Member(required.Text) == nil {
		return field.add(RequiredChanged, "", "new", "is new, and required", why), "Make it optional, or give it a default."
	}
	return field.add(RequiredChanged, "", "required", "is now required", why), "Keep it optional, or require it only in a new version."
}
