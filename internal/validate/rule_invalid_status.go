package validate

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/admission"
)

// InvalidStatus is a live object's status that the CRD does not allow.
var InvalidStatus = finding.Rule{
	ID: "invalid-status", Severity: finding.Warning,
	Summary: "A live object has a status that the CRD would refuse.",
	Doc: "With the status subresource, a create or update ignores status, so it is no reason for a refusal. But an object that " +
		"comes from a cluster, and so has a uid, shows what its controller writes, and the server would refuse that for the next object.\n\n" +
		"Loosen the schema of status, or change the controller first.",
}

// checkStatus writes a live object's status to an object that has none yet.
func checkStatus(o *object, admitter *admission.Admitter, content map[string]any) {
	uid, _, _ := unstructured.NestedString(content, "metadata", "uid")
	if uid == "" || content["status"] == nil || o.updated {
		return
	}
	fresh := maps.Clone(content)
	delete(fresh, "status")
	reportErrors(o, InvalidStatus, admitter.UpdateStatus(fresh, content).Errors, "The server would refuse this status from the controller.")
}
