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

func (p *pair) compareNames() {
	old, next := p.old.Def.Spec.Names, p.next.Def.Spec.Names
	const untouched = " Stored objects are forgiven."
	lost := func(field, label, name, why string) *change {
		c := p.add(NamesChanged, finding.Breaking, ".spec.names."+field, "", field+" "+name, fmt.Sprintf("loses the %s %q", label, name), why)
		c.subject = old.Kind
		return c
	}
	switch {
	case old.Kind != next.Kind:
		lost("kind", "kind", old.Kind, "A cluster that has the old CRD refuses the new one. On a new cluster, every manifest of the old kind is refused.\n"+
			"Stored objects are stranded: the only way across is to delete the CRD, which deletes them.").fate = finding.Stranded
		return
	case old.ListKind != next.ListKind:
		lost("listKind", "list kind", old.ListKind, "Typed clients cannot decode a list of kind "+next.ListKind+"."+untouched)
	}
	answers := append([]string{next.Singular, next.Plural}, next.ShortNames...)
	// kubectl also takes the kind, in any case.
	if !slices.Contains(answers, old.Singular) && !strings.EqualFold(old.Singular, next.Kind) {
		lost("singular", "singular", old.Singular, fmt.Sprintf(`"kubectl get %s" stops working.`, old.Singular)+untouched)
	} else if old.Singular != next.Singular {
		p.add(NamesChanged, finding.Safe, ".spec.names", "", "singular", fmt.Sprintf("loses the singular %q", old.Singular), "It still has that name in another field.")
	}
	for _, name := range old.ShortNames {
		if !slices.Contains(answers, name) && !strings.EqualFold(name, next.Kind) {
			lost("shortNames", "short name", name, fmt.Sprintf(`"kubectl get %s" stops working.`, name)+untouched)
		} else if !slices.Contains(next.ShortNames, name) {
			p.add(NamesChanged, finding.Safe, ".spec.names", "", "repeat "+name, fmt.Sprintf("loses the short name %q", name), "It still has that name in another field.")
		}
	}
	for _, name := range old.Categories {
		if !slices.Contains(next.Categories, name) {
			lost("categories", "category", name, fmt.Sprintf(`"kubectl get %s" no longer lists these objects.`, name)+untouched)
		}
	}
	gained := func(field, label string, before, after []string) {
		for i, name := range after {
			if !slices.Contains(before, name) {
				p.note(fmt.Sprintf(".spec.names.%s[%d]", field, i), "", field+" "+name, fmt.Sprintf("gains the %s %q", label, name), "The old names stay.")
			}
		}
	}
	gained("shortNames", "short name", old.ShortNames, next.ShortNames)
	gained("categories", "category", old.Categories, next.Categories)
}
