package validate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Endpoint is where the writes of one object go, for a caller that keeps the stored objects itself.
type Endpoint struct {
	CRD      *apiextensionsv1.CustomResourceDefinition
	Version  *apiextensionsv1.CustomResourceDefinitionVersion
	Admitter *admission.Admitter
	Object   Identity
	// ConvertsByWebhook says that the object cannot be read at another version without a cluster.
	ConvertsByWebhook bool

	policies policySet
}

// EndpointOf returns the endpoint of a document, or an error if no CRD serves it.
func (c *Catalog) EndpointOf(doc *manifest.Document) (*Endpoint, error) {
	if doc.APIVersion == "" || doc.Kind == "" {
		return nil, &manifest.Error{Position: doc.Position(""), Err: errors.New("the document needs an apiVersion and a kind")}
	}
	o := &object{doc: doc, kind: c.kindOf(doc)}
	if o.kind == nil || !slices.Contains(o.kind.served, versionOf(doc)) {
		return nil, &manifest.Error{Position: doc.Position(".kind"), Err: fmt.Errorf("none of the CRDs serves the kind %q in %q", doc.Kind, doc.APIVersion)}
	}
	return c.endpointOf(o)
}

// endpointOf is for an object whose version is served.
func (c *Catalog) endpointOf(o *object) (*Endpoint, error) {
	admitter, err := o.kind.admitter(versionOf(o.doc))
	if err != nil {
		return nil, err
	}
	crd, err := o.kind.definition()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == versionOf(o.doc) })
	return &Endpoint{
		CRD: crd, Version: &crd.Spec.Versions[i], Admitter: admitter, Object: o.identity(), ConvertsByWebhook: o.kind.webhook, policies: c.policies,
	}, nil
}

// Definitions returns the CRDs in the order of their names. With an error, it still returns those that a server would accept.
func (c *Catalog) Definitions() ([]manifest.CRD, error) {
	var crds []manifest.CRD
	var errs []error
	for _, k := range slices.SortedFunc(maps.Values(c.kinds), func(a, b *kind) int { return cmp.Compare(a.crdName, b.crdName) }) {
		if def, err := k.definition(); err != nil {
			errs = append(errs, err)
		} else {
			crds = append(crds, manifest.CRD{Origin: k.copy.Origin, Def: def})
		}
	}
	return crds, errors.Join(errs...)
}
