package validate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Catalog is the CRDs that objects are checked against. It compiles only the versions that objects use.
type Catalog struct {
	server kube.Version
	kinds  map[[2]string]*kind
	// byKind lists the kinds of one name, whatever their group.
	byKind map[string][]*kind
	groups map[string][]string
	// policies are the admission policies in the same files.
	policies policySet
}

// kind is one CRD of a Catalog.
type kind struct {
	copy                 manifest.Copy
	crdName, group, name string
	namespaced, webhook  bool
	served               []string
	admitters            map[string]func() (*admission.Admitter, error)
	definition           func() (*apiextensionsv1.CustomResourceDefinition, error)
}

// ReadCatalog reads the CRDs and admission policies in the files, for a server of this version.
// With an error, it still returns those that it could read.
func ReadCatalog(files []*manifest.File, server kube.Version, progress manifest.Progress) (*Catalog, error) {
	type entry struct {
		kind   *kind
		policy *manifest.Document
	}
	entries, err := manifest.Map(files, progress, func(doc *manifest.Document) (entry, bool, error) {
		if !doc.IsCRD() {
			return entry{policy: doc}, isPolicyOrBinding(doc), nil
		}
		outline, _ := doc.Outline()
		crd, err := outline.CRD()
		if err != nil {
			return entry{}, false, err
		}
		return entry{kind: newKind(crd, doc.Reloader(), server)}, true, nil
	})
	var kinds []*kind
	var policyDocs []*manifest.Document
	for _, e := range entries {
		if e.kind != nil {
			kinds = append(kinds, e.kind)
		} else {
			policyDocs = append(policyDocs, e.policy)
		}
	}
	policies, policyErr := readPolicies(policyDocs, server)
	kinds, copyErr := manifest.Distinct(kinds, func(k *kind) manifest.Copy { return k.copy })
	errs := []error{err, copyErr, policyErr}
	c := &Catalog{server: server, kinds: map[[2]string]*kind{}, byKind: map[string][]*kind{}, groups: map[string][]string{}, policies: policies}
	for _, k := range kinds {
		if first, ok := c.kinds[[2]string{k.group, k.name}]; ok {
			errs = append(errs, &manifest.Error{Position: k.copy.Position(".spec.names.kind"), Err: fmt.Errorf(
				"CRD %s defines the same kind as %s at %s", k.crdName, first.crdName, first.copy.Position(".spec.names.kind"))})
			continue
		}
		c.kinds[[2]string{k.group, k.name}] = k
		c.byKind[k.name], c.groups[k.group] = append(c.byKind[k.name], k), append(c.groups[k.group], k.name)
	}
	return c, errors.Join(errs...)
}

// Len returns the number of CRDs.
func (c *Catalog) Len() int { return len(c.kinds) }

func newKind(crd *manifest.CRD, load func() (*manifest.Document, error), server kube.Version) *kind {
	spec := &crd.Def.Spec
	k := &kind{
		copy:    manifest.Copy{Origin: crd.Origin, Name: crd.Def.Name, Digest: crd.Digest},
		crdName: crd.Def.Name, group: spec.Group, name: spec.Names.Kind, namespaced: spec.Scope != apiextensionsv1.ClusterScoped,
		webhook:   spec.Conversion != nil && spec.Conversion.Strategy == apiextensionsv1.WebhookConverter,
		admitters: map[string]func() (*admission.Admitter, error){},
	}
	k.definition = sync.OnceValues(func() (*apiextensionsv1.CustomResourceDefinition, error) { return servable(load, server) })
	for _, v := range spec.Versions {
		if name := v.Name; v.Served {
			k.served = append(k.served, name)
			k.admitters[name] = sync.OnceValues(func() (*admission.Admitter, error) {
				def, err := k.definition()
				if err != nil {
					return nil, err
				}
				admitter, err := admission.New(def, name, server)
				if err != nil {
					return nil, &manifest.Error{Position: k.copy.Position(""), Err: err}
				}
				return admitter, nil
			})
		}
	}
	return k
}

// servable refuses a CRD that no cluster could hold. Checking it as an update of itself allows what servers
// allow in CRDs that they accepted under older rules.
func servable(load func() (*manifest.Document, error), server kube.Version) (*apiextensionsv1.CustomResourceDefinition, error) {
	doc, err := load()
	if err != nil {
		return nil, err
	}
	crd, err := doc.CRD()
	if err != nil {
		return nil, err
	}
	// A field of the CRD that this server lacks is for lint to report. Objects are checked without it.
	problems := slices.DeleteFunc(kube.ValidateCRDUpdate(crd.Def, crd.Def, server), func(p kube.Problem) bool { return p.Kind == kube.Unsupported })
	if len(problems) > 0 {
		reason, _, _ := strings.Cut(problems[0].Message, "\n")
		return nil, &manifest.Error{Position: doc.Position(problems[0].Path), Err: fmt.Errorf(
			`the server would refuse CRD %s, so its objects cannot be checked: %s ("namesake lint --kube-version %s" says more)`, doc.Name, reason, server)}
	}
	return crd.Def, nil
}

// admitter is for a version that is served.
func (k *kind) admitter(version string) (*admission.Admitter, error) { return k.admitters[version]() }

// kindOf returns nil if no CRD defines the document's kind.
func (c *Catalog) kindOf(doc *manifest.Document) *kind {
	return c.kinds[[2]string{groupOf(doc), doc.Kind}]
}

// isCustom is false for built-in objects, and for YAML that is no object at all. It is true for what is probably
// a custom resource with a faulty apiVersion.
func (c *Catalog) isCustom(doc *manifest.Document) bool {
	group := groupOf(doc)
	if !kube.IsBuiltinGroup(group) || c.groups[group] != nil {
		return true
	}
	return !strings.Contains(group, ".") && c.byKind[doc.Kind] != nil && !kube.IsBuiltinKind(doc.Kind)
}

func groupOf(doc *manifest.Document) string {
	group, _, ok := strings.Cut(doc.APIVersion, "/")
	if !ok && !strings.Contains(group, ".") {
		return ""
	}
	return group
}

func versionOf(doc *manifest.Document) string {
	return strings.TrimPrefix(strings.TrimPrefix(doc.APIVersion, groupOf(doc)), "/")
}
