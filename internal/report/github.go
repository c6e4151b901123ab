package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// A workflow command ends at the line's end, and a property at a comma or colon.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
)

var githubCommands = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Note: "notice"}

func writeGitHub(out *bytes.Buffer, r Report, opts Options) {
	for _, f := range r.Findings {
		var properties []string
		if opts.inRepository(f.File) {
			f.File = opts.rooted(f.File)
			properties = append(properties, "file="+escapeProperty(f.File))
			if f.Line > 0 {
				properties = append(properties, fmt.Sprintf("line=%d", f.Line))
			}
			if f.Line > 0 && f.Column > 0 {
				properties = append(properties, fmt.Sprintf("col=%d", f.Column))
			}
		}
		// The log shows no properties, and it alone has the findings past the first ten of a severity.
		body := plainBody(f, Printable(placedMessage(f.Position, f.Message))+" ["+f.Rule+"]")
		title := f.Rule
		if f.Verdict != "" {
			title += " (" + string(f.Verdict) + ")"
		}
		properties = append(properties, "title="+escapeProperty(title))
		fmt.Fprintf(out, "::%s %s::%s\n", githubCommands[f.Severity], strings.Join(properties, ","), escapeData(printableLines(body)))
	}
	for _, failure := range r.Failures {
		fmt.Fprintf(out, "::error title=namesake::%s\n", escapeData(printableLines(failure)))
	}
	if r.Noun != "" {
		fmt.Fprintln(out, r.revisionLines(Printable)+r.summary())
	}
}
