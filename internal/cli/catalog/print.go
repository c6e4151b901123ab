package catalog

import (
	"fmt"
	"path"
	"strings"
)

// List returns one line for each rule, under the commands that report it.
func List() string {
	entries := All()
	width := 0
	for _, e := range entries {
		width = max(width, len(e.ID))
	}
	var b strings.Builder
	for i, e := range entries {
		if i == 0 || entries[i-1].Commands != e.Commands {
			fmt.Fprintf(&b, "\n%s\n", e.Commands)
		}
		fmt.Fprintf(&b, "  %-*s  %-7s  %s\n", width, e.ID, e.Severity, e.Summary)
	}
	return b.String()[1:] + "\n\"namesake rules RULE\" explains one, with an example.\n"
}

// Text explains the rule for a terminal.
func (e Entry) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s; %s)\n\n%s\n\n%s\n", e.ID, e.Severity, e.Commands, e.Summary, wrap(e.Doc, 100))
	if ex, ok := e.example(); ok {
		b.WriteString("\nExample\n")
		for _, file := range ex.files {
			b.WriteString("\n" + indented("$ cat "+file.Name+"\n"+string(file.Data)))
		}
		b.WriteString("\n" + indented("$ "+ex.command+"\n"+ex.output))
	}
	return b.String()
}

func indented(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString("  ")
		}
		b.WriteString(line)
	}
	return b.String()
}

// wrap breaks long lines at spaces, and leaves indented ones alone.
func wrap(text string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		for len(line) > width && line[0] != ' ' && line[0] != '\t' {
			cut := strings.LastIndexByte(line[:width+1], ' ')
			if cut < 0 {
				break
			}
			lines, line = append(lines, line[:cut]), line[cut+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Page returns docs/rules.md.
func Page() string {
	var index, sections strings.Builder
	index.WriteString("# Rules\n\n<!-- Generated from the rules and their examples: go test ./internal/cli -run Rules -update -->\n\n" +
		"Every finding names one of these rules, and `namesake rules RULE` prints its section. The ids are stable.\n" +
		"Each output below is what the command prints. To accept a finding, see [Configuration](configuration.md).\n\n" +
		"| Rule | Severity | Reported by | Meaning |\n|---|---|---|---|\n")
	for _, e := range All() {
		fmt.Fprintf(&index, "| [%s](#%[1]s) | %s | %s | %s |\n", e.ID, e.Severity, e.Commands, strings.ReplaceAll(prose(e.Summary), "|", `\|`))
		sections.WriteString("\n" + e.Markdown())
	}
	return index.String() + sections.String()
}

// Markdown is the rule's section of the page.
func (e Entry) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n%s\n\n%s\n", e.ID, prose(e.Summary), prose(wrap(e.Doc, 120)))
	if ex, ok := e.example(); ok {
		for _, file := range ex.files {
			fmt.Fprintf(&b, "\n`%s`\n\n```%s\n%s```\n", file.Name, strings.TrimPrefix(path.Ext(file.Name), "."), file.Data)
		}
		fmt.Fprintf(&b, "\n```console\n$ %s\n%s```\n", ex.command, ex.output)
	}
	return b.String()
}

// prose keeps the likes of <name> and [*] in plain text from being read as markup. Text in backticks is code already.
func prose(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("<", `\<`, "*", `\*`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}
