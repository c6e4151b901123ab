package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
)

// Message returns what a user reads when a write breaks the constraint.
func Message(c limit.Constraint) string { return oneLine(cmp.Or(c.Name.Message, message(c))) }

func message(c limit.Constraint) string {
	while := ""
	if conditions := conditionsOf(c.Name, c.Variant); conditions != "" {
		while = " while " + conditions
	}
	switch test := c.Test.(type) {
	case limit.MaxLength:
		return fmt.Sprintf("%s%s: %s is limited to %d%s", lengthDemand(test), while, TightestChild(c.Name), test.Budget.Limit, Span(test.Budget.Span))
	case limit.Match:
		return fmt.Sprintf("%s must %s%s: it is used %s", fieldName(test.Field), matchDemand(test), while, usedAs(c.Name))
	case limit.Distinct:
		subject := cmp.Or(fieldNames(test.Reads()), "the resource")
		if test.First.Name != test.Second.Name {
			return fmt.Sprintf("%s must not make %s equal to %s", subject, Child(test.First.Name), Child(test.Second.Name))
		}
		return fmt.Sprintf("%s must not give two items the same %s", subject, strings.TrimPrefix(Child(c.Name), "the "))
	}
	return fmt.Sprintf("%s must make a valid name%s: %s must be %s", fieldNames(c.Test.Reads()), while, Child(c.Name), Syntax(c.Name.Accepted.Chars))
}

// Description returns a sentence on the children behind a field's keywords, since the server's message for a keyword cannot name them.
func Description(l limit.FieldLimit) string {
	var uses []string
	for _, name := range l.Names() {
		if use := usedAs(name); !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	return oneLine("The value is used " + List(uses, "and") + ".")
}

// usedAs completes "it is used ...".
func usedAs(n *limit.Name) string {
	if !n.Value {
		return "in " + Child(n)
	}
	targets := nouns(n.As)
	for i, noun := range targets {
		targets[i] = Article(noun)
	}
	return "as " + List(targets, "and")
}

func fieldName(field *limit.Field) string {
	if field.IsKey() {
		return "each key of " + field.Parent.String()
	}
	return field.String()
}

// fieldNames lists the fields that the pieces read.
func fieldNames(pieces limit.Pieces) string {
	var all []string
	for _, field := range pieces.Fields() {
		all = append(all, fieldName(field))
	}
	return List(all, "and")
}

func lengthDemand(test limit.MaxLength) string {
	if bound, greatest, ok := test.OrdinalBound(); ok {
		return fmt.Sprintf("%s must be at most %d", bound, greatest)
	}
	parts := make([]string, len(test.Terms))
	for i, t := range test.Terms {
		switch t.Piece.Kind {
		case limit.FieldPiece:
			parts[i] = fieldName(t.Piece.Field)
		case limit.OrdinalPiece:
			parts[i] = "the digits of " + lastOrdinal(t.Piece)
		default:
			parts[i] = fieldNames(limit.Pieces{t.Piece}) + " as filtered"
		}
	}
	subject := List(parts, "and")
	if len(parts) > 1 {
		subject += " together"
	}
	return subject + " must be at most " + characters(test.Max)
}

func lastOrdinal(p *limit.Piece) string {
	switch offset := p.Ordinal.LastOffset(); {
	case offset == -1:
		return "the last number below " + p.Field.String()
	case offset < 0:
		return fmt.Sprintf("%s minus %d", p.Field, -offset)
	case offset > 0:
		return fmt.Sprintf("%s plus %d", p.Field, offset)
	}
	return p.Field.String()
}

// matchDemand completes "the field must ...".
func matchDemand(m limit.Match) string {
	switch {
	case m.Field.IsInteger() && m.Chars.Matches("1") && !m.Chars.Matches("-1"):
		return "not be negative"
	case limit.AnyLength(m.Among.Chars).NonEmpty().Within(m.Chars):
		return "be set and not empty"
	case limit.IsQualifiedLengths(m.Chars):
		return fmt.Sprintf("have at most %d characters before a '/', and %d after it or without one", target.MaxPrefix, target.MaxWord)
	}
	if syntax := syntaxOf(m.Chars); syntax != nil && m.Among.Chars.Equal(automata.All) {
		return "be " + syntax.Description
	}
	return "have " + joinTraits(traits(m.Chars, m.Among.Chars))
}

// conditionsOf lists the conditions that a reader would not guess from the fields.
func conditionsOf(n *limit.Name, v limit.Variant) string {
	var parts []string
	if n.When != "" {
		parts = append(parts, oneLine(n.When))
	}
	for _, c := range v.Conditions {
		if c.Kind == limit.Unset || c.Kind == limit.NoItems {
			parts = append(parts, conditionInWords(c))
		}
	}
	return List(parts, "and")
}

func conditionInWords(c limit.Condition) string {
	return c.Field.String() + " " + map[limit.ConditionKind]string{
		limit.Present: "is set", limit.Set: "is set", limit.Unset: "is not set",
		limit.ForEach: "has items", limit.NoItems: "is empty", limit.Positive: fmt.Sprint("is above ", -c.Offset),
	}[c.Kind]
}
