package report

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// maxMarkdown keeps a report under the 65,536 characters that GitHub takes in a comment.
const maxMarkdown = 60000

func writeMarkdown(out *bytes.Buffer, r Report) {
	fmt.Fprintf(out, "### Namesake\n\n%s\n", r.revisionLines(codeSpan)+r.summary())
	if len(r.Failures) > 0 {
		fmt.Fprintf(out, "\n%s", fenced("text", strings.Join(r.Failures[:min(len(r.Failures), maxPlaces)], "\n")))
	}
	// The gravest come first, so that it is notes that a long report leaves out.
	order := []finding.Severity{finding.Error, finding.Warning, finding.Note}
	findings := slices.SortedStableFunc(slices.Values(r.Findings), func(a, b finding.Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
	writeSummaryTable(out, findings)
	left := 0
	for _, f := range findings {
		if text := markdownFinding(f); left == 0 && out.Len()+len(text) <= maxMarkdown {
			out.WriteString(text)
		} else {
			left++
		}
	}
	if left > 0 {
		fmt.Fprintf(out, "\n%s not shown, to fit a comment. Other formats list all.\n", count(left, "more finding"))
	}
}

// maxTableRows and maxTableBytes leave most of a comment to the details.
const (
	maxTableRows  = 50
	maxTableBytes = maxMarkdown / 3
)

// writeSummaryTable gives each finding one row.
func writeSummaryTable(out *bytes.Buffer, findings []finding.Finding) {
	if len(findings) == 0 {
		return
	}
	withFates := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.StoredObjects != "" })
	row := func(severity, message, fate, rule string) string {
		if withFates {
			message += " | " + fate
		}
		return "| " + severity + " | " + message + " | " + rule + " |\n"
	}
	table := row("Severity", "Finding", "Stored objects", "Rule") + row("---", "---", "---", "---")
	for i, f := range findings {
		message := tableCell(f.Message)
		if len(f.Related) > 0 && f.Verdict != "" {
			message += " (and in " + count(len(f.Related), "more place") + ")"
		}
		next := row(label(f), message, string(f.StoredObjects), codeSpan(f.Rule))
		if i == maxTableRows || len(table)+len(next) > maxTableBytes {
			table += row("", fmt.Sprintf("and %d more", len(findings)-i), "", "")
			break
		}
		table += next
	}
	out.WriteString("\n" + table)
}

// tableCell is escapeMarkdown for a table, where a bar ends the cell even inside a code span.
func tableCell(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(escapeMarkdown(text), `\|`, "|"), "|", `\|`)
}

func markdownFinding(f finding.Finding) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n#### %s: %s\n\n", label(f), escapeMarkdown(f.Message))
	var facts []string
	for _, fact := range []string{f.String(), strings.TrimSpace(f.CRD + " " + f.Version), f.Rule} {
		if fact != "" {
			facts = append(facts, codeSpan(fact))
		}
	}
	if f.Verdict != "" {
		facts = append(facts, "fingerprint "+codeSpan(f.Fingerprint))
	}
	b.WriteString(strings.Join(facts, " · ") + "\n")
	writeHelp(&b, f.Help)
	if places := placeLines(f); len(places) > 0 {
		b.WriteByte('\n')
		for _, place := range places {
			fmt.Fprintf(&b, "- %s\n", escapeMarkdown(place))
		}
	}
	for _, e := range examples(f) {
		fmt.Fprintf(&b, "\n<details><summary>%s</summary>\n\n%s\n</details>\n", e.title, fenced("yaml", e.yaml))
	}
	return b.String()
}

// writeHelp shows indented lines as code, and each other line as a paragraph.
func writeHelp(b *strings.Builder, help string) {
	for lines := strings.Split(help, "\n"); len(lines) > 0; {
		n := 0
		for n < len(lines) && strings.HasPrefix(lines[n], " ") {
			n++
		}
		if n > 0 {
			b.WriteString("\n" + fenced("text", strings.Join(lines[:n], "\n")))
		} else if n = 1; lines[0] != "" {
			b.WriteString("\n" + escapeMarkdown(lines[0]) + "\n")
		}
		lines = lines[n:]
	}
}

var (
	markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>&~|#$]|^[-+=]")
	listNumber     = regexp.MustCompile(`^(\d+)([.)])`)
	// GitHub finds mentions, references and links after it has taken escapes away. Only code hides them.
	autolinked = regexp.MustCompile(`[^\s"']*(@\w|#\d|://|www\.)[^\s"']*`)
	backticks  = regexp.MustCompile("`+")
)

func escapeMarkdown(text string) string {
	text = Printable(text)
	var b strings.Builder
	done := 0
	for _, match := range autolinked.FindAllStringIndex(text, -1) {
		b.WriteString(markdownSyntax.ReplaceAllString(text[done:match[0]], `\$0`) + codeSpan(text[match[0]:match[1]]))
		done = match[1]
	}
	b.WriteString(markdownSyntax.ReplaceAllString(text[done:], `\$0`))
	return listNumber.ReplaceAllString(b.String(), `$1\$2`)
}

// delimiter returns a run of backticks that text does not hold.
func delimiter(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func codeSpan(text string) string {
	text = Printable(text)
	ticks := delimiter(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(language, text string) string {
	fence := delimiter(text, 3)
	return fence + language + "\n" + printableLines(text) + "\n" + fence + "\n"
}
