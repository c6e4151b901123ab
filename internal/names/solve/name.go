package solve

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
)

var qualifiedPattern = fmt.Sprintf(`^([^/]{0,%d}/)?[^/]{0,%d}$`, target.MaxPrefix, target.MaxWord)

// name is a declaration, bound to one schema.
type name struct {
	names.Declaration
	// enforced says that the declaration's mode counts in this run.
	enforced bool
	lowering lowering
	when     *when
	variants []variant
	// sparesEmpty says that an empty value makes no name, as for +namesake:as on an optional field.
	sparesEmpty bool

	// wanted is what all the targets accept, and limiter is the one that sets the length.
	wanted    domain
	limiter   target.Target
	qualified bool

	// plans has one entry for each variant, from the first step.
	plans  []*plan
	failed bool
}

// kindLimits returns what another kind, written Kind.group, accepts as its name.
type kindLimits func(kind string) (domain, error)

func newName(d names.Declaration, l lowering, kinds kindLimits) (*name, error) {
	n := &name{Declaration: d, lowering: l, wanted: anything()}
	for _, as := range d.As {
		t, builtIn := target.Lookup(as, l.minor)
		accepted := anything()
		if builtIn {
			accepted = accepts(t)
			n.qualified = n.qualified || t.Syntax.Qualified
		} else {
			var err error
			if accepted, err = kinds(as); err != nil {
				return nil, err
			}
			t = target.Target{Name: as}
		}
		if accepted.most < n.wanted.most {
			n.limiter = t
		}
		n.wanted = domain{must(n.wanted.chars.Intersect(accepted.chars)), min(n.wanted.most, accepted.most)}
	}
	if d.Max > 0 && d.Max < n.wanted.most {
		n.wanted.most, n.limiter.Why = d.Max, ""
	}
	if d.Fit == names.FitExternal {
		n.wanted.most, n.qualified = endless, false
	}

	var err error
	if d.When != "" {
		if n.when, err = parseWhen(d.When, l.root.schema); err != nil {
			return nil, err
		}
	}
	if n.variants, err = l.template(d.Template); err != nil {
		return nil, err
	}
	if field, ok := d.Template[0].(template.Field); ok && d.Value && !template.Unconstrainable(field.Path) {
		if value := n.variants[0].pieces[0].field; !value.required || value.optional {
			n.sparesEmpty = true
			n.variants[0].conditions = append(n.variants[0].conditions, condition{set, value})
			n.variants = slices.DeleteFunc(n.variants, func(v variant) bool { return !v.possible() })
		}
	}
	return n, nil
}

func accepts(t target.Target) domain {
	d := domain{language(t.Syntax.Pattern), endless}
	if t.Empty {
		d = d.or(words(""))
	}
	if t.Max > 0 {
		d.most = t.Max
	}
	return d
}

// constrains reports whether the name's length and characters become constraints.
func (n *name) constrains() bool { return n.enforced && n.Fit != names.FitHash }

func (n *name) hasCut() bool {
	return slices.ContainsFunc(n.variants, func(v variant) bool { return len(v.pieces.find(isCut)) > 0 })
}
