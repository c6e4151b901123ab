package lint

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// UndeletableObjects is a root rule on the name that no stored object can come to satisfy.
var UndeletableObjects = finding.Rule{
	ID: "undeletable-objects", Severity: finding.Warning,
	Summary: "A root CEL rule on metadata.name does not spare stored objects.",
	Doc: "The server forgives a failing rule only where the value that carries it is unchanged, and the root changes on every write. " +
		"An object that was stored before the rule and breaks it cannot be renamed, so every write to it is refused. That includes " +
		"the removal of its finalizers: once deleted, it stays terminating for good.\n\n" +
		"Apply the rule only on create, with optionalOldSelf. The finding shows that form.",
}

var (
	// celLiteral matches raw strings and other strings.
	celLiteral = regexp.MustCompile(`(?s)\b[rR](?:""".*?"""|'''.*?'''|"[^"]*"|'[^']*')|""".*?"""|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`)
	celToken   = regexp.MustCompile(celLiteral.String() + `|(?:\s|//[^\n]*)+`)
	celSelf    = regexp.MustCompile(`(^|[^.\w?])self\b`)
	celOldSelf = regexp.MustCompile(`(^|[^.\w?])oldSelf\b`)
	celOwnName = regexp.MustCompile(`(^|[^.\w?])self\s*\.\??\s*metadata\s*\.\??\s*name\b`)
)

func checkUndeletable(s *subject) {
	for _, v := range s.servedVersions() {
		for i, rule := range v.root.XValidations {
			if !strings.Contains(rule.Rule, "metadata") {
				continue
			}
			text := oneLine(rule.Rule)
			code := celLiteral.ReplaceAllStringFunc(text, func(literal string) string { return strings.Repeat(" ", len(literal)) })
			if celOwnName.MatchString(code) && !celOldSelf.MatchString(code) {
				s.report(UndeletableObjects, fmt.Sprintf("%s%s.x-kubernetes-validations[%d].rule", v.path, schemaKey, i),
					"this rule on metadata.name also runs on updates, and a name cannot change", lines(
						"A stored object that breaks it can never be written again, not even to remove a finalizer.", safeForm(text, code)))
			}
		}
	}
}

// oneLine takes the comments and line breaks out of a rule, so that more can follow it.
func oneLine(rule string) string {
	return strings.TrimSpace(celToken.ReplaceAllStringFunc(rule, func(token string) string {
		if token[0] == '/' || token[0] <= ' ' {
			return " "
		}
		return token
	}))
}

// safeForm rewrites a rule so that it spares stored objects. code is the rule with its literals blanked.
func safeForm(rule, code string) string {
	item := func(rule string) string { return "  - rule: " + strconv.Quote(rule) }
	grouped := func(rule string) string { return "(" + rule + ")" }
	onCreate := lines(item("oldSelf.hasValue() || "+grouped(rule)), "    optionalOldSelf: true")
	selves := celSelf.FindAllStringIndex(code, -1)
	if len(selves) == len(celOwnName.FindAllStringIndex(code, -1)) {
		return lines("Check it on create only:", onCreate)
	}
	old := rule
	for i := len(selves) - 1; i >= 0; i-- {
		old = old[:selves[i][1]-len("self")] + "oldSelf" + old[selves[i][1]:]
	}
	return lines("Check it on create, and on updates of objects that met it before:", onCreate, item(grouped(rule)+" || !"+grouped(old)))
}
