package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
)

// maxPlaces bounds the related places that formats for people list. JSON and SARIF have all of them.
const maxPlaces = 8

// summary is the closing line: "Checked 3 CRDs: 1 error, 2 warnings."
func (r Report) summary() string {
	counts := map[finding.Severity]int{}
	for _, f := range r.Findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		if counts[severity] > 0 {
			parts = append(parts, count(counts[severity], string(severity)))
		}
	}
	if len(parts) == 0 {
		parts = []string{"no findings"}
	}
	text := strings.Join(parts, ", ") + "."
	if r.Noun != "" {
		text = "Checked " + count(r.Checked, r.Noun) + ": " + text
	}
	total, reasons := 0, []string{}
	for _, skipped := range r.Skipped {
		total += skipped.Count
		reasons = append(reasons, fmt.Sprintf("%d %s", skipped.Count, skipped.Description))
	}
	if total > 0 {
		text += fmt.Sprintf(" %d skipped: %s.", total, strings.Join(reasons, ", "))
	}
	if r.Coverage != nil {
		text += fmt.Sprintf(" Tested %d of %s.", r.Coverage.Tested, count(r.Coverage.Rules, "CEL rule"))
	}
	if len(r.Failures) > 0 {
		text += " The check is incomplete."
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// label is the severity, with the verdict where there is one: "error (breaking)".
func label(f finding.Finding) string {
	if f.Verdict == "" {
		return string(f.Severity)
	}
	return fmt.Sprintf("%s (%s)", f.Severity, f.Verdict)
}

// placeText says what a related place is, without its position.
func placeText(p finding.Place) string {
	if p.Message != "" {
		return p.Message
	}
	return strings.Join(strings.Fields("also in "+p.CRD+" "+p.Version+" "+p.Path), " ")
}

func placeLines(f finding.Finding) []string {
	var lines []string
	for i, p := range f.Related {
		switch {
		case i == maxPlaces:
			return append(lines, fmt.Sprintf("and %d more, which --format json lists", len(f.Related)-i))
		case p.File == "":
			lines = append(lines, placeText(p))
		default:
			lines = append(lines, p.String()+": "+placeText(p))
		}
	}
	return lines
}

// example is the objects that show a finding, as YAML under a title.
type example struct{ title, yaml string }

func examples(f finding.Finding) []example {
	switch {
	case len(f.Steps) > 0:
		return []example{stepsExample(f.Steps)}
	case f.Witness == nil:
		return nil
	case f.OldWitness == nil:
		return []example{{"This object shows it", toAbridgedYAML(f.Witness)}}
	}
	return []example{{"With this object stored", toAbridgedYAML(f.OldWitness)}, {"This update shows it", toAbridgedYAML(f.Witness)}}
}

func toAbridgedYAML(object map[string]any) string { return toYAML(abridged(object).(map[string]any)) }

func toYAML(object map[string]any) string {
	data, err := yaml.Marshal(object)
	if err != nil {
		data, _ = json.Marshal(err.Error())
	}
	return strings.TrimSuffix(string(data), "\n")
}

// placedMessage is the message with the position before it, if there is one.
func placedMessage(pos finding.Position, message string) string {
	if pos.File == "" {
		return message
	}
	return pos.String() + ": " + message
}

// plainBody is a finding below a headline, for formats that take one block of text.
func plainBody(f finding.Finding, headline string) string {
	lines := []string{headline}
	if f.Help != "" {
		lines = append(lines, f.Help)
	}
	lines = append(lines, placeLines(f)...)
	for _, e := range examples(f) {
		lines = append(lines, e.title+":", indent(e.yaml, "  "))
	}
	return strings.Join(lines, "\n")
}

func indent(text, prefix string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = prefix + line
		}
	}
	return strings.Join(lines, "\n")
}

// Printable makes one line of text from a user's file safe for a terminal: control characters, line breaks
// and changes of writing direction each become one visible character.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n':
			return ' '
		case isUnprintable(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// isUnprintable includes the line and paragraph separators, at which YAML ends a comment.
func isUnprintable(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return strings.Join(lines, "\n")
}
