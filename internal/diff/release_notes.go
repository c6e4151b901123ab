package diff

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
)

// upgradeSteps tell the users of a CRD what to do about a break of each rule, unless the change has a detail of its own.
var upgradeSteps = map[string]string{
	CRDRemoved.ID:             "Migrate its objects before you upgrade: deleting the CRD deletes them.",
	VersionRemoved.ID:         "Move manifests and clients to another version before you upgrade.",
	StorageChanged.ID:         "Back up your objects before you upgrade.",
	ScopeChanged.ID:           recreateSteps,
	NamesChanged.ID:           "Update the scripts and clients that use this name.",
	SubresourceChanged.ID:     "Check the clients and autoscalers that write these objects.",
	SelectableFieldRemoved.ID: "Filter by a label, or in the client.",
	UpgradeRefused.ID:         "The upgrade cannot be applied as it is.",
	FieldRemoved.ID:           "Remove such fields from your manifests.",
	TypeChanged.ID:            "Update the manifests and clients that set it.",
	RequiredChanged.ID:        "Add it where it is missing.",
	ConstraintChanged.ID:      "Change the values that do not comply.",
	ValidationRuleChanged.ID:  "Change the manifests that do not comply.",
	DefaultChanged.ID:         "Set the field yourself where its value matters.",
	MergeChanged.ID:           "Check the tools that write it with server-side apply.",
}

const recreateSteps = "The CRD cannot be updated in place: export its objects, delete it, install the new one and create them again."

// releaseNotes returns nothing for a change that users would not notice.
func (c *change) releaseNotes(verdict finding.Verdict, stored storedObjects) []finding.ReleaseNote {
	note := finding.ReleaseNote{
		Section: c.section, CRD: c.crd, Version: c.version, Path: c.path(), Kind: c.kind,
		AboutField: c.field != "" && c.field != ".", ServedVersions: c.servedVersions, Text: c.note, Detail: c.detail,
	}
	if note.Text.Format == "" {
		note.Text = c.what
	}
	switch verdict {
	case finding.Breaking:
		note.Section = finding.SectionBreaking
		note.Detail = strings.TrimSpace(cmp.Or(c.detail, upgradeSteps[c.rule.ID]) + " " + stored.forUsers)
	case finding.Unproven:
		note.Section = finding.SectionUnproven
		note.Detail = cmp.Or(c.detail, "Try your manifests against the new CRD before you upgrade.")
	}
	if note.Section == "" {
		return nil
	}
	return []finding.ReleaseNote{note}
}

var (
	sentenceEnd = regexp.MustCompile(`[^.\s]{2}[.!?](\s+[A-Z+]|\s*$)|\n\s*\n`)
	// Go's convention is a paragraph that starts with "Deprecated:". Kubernetes' own types also say "This field is deprecated".
	deprecation = regexp.MustCompile(`(?is)(?:^|\n|\. )\s*(?:deprecated\b[:.,]?|this field is deprecated\b[:.,]?)\s*(.*?)(?:\n\s*\n|$)`)
)

// maxSummary is the longest part of a description that release notes repeat, in bytes.
const maxSummary = 300

// summary returns the first sentence of a description, or "" if that is too long for a list.
func summary(description string) string {
	if end := sentenceEnd.FindStringSubmatchIndex(description); end != nil {
		description = description[:max(end[0], end[2])]
	}
	return asSentence(description)
}

func asSentence(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if text == "" || len(text) > maxSummary {
		return ""
	}
	return strings.TrimRight(text, ".:") + "."
}

// noteDeprecation records a field whose description has begun to say that it is deprecated. A CRD has no other way to say so.
func (v *versionPair) noteDeprecation(old, next *schema.Node) {
	if old.Description == next.Description || len(next.Path) == 0 || deprecation.MatchString(old.Description) {
		return
	}
	if match := deprecation.FindStringSubmatch(next.Description); match != nil {
		detail := asSentence(strings.TrimPrefix(match[0], "."))
		v.recordAt(next.Path, next.Source()+".description", change{
			rule: CompatibleChange, cause: next.Step().Name + " deprecated", what: phrase("is deprecated"),
			detail:    strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(detail, "Deprecated:"), "Deprecated.")),
			judgement: safeIn(finding.SectionDeprecated, "Only its description says so, and it works as before."),
		})
	}
}
