package lint

import (
	"cmp"
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/schema"
)

// UnknownFormat is a format that the server does not check.
var UnknownFormat = finding.Rule{
	ID: "unknown-format", Severity: finding.Warning,
	Summary: "The server does not know a field's format, or not for that type.",
	Doc: "The server ignores the format, so the field takes any value of its type. Recent servers also print a warning to everyone " +
		"who installs the CRD.\n\n" +
		"Use a format that the server knows, a pattern, or a CEL rule. A format for the items of a list belongs on the items.",
}

func checkFormat(s *subject, v liveVersion, n *schema.Node) {
	if n.Format == "" || s.server.KnowsFormat(n.Type, n.Format) {
		return
	}
	message := fmt.Sprintf("the server does not know the format %q of %s", n.Format, fieldName(n))
	help := fmt.Sprintf("It accepts any %s there. Use a format that it knows, a pattern or a CEL rule.", cmp.Or(n.Type, "value"))
	switch formatType := typeWithFormat(s.server, n.Format); {
	case formatType != "" && n.IsList():
		message = fmt.Sprintf("%q is a format for %ss, but %s is a list", n.Format, formatType, fieldName(n))
		help = fmt.Sprintf("The server does not check the items. Put the format on them: +kubebuilder:validation:items:Format=%s.", n.Format)
	case formatType != "":
		message = fmt.Sprintf("%q is a format for %ss, but %s has type %s", n.Format, formatType, fieldName(n), cmp.Or(n.Type, "int-or-string"))
		help = "The server ignores the format there. Remove it, or move it to the field that it is meant for."
	case kube.LastKnown.KnowsFormat(n.Type, n.Format):
		help = fmt.Sprintf("Only servers newer than %s check it. To have all of them check the field, add a pattern or a CEL rule.", s.server)
	}
	s.report(UnknownFormat, v.pathOf(n)+".format", message, help, "format", n.Format, fieldName(n))
}

func typeWithFormat(server kube.Version, format string) string {
	for _, schemaType := range []string{"string", "integer", "number"} {
		if server.KnowsFormat(schemaType, format) {
			return schemaType
		}
	}
	return ""
}
