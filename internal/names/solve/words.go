package solve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/schema"
)

// plain makes text fit for a message or description: one line, and no "{{" for Helm to read.
func plain(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	for strings.Contains(text, "{{") {
		text = strings.ReplaceAll(text, "{{", "{ {")
	}
	return text
}

func list(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

func article(noun string) string {
	if strings.ContainsAny(noun[:1], "aeiouAEIOU") {
		return "an " + noun
	}
	return "a " + noun
}

func characters(n int) string {
	if n == 1 {
		return "1 character"
	}
	return fmt.Sprintf("%d characters", n)
}

// nouns returns "StatefulSet name" or "LabelValue" for each target.
func (n *name) nouns(targets []string) []string {
	nouns := slices.Clone(targets)
	for i, as := range targets {
		if t, _ := target.Lookup(as, n.lowering.minor); t.Class == target.Namespaced || t.Class == target.ClusterScoped {
			nouns[i] += " name"
		}
	}
	return nouns
}

// child returns "the Service name {name}-headless".
func (n *name) child(targets ...string) string {
	return "the " + list(n.nouns(targets), "and") + " " + n.Template.Short()
}

// limited is child for the target that sets the length.
func (n *name) limited() string {
	targets := n.As
	if n.limiter.Name != "" {
		targets = []string{n.limiter.Name}
	}
	if n.Value {
		return article(list(n.nouns(targets), "and"))
	}
	return n.child(targets...)
}

// usedAs completes "it is used ...".
func (n *name) usedAs(targets ...string) string {
	if !n.Value {
		return plain("in " + n.child(targets...))
	}
	nouns := n.nouns(targets)
	for i, noun := range nouns {
		nouns[i] = article(noun)
	}
	return "as " + list(nouns, "and")
}

func (n *name) use() string { return "it is used " + n.usedAs(n.As...) }

// syntaxInWords completes "it must be ...".
func (n *name) syntaxInWords() string {
	if syntax := syntaxOf(n.wanted.chars); syntax != nil {
		return syntax.Description
	}
	return "a name that has " + phrase(traits(n.wanted.chars, automata.All))
}

// syntaxOf returns the syntax that has these strings, apart from the empty one, or nil.
func syntaxOf(chars *automata.DFA) *target.Syntax {
	chars = domain{chars, endless}.nonEmpty().chars
	for _, syntax := range target.Syntaxes {
		if chars.Equal(language(syntax.Pattern)) {
			return syntax
		}
	}
	return nil
}

func fieldInWords(field *node) string {
	if field.step().Kind == schema.Key {
		return "each key of " + field.parent.String()
	}
	return field.String()
}

// fieldsInWords lists the fields that go into the row.
func fieldsInWords(r row) string {
	var names []string
	for _, field := range fieldsOf(r.find(isSeen)) {
		names = append(names, fieldInWords(field))
	}
	return list(names, "and")
}

func termsInWords(terms []term) string {
	parts := make([]string, len(terms))
	for i, t := range terms {
		switch t.piece.kind {
		case fieldPiece:
			parts[i] = fieldInWords(t.piece.field)
		case ordinalPiece:
			parts[i] = "the digits of the last number below " + t.piece.field.String()
		default:
			parts[i] = fieldsInWords(row{t.piece}) + " as filtered"
		}
	}
	if len(parts) > 1 {
		return list(parts, "and") + " together"
	}
	return parts[0]
}

// circumstances returns " while ..." for the conditions that a reader would not guess from the fields.
func (p *plan) circumstances() string {
	if when := p.whenInWords(); when != "" {
		return " while " + when
	}
	return ""
}

func (p *plan) whenInWords() string {
	var parts []string
	if p.name.when != nil {
		parts = append(parts, plain(p.name.When))
	}
	for _, c := range p.conditions {
		switch c.kind {
		case unset:
			parts = append(parts, c.node.String()+" is not set")
		case vacant:
			parts = append(parts, c.node.String()+" is empty")
		default:
		}
	}
	return list(parts, "and")
}

// demand completes "the field must ...".
func demand(field *node, chars, among *automata.DFA) string {
	switch {
	case field.isInteger() && chars.Matches("1") && !chars.Matches("-1"):
		return "not be negative"
	case (domain{among, endless}).nonEmpty().within(chars):
		return "be set and not empty"
	case chars.States() > target.MaxPrefix && chars.Equal(language(qualifiedPattern)):
		return fmt.Sprintf("have at most %d characters before a '/', and %d after it or without one", target.MaxPrefix, target.MaxWord)
	}
	if syntax := syntaxOf(chars); syntax != nil && among.Equal(automata.All) {
		return "be " + syntax.Description
	}
	return "have " + phrase(traits(chars, among))
}

// phrase joins traits, of which the first may be a list itself.
func phrase(traits []string) string {
	if len(traits) > 1 && strings.HasPrefix(traits[0], "only ") {
		return traits[0] + ", with " + list(traits[1:], "and")
	}
	return list(traits, "and")
}

// summary lists what sets a field's values apart from those of among: "at most 54 characters, a letter first, no dots".
func summary(field *node, d domain, among *automata.DFA) string {
	var parts []string
	if d.most < endless && !field.isInteger() {
		parts = append(parts, "at most "+characters(d.most))
	}
	return strings.Join(append(parts, traits(d.chars, among)...), ", ")
}
