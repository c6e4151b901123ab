package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// NamesChanged is the rule of the names by which clients find a resource.
var NamesChanged = finding.Rule{
	ID: "names-changed", Severity: finding.Error,
	Summary: "A kind, list kind, singular, short name or category is gone.",
	Doc:     "Manifests, scripts and clients that use the name stop working.\n\nKeep the old name. An old singular can stay as a short name.",
}

// crdName is one of the names in spec.names. label is what a message calls its field.
type crdName struct{ field, label, name string }

func (n crdName) lost(j judgement) change {
	return change{
		rule: NamesChanged, source: ".spec.names." + n.field, cause: n.field + " " + n.name, judgement: j,
		what: phrase("loses the "+n.label+` "%s"`, n.name), note: phrase("loses the "+n.label+" %s", n.name),
	}
}

func (n crdName) movedToAnotherField(cause string) change {
	c := n.lost(safe("It still has that name in another field."))
	c.source, c.cause = ".spec.names", cause
	return c
}

func (p *pair) compareNames() {
	old, next := p.old.Def.Spec.Names, p.next.Def.Spec.Names
	if old.Kind != next.Kind {
		c := crdName{"kind", "kind", old.Kind}.lost(breaking(finding.Stranded,
			"A cluster that has the old CRD refuses the new one. On a new cluster, every manifest of the old kind is refused.\n"+
				"Stored objects are stranded: the only way across is to delete the CRD, which deletes them."))
		c.subject, c.note, c.detail = old.Kind, phrase("replaces the kind %s", old.Kind), recreateSteps
		p.record(c)
		return
	}
	if old.ListKind != next.ListKind {
		p.record(crdName{"listKind", "list kind", old.ListKind}.lost(breaking(finding.Forgiven, "Typed clients cannot decode a list of kind "+next.ListKind+"."+untouched)))
	}
	// kubectl also takes the kind, in any case.
	stillWorks := func(name string) bool {
		return name == next.Singular || name == next.Plural || slices.Contains(next.ShortNames, name) || strings.EqualFold(name, next.Kind)
	}
	getFails := func(name, how string) judgement {
		return breaking(finding.Forgiven, fmt.Sprintf(`"kubectl get %s" %s.`, name, how)+untouched)
	}
	if singular := (crdName{"singular", "singular", old.Singular}); !stillWorks(old.Singular) {
		p.record(singular.lost(getFails(old.Singular, "stops working")))
	} else if old.Singular != next.Singular {
		p.record(singular.movedToAnotherField("singular"))
	}
	for _, name := range old.ShortNames {
		if short := (crdName{"shortNames", "short name", name}); !stillWorks(name) {
			p.record(short.lost(getFails(name, "stops working")))
		} else if !slices.Contains(next.ShortNames, name) {
			p.record(short.movedToAnotherField("repeat " + name))
		}
	}
	for _, name := range old.Categories {
		if !slices.Contains(next.Categories, name) {
			p.record(crdName{"categories", "category", name}.lost(getFails(name, "no longer lists these objects")))
		}
	}
	p.namesAdded(crdName{field: "shortNames", label: "short name"}, old.ShortNames, next.ShortNames)
	p.namesAdded(crdName{field: "categories", label: "category"}, old.Categories, next.Categories)
}

func (p *pair) namesAdded(list crdName, before, after []string) {
	for i, name := range after {
		if !slices.Contains(before, name) {
			p.record(change{
				rule: CompatibleChange, source: fmt.Sprintf(".spec.names.%s[%d]", list.field, i), cause: list.field + " " + name,
				what: phrase("gains the "+list.label+` "%s"`, name), note: phrase("gains the "+list.label+" %s", name),
				judgement: safeIn(finding.SectionAdded, "The old names stay."),
			})
		}
	}
}
