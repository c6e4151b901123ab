package collision

import (
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

// parent is a kind that has children, at one version: the others describe the same resources.
type parent struct {
	crd     *apiextensionsv1.CustomResourceDefinition
	version string
	root    *schema.Props
	// names judges metadata.name alone. It is nil if the rules do not compile, which is for others to report.
	names func() *kube.Validator
}

// parentOf takes the storage version, or if that names no child, the first that does. It returns nil if none does.
func parentOf(in solve.Input) *parent {
	var p *parent
	for _, v := range in.CRD.Spec.Versions {
		declares := slices.ContainsFunc(in.Versions[v.Name].Declarations, func(d names.Declaration) bool { return !d.Value })
		if declares && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil && (p == nil || v.Storage) {
			p = &parent{crd: in.CRD, version: v.Name, root: v.Schema.OpenAPIV3Schema}
		}
	}
	if p != nil {
		p.names = sync.OnceValue(p.compileNameRules)
	}
	return p
}

func (p *parent) kind() string { return p.crd.Spec.Names.Kind }

// admits reports whether the CRD's own rules allow a name, so that a rule against the collision ends the warning.
func (p *parent) admits(name string) bool {
	validator := p.names()
	return validator == nil || len(validation.IsDNS1123Subdomain(name)) == 0 && len(validator.Validate(map[string]any{
		"apiVersion": p.crd.Spec.Group + "/" + p.version, "kind": p.kind(), "metadata": map[string]any{"name": name},
	})) == 0
}

func (p *parent) compileNameRules() *kube.Validator {
	root := schema.Props{Type: "object"}
	if metadata, ok := p.root.Properties["metadata"]; ok {
		root.Properties = map[string]schema.Props{"metadata": metadata}
	}
	for _, rule := range p.root.XValidations {
		alone := strings.Contains(rule.Rule, "self.metadata.name")
		for property := range p.root.Properties {
			alone = alone && (property == "metadata" || !strings.Contains(rule.Rule, "elf."+property))
		}
		if alone {
			root.XValidations = append(root.XValidations, apiextensionsv1.ValidationRule{Rule: rule.Rule, OptionalOldSelf: rule.OptionalOldSelf})
		}
	}
	validator, err := kube.NewValidator(&root, kube.Newest)
	if err != nil {
		return nil
	}
	return validator
}

// at returns the schema of the value at a path. That of a key, or of a field that is not declared, is empty.
func (p *parent) at(path schema.Path) *schema.Props {
	node := p.root
	for _, step := range path {
		switch {
		case step.Kind == schema.Property:
			node = new(node.Properties[step.Name])
		case step.Kind == schema.Each && node.Items != nil && node.Items.Schema != nil:
			node = node.Items.Schema
		case step.Kind == schema.Each && node.AdditionalProperties != nil && node.AdditionalProperties.Schema != nil:
			node = node.AdditionalProperties.Schema
		default:
			return &schema.Props{}
		}
	}
	return node
}
