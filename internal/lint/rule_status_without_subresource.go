package lint

import (
	"github.com/namesake/namesake/internal/finding"
)

// StatusWithoutSubresource is a status that is written like the rest of the object.
var StatusWithoutSubresource = finding.Rule{
	ID: "status-without-subresource", Severity: finding.Note,
	Summary: "A version declares a status, but not the status subresource.",
	Doc: "A write to /status then gets NotFound, although the object exists. That is what controller-runtime's Status().Update does. " +
		"Whoever may edit the object can also edit its status, and each change of the status raises metadata.generation.\n\n" +
		"Add +kubebuilder:subresource:status to the kind. It is only a note because some controllers write the status with the rest of " +
		"the object on purpose, and would lose those writes with the subresource.",
}

func checkStatusSubresource(s *subject) {
	for _, v := range s.servedVersions() {
		status := v.root.Field("status")
		if status == nil || status.Type != "object" || holdsNothing(status) || v.Subresources != nil && v.Subresources.Status != nil {
			continue
		}
		s.report(StatusWithoutSubresource, v.pathOf(status), "status is declared, but the status subresource is not", finding.Lines(
			"A write to /status, such as controller-runtime's Status().Update, gets NotFound.",
			"If the controller writes that way, add +kubebuilder:subresource:status to the kind (subresources: {status: {}})."))
	}
}
