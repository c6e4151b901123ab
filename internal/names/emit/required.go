package emit

import (
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// lacksRequiredField says that a required field which the rule reads outside its loops is absent.
//
// An object can be older than its schema's "required". The server overlooks that while the field's parent is unchanged,
// but it would not overlook the error of a rule that reads the field, and the object could then not even be deleted.
func (s scope) lacksRequiredField(test limit.Test) celexpr.Expr {
	var lacks []celexpr.Expr
	var tested []schema.Path
	// inChain says that an optional chain reads the path, which is safe from its first "?" on.
	add := func(path schema.Path, inChain bool) {
		n, parent := s.anchor.Node, s.self
		var parentsExist []celexpr.Expr
		for len(n.Path) < len(path) && path[len(n.Path)].Kind == schema.Property {
			name := path[len(n.Path)].Name
			n = n.Field(name)
			if n == nil || n.Path[0].Name == "metadata" || inChain && n.CanBeAbsent() {
				return
			}
			has := s.dialect.Has(parent, name, n.Nullable)
			switch {
			case n.IsOptional() && !s.impliesPresent(n.Path):
				parentsExist = append(parentsExist, has)
			case n.IsOptional(), n.Default != nil:
			case len(n.Path) == 1:
				// The root changes with every write, so the server never overlooks this one.
			case !slices.ContainsFunc(tested, func(known schema.Path) bool { return slices.Equal(known, n.Path) }):
				tested = append(tested, n.Path)
				lacks = append(lacks, celexpr.And(celexpr.And(parentsExist...), celexpr.Not(has)))
			}
			parent = s.dialect.Select(parent, name)
		}
	}
	for _, field := range test.Reads().Fields() {
		add(field.Path, false)
	}
	for _, c := range s.Conditions {
		_, inChain := s.chainedCondition(c)
		add(c.Field.Path, inChain)
	}
	for _, term := range s.Name.Terms() {
		for _, alternative := range term.Alternatives() {
			_, inChain := s.chainedTerm(alternative)
			for _, path := range alternative.Reads() {
				add(path, inChain)
			}
		}
	}
	return celexpr.Or(lacks...)
}

// impliesPresent reports whether the variant is derived only if the value at a path exists.
func (s scope) impliesPresent(path schema.Path) bool {
	return slices.ContainsFunc(s.Conditions, func(c limit.Condition) bool {
		return (c.Kind == limit.Present || c.Kind == limit.Set) && c.Field.Path.HasPrefix(path)
	})
}
