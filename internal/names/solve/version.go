package solve

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/schema"
)

// version is one attempt to solve one version of a CRD.
type version struct {
	crd     *apiextensionsv1.CustomResourceDefinition
	index   int
	options Options

	root       *node
	objectName *node
	names      []*name
	// inherited is what metadata.name must always be, for the names that have this kind as their target.
	inherited domain
	rules     []*rule
	findings  []finding.Finding
}

// solveVersion takes the first two steps. fromZero holds the indexes of the declarations whose ordinals count from zero replicas.
func solveVersion(crd *apiextensionsv1.CustomResourceDefinition, index int, declarations []names.Declaration, fromZero map[int]string, options Options, kinds kindLimits) *version {
	v := &version{crd: crd, index: index, options: options, root: &node{schema: &schema.Props{Type: "object"}}}
	if s := crd.Spec.Versions[index].Schema; s != nil && s.OpenAPIV3Schema != nil {
		v.root.schema = s.OpenAPIV3Schema
	}
	for i, d := range declarations {
		_, counts := fromZero[i]
		l := lowering{root: v.root, minor: options.KubeMinor, clusterScoped: crd.Spec.Scope == apiextensionsv1.ClusterScoped, fromZero: counts}
		d.Enforce = d.Enforce.Or(options.Enforce)
		n := &name{Declaration: d}
		v.attempt(n, func() error {
			bound, err := newName(d, l, kinds)
			if err == nil {
				*n = *bound
			}
			return err
		})
		n.enforced = d.Enforce.AtLeast(options.Mildest)
		v.names = append(v.names, n)
	}
	v.inherited = anything()
	if guarded(func() (err error) {
		v.objectName, err = v.root.field(schema.Properties("metadata", "name"))
		return err
	}) == nil {
		v.inherited = v.objectName.authored
	}
	v.narrow()
	v.addRules()
	return v
}

// attempt takes one step for a name that has not failed yet.
func (v *version) attempt(n *name, step func() error) {
	if n.failed {
		return
	}
	if err := guarded(step); err != nil {
		v.fail(n, err)
	}
}

func (v *version) fail(n *name, err error) {
	f, ok := errors.AsType[*fault](err)
	if !ok {
		f = &fault{rule: names.InvalidDeclaration, message: err.Error()}
	}
	if !n.failed {
		v.report(n, nil, f.rule, f.message, f.help)
	}
	n.failed = true
}

func (v *version) report(n *name, field *node, r finding.Rule, message, help string) {
	f := r.At(n.Position, message, help)
	f.CRD, f.Version = v.crd.Name, v.crd.Spec.Versions[v.index].Name
	if field != nil {
		f.Path = field.path.String()
	}
	f.Fingerprint = finding.Fingerprint(f.Rule, f.CRD, f.Version, f.Path, n.Template.String())
	v.findings = append(v.findings, f)
}

// narrow is the first step. Names with a cut come last, since the others may keep it from ever cutting.
func (v *version) narrow() {
	for _, withCut := range []bool{false, true} {
		for _, n := range v.names {
			if n.constrains() && n.hasCut() == withCut {
				v.attempt(n, func() error { return v.narrowBy(n) })
			}
		}
	}
	for _, field := range v.narrowed() {
		v.attempt(field.shares[0].name, func() error { v.checkShares(field); return nil })
	}
}

func (v *version) narrowBy(n *name) error {
	// A share that rests on the author's constraints alone is the same whatever the order of the markers.
	given := func(field *node) domain { return field.authored }
	if n.hasCut() {
		given = admittedNow
	}
	for _, variant := range n.variants {
		p, err := n.plan(variant, given)
		if err != nil {
			return err
		}
		n.plans = append(n.plans, p)
	}
	v.inherited = v.inherited.and(n.narrow())
	for _, field := range v.narrowed() {
		if last := field.shares[len(field.shares)-1]; last.name == n && field.admitted.isEmpty() {
			other := field.shares[0].name
			field.shares = field.shares[:len(field.shares)-1]
			field.admitted = field.authored
			for _, s := range field.shares {
				field.admitted = field.admitted.and(s.domain())
			}
			return &fault{
				impossibleName, fmt.Sprintf("no value of %s suits both %s and %s", field, n.child(n.As...), other.child(other.As...)),
				"Filter the field in one of the templates and in the code, or use fit=hash.",
			}
		}
	}
	return nil
}

// narrowed returns the fields that have shares, in the order in which the declarations name them.
func (v *version) narrowed() []*node {
	var pieces []*piece
	for _, n := range v.names {
		for _, p := range n.plans {
			pieces = append(pieces, p.pieces.find(isField)...)
		}
	}
	return slices.DeleteFunc(fieldsOf(pieces), func(field *node) bool { return len(field.shares) == 0 })
}

// addRules is the second step.
func (v *version) addRules() {
	var clauses []clause
	if name := v.objectName; name != nil && len(name.shares) > 0 && !v.options.NameSchema {
		v.attempt(name.shares[0].name, func() error { clauses = nameClauses(name); return nil })
	}
	for _, n := range v.names {
		if n.constrains() {
			v.attempt(n, func() error {
				more, err := n.clauses()
				clauses = withoutImplied(append(clauses, more...))
				return err
			})
		}
	}
	for _, c := range clauses {
		v.attempt(c.name, func() error { v.addRule(c.rule()); return nil })
	}

	scopes := map[string][]member{}
	for _, n := range v.names {
		if n.Unique != "" && n.enforced {
			v.attempt(n, func() error { return v.addDistinct(n, scopes) })
		}
	}
}

func (v *version) addDistinct(n *name, scopes map[string][]member) error {
	members, err := n.members()
	if err != nil {
		return err
	}
	for _, m := range members {
		scopes[n.Unique] = append(scopes[n.Unique], m)
		for i, earlier := range scopes[n.Unique] {
			r, err := distinctRule(earlier, m, i == len(scopes[n.Unique])-1)
			if err != nil {
				return err
			}
			if r != nil {
				v.addRule(r)
			}
		}
	}
	return nil
}

func (v *version) addRule(r *rule) {
	same := func(known *rule) bool {
		return known.anchor == r.anchor && known.holds.text == r.holds.text && (r.updateOnly || !known.updateOnly)
	}
	if r.holds.text != always.text && !slices.ContainsFunc(v.rules, same) {
		v.rules = append(v.rules, r)
	}
}

func (v *version) changes() bool { return len(v.rules) > 0 || len(v.narrowed()) > 0 }
