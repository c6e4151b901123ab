package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// InvalidObject is an object that the server refuses.
var InvalidObject = finding.Rule{
	ID: "invalid-object", Severity: finding.Error,
	Summary: "The API server would refuse the object.",
	Doc: "The object goes through the server's own code, in the server's order: metadata, pruning, defaults, schema, list types and " +
		"CEL rules. With --old it is an update, so transition rules run, and unchanged values are forgiven as the server forgives them.\n\n" +
		"Namesake's own admission policies are run if --crds holds them. Other policies and admission webhooks are not.",
}

func reportRefusal(o *object, errs field.ErrorList) {
	help := "The server refuses to create the object."
	if o.updated {
		help = "The server refuses the update."
	}
	if slices.ContainsFunc(errs, kube.RulesSkipped) {
		help += " It runs the CEL rules only once the schema is met, so they may find more."
	}
	for _, err := range errs {
		if !kube.RulesSkipped(err) {
			path, message := describe(err)
			o.report(InvalidObject, path, message, help)
		}
	}
	if size := len(o.doc.JSON); size > kube.MaxStoredSize {
		o.report(InvalidObject, ".metadata.name", fmt.Sprintf("it is %d bytes of JSON, more than the %d that etcd stores by default", size, kube.MaxStoredSize), help)
	}
}

// The server reports these without a field, and names it in the text: the errors of allOf, anyOf, oneOf and not,
// and a number that is too large for its format.
var fieldsInText = []*regexp.Regexp{
	regexp.MustCompile(`^"(?P<field>[^"]+)" (?P<reason>must .*)`),
	regexp.MustCompile(`^Checked value (?P<reason>must be of type .*) in (?P<field>\S+)$`),
}

func describe(err *field.Error) (path, message string) {
	for _, form := range fieldsInText {
		if err.Field == "<nil>" && form.MatchString(err.Detail) {
			return form.ReplaceAllString(err.Detail, ".$field"), form.ReplaceAllString(err.Detail, "$field: $reason")
		}
	}
	// The schema validator repeats the path: "spec.size in body should be ...".
	short := *err
	short.Detail = strings.TrimPrefix(err.Detail, err.Field+" in body ")
	if message = kube.Describe(&short); err.Field == "" || err.Field == "<nil>" {
		return "", message
	}
	return "." + err.Field, err.Field + ": " + message
}
