package emit

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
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

// storedLacksDefault says that the stored object lacks a field that the rule counts on because it has a default.
//
// On reading, the server fills in only the defaults of the version in which an object was persisted. So the field can be
// missing if another version has no default for it. A status write then lacks it too, and any other write gains it unasked.
func storedLacksDefault(v *limit.Version, c limit.Constraint, anchor *limit.Field) celexpr.Expr {
	lacks := celexpr.False
	for _, path := range c.Dependencies() {
		n := v.Root.At(path)
		if n == nil || n.Default == nil || n.Nullable || n.Step().Kind != schema.Property || len(path) <= len(anchor.Path) || !path.HasPrefix(anchor.Path) {
			continue
		}
		if !slices.ContainsFunc(v.CRD.Spec.Versions, func(other apiextensionsv1.CustomResourceDefinitionVersion) bool {
			same := schema.Root(schema.OfVersion(&other)).At(path)
			return same == nil || same.Default == nil
		}) {
			continue
		}
		way := n.Lineage()[len(anchor.Path):]
		missing := isMissing(celexpr.Atom(celexpr.OldSelf), way, nil)
		if value, ok := defaultLiteral(n); ok && !slices.ContainsFunc(way, func(n *schema.Node) bool { return n.Step().IsEach() }) {
			// A write that gives the field another value is the user's own.
			missing = celexpr.And(missing, isMissing(celexpr.Atom(celexpr.Self), way, &value))
		}
		lacks = celexpr.Or(lacks, missing)
	}
	return lacks
}

// isMissing says that a way from a value leads, in some item, to an object that lacks the last field, or has orEquals in it.
func isMissing(from celexpr.Expr, way []*schema.Node, orEquals *celexpr.Expr) celexpr.Expr {
	n, rest := way[0], way[1:]
	if n.Step().IsEach() {
		variable := celexpr.Atom(fmt.Sprint("item", len(n.Path)))
		item, notNull := variable, celexpr.True
		if n.Parent.IsMap() {
			item = from.Index(variable)
		}
		if n.Nullable {
			notNull = condition.CRD.NotNull(item)
		}
		return from.Call("exists", variable, celexpr.And(notNull, isMissing(item, rest, orEquals)))
	}
	field, has := condition.CRD.Select(from, n.Step().Name), condition.CRD.Has(from, n.Step().Name, n.Nullable)
	switch {
	case len(rest) > 0 && n.IsOptional():
		return celexpr.And(has, isMissing(field, rest, orEquals))
	case len(rest) > 0:
		return isMissing(field, rest, orEquals)
	case orEquals != nil:
		return celexpr.Or(celexpr.Not(has), celexpr.Compare(field, "==", *orEquals))
	}
	return celexpr.Not(has)
}

// defaultLiteral returns the default of a string, integer or boolean.
func defaultLiteral(n *schema.Node) (celexpr.Expr, bool) {
	text := limit.TextOf(*n.Default)
	if condition.IsText(n.Props) {
		return celexpr.String(text), true
	}
	return celexpr.Atom(text), n.Type == "integer" || n.Type == "boolean"
}
