package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/schema"
)

// MaxMessage is the most characters that a generated message has.
const MaxMessage = 200

// brevity says what a message leaves out to stay within MaxMessage.
type brevity struct {
	// shortConditions names the fields of conditions by the ends of their paths, and shortSubjects does so for the limited fields.
	shortConditions, shortSubjects bool
	// noChildText names the child by its kind alone.
	noChildText bool
	// noPlaces says which characters are valid, but not where each may stand.
	noPlaces     bool
	noConditions bool
}

// brevities is in the order of preference. The conditions are given up last, and the room that they leave goes to the rest again.
var brevities = []brevity{
	{},
	{shortConditions: true},
	{shortConditions: true, shortSubjects: true},
	{shortConditions: true, shortSubjects: true, noChildText: true},
	{shortConditions: true, shortSubjects: true, noChildText: true, noPlaces: true},
	{noConditions: true},
	{noConditions: true, shortSubjects: true},
	{noConditions: true, shortSubjects: true, noChildText: true},
	{noConditions: true, shortSubjects: true, noChildText: true, noPlaces: true},
}

// Message returns what a cluster's user reads when a write breaks the constraint: the declaration's own message, or else
// one that names the field, the limit and the child, with no CEL or template syntax.
func Message(c limit.Constraint) string {
	if c.Name.Message != "" {
		return oneLine(c.Name.Message)
	}
	var text []rune
	for _, b := range brevities {
		text = []rune(oneLine(b.message(c)))
		if len(text) <= MaxMessage {
			return string(text)
		}
	}
	return string(text[:MaxMessage-len("...")]) + "..."
}

func (b brevity) message(c limit.Constraint) string {
	fields := c.Test.Reads().Fields()
	child := func(side limit.Side, targets []string) string {
		return childForUsers(side, targets, fields, !b.noChildText)
	}
	side, becomes := c.Sides()[0], "it becomes"
	if len(fields) > 1 {
		becomes = "they become"
	}
	switch test := c.Test.(type) {
	case limit.MaxLength:
		text := fmt.Sprintf("%s%s: %s %s", b.lengthDemand(test), b.when(side, fields), becomes, child(side, tightestTargets(c.Name)))
		if b.noChildText {
			// Without the child's name, nothing would explain the difference between the two numbers.
			return text
		}
		return fmt.Sprintf("%s, which allows %d%s", text, test.Budget.Limit, Span(test.Budget.Span))
	case limit.Match:
		return fmt.Sprintf("%s must %s%s: it becomes %s", b.fieldNames(fields), b.matchDemand(test, c.MayLack(test.Field)), b.when(side, fields), child(side, c.Name.As))
	case limit.Distinct:
		subject, first := cmp.Or(b.fieldNames(fields), "the resource"), child(test.First, test.First.Name.As)
		if test.SameVariant {
			return fmt.Sprintf("%s must not give two items the same name: each becomes %s", subject, first)
		}
		return fmt.Sprintf("%s must not make two names equal: %s and %s", subject, first, child(test.Second, test.Second.Name.As))
	}
	text := fmt.Sprintf("%s must make a valid name%s: %s %s", b.fieldNames(fields), b.when(side, fields), becomes, child(side, c.Name.As))
	if !b.noPlaces {
		text += ", which must be " + Syntax(c.Name.Accepted.Chars)
	}
	return text
}

// when returns " when spec.backup is set" and the like, or nothing.
func (b brevity) when(side limit.Side, subjects []*limit.Field) string {
	name := func(path schema.Path) string { return pathInWords(path, b.shortConditions) }
	clauses, complete := conditionsFor(side, subjects, name)
	switch {
	case len(clauses) == 0 && complete:
		return ""
	case b.noConditions:
		return " with these settings"
	case len(clauses) == 0:
		var fields []string
		for _, path := range side.Name.Condition.Reads() {
			fields = append(fields, name(path))
		}
		return strings.TrimSuffix(" with these settings of "+finding.List(fields), " of ")
	case !complete:
		clauses = append(clauses, "further conditions hold")
	}
	return " when " + finding.List(clauses)
}

// pathInWords names a field by its whole path, or by the last two names in it.
func pathInWords(path schema.Path, short bool) string {
	if path[len(path)-1].Kind == schema.Key {
		return "each key of " + pathInWords(path[:len(path)-1], short)
	}
	for start, kept := len(path)-1, 0; short && start > 0; start-- {
		if path[start].Kind == schema.Property {
			kept++
		}
		if kept == 2 {
			return path[start:].Dotless()
		}
	}
	return path.Dotless()
}

func (b brevity) fieldNames(fields []*limit.Field) string {
	var all []string
	for _, field := range fields {
		all = append(all, pathInWords(field.Path, b.shortSubjects))
	}
	return finding.List(all)
}

func (b brevity) lengthDemand(test limit.MaxLength) string {
	if bound, greatest, ok := test.OrdinalBound(); ok {
		return fmt.Sprintf("%s must be at most %d", b.fieldNames([]*limit.Field{bound}), greatest)
	}
	parts := make([]string, len(test.Terms))
	for i, t := range test.Terms {
		parts[i] = b.fieldNames(limit.Pieces{t.Piece}.Fields())
		switch t.Piece.Kind {
		case limit.OrdinalPiece:
			parts[i] = "the highest number from " + parts[i]
		case limit.FilterPiece:
			parts[i] = "what is kept of " + parts[i]
		default:
		}
	}
	subject := finding.List(parts)
	if len(parts) > 1 {
		subject += " together"
	}
	return subject + " must be at most " + characters(test.Max)
}

// matchDemand completes "the field must ...".
func (b brevity) matchDemand(m limit.Match, mayBeAbsent bool) string {
	switch {
	case m.Field.IsInteger() && m.Chars.Matches("1") && !m.Chars.Matches("-1"):
		return "not be negative"
	case limit.AnyLength(m.Among.Chars).NonEmpty().Within(m.Chars):
		if mayBeAbsent {
			return "be set and not empty"
		}
		return "not be empty"
	case limit.IsQualifiedLengths(m.Chars):
		return fmt.Sprintf("have at most %d characters before a '/', and %d after it or without one", target.MaxPrefix, target.MaxWord)
	case b.noPlaces && len(plainTraits(m.Chars, m.Among.Chars)) > 1:
		return "have " + plainTraits(m.Chars, m.Among.Chars)[0] + ", in a valid order"
	}
	if syntax := syntaxOf(m.Chars); syntax != nil && m.Among.Chars.Equal(automata.All) {
		return "be " + syntax.Description
	}
	return "have " + joinTraits(plainTraits(m.Chars, m.Among.Chars))
}

// Description returns the sentences on the children behind a field's keywords, since the server's message for a keyword cannot name them.
func Description(field *limit.Field, names []*limit.Name) string {
	var children, messages []string
	for _, n := range names {
		child := childForUsers(limit.Side{Name: n}, n.As, []*limit.Field{field}, true)
		if n.Message != "" {
			messages = append(messages, n.Message)
		} else if !slices.Contains(children, child) {
			children = append(children, child)
		}
	}
	if len(children) > 0 {
		messages = append(messages, "The value becomes "+finding.List(children)+".")
	}
	return oneLine(strings.Join(messages, " "))
}
