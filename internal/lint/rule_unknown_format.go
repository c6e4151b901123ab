package lint

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
)

// UnknownFormat is a format that the server does not check.
var UnknownFormat = finding.Rule{
	ID: "unknown-format", Severity: finding.Warning,
	Summary: "The server does not know a field's format.",
	Doc: "The server ignores the format, so the field takes any value of its type. Recent servers also print a warning to everyone " +
		"who installs the CRD.\n\n" +
		"Use a format that the server knows, a pattern, or a CEL rule.",
}

func checkFormat(s *subject, n *schemaNode) {
	if n.Format != "" && s.server.IgnoresFormat(n.Type, n.Format) {
		s.report(UnknownFormat, n.path()+".format", fmt.Sprintf("the server does not know the format %q of %s", n.Format, n.field()),
			fmt.Sprintf("It accepts any %s there. Use a format that it knows, a pattern or a CEL rule.", n.Type))
	}
}
