package diff

import (
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove/canonical"
)

// ConstraintChanged is the rule of the keywords that limit a value.
var ConstraintChanged = finding.Rule{
	ID: "constraint-changed", Severity: finding.Error,
	Summary: "An enum, bound, length, pattern, format, anyOf, oneOf or not refuses values that were accepted.",
	Doc: "All that the old schema says of a value counts, its CEL rules included. So a constraint is safe if it only restates or follows from the old ones.\n\n" +
		"If the refused values never worked, accept the finding and say so in the reason.",
}

func (s spot) constraintChanged(old, next *canonical.Check) (c *change, fix string) {
	var what string
	why := stillPasses
	fix = "If such values never worked, accept this finding."
	switch {
	case next == nil:
		what = "no longer has " + spellCheck(old)
	case old == nil:
		what = "now has " + spellCheck(next)
	case old == next:
		what = "keeps " + spellCheck(next) + ", which now sees other values"
	case next.Keyword == canonical.Enum:
		var parts []string
		if lost := missingFrom(next.Values, old.Values); len(lost) > 0 {
			parts = append(parts, "no longer allows "+spellValues(lost))
		}
		if gained := missingFrom(old.Values, next.Values); len(gained) > 0 {
			parts, why = append(parts, "now allows "+spellValues(gained)), why+" Clients that read the field may not know the new values."
		}
		if what = strings.Join(parts, ", and "); what == "" {
			what = "restates its enum"
		}
	case next.Branches != nil:
		what = "changes its " + string(next.Keyword)
	default:
		what = "changes its " + string(next.Keyword) + " " + fromTo(argumentOf(old), argumentOf(next))
	}
	if next != nil && next.Keyword == canonical.Format && (next.Text == "int32" || next.Text == "float") {
		fix = "Only recent servers enforce this format; 1.34 does not. " + fix
	}
	c = s.add(ConstraintChanged, "", "", what, why)
	c.cause = s.causeOf(old, next)
	return c, fix
}

func spellCheck(c *canonical.Check) string {
	if c.Branches != nil {
		return "the constraint " + string(c.Keyword)
	}
	return string(c.Keyword) + ": " + brief(argumentOf(c))
}

func argumentOf(c *canonical.Check) string {
	switch {
	case c.Keyword == canonical.Enum:
		return spellValues(c.Values)
	case c.Text != "":
		return c.Text
	case c.Exclusive:
		return number(c.Number) + " (exclusive)"
	}
	return number(c.Number)
}

func spellValues(values []any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = canonical.JSON(value)
	}
	return brief(strings.Join(texts, ", "))
}

// missingFrom returns those of the values that a list lacks.
func missingFrom(list, values []any) []any {
	has := map[string]bool{}
	for _, value := range list {
		has[canonical.JSON(value)] = true
	}
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool { return has[canonical.JSON(value)] })
}
