package lint

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/google/cel-go/common/ast"

	"github.com/namesake/namesake/internal/celexpr"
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

func checkUndeletable(s *subject) {
	for _, v := range s.servedVersions() {
		for i, written := range v.root.XValidations {
			rule, err := celexpr.Parse(written.Rule)
			if err != nil || rule.UsesOldSelf() || !slices.ContainsFunc(rule.Reads, readsName) {
				continue
			}
			s.report(UndeletableObjects, fmt.Sprintf("%s.x-kubernetes-validations[%d].rule", v.pathOf(v.root), i),
				"this rule on metadata.name also runs on updates, and a name cannot change",
				finding.Lines("A stored object that breaks it can never be written again, not even to remove a finalizer.", safeForm(rule)),
				"name-rule", written.Rule)
		}
	}
}

func readsName(read celexpr.Read) bool { return read.Path.IsName() }

// safeForm rewrites a rule so that it spares stored objects.
func safeForm(rule *celexpr.Rule) string {
	item := func(rule string) string { return "  - rule: " + strconv.Quote(rule) }
	onNew := "(" + celexpr.Print(rule.AST.Expr(), nil).Text + ")"
	onCreate := finding.Lines(item("oldSelf.hasValue() || "+onNew), "    optionalOldSelf: true")
	if !slices.ContainsFunc(rule.Reads, func(read celexpr.Read) bool { return !readsName(read) }) {
		return finding.Lines("Check it on create only:", onCreate)
	}
	onOld := celexpr.Print(rule.AST.Expr(), func(x ast.Expr) (celexpr.Expr, bool) {
		return celexpr.Atom(celexpr.OldSelf), x.AsIdent() == celexpr.Self
	})
	return finding.Lines("Check it on create, and on updates of objects that met it before:", onCreate, item(onNew+" || !("+onOld.Text+")"))
}
