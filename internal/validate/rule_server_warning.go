package validate

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/namesake/namesake/internal/finding"
)

// ServerWarning is any other warning that the server sends with its answer.
var ServerWarning = finding.Rule{
	ID: "server-warning", Severity: finding.Warning,
	Summary: "The server would warn about the object, as for a deprecated version.",
	Doc: "kubectl prints the warning to everyone who applies the object, and fails with --warnings-as-errors. " +
		"A deprecated version will stop being served, and all objects at it are one finding. With --old, a CEL rule that fails on an unchanged value is a warning too.\n\n" +
		"Do what the warning says.",
}

func reportWarnings(o *object, content map[string]any, warnings []string, deprecation string) {
	finalizers, _, _ := unstructured.NestedStringSlice(content, "metadata", "finalizers")
	checkDuplicateFinalizers(o, finalizers)
	for _, warning := range warnings {
		if reportFinalizer(o, finalizers, warning) {
			continue
		}
		path, help := ".apiVersion", "The server sends this warning with its answer."
		if field, _, ok := strings.Cut(warning, ": "); ok && !strings.Contains(field, " ") {
			path = "." + field
			if o.updated && !strings.HasPrefix(field, "metadata.") {
				help = "The server forgives this because the value is unchanged, and sends a warning. It would refuse a new object."
			}
		}
		// Two warnings about one field can only come from CEL rules, and those are in the CRD's own words.
		var facts []string
		if path != ".apiVersion" {
			facts = []string{warning[strings.LastIndex(warning, ": "):]}
		}
		if fingerprint := o.add(o.withReleased(o.at(ServerWarning, path, warning, help), path, warning), facts...); warning == deprecation {
			o.aboutKind = fingerprint
		}
	}
}
