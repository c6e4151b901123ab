package diff

import (
	"github.com/namesake/namesake/internal/finding"
)

// ScopeChanged is the rule of a move between Namespaced and Cluster.
var ScopeChanged = finding.Rule{
	ID: "scope-changed", Severity: finding.Error,
	Summary: "A CRD moves between Namespaced and Cluster.",
	Doc:     "The scope is part of every URL, and the server never lets it change.\n\nAdd a second kind with the other scope.",
}

func (p *pair) compareScope() {
	if old, next := string(p.old.Def.Spec.Scope), string(p.next.Def.Spec.Scope); old != next {
		p.record(change{
			rule: ScopeChanged, source: ".spec.scope", cause: next, what: fromTo("changes its scope", old, next),
			judgement: breaking(finding.Stranded, "A cluster that has the old CRD refuses the new one. On a new cluster, requests in the old scope get 404.\n"+
				"Stored objects are stranded: the only way across is to delete the CRD, which deletes them."),
		})
	}
}
