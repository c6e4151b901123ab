package solve

import (
	"slices"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// name is a limit.Name, with what the solver alone needs to know of it.
type name struct {
	*limit.Name
	lowering lowering
	// guards are the conditions that all variants have, beyond those of the template.
	guards []limit.Condition
	// qualified says that a target takes a prefix and a "/", with a length limit on each side.
	qualified bool
	// plans has one entry for each variant, from the first step.
	plans []*plan
}

// bind resolves the declaration's targets, condition and template.
func (n *name) bind(r *run) error {
	err := n.bindTargets(r)
	if err == nil && n.When != "" {
		n.Condition, err = condition.Parse(n.When, n.lowering.fields.root.Node)
	}
	if err == nil {
		n.Variants, err = n.lowering.template(n.Template)
	}
	if err == nil && n.Condition != nil {
		err = n.bindCondition()
	}
	if err != nil {
		return err
	}
	if field, ok := n.Template[0].(template.Field); ok && n.Value && !template.Unconstrainable(field.Path) {
		value := n.Variants[0].Pieces[0].Field
		if value.Step().Kind == schema.Property && !value.Path.IsName() && (!value.IsRequired() || value.Nullable) {
			n.require(limit.Condition{Kind: limit.Set, Field: value})
		}
	}
	n.Variants = n.guarded(n.Variants)
	return nil
}

// guarded returns the variants with the name's guards, less those that the guards rule out.
func (n *name) guarded(variants []limit.Variant) []limit.Variant {
	for i, v := range variants {
		variants[i] = v.Then(limit.Variant{Conditions: n.guards})
	}
	return slices.DeleteFunc(variants, func(v limit.Variant) bool { return !possible(v) })
}

func (n *name) bindTargets(r *run) error {
	n.Accepted = limit.AnyString()
	for _, as := range n.As {
		t, builtIn := target.Lookup(as, n.lowering.server)
		var accepted limit.Domain
		if builtIn {
			accepted = acceptedBy(t)
			n.qualified = n.qualified || t.Syntax.Qualified
		} else {
			inherited, err := r.nameDomainOf(as)
			if err != nil {
				return err
			}
			t, accepted = target.Target{Name: as}, inherited
		}
		if accepted.MaxLength < n.Accepted.MaxLength {
			n.Tightest, n.Accepted.MaxLength = t, accepted.MaxLength
		}
		n.Accepted.Chars = limit.Must(n.Accepted.Chars.Intersect(accepted.Chars))
	}
	if n.Max > 0 && n.Max < n.Accepted.MaxLength {
		n.Accepted.MaxLength, n.Tightest.Why = n.Max, ""
	}
	if n.Fit == names.FitExternal {
		n.Accepted.MaxLength, n.qualified = limit.Unbounded, false
	}
	return nil
}

func acceptedBy(t target.Target) limit.Domain {
	d := limit.AnyLength(limit.Language(t.Syntax.Pattern))
	if t.Empty {
		d = d.Or(limit.Words(""))
	}
	if t.Max > 0 {
		d.MaxLength = t.Max
	}
	return d
}

func (n *name) hasCut() bool {
	return slices.ContainsFunc(n.Variants, func(v limit.Variant) bool { return v.Pieces.Any(limit.IsCut) })
}

// plannedFields returns the fields whose values go into the name, once the filters that change nothing are dropped.
func (n *name) plannedFields() []*limit.Field {
	var pieces limit.Pieces
	for _, p := range n.plans {
		pieces = append(pieces, p.Pieces.Find(limit.IsField)...)
	}
	return limit.FieldsOf(pieces)
}
