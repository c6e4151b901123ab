package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// maxListedFields is how many fields one entry of a changelog names.
const maxListedFields = 5

// changelogEntry is one change to one kind, in all the fields and versions that have it.
type changelogEntry struct {
	finding.ReleaseNote
	// text is the note's Text in Markdown.
	text             string
	fields, versions []string
}

// writeChangelog prints release notes by kind. They speak to the users of the CRDs, so they hold nothing of this tool.
func writeChangelog(out *bytes.Buffer, r Report) {
	if len(r.Failures) > 0 {
		return // Notes that are incomplete must not be published.
	}
	byCRD := changelogEntries(r.Changes)
	has := func(crd string, section finding.Section) bool {
		return slices.ContainsFunc(byCRD[crd], func(e *changelogEntry) bool { return e.Section == section })
	}
	titles := kindTitles(byCRD)
	var breaking, unproven, others []string
	for _, crd := range slices.SortedFunc(maps.Keys(byCRD), func(a, b string) int { return cmp.Compare(titles[a], titles[b]) }) {
		switch {
		case has(crd, finding.SectionBreaking):
			breaking = append(breaking, crd)
		case has(crd, finding.SectionUnproven):
			unproven = append(unproven, crd)
		default:
			others = append(others, crd)
		}
	}
	list := func(crds []string) string {
		names := make([]string, len(crds))
		for i, crd := range crds {
			names[i] = titles[crd]
		}
		return finding.List(names)
	}

	out.WriteString("## API changes\n\n")
	switch {
	case len(breaking) > 0:
		fmt.Fprintf(out, "**Read before you upgrade.** This release has breaking changes to %s.\n", list(breaking))
	case len(unproven) > 0:
		fmt.Fprintf(out, "**Read before you upgrade.** This release has changes to %s that may be breaking.\n", list(unproven))
	case len(others) > 0:
		out.WriteString("The CRDs have no breaking changes.\n")
	default:
		out.WriteString("The CRDs accept the same objects as before.\n")
	}
	for _, crd := range slices.Concat(breaking, unproven, others) {
		fmt.Fprintf(out, "\n### %s\n", titles[crd])
		for _, section := range finding.Sections {
			if has(crd, section) {
				fmt.Fprintf(out, "\n#### %s\n\n", section)
			}
			for _, entry := range byCRD[crd] {
				if entry.Section == section {
					out.WriteString(entry.markdown())
				}
			}
		}
	}
}

// kindTitles returns the heading of each CRD: its kind, with its group if another CRD has that kind too.
func kindTitles(byCRD map[string][]*changelogEntry) map[string]string {
	uses := map[string]int{}
	for _, entries := range byCRD {
		uses[entries[0].Kind]++
	}
	titles := map[string]string{}
	for crd, entries := range byCRD {
		titles[crd] = escapeMarkdown(entries[0].Kind)
		if uses[entries[0].Kind] > 1 {
			titles[crd] += " (" + codeSpan(crd) + ")"
		}
	}
	return titles
}

// changelogEntries merges the notes that read alike, by CRD.
func changelogEntries(changes []finding.Finding) map[string][]*changelogEntry {
	type key struct {
		crd, text, detail, field string
		section                  finding.Section
	}
	// A change is first collected over the versions of one field, and then over the fields that have it in the same versions.
	var perField []*changelogEntry
	index := map[key]*changelogEntry{}
	for _, note := range notesOf(changes) {
		k := key{crd: note.CRD, text: phraseMarkdown(note.Text), detail: note.Detail, section: note.Section}
		if note.AboutField {
			k.field = strings.TrimPrefix(note.Path, ".")
		}
		if index[k] == nil {
			index[k] = &changelogEntry{ReleaseNote: note, text: k.text}
			perField = append(perField, index[k])
			if note.AboutField {
				index[k].fields = []string{k.field}
			}
		}
		// The text of some notes names the version already.
		if entry := index[k]; note.Version != "" && !slices.Contains(note.Text.Args, note.Version) && !slices.Contains(entry.versions, note.Version) {
			entry.versions = append(entry.versions, note.Version)
		}
	}
	byCRD := map[string][]*changelogEntry{}
	clear(index)
	slices.SortStableFunc(perField, func(a, b *changelogEntry) int { return slices.Compare(a.fields, b.fields) })
	for _, entry := range perField {
		slices.Sort(entry.versions)
		k := key{crd: entry.CRD, text: entry.text, detail: entry.Detail, section: entry.Section}
		if entry.AboutField {
			k.field = lastName(entry.fields[0]) + " " + strings.Join(entry.versions, " ")
		}
		if earlier := index[k]; earlier != nil {
			earlier.fields = append(earlier.fields, entry.fields...)
		} else {
			index[k] = entry
			byCRD[entry.CRD] = append(byCRD[entry.CRD], entry)
		}
	}
	return byCRD
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// notesOf returns the notes for the places that the findings still have after the configuration has ignored some.
func notesOf(changes []finding.Finding) []finding.ReleaseNote {
	var notes []finding.ReleaseNote
	for _, f := range changes {
		places := map[[3]string]bool{{f.CRD, f.Version, f.Path}: true}
		for _, p := range f.Related {
			places[[3]string{p.CRD, p.Version, p.Path}] = true
		}
		for _, note := range f.ReleaseNotes {
			if places[[3]string{note.CRD, note.Version, note.Path}] {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

func (e *changelogEntry) markdown() string {
	// The shortest path is the one that most users write.
	fields := slices.SortedStableFunc(slices.Values(e.fields), func(a, b string) int { return len(a) - len(b) })
	line := "- " + escapeMarkdown(e.Kind)
	if len(fields) > 0 {
		line = "- " + codeSpan(fields[0])
	}
	if len(e.versions) > 0 && len(e.versions) < e.ServedVersions {
		line += " (" + escapeMarkdown(strings.Join(e.versions, ", ")) + ")"
	}
	line += " " + e.text + "."
	if e.Detail != "" {
		line += " " + proseMarkdown(e.Detail)
	}
	for i, field := range fields {
		switch {
		case i == maxListedFields:
			return line + fmt.Sprintf("\n  - and in %s\n", count(len(fields)-i, "more field"))
		case i > 0:
			line += "\n  - also " + codeSpan(field)
		}
	}
	return line + "\n"
}

var phraseArgument = regexp.MustCompile(`"%s"|%s`)

func phraseMarkdown(p finding.Phrase) string {
	args := p.Args
	return phraseArgument.ReplaceAllStringFunc(p.Format, func(gap string) string {
		arg := args[0]
		args = args[1:]
		if gap == "%s" {
			return codeSpan(arg)
		}
		return `"` + proseMarkdown(arg) + `"`
	})
}

var quotedCode = regexp.MustCompile("`([^`]+)`")

// proseMarkdown is escapeMarkdown that keeps the code spans which authors put into descriptions.
func proseMarkdown(text string) string {
	var joined string
	add := func(piece string) {
		// Two spans that touch would read as one longer delimiter.
		if strings.HasSuffix(joined, "`") && strings.HasPrefix(piece, "`") {
			joined += " "
		}
		joined += piece
	}
	done := 0
	for _, match := range quotedCode.FindAllStringSubmatchIndex(text, -1) {
		add(escapeMarkdown(text[done:match[0]]))
		add(codeSpan(text[match[2]:match[3]]))
		done = match[1]
	}
	add(escapeMarkdown(text[done:]))
	return joined
}
