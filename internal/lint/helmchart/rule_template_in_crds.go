package helmchart

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// TemplateInCRDs is a template in the directory that Helm does not render.
var TemplateInCRDs = finding.Rule{
	ID: "helm-template-in-crds", Severity: finding.Error,
	Summary: "A file under a chart's crds/ is a template.",
	Doc: "Helm installs the files under crds/ as they are. If a template action keeps the file from being YAML, the installation " +
		"fails. If the action is inside a string, such as the namespace of a conversion webhook, the cluster gets the braces " +
		"instead of the value, and this is a warning.\n\n" +
		"Move the file to templates/, or write the value in its place.",
}

var helmAction = regexp.MustCompile(`\{\{[^{}]*?(\.(Values|Release|Chart|Capabilities|Files)\b|\b(include|template) )`)

func checkTemplateInCRDs(f chartFile, text []byte) []finding.Finding {
	if !bytes.Contains(text, []byte("{{")) {
		return nil
	}
	const message, advice = "Helm does not render templates under crds/", "Move the file to templates/, or write the value in its place."
	docs, err := f.Documents()
	if unreadable, ok := errors.AsType[*manifest.Error](err); ok && helmAction.Match(text) {
		// The reader points at the action if that is what it stumbled over.
		if offset, found := bracesInLine(text, unreadable.Line); found {
			return []finding.Finding{f.finding(TemplateInCRDs, text, offset, message,
				finding.Lines(`The file is not YAML as it stands, so "helm install" fails.`, advice))}
		}
	}
	for _, doc := range docs {
		// A schema may well describe templates, so only the rest counts.
		var outsideSchemas struct {
			Metadata json.RawMessage
			Spec     struct{ Conversion json.RawMessage }
		}
		if json.Unmarshal(doc.JSON, &outsideSchemas) != nil {
			continue
		}
		if action := helmAction.Find(slices.Concat(outsideSchemas.Metadata, outsideSchemas.Spec.Conversion)); action != nil {
			found := f.finding(TemplateInCRDs, text, max(bytes.Index(text, action), 0), message,
				finding.Lines("The cluster gets this text as it stands, braces and all.", advice))
			found.Severity, found.CRD = finding.Warning, doc.Name
			return []finding.Finding{found}
		}
	}
	return nil
}
