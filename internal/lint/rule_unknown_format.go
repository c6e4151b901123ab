package lint

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
)

// UnknownFormat is a format that the server does not check.
var UnknownFormat = finding.Rule{
	ID: "unknown-format", Severity: finding.Warning,
	Summary: "The server does not know a field's format.",
	Doc: "The server ignores the format, so the field takes any value of its type. Recent servers also print a warning to everyone " +
		"who installs the CRD.\n\n" +
		"Use a format that the server knows, a pattern, or a CEL rule.",
}

func checkFormat(s *subject, v liveVersion, n *schema.Node) {
	if n.Format != "" && s.server.IgnoresFormat(n.Type, n.Format) {
		s.report(UnknownFormat, v.pathOf(n)+".format", fmt.Sprintf("the server does not know the format %q of %s", n.Format, fieldName(n)),
			fmt.Sprintf("It accepts any %s there. Use a format that it knows, a pattern or a CEL rule.", n.Type), "format", n.Format, fieldName(n))
	}
}
