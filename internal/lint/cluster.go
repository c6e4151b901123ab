package lint

import (
	"errors"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/lint/crdnames"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Cluster is the CRDs that a cluster holds.
type Cluster struct {
	names  []*crdnames.CRD
	reload map[string]func() (*manifest.Document, error)
}

// ReadCluster reads manifests, or the output of "kubectl get crd -o yaml", whose status makes the simulation exact.
// With an error, it still returns the CRDs that it could read.
func ReadCluster(files []*manifest.File, progress manifest.Progress) (*Cluster, error) {
	type entry struct {
		copy  manifest.Copy
		names *crdnames.CRD
		load  func() (*manifest.Document, error)
	}
	entries, err := manifest.Map(files, progress, func(doc *manifest.Document) (entry, bool, error) {
		if !doc.IsCRD() {
			return entry{}, false, nil
		}
		outline, _ := doc.Outline()
		crd, err := outline.CRD()
		if err != nil {
			return entry{}, false, err
		}
		origin := doc.Origin
		return entry{manifest.Copy{Origin: origin, Name: doc.Name, Digest: doc.Digest()}, crdnames.NewCRD(crd.Def, origin.Position), doc.Reloader()}, true, nil
	})
	entries, copyErr := manifest.Distinct(entries, func(e entry) manifest.Copy { return e.copy })
	cluster := &Cluster{reload: map[string]func() (*manifest.Document, error){}}
	for _, e := range entries {
		cluster.names, cluster.reload[e.copy.Name] = append(cluster.names, e.names), e.load
	}
	return cluster, errors.Join(err, copyErr)
}

// definition returns nil if the cluster does not have the CRD.
func (c *Cluster) definition(name string, abridged bool) (*apiextensionsv1.CustomResourceDefinition, error) {
	if c == nil || c.reload[name] == nil {
		return nil, nil
	}
	doc, err := c.reload[name]()
	if err != nil {
		return nil, err
	}
	if abridged {
		doc, _ = doc.Outline()
	}
	crd, err := doc.CRD()
	if err != nil {
		return nil, err
	}
	return crd.Def, nil
}

// crdNames is empty for a nil Cluster.
func (c *Cluster) crdNames() []*crdnames.CRD {
	if c == nil {
		return nil
	}
	return c.names
}
