package wording

import (
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
)

// nouns returns "StatefulSet name" or "LabelValue" for each target.
func nouns(targets []string) []string {
	nouns := slices.Clone(targets)
	for i, as := range targets {
		if t, _ := target.Lookup(as, kube.Baseline); t.Class == target.Namespaced || t.Class == target.ClusterScoped {
			nouns[i] += " name"
		}
	}
	return nouns
}

// Child names a declaration for its author: "the Service name {name}-headless".
func Child(n *limit.Name) string { return child(n, n.As) }

func child(n *limit.Name, targets []string) string {
	return "the " + finding.List(nouns(targets)) + " " + n.Template.Short()
}

// TightestChild is Child for the target that sets the length.
func TightestChild(n *limit.Name) string {
	if n.Value {
		return Article(finding.List(nouns(tightestTargets(n))))
	}
	return child(n, tightestTargets(n))
}

func tightestTargets(n *limit.Name) []string {
	if n.Tightest.Name == "" {
		return n.As
	}
	return []string{n.Tightest.Name}
}

// Span returns " before its '/'" and the like, or nothing for a whole name.
func Span(span limit.Span) string {
	return map[limit.Span]string{limit.BeforeSlash: " before its '/'", limit.AfterSlash: " after its '/'"}[span]
}

// Syntax completes "the name must be ...".
func Syntax(chars *automata.DFA) string {
	if syntax := syntaxOf(chars); syntax != nil {
		return syntax.Description
	}
	return "a name that has " + joinTraits(plainTraits(chars, automata.All))
}

// syntaxOf returns the syntax that has these strings, apart from the empty one, or nil.
func syntaxOf(chars *automata.DFA) *target.Syntax {
	chars = limit.AnyLength(chars).NonEmpty().Chars
	for _, syntax := range target.Syntaxes {
		if chars.Equal(limit.Language(syntax.Pattern)) {
			return syntax
		}
	}
	return nil
}

// qualifiedSyntaxOf returns the syntax of keys that has these strings, with or without its limits on the lengths, or nil.
func qualifiedSyntaxOf(chars *automata.DFA) *target.Syntax {
	if !chars.Matches("a/a") {
		return nil
	}
	chars = limit.AnyLength(chars).NonEmpty().Chars
	for _, syntax := range target.Syntaxes {
		if !syntax.Qualified {
			continue
		}
		anyLength := limit.Language(syntax.Pattern)
		if chars.Equal(anyLength) || chars.Equal(limit.Must(anyLength.Intersect(limit.Language(limit.QualifiedPattern)))) {
			return syntax
		}
	}
	return nil
}

// joinTraits joins traits, of which the first may be a list itself.
func joinTraits(traits []string) string {
	if len(traits) > 1 && strings.HasPrefix(traits[0], "only ") {
		return traits[0] + ", with " + finding.List(traits[1:])
	}
	return finding.List(traits)
}

// Summary lists what sets the values of d apart from all that the field's author admits: "at most 54 characters, a letter first, no dots".
func Summary(field *limit.Field, d limit.Domain) string {
	var parts []string
	if d.MaxLength < limit.Unbounded && !field.IsInteger() {
		parts = append(parts, "at most "+characters(d.MaxLength))
	}
	return strings.Join(append(parts, traits(d.Chars, field.Authored.Chars)...), ", ")
}
