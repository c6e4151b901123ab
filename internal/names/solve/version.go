package solve

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// versionSolver builds the Solution for one version of a CRD.
type versionSolver struct {
	*Solution
	names []*name
	// projections has what the names ask of each field whenever it exists.
	projections map[*limit.Field][]projection
}

// solveVersion takes both steps. ignoreZeroBounds holds the indexes of the declarations that IgnoringZeroBounds was given.
func (r *run) solveVersion(in Input, index int, ignoreZeroBounds []int) *versionSolver {
	version := &in.CRD.Spec.Versions[index]
	fields := newFieldTree(cmp.Or(schema.OfVersion(version), &schema.Props{Type: "object"}))
	v := &versionSolver{
		Solution:    &Solution{Version: &limit.Version{CRD: in.CRD, Index: index, Root: fields.root, NameDomain: limit.AnyString()}, run: r, input: in},
		projections: map[*limit.Field][]projection{},
	}
	v.Errors = map[*limit.Name]error{}
	for i, d := range in.Versions[version.Name].Declarations {
		d.Enforce = d.Enforce.Or(r.options.Enforce)
		n := &name{
			Name: &limit.Name{Declaration: d, Enforced: d.Enforce.AtLeast(r.options.Mildest)},
			lowering: lowering{
				fields: fields, server: r.options.Server(), readsNamespace: d.Enforce.InPolicy(),
				clusterScoped: in.CRD.Spec.Scope == apiextensionsv1.ClusterScoped, ignoreZeroBound: slices.Contains(ignoreZeroBounds, i),
			},
		}
		v.attempt(n.Name, func() error { return n.bind(r) })
		v.names, v.Names = append(v.names, n), append(v.Names, n.Name)
	}
	// If the author's limits on the name are too intricate, each name that reads it has reported that.
	_ = limit.Guard(func() (err error) {
		v.ObjectName, err = fields.leaf(schema.Properties("metadata", "name"))
		v.NameDomain = v.ObjectName.Authored
		return err
	})
	v.limitFields()
	v.addConstraints()
	v.addUniqueness()
	for _, n := range v.names {
		if !n.Failed {
			v.Requirements = append(v.Requirements, n.requirements()...)
		}
	}
	return v
}

// attempt takes one step for a name that has not failed yet.
func (v *versionSolver) attempt(n *limit.Name, step func() error) {
	if n.Failed {
		return
	}
	if err := limit.Guard(step); err != nil {
		v.fail(n, err)
	}
}

// fail reports the first error of each name.
func (v *versionSolver) fail(n *limit.Name, err error) {
	if !n.Failed {
		v.Findings, v.Errors[n] = append(v.Findings, ErrorFinding(v.Version, n, err)), err
	}
	n.Failed = true
}

// limitFields is the first step. Names with a cut come last, since the others may keep it from ever cutting.
func (v *versionSolver) limitFields() {
	for _, withCut := range []bool{false, true} {
		for _, n := range v.names {
			if n.Constrains() && n.hasCut() == withCut {
				v.attempt(n.Name, func() error { return v.limitFieldsOf(n) })
			}
		}
	}
	for _, n := range v.names {
		for _, field := range n.plannedFields() {
			projections := v.projections[field]
			if len(projections) == 0 || v.LimitOf(field) != nil {
				continue
			}
			v.attempt(projections[0].name, func() error {
				v.Fields = append(v.Fields, fieldLimit(field, projections))
				v.checkAgainstSchema(*v.LimitOf(field))
				return nil
			})
		}
	}
}

func (v *versionSolver) limitFieldsOf(n *name) error {
	// A projection that rests on the author's constraints alone is the same whatever the order of the markers.
	given := authored
	if n.hasCut() {
		given = admittedNow
	}
	for _, variant := range n.Variants {
		p, err := n.plan(variant, given)
		if err != nil {
			return err
		}
		n.plans = append(n.plans, p)
	}
	for _, field := range n.plannedFields() {
		if !n.decidesAlone(field) || !field.TakesKeywords() {
			continue
		}
		necessary := n.projectOn(field)
		if field == v.ObjectName {
			v.NameDomain = v.NameDomain.And(necessary.domain())
		}
		if stated, needed := necessary.stated(field); needed {
			if err := v.addProjection(field, stated); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *versionSolver) addProjection(field *limit.Field, p projection) error {
	admitted, all := field.Admitted.And(p.domain()), append(v.projections[field], p)
	if admitted.IsEmpty() {
		return &problem{
			ImpossibleName, fmt.Sprintf("no value of %s suits both %s and %s", field, wording.Child(p.name), wording.Child(all[0].name)),
			"Filter the field in one of the templates and in the code, or use fit=hash.",
		}
	}
	field.Admitted, v.projections[field] = admitted, all
	return nil
}

// checkAgainstSchema finds contradictions between a field's limit and its own default, enum and maxLength.
func (v *versionSolver) checkAgainstSchema(l limit.FieldLimit) {
	field, projections := l.Field, v.projections[l.Field]
	// refusedBy returns the first name that refuses a value which the author admits, or nil.
	refusedBy := func(value string) *limit.Name {
		i := slices.IndexFunc(projections, func(p projection) bool { return !p.domain().Has(value) })
		if i < 0 || !field.Authored.Has(value) {
			return nil
		}
		return projections[i].name
	}
	if field.Default != nil {
		value := limit.TextOf(*field.Default)
		if n := refusedBy(value); n != nil {
			v.fail(n, &problem{
				ImpossibleName, fmt.Sprintf("the default %q of %s makes %s invalid", value, field, wording.Child(n)),
				fmt.Sprintf("The field must have %s. Change the default or the template.", wording.Summary(field, field.Admitted)),
			})
		}
	}
	var refused []string
	var first *limit.Name
	for _, value := range limit.EnumOf(field.Props) {
		if n := refusedBy(value); n != nil {
			refused, first = append(refused, strconv.Quote(value)), cmp.Or(first, n)
		}
	}
	if first != nil {
		v.Findings = append(v.Findings, v.Finding(unusableEnumValue, first, field,
			fmt.Sprintf("%s can no longer be %s: %s would be invalid", field, finding.Alternatives(refused), wording.Child(first)),
			"Remove the value from the enum, or filter it in the template and the code."))
	}
	if length := l.Length; length != nil && field.MaxLength != nil {
		v.Findings = append(v.Findings, v.Finding(tightenedLimit, length.Name, field,
			fmt.Sprintf("maxLength of %s goes from %d to %d: %s is limited to %d", field, *field.MaxLength, length.Max, wording.TightestChild(length.Name), length.Budget.Limit), ""))
	}
}
