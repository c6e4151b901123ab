package validate

import (
	"fmt"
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
	reportErrors(o, InvalidObject, errs, help)
	if size := len(o.doc.JSON); size > kube.MaxStoredSize {
		const path = ".metadata.name"
		f := o.at(InvalidObject, path, fmt.Sprintf("it is %d bytes of JSON, more than the %d that etcd stores by default", size, kube.MaxStoredSize), help)
		o.add(o.withReleased(f, path, fmt.Sprintf(releasedTooLarge, size, kube.MaxStoredSize)), "size")
	}
}

func reportErrors(o *object, rule finding.Rule, errs field.ErrorList, help string) {
	for _, err := range errs {
		if kube.RulesSkipped(err) {
			continue
		}
		f := o.at(rule, pathFromRoot(kube.FieldOf(err)), describe(err), help)
		if err.Field == "metadata" {
			// This is as near to the name as a rule's fieldPath can point.
			f.Position = o.doc.Position(".metadata.name")
		}
		if strings.Contains(err.Detail, "boundary value must be of type") {
			f.Help += "\nThe CRD has a bound that does not fit the field's format. Kubernetes checks that from 1.36 on; see --kube-version."
		}
		releasedPath, releasedMessage := releasedRefusal(err)
		o.add(o.withReleased(f, releasedPath, releasedMessage), factsOf(err)...)
	}
}

// factsOf tells apart the errors at one path, without the server's wording.
func factsOf(err *field.Error) []string {
	switch keyword := kube.KeywordOf(err); {
	case keyword != "":
		return []string{string(err.Type), keyword}
	case strings.HasPrefix(err.Field, "metadata."):
		return []string{string(err.Type), fmt.Sprint(err.BadValue)}
	}
	// All that an error says of its CEL rule is the CRD's own text: the rule's message, or else the rule.
	return []string{string(err.Type), strings.TrimPrefix(err.Detail, "failed rule: ")}
}

// pathFromRoot turns the server's name of a field into a finding's path, which is "" for the whole object.
func pathFromRoot(field string) string {
	if field == "" || field == "<nil>" {
		return ""
	}
	return "." + field
}

// describe returns the server's message with the field named once, at the start.
func describe(err *field.Error) string {
	name := kube.FieldOf(err)
	short := *err
	short.Detail = strings.TrimPrefix(err.Detail, name+" in body ")
	switch {
	case pathFromRoot(name) == "":
		return kube.Describe(&short)
	case err.Field == "<nil>":
		// The errors of allOf, anyOf, oneOf and not, and of a number's format, have the field in their text, and no value.
		reason := strings.TrimSuffix(strings.TrimPrefix(err.Detail, `"`+name+`" `), " in "+name)
		return name + ": " + strings.TrimPrefix(reason, "Checked value ")
	}
	return name + ": " + kube.Describe(&short)
}
