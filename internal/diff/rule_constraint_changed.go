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

func (s schemaPair) describeConstraint(step checkPair) checkChange {
	old, next := step.old, step.next
	keyword := string(step.either().Keyword)
	c := checkChange{at: s.path, whyHarmless: stillPasses, fix: "If such values never worked, accept this finding."}
	c.rule, c.source, c.cause, c.note = ConstraintChanged, s.declared.Source, s.causeOf(step), constraintNote(step)
	switch {
	case next == nil:
		c.what = spellCheck("no longer has", old, "")
	case old == nil:
		c.what = spellCheck("now has", next, "")
	case old == next:
		c.what = spellCheck("keeps", next, ", which now sees other values")
	case next.Keyword == canonical.Enum:
		lost, gained := missingFrom(next.Values, old.Values), missingFrom(old.Values, next.Values)
		c.what = enumStep(lost, gained)
		if len(gained) > 0 {
			c.whyHarmless += " Clients that read the field may not know the new values."
		}
	case next.Branches != nil:
		c.what = phrase("changes its %s", keyword)
	default:
		c.what = fromTo("changes its "+keyword, argumentOf(old), argumentOf(next))
	}
	if next != nil && next.Keyword == canonical.Format && (next.Text == "int32" || next.Text == "float") {
		c.fix = "Only Kubernetes 1.36 and later enforce this format. " + c.fix
	}
	return c
}

func enumStep(lost, gained []any) finding.Phrase {
	switch {
	case len(lost) > 0 && len(gained) > 0:
		return phrase("no longer allows %s, and now allows %s", spellValues(lost), spellValues(gained))
	case len(lost) > 0:
		return phrase("no longer allows %s", spellValues(lost))
	case len(gained) > 0:
		return phrase("now allows %s", spellValues(gained))
	}
	return phrase("restates its enum")
}

// boundWords say what each bound allows: the words before its number, and what is counted.
var boundWords = map[canonical.Keyword]struct{ before, one, many string }{
	canonical.Minimum: {before: "values from "}, canonical.Maximum: {before: "values up to "}, canonical.MultipleOf: {before: "multiples of "},
	canonical.MinLength: {"at least ", " character", " characters"}, canonical.MaxLength: {"at most ", " character", " characters"},
	canonical.MinItems: {"at least ", " item", " items"}, canonical.MaxItems: {"at most ", " item", " items"},
	canonical.MinProperties: {"at least ", " entry", " entries"}, canonical.MaxProperties: {"at most ", " entry", " entries"},
}

func spellBound(c *canonical.Check) string {
	words := boundWords[c.Keyword]
	if c.Number == 1 {
		return words.before + argumentOf(c) + words.one
	}
	return words.before + argumentOf(c) + words.many
}

// boundNote reads as well for a bound that is relaxed as for one that is tightened.
func boundNote(c *canonical.Check) string {
	if c.Keyword == canonical.Minimum || c.Keyword == canonical.Maximum {
		return "now has a " + string(c.Keyword) + " of " + argumentOf(c)
	}
	return "now takes " + spellBound(c)
}

// constraintNote words a constraint for those who write objects, and who need not know its keyword.
// It returns the zero Phrase where the finding's own words serve.
func constraintNote(step checkPair) finding.Phrase {
	old, next := step.old, step.next
	_, isBound := boundWords[step.either().Keyword]
	switch {
	case old == next:
	case next == nil && isBound:
		return phrase("is no longer limited to " + spellBound(old))
	case next == nil && old.Keyword == canonical.Enum:
		return phrase("is no longer limited to %s", spellValues(old.Values))
	case next == nil && old.Keyword == canonical.Pattern:
		return phrase("no longer has to match %s", old.Text)
	case next == nil:
	case isBound && old == nil:
		return phrase(boundNote(next))
	case isBound:
		return phrase(boundNote(next) + " (was " + argumentOf(old) + ")")
	case next.Keyword == canonical.Pattern:
		return phrase("must now match %s", next.Text)
	case next.Keyword == canonical.Enum && old == nil:
		return phrase("is now limited to %s", spellValues(next.Values))
	}
	return finding.Phrase{}
}

// spellCheck puts a check between our own words.
func spellCheck(before string, c *canonical.Check, after string) finding.Phrase {
	if c.Branches != nil {
		return phrase(before+" the constraint %s"+after, string(c.Keyword))
	}
	return phrase(before+" "+string(c.Keyword)+": %s"+after, argumentOf(c))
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
	return strings.Join(texts, ", ")
}

// missingFrom returns those of the values that a list lacks.
func missingFrom(list, values []any) []any {
	has := map[string]bool{}
	for _, value := range list {
		has[canonical.JSON(value)] = true
	}
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool { return has[canonical.JSON(value)] })
}
