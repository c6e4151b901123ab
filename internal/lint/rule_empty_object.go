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
		"It is a warning for metadata, and for a field with a name such as config, labels or values. " +
		"It is only a note where the object may be empty on purpose, and for the metadata of an ephemeral volume, which few users set.",
}

// checkEmptyObjects makes one finding of the embedded metadata, because one option of the generator mends it all,
// and one note of the objects that may be empty on purpose.
func checkEmptyObjects(s *subject, v liveVersion, empty []*schema.Node) {
	const keepContent = "mark it +kubebuilder:pruning:PreserveUnknownFields (x-kubernetes-preserve-unknown-fields: true)."
	var metadata, others []*schema.Node
	for _, n := range empty {
		switch {
		case n.Step().Name == "metadata":
			metadata = append(metadata, n)
		case n.Path[0].Name == "status":
			// Scaffolding gives every kind a status, and users write nothing there.
		case slices.Contains(freeFormNames, n.Step().Name):
			s.report(EmptyObject, v.pathOf(n), fieldName(n)+" can hold nothing but {}", finding.Lines(
				"It declares no fields, so kubectl refuses a manifest that sets any, and the server drops them for other clients.",
				"Declare its fields, or additionalProperties for a map. For free-form content, "+keepContent), "field", fieldName(n))
		default:
			others = append(others, n)
		}
	}
	if len(others) > 0 {
		f := s.atEach(EmptyObject, v, others[0], others, fieldName(others[0])+" can hold nothing but {}", finding.Lines(
			"It declares no fields, so the server drops all that is in it.", "If it is meant to hold free-form content, "+keepContent))
		f.Severity = finding.Note
		s.add(f, "others")
	}
	if len(metadata) > 0 {
		main := slices.IndexFunc(metadata, matters)
		n := metadata[max(main, 0)]
		f := s.atEach(EmptyObject, v, n, metadata, fieldName(n)+" can hold nothing, not even labels", finding.Lines(
			"It declares no fields, so kubectl refuses a manifest that sets any, and the server drops them for other clients.",
			"Pass crd:generateEmbeddedObjectMeta=true to the generator, or declare name, labels and annotations."))
		if main < 0 {
			f.Severity = finding.Note
		}
		s.add(f, "metadata")
	}
}

// freeFormNames are those of fields that are there to be filled. An object that only selects an option has the option's name.
var freeFormNames = []string{
	"annotations", "config", "configuration", "data", "labels", "manifest", "nodeSelector", "options", "overrides",
	"parameters", "params", "podTemplate", "properties", "resources", "selector", "settings", "template", "values",
}

// atEach returns a finding at one node, with the others of a list as related places.
func (s *subject) atEach(rule finding.Rule, v liveVersion, main *schema.Node, all []*schema.Node, message, help string) finding.Finding {
	f := s.at(rule, v.pathOf(main), message, help)
	for _, other := range all {
		if other != main {
			path := v.pathOf(other)
			f.Related = append(f.Related, finding.Place{Position: s.doc.Position(path), CRD: s.doc.Name, Version: v.Name, Path: path})
		}
	}
	return f
}

// matters is false for metadata that users hardly set: in the status, or in the claim of an ephemeral volume,
// which comes with every list of volumes.
func matters(metadata *schema.Node) bool {
	path := metadata.Path
	isEphemeral := len(path) > 2 && path[len(path)-3].Name == "ephemeral"
	return path[0].Name != "status" && !isEphemeral
}

func holdsNothing(n *schema.Node) bool {
	return n.Type == "object" && len(n.Properties) == 0 && !isResource(n) && !keepsUndeclared(n) && (n.MaxProperties == nil || *n.MaxProperties > 0)
}
