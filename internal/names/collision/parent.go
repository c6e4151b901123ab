package collision

import (
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// parent is a kind that has children, at one version: the others describe the same resources.
type parent struct {
	*limit.Version
	// nameRules judges metadata.name alone. It is nil if the rules do not compile, which is for others to report.
	nameRules func() *kube.Validator
}

// parentsOf takes each kind's storage version, or if that names no child, the first that does.
func parentsOf(versions []*limit.Version) []*parent {
	var parents []*parent
	for _, v := range versions {
		if !slices.ContainsFunc(v.Names, func(n *limit.Name) bool { return !n.Value }) {
			continue
		}
		p := &parent{Version: v}
		p.nameRules = sync.OnceValue(p.compileNameRules)
		switch earlier := slices.IndexFunc(parents, func(other *parent) bool { return other.CRD == v.CRD }); {
		case earlier < 0:
			parents = append(parents, p)
		case v.CRD.Spec.Versions[v.Index].Storage:
			parents[earlier] = p
		}
	}
	return parents
}

func (p *parent) kind() string { return p.CRD.Spec.Names.Kind }

// asTarget is how a declaration names this kind as its target.
func (p *parent) asTarget() string { return p.kind() + "." + p.CRD.Spec.Group }

// admits reports whether the CRD allows a name, so that a rule against the collision ends the warning.
func (p *parent) admits(name string) bool {
	validator := p.nameRules()
	return p.NameDomain.Has(name) && (validator == nil || len(validator.Validate(map[string]any{
		"apiVersion": p.CRD.Spec.Group + "/" + p.Name(), "kind": p.kind(), "metadata": map[string]any{"name": name},
	})) == 0)
}

// compileNameRules keeps the author's rules that read nothing but metadata.name. The solver understands only some of them.
func (p *parent) compileNameRules() *kube.Validator {
	root := schema.Props{Type: "object"}
	for _, v := range p.Root.XValidations {
		rule, err := celexpr.Parse(v.Rule)
		if err == nil && !slices.ContainsFunc(rule.Reads, func(read celexpr.Read) bool { return !read.Old && !read.Path.IsName() }) {
			root.XValidations = append(root.XValidations, apiextensionsv1.ValidationRule{Rule: v.Rule, OptionalOldSelf: v.OptionalOldSelf})
		}
	}
	validator, err := kube.NewValidator(&root, kube.Newest)
	if err != nil {
		return nil
	}
	return validator
}
