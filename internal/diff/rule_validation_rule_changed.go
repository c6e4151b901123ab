package diff

import (
	"cmp"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
)

// ValidationRuleChanged is the rule of x-kubernetes-validations.
var ValidationRuleChanged = finding.Rule{
	ID: "validation-rule-changed", Severity: finding.Error,
	Summary: "A CEL rule refuses a create or an update that was accepted.",
	Doc: "A rule is safe if it follows from the old rules and keywords, or concerns only fields that are new. " +
		"A rule that fails with an error, as when it reads an optional field without has(), refuses the object too.\n\n" +
		"A failing rule on the root strands stored objects, because the root changes on every write. " +
		"With optionalOldSelf: true and \"oldSelf.hasValue() || ...\", it applies only to new objects.",
}

func (s spot) ruleChanged(old, next *canonical.Check) (c *change, fix string) {
	verb, keyword := "changes the rule ", ""
	switch {
	case next == nil:
		verb, keyword = "loses the rule ", ".x-kubernetes-validations"
	case old == nil:
		verb = "gains the rule "
	case old == next:
		verb = "gives other values to the rule "
	}
	rule := cmp.Or(next, old)
	why, fix := stillPasses, "If such objects never worked, accept this finding."
	if encode.UsesOldSelf(rule) {
		why = "Every create and update that the old schema accepts here passes it."
	}
	c = s.add(ValidationRuleChanged, keyword, "", verb+`"`+brief(cmp.Or(rule.Message, rule.Text))+`"`, why)
	c.cause = s.causeOf(old, next)
	return c, fix
}
