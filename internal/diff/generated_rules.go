package diff

import (
	"strings"

	"github.com/namesake/namesake/internal/names/ledger"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/schema"
)

// mergeGeneratedRules makes one change of the rules with which Namesake enforces one limit: it writes one
// for creates and one for updates, with the same message. The first of them describes the change.
func (s schemaPair) mergeGeneratedRules(changes []checkChange) []checkChange {
	type key struct {
		limit string
		safe  bool
	}
	var merged []checkChange
	index := map[key]int{}
	for _, c := range changes {
		k := key{s.limitOf(c.next), c.isSafe()}
		i, seen := index[k]
		if k.limit == "" || !seen {
			index[k] = len(merged)
			merged = append(merged, c)
			continue
		}
		first := &merged[i]
		if first.partCauses == nil {
			first.partCauses = []string{first.cause}
		}
		first.partCauses = append(first.partCauses, c.cause)
		first.cause += "\n" + c.cause
		first.claims = append(first.claims, c.claims...)
	}
	return merged
}

// limitOf returns "" for any check but a rule that the new CRD's ledger lists.
func (v *versionPair) limitOf(check *canonical.Check) string {
	if check == nil || check.Keyword != canonical.Rule {
		return ""
	}
	if v.limits == nil {
		v.limits = map[string]string{}
		isGenerated := ledger.ListsRule(v.NewEndpoint.CRD.Annotations[ledger.Annotation], v.NewEndpoint.Version.Name)
		for node := range schema.Root(schema.OfVersion(v.NewEndpoint.Version)).WithRules() {
			for _, rule := range node.XValidations {
				if isGenerated(rule) {
					v.limits[strings.TrimSpace(rule.Rule)] = rule.Message + rule.MessageExpression
				}
			}
		}
	}
	return v.limits[check.Text]
}
