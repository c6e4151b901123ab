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
			s.Description = strings.TrimLeft(strings.TrimRight(s.Description, "\n")+"\n"+wording.Description(l), "\n")
		}
	})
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

// declareName puts metadata.name in the schema, so that the server prices it by its maxLength.
func declareName(root *schema.Props, objectName *limit.Field) {
	*root = *kube.WithDeclaredName(root)
	schema.Edit(root, objectName.Path, func(s *schema.Props) { s.MaxLength = new(int64(objectName.Admitted.MaxLength)) })
}
