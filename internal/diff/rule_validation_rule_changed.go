package diff

import (
	"strings"

	"github.com/namesake/namesake/internal/finding"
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

func (s schemaPair) describeRule(step checkPair) checkChange {
	rule := step.either()
	c := checkChange{at: s.path, whyHarmless: stillPasses, fix: "If such objects never worked, accept this finding."}
	c.rule, c.source, c.cause = ValidationRuleChanged, s.declared.Source+".x-kubernetes-validations", s.causeOf(step)
	if encode.UsesOldSelf(rule) {
		c.whyHarmless = "Every create and update that the old schema accepts here passes it."
	}
	verb := "changes the rule"
	switch {
	case step.next == nil:
		verb = "loses the rule"
	case step.old == nil:
		verb = "gains the rule"
	case step.old == step.next:
		verb = "gives other values to the rule"
	}
	c.what = phrase(verb+` "%s"`, rule.Message)
	if rule.Message == "" || rule.Message == rule.Text {
		c.what = phrase(verb+` "%s"`, brief(rule.Text))
		c.note = phrase(verb+" %s", strings.Join(strings.Fields(rule.Text), " "))
	}
	return c
}
