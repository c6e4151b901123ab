package lint

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// member is what the rules on names need of a CRD.
type member struct {
	// CustomResourceDefinition has only the name, the group, the defaulted names and the status.
	*apiextensionsv1.CustomResourceDefinition
	// written is spec.names without defaults.
	written apiextensionsv1.CustomResourceDefinitionNames
	locate  func(path string) finding.Position
}

func newMember(crd *apiextensionsv1.CustomResourceDefinition, locate func(string) finding.Position) *member {
	return &member{
		CustomResourceDefinition: kube.DefaultedCRD(&apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: crd.Name},
			Spec:       apiextensionsv1.CustomResourceDefinitionSpec{Group: crd.Spec.Group, Names: crd.Spec.Names},
			Status:     crd.Status,
		}),
		written: crd.Spec.Names, locate: locate,
	}
}

// pathOf leads to a name, or to the kind if the name is derived from that.
func (m *member) pathOf(c kube.Claim) string {
	switch {
	case c.Field == kube.ShortName:
		return fmt.Sprintf(".spec.names.shortNames[%d]", c.Index)
	case m.isDerived(c):
		return ".spec.names.kind"
	}
	return ".spec.names." + string(c.Field)
}

func (m *member) isDerived(c kube.Claim) bool {
	return c.Field == kube.Singular && m.written.Singular == "" || c.Field == kube.ListKind && m.written.ListKind == ""
}

// finding is about the name at path. identity tells it from the CRD's other findings of the rule.
func (m *member) finding(rule finding.Rule, path, identity, message, help string) finding.Finding {
	f := rule.At(m.locate(path), message, help)
	f.CRD, f.Path, f.Fingerprint = m.Name, path, finding.Fingerprint(rule.ID, m.Name, identity)
	return f
}

func (m *member) place(path, message string) finding.Place {
	return finding.Place{Message: message, Position: m.locate(path), CRD: m.Name, Path: path}
}

var fieldWords = map[kube.NameField]string{
	kube.Plural: "plural", kube.Singular: "singular", kube.ShortName: "short name", kube.Kind: "kind", kube.ListKind: "list kind",
}

// describe words a claim as `short name "wd"`.
func (m *member) describe(c kube.Claim) string {
	if m.isDerived(c) {
		return fmt.Sprintf("default %s %q", fieldWords[c.Field], c.Name)
	}
	return fmt.Sprintf("%s %q", fieldWords[c.Field], c.Name)
}

// Cluster is the CRDs that a cluster holds.
type Cluster struct {
	members []*member
	shelf   map[string]func() (*manifest.Document, error)
}

// ReadCluster reads manifests, or the output of "kubectl get crd -o yaml", whose status makes the simulation exact.
// With an error, it still returns the CRDs that it could read.
func ReadCluster(files []*manifest.File, progress manifest.Progress) (*Cluster, error) {
	type entry struct {
		copy   manifest.Copy
		member *member
		load   func() (*manifest.Document, error)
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
		return entry{manifest.Copy{Origin: origin, Name: doc.Name, Digest: doc.Digest()}, newMember(crd.Def, origin.Position), doc.Reloader()}, true, nil
	})
	entries, copyErr := manifest.Distinct(entries, func(e entry) manifest.Copy { return e.copy })
	cluster := &Cluster{shelf: map[string]func() (*manifest.Document, error){}}
	for _, e := range entries {
		cluster.members, cluster.shelf[e.copy.Name] = append(cluster.members, e.member), e.load
	}
	return cluster, errors.Join(err, copyErr)
}

// definition returns nil if the cluster does not have the CRD.
func (c *Cluster) definition(name string, abridged bool) (*apiextensionsv1.CustomResourceDefinition, error) {
	if c == nil || c.shelf[name] == nil {
		return nil, nil
	}
	doc, err := c.shelf[name]()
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

// nameSet is the CRDs of the input and of the cluster.
type nameSet struct {
	applied, installed             []*member
	appliedByName, installedByName map[string]*member
	conflicts                      []kube.NameConflict
}

func newNameSet(applied []*member, cluster *Cluster) *nameSet {
	set := &nameSet{applied: slices.DeleteFunc(applied, func(m *member) bool { return m.Name == "" })}
	if cluster != nil {
		set.installed = cluster.members
	}
	var before, after []*apiextensionsv1.CustomResourceDefinition
	set.installedByName, before = index(set.installed)
	set.appliedByName, after = index(set.applied)
	set.conflicts = kube.PredictNames(before, after)
	return set
}

func index(members []*member) (byName map[string]*member, crds []*apiextensionsv1.CustomResourceDefinition) {
	byName = make(map[string]*member, len(members))
	for _, m := range members {
		byName[m.Name], crds = m, append(crds, m.CustomResourceDefinition)
	}
	return byName, crds
}
