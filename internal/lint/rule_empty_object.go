package lint

import (
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
)

// EmptyObject is an object field from which the server prunes everything.
var EmptyObject = finding.Rule{
	ID: "empty-object", Severity: finding.Warning,
	Summary: "An object can hold nothing, so the server drops all that users put in it.",
	Doc: "The server keeps only the fields that a schema declares. controller-gen declares none for an embedded metav1.ObjectMeta " +
		"unless it is told to, so the labels and annotations of a Pod template or a volume claim template never reach the operator. " +
		"kubectl refuses such a manifest, and other clients lose the fields without an error.\n\n" +
		"Pass crd:generateEmbeddedObjectMeta=true to the generator. For an object with free-form content, set " +
		"x-kubernetes-preserve-unknown-fields.\n\n" +
		"It is only a note where the object may be empty on purpose, and for the metadata of an ephemeral volume, which few users set.",
}

func checkEmptyObjects(s *subject, v liveVersion, empty []*schema.Node) {
	var metadata []*schema.Node
	for _, n := range empty {
		if n.Step().Name == "metadata" {
			metadata = append(metadata, n)
			continue
		}
		f := s.at(EmptyObject, v.pathOf(n), fieldName(n)+" can hold nothing but {}", finding.Lines(
			"It declares no fields, so the server drops all that is in it.",
			"If it is meant to hold free-form content, mark it +kubebuilder:pruning:PreserveUnknownFields (x-kubernetes-preserve-unknown-fields: true)."))
		f.Severity = finding.Note
		s.add(f, "field", fieldName(n))
	}
	if len(metadata) > 0 {
		reportEmptyMetadata(s, v, metadata)
	}
}

// reportEmptyMetadata makes one finding, because one option of the generator mends them all.
func reportEmptyMetadata(s *subject, v liveVersion, metadata []*schema.Node) {
	main := slices.IndexFunc(metadata, matters)
	n := metadata[max(main, 0)]
	f := s.at(EmptyObject, v.pathOf(n), fieldName(n)+" can hold nothing, not even labels", finding.Lines(
		"It declares no fields, so kubectl refuses a manifest that sets any, and the server drops them for other clients.",
		"Pass crd:generateEmbeddedObjectMeta=true to the generator, or declare name, labels and annotations."))
	if main < 0 {
		f.Severity = finding.Note
	}
	for _, other := range metadata {
		if other != n {
			path := v.pathOf(other)
			f.Related = append(f.Related, finding.Place{Position: s.doc.Position(path), CRD: s.doc.Name, Version: v.Name, Path: path})
		}
	}
	s.add(f, "metadata")
}

// matters is false for metadata that users hardly set: in the status, or in the claim of an ephemeral volume,
// which comes with every list of volumes.
func matters(metadata *schema.Node) bool {
	path := metadata.Path
	return path[0].Name != "status" && !(len(path) > 2 && path[len(path)-3].Name == "ephemeral")
}

func holdsNothing(n *schema.Node) bool {
	return n.Type == "object" && len(n.Properties) == 0 && !isResource(n) && !keepsUndeclared(n) && (n.MaxProperties == nil || *n.MaxProperties > 0)
}
