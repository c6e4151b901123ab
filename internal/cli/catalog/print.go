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

// page names the page of the manual that has the rule, after the first command that reports it.
func (e Entry) page() (name, title string) {
	switch command := strings.FieldsFunc(e.Commands, func(r rune) bool { return r == ',' || r == ' ' })[0]; command {
	case "namesake-gen", "patch", "policy":
		return "generator", "Rules of the generator, `explain`, `patch` and `policy`"
	case "all":
		return "configuration", "Rules of the configuration"
	default:
		return command, "Rules of `namesake " + command + "`"
	}
}

// Pages returns the reference of the rules, by path below docs/: an index, and a page for each command.
func Pages() map[string]string {
	const generated = "<!-- Generated from the rules and their examples by \"make generate\". -->\n"
	pages, rows := map[string]string{}, map[string]string{}
	var titles []string
	for _, e := range All() {
		name, title := e.page()
		file := "rules/" + name + ".md"
		if pages[file] == "" {
			pages[file] = "# " + title + "\n\n" + generated + "\nEach output below is what the command prints. [The index](../rules.md) lists all rules.\n"
			titles = append(titles, title)
		}
		pages[file] += "\n" + e.Markdown()
		// SARIF output links to the anchor, so it has to stay on this page.
		rows[title] += fmt.Sprintf("| <a id=\"%s\"></a>[%[1]s](%s#%[1]s) | %[3]s | %s |\n", e.ID, file, e.Severity, strings.ReplaceAll(prose(e.Summary), "|", `\|`))
	}
	index := "# Rules\n\n" + generated + "\nEvery finding names one of these rules, and `namesake rules RULE` explains it with an example. The ids never change.\n" +
		"To accept a finding, or to change a rule's severity, see [Configuration](configuration.md).\n"
	for _, title := range titles {
		index += "\n## " + title + "\n\n| Rule | Severity | Meaning |\n|---|---|---|\n" + rows[title]
	}
	pages["rules.md"] = index
	return pages
}

// Markdown returns the sections of all rules as one document.
func Markdown() string {
	text := "# Rules\n"
	for _, e := range All() {
		text += "\n" + e.Markdown()
	}
	return text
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
