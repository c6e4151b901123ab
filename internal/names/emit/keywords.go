package emit

import (
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// addKeywords states a field's limit in its schema.
func addKeywords(root *schema.Props, l limit.FieldLimit) {
	patterns, onlyNonEmpty := patternsFor(l)
	schema.Edit(root, l.Field.Path, func(s *schema.Props) {
		if l.Length != nil {
			s.MaxLength = new(int64(l.Length.Max))
		}
		if onlyNonEmpty {
			s.MinLength = new(int64(1))
		}
		for _, pattern := range patterns {
			if s.Pattern == "" {
				s.Pattern = pattern
			} else {
				s.AllOf = append(s.AllOf, schema.Props{Pattern: pattern})
			}
		}
		if !l.Field.Path.IsName() {
			describeUse(s, l.Field, l.Names()...)
		}
	})
}

// addMinimum states a constraint as "minimum: 0" if that says the same, and reports whether it did.
func addMinimum(root *schema.Props, c limit.Constraint) bool {
	m, ok := c.Test.(limit.Match)
	if !ok || m.Kind != limit.MatchNotNegative || c.Name.Condition != nil || c.Name.Message != "" {
		return false
	}
	for _, cond := range c.Conditions {
		// In a list without keys, the server would forgive a keyword less than a rule forgives.
		leadsToField := cond.Kind == limit.Present || cond.Kind == limit.ForEach && cond.Field.IsKeyed()
		if !leadsToField || !cond.Field.Contains(m.Field) {
			return false
		}
	}
	schema.Edit(root, m.Field.Path, func(s *schema.Props) {
		s.Minimum, s.ExclusiveMinimum = new(0.0), false
		describeUse(s, m.Field, c.Name)
	})
	return true
}

func describeUse(s *schema.Props, field *limit.Field, names ...*limit.Name) {
	s.Description = strings.TrimLeft(strings.TrimRight(s.Description, "\n")+"\n"+wording.Description(field, names), "\n")
}

// patternsFor returns as few patterns as state the limit's characters, or onlyNonEmpty if that is all that it asks of them.
func patternsFor(l limit.FieldLimit) (patterns []string, onlyNonEmpty bool) {
	if len(l.Chars) == 0 {
		return nil, false
	}
	all := automata.All
	for _, c := range l.Chars {
		all = limit.Must(all.Intersect(c.Chars))
	}
	if l.WithinLength().NonEmpty().Within(all) {
		return nil, true
	}
	if pattern, ok := limit.PatternFor(limit.Must(all.Intersect(l.Field.Known())), automata.All); ok {
		return []string{pattern}, false
	}
	for _, c := range l.Chars {
		pattern, _ := limit.PatternFor(c.Chars, l.Field.Known()) // Every CharsLimit has one.
		patterns = append(patterns, pattern)
	}
	return patterns, false
}

// withDeclaredName returns a copy of the schema that has metadata.name, with its greatest length.
func withDeclaredName(root *schema.Props, objectName *limit.Field) *schema.Props {
	return withSize(kube.WithDeclaredName(root), objectName.Path, int64(objectName.Admitted.MaxLength))
}
