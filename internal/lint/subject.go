package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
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
	findings []finding.Finding
}

// report adds a finding at a path of the document, and returns it until the next call.
func (s *subject) report(rule finding.Rule, path, message, help string) *finding.Finding {
	f := rule.At(s.doc.Position(path), message, help)
	f.Path = path
	s.findings = append(s.findings, f)
	return &s.findings[len(s.findings)-1]
}

var versionPrefix = regexp.MustCompile(`^\.spec\.versions\[(\d+)\]`)

// placed returns the findings with their CRD and version. A fault that several versions repeat is one finding.
func (s *subject) placed() []finding.Finding {
	slices.SortStableFunc(s.findings, func(a, b finding.Finding) int { return a.Compare(b.Position) })
	var out []finding.Finding
	firsts := map[[3]string]int{}
	for _, f := range s.findings {
		f.CRD = s.doc.Name
		inVersion := f.Path
		if m := versionPrefix.FindStringSubmatch(f.Path); m != nil && s.crd != nil {
			if i, _ := strconv.Atoi(m[1]); i < len(s.crd.Spec.Versions) {
				f.Version, inVersion = s.crd.Spec.Versions[i].Name, f.Path[len(m[0]):]
			}
		}
		key := [3]string{f.Rule, inVersion, f.Message}
		if first, ok := firsts[key]; ok && out[first].Version != f.Version {
			out[first].Related = append(out[first].Related, s.sameIn(f.Version, f.Path))
			continue
		}
		// The index of a version changes when another is added, and its name does not.
		f.Fingerprint = finding.Fingerprint(f.Rule, f.CRD, f.Version, inVersion, f.Message)
		firsts[key], out = len(out), append(out, f)
	}
	return out
}

func (s *subject) sameIn(version, path string) finding.Place {
	return finding.Place{Message: "the same in version " + version, Position: s.doc.Position(path), CRD: s.doc.Name, Version: version, Path: path}
}

// liveVersion is a version that objects can meet, so that a fault in it has a consequence.
type liveVersion struct {
	*apiextensionsv1.CustomResourceDefinitionVersion
	path string
	root *apiextensionsv1.JSONSchemaProps
}

func (s *subject) servedVersions() []liveVersion {
	var versions []liveVersion
	for i := range s.crd.Spec.Versions {
		if v := &s.crd.Spec.Versions[i]; v.Served && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			versions = append(versions, liveVersion{v, fmt.Sprintf(".spec.versions[%d]", i), v.Schema.OpenAPIV3Schema})
		}
	}
	return versions
}

// schemaNode is a node of a version's schema. It is valid only during the visit.
type schemaNode struct {
	apiextensionsv1.JSONSchemaProps
	parent *schemaNode
	// keyword leads here from the parent; under "properties", property does too. The root's is its whole path.
	keyword, property string
}

// path leads to the node in the document.
func (n *schemaNode) path() string {
	switch {
	case n.parent == nil:
		return n.keyword
	case n.keyword == "properties":
		return n.parent.path() + ".properties[" + n.property + "]"
	}
	return n.parent.path() + "." + n.keyword
}

// field names the node as it appears in an object: "spec.pools[*].name".
func (n *schemaNode) field() string {
	switch {
	case n.parent == nil:
		return "the object"
	case n.keyword != "properties":
		return n.parent.field() + "[*]"
	case n.parent.parent == nil:
		return n.property
	}
	return n.parent.field() + "." + n.property
}

func (n *schemaNode) isResource() bool { return n.parent == nil || n.XEmbeddedResource }

// keepsUndeclared reports whether an object at this node keeps fields that properties does not list.
func (n *schemaNode) keepsUndeclared() bool {
	return preservesUnknown(&n.JSONSchemaProps) || n.AdditionalProperties != nil ||
		n.keyword == "items" && n.parent.keepsUndeclared() || n.inMetadata()
}

func (n *schemaNode) inMetadata() bool {
	return n.parent != nil && (n.property == "metadata" && n.parent.isResource() || n.parent.inMetadata())
}

func preservesUnknown(s *apiextensionsv1.JSONSchemaProps) bool {
	return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields
}

// walkSchemas visits the nodes of every served version, in no particular order.
func (s *subject) walkSchemas(visit func(*schemaNode)) {
	var walk func(*schemaNode)
	walk = func(n *schemaNode) {
		visit(n)
		if len(n.Properties) == 0 && n.Items == nil && n.AdditionalProperties == nil {
			return
		}
		child := &schemaNode{parent: n, keyword: "properties"}
		for child.property, child.JSONSchemaProps = range n.Properties {
			walk(child)
		}
		if n.Items != nil && n.Items.Schema != nil {
			*child = schemaNode{*n.Items.Schema, n, "items", ""}
			walk(child)
		}
		if n.AdditionalProperties != nil && n.AdditionalProperties.Schema != nil {
			*child = schemaNode{*n.AdditionalProperties.Schema, n, "additionalProperties", ""}
			walk(child)
		}
	}
	for _, v := range s.servedVersions() {
		walk(&schemaNode{JSONSchemaProps: *v.root, keyword: v.path + schemaKey})
	}
}

const schemaKey = ".schema.openAPIV3Schema"

// lines joins the sentences of a help text, less empty ones.
func lines(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), "\n")
}

// listOf joins words as "a, b and c".
func listOf(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
