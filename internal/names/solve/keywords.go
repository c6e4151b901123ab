package solve

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/schema"
)

// checkShares finds contradictions between a field's shares and its own schema.
func (v *version) checkShares(field *node) {
	blame := func(value string) *name {
		return field.shares[slices.IndexFunc(field.shares, func(s share) bool { return !s.domain().has(value) })].name
	}
	if d := field.schema.Default; d != nil && field.authored.has(textOf(*d)) && !field.admitted.has(textOf(*d)) {
		n := blame(textOf(*d))
		v.fail(n, &fault{
			impossibleName, fmt.Sprintf("the default %q of %s makes %s invalid", textOf(*d), field, n.child(n.As...)),
			fmt.Sprintf("The field must have %s. Change the default or the template.", summary(field, field.admitted, field.authored.chars)),
		})
	}
	var refused []string
	var first *name
	for _, value := range enumOf(field.schema) {
		if field.authored.has(value) && !field.admitted.has(value) {
			if refused = append(refused, strconv.Quote(value)); first == nil {
				first = blame(value)
			}
		}
	}
	if first != nil {
		v.report(first, field, unusableEnumValue,
			fmt.Sprintf("%s can no longer be %s: %s would be invalid", field, list(refused, "or"), first.child(first.As...)),
			"Remove the value from the enum, or filter it in the template and the code.")
	}
	if s, tighter := field.shortestShare(); tighter && field.schema.MaxLength != nil {
		v.report(s.name, field, tightenedLimit,
			fmt.Sprintf("maxLength of %s goes from %d to %d: %s is limited to %d", field, *field.schema.MaxLength, s.most, s.name.limited(), s.budget.limit), "")
	}
}

// addKeywords states a field's shares in its schema.
func addKeywords(root *schema.Props, field *node) {
	patterns, nonEmpty := field.patterns()
	edit(root, field.path, func(s *schema.Props) {
		if shortest, tighter := field.shortestShare(); tighter {
			s.MaxLength = new(int64(shortest.most))
		}
		if nonEmpty {
			s.MinLength = new(int64(1))
		}
		for _, pattern := range patterns {
			if s.Pattern == "" {
				s.Pattern = pattern
			} else {
				s.AllOf = append(s.AllOf, schema.Props{Pattern: pattern})
			}
		}
		if !field.path.IsName() {
			s.Description = strings.TrimLeft(strings.TrimRight(s.Description, "\n")+"\n"+field.sentence(), "\n")
		}
	})
}

// patterns returns as few patterns as say what the shares do, or nonEmpty if that is all that they say.
func (n *node) patterns() (patterns []string, nonEmpty bool) {
	all := automata.All
	needed := n.neededLanguages()
	for _, l := range needed {
		all = must(all.Intersect(l.chars))
	}
	if len(needed) == 0 || n.withinLength().nonEmpty().within(all) {
		return nil, len(needed) > 0
	}
	among := automata.All
	if n.path.IsName() {
		all, among = must(all.Intersect(n.authored.chars)), n.authored.chars
	}
	if pattern, ok := patternFor(all, automata.All); ok {
		return []string{pattern}, false
	}
	for _, l := range needed {
		pattern, _ := patternFor(l.chars, among) // narrow kept only those that have one.
		patterns = append(patterns, pattern)
	}
	return patterns, false
}

// sentence names the children behind a field's keywords, since the server's message for a keyword cannot.
func (n *node) sentence() string {
	var names []*name
	if s, tighter := n.shortestShare(); tighter {
		names = append(names, s.name)
	}
	for _, l := range n.neededLanguages() {
		if !slices.Contains(names, l.name) {
			names = append(names, l.name)
		}
	}
	var uses []string
	for _, name := range names {
		if use := name.usedAs(name.As...); !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	return "The value is used " + list(uses, "and") + "."
}

// declareName puts metadata.name in the schema. The server prices it by its maxLength only if it finds all of these declared.
func declareName(root *schema.Props, objectName *node) {
	for _, path := range []schema.Path{
		schema.Properties("apiVersion"), schema.Properties("kind"), objectName.path, schema.Properties("metadata", "generateName"),
	} {
		edit(root, path, func(s *schema.Props) { s.Type = "string" })
	}
	edit(root, objectName.parent.path, func(s *schema.Props) { s.Type = "object" })
	edit(root, objectName.path, func(s *schema.Props) { s.MaxLength = new(int64(objectName.admitted.most)) })
}

// nameClauses states the shares of metadata.name in CEL, which is the default.
func nameClauses(objectName *node) []clause {
	if len(objectName.shares) == 0 {
		return nil
	}
	var clauses []clause
	add := func(n *name, message string, test func(scope) expr) {
		clauses = append(clauses, clause{
			name: n, reads: row{{kind: fieldPiece, field: objectName}}, message: "metadata.name must " + message,
			test: func(in scope) []literal { return []literal{{expr: test(in)}} },
		})
	}
	if s, tighter := objectName.shortestShare(); tighter {
		add(s.name, fmt.Sprintf("be at most %s: %s is limited to %d%s", characters(s.most), s.name.limited(), s.budget.limit, s.budget.part),
			func(in scope) expr { return compare(in.size(objectName), "<=", number(s.most)) })
	}
	among := objectName.authored.chars
	for _, l := range objectName.neededLanguages() {
		test, _ := matcher(objectName, l.chars, among) // narrow kept only those that have one.
		add(l.name, demand(objectName, l.chars, among)+": "+l.name.use(), test)
	}
	return clauses
}
