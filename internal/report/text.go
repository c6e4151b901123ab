package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// SGR parameters.
const (
	bold  = "1"
	faint = "2"
)

var severityColors = map[finding.Severity]string{finding.Error: "1;31", finding.Warning: "1;33", finding.Note: "1;36"}

func writeText(out *bytes.Buffer, r Report, opts Options) {
	paint := func(style, text string) string {
		if !opts.Color {
			return text
		}
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	sources := sourceLines{read: opts.Source}
	entries, omitted := selectEntries(r)
	for i, f := range entries {
		if i > 0 && !f.isHeadline {
			out.WriteByte('\n')
		}
		if f.File != "" {
			out.WriteString(paint(bold, Printable(f.String())+":") + " ")
		}
		color := severityColors[f.Severity]
		fmt.Fprintf(out, "%s %s %s\n", paint(color, label(f.Finding)+":"), Printable(f.Message), paint(faint, "["+f.Rule+"]"))
		if f.isHeadline {
			continue
		}
		if line, ok := sources.line(f.Position); ok {
			shown, offset, width := excerpt(line, f.Column)
			gutter := fmt.Sprintf("%5d |", f.Line)
			fmt.Fprintf(out, "%s %s\n", paint(faint, gutter), shown)
			if width > 0 {
				fmt.Fprintf(out, "%s %*s%s\n", paint(faint, fmt.Sprintf("%*s", len(gutter), "|")), offset, "", paint(color, "^"+strings.Repeat("~", width-1)))
			}
		}
		if f.Help != "" {
			fmt.Fprintln(out, indent(printableLines(f.Help), "   "))
		}
		for _, place := range placeLines(f.Finding) {
			fmt.Fprintf(out, "   %s\n", Printable(place))
		}
		for _, e := range examples(f.Finding) {
			fmt.Fprintf(out, "   %s:\n%s\n", e.title, indent(printableLines(e.yaml), "     "))
		}
		if f.Verdict == finding.Breaking || f.Verdict == finding.Unproven {
			fmt.Fprintf(out, "   %s\n", paint(faint, "fingerprint: "+f.Fingerprint))
		}
	}
	if omitted != "" {
		fmt.Fprintf(out, "\n%s\n", omitted)
	}
	if r.Noun != "" {
		if len(r.Findings) > 0 {
			out.WriteByte('\n')
		}
		fmt.Fprintln(out, r.revisionLines(Printable)+r.summary())
	}
}
