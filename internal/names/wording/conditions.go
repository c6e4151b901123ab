package wording

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// pathNamer spells the path of a field in a sentence.
type pathNamer func(schema.Path) string

// conditionsFor puts into words the conditions under which a name is derived, less those that hold for any resource with
// the subjects. complete is false if the declaration's "when" has further terms that are not simple enough.
func conditionsFor(side limit.Side, subjects []*limit.Field, name pathNamer) (clauses []string, complete bool) {
	complete = true
	terms := side.Name.Terms()
	for _, term := range terms {
		clause, ok := termInWords(term, name)
		switch {
		case !ok:
			complete = false
		case len(terms) > 1 && len(term.Alternatives()) > 1:
			clauses = append(clauses, "either "+clause)
		default:
			clauses = append(clauses, clause)
		}
	}
	for i, c := range side.Conditions {
		if !goesWithoutSaying(c, side.Conditions[i+1:], terms, subjects) {
			clauses = append(clauses, conditionInWords(c, name))
		}
	}
	return clauses, complete
}

// goesWithoutSaying reports whether a reader takes a condition for granted, given the later ones and the terms of "when".
func goesWithoutSaying(c limit.Condition, later []limit.Condition, terms []*condition.Condition, subjects []*limit.Field) bool {
	if c.Kind == limit.Unset || c.Kind == limit.NoItems {
		return false
	}
	isSpec := c.Kind == limit.Present && len(c.Field.Path) == 1 && c.Field.Step().Name == "spec"
	return isSpec || c.AlwaysHolds() || slices.ContainsFunc(subjects, c.Field.Contains) ||
		slices.ContainsFunc(later, func(inner limit.Condition) bool { return c.Field.Contains(inner.Field) }) ||
		c.Field.Type != "string" && !c.Field.IsInteger() && slices.ContainsFunc(terms, func(term *condition.Condition) bool { return term.Requires(c.Field.Path) })
}

func conditionInWords(c limit.Condition, name pathNamer) string {
	return name(c.Field.Path) + " " + map[limit.ConditionKind]string{
		limit.Present: "is set", limit.Set: "is set", limit.Unset: "is not set",
		limit.ForEach: "has items", limit.NoItems: "is empty", limit.Positive: fmt.Sprint("is above ", -c.Offset),
	}[c.Kind]
}

// termInWords words a simple test, or several that are joined by "||".
func termInWords(term *condition.Condition, name pathNamer) (string, bool) {
	var alternatives []string
	for _, alternative := range term.Alternatives() {
		test, ok := alternative.Simple()
		if !ok {
			return "", false
		}
		alternatives = append(alternatives, name(test.Node.Path)+" "+testInWords(test))
	}
	return finding.Alternatives(alternatives), true
}

func testInWords(test condition.Test) string {
	either := func(plain, negated string) string {
		if test.Negated {
			return negated
		}
		return plain
	}
	switch test.Kind {
	case condition.IsSet:
		return either("is set", "is not set")
	case condition.IsTrue:
		return either("is true", "is not true")
	case condition.IsEmpty:
		if test.Node.Type == "string" {
			return either("is not set", "is set")
		}
		return either("is empty", "has items")
	case condition.AtLeast:
		return fmt.Sprint("is at least ", test.Bound)
	case condition.AtMost:
		return fmt.Sprint("is at most ", test.Bound)
	default:
	}
	values := make([]string, len(test.Values))
	for i, value := range test.Values {
		values[i] = fmt.Sprint(value)
		if text, ok := value.(string); ok {
			values[i] = strconv.Quote(text)
		}
	}
	return either("is ", "is not ") + finding.Alternatives(values)
}
