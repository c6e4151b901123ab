package lint

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// subject is one CRD while it is being checked.
type subject struct {
	doc *manifest.Document
	// crd is nil if the document cannot be decoded, and installed if the cluster does not have the CRD.
	crd, installed *apiextensionsv1.CustomResourceDefinition
	// abridged says that both are outlines, with digests for descriptions.
	abridged bool
	server   kube.Version
	reported []reported
}

// liveVersion is a version that objects can meet, so that a fault in it has a consequence.
type liveVersion struct {
	*apiextensionsv1.CustomResourceDefinitionVersion
	// path leads to the version in the document.
	path string
	root *schema.Node
}

func (s *subject) servedVersions() []liveVersion {
	var versions []liveVersion
	for i := range s.crd.Spec.Versions {
		v := &s.crd.Spec.Versions[i]
		if root := schema.Root(schema.OfVersion(v)); v.Served && root != nil {
			versions = append(versions, liveVersion{v, versionPath(i), root})
		}
	}
	return versions
}

func versionPath(index int) string { return fmt.Sprintf(".spec.versions[%d]", index) }

const schemaKey = ".schema.openAPIV3Schema"

// pathOf leads to a node of the version's schema in the document.
func (v liveVersion) pathOf(n *schema.Node) string { return v.path + schemaKey + n.Source() }
