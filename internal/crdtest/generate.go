package crdtest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/report"
)

// maxPlacesTried bounds the places of a shared rule at which cases are looked for. At one, other rules may be in the way.
const maxPlacesTried = 4

// Generate returns two cases for each rule that no test has broken: a write that passes, and one that fails that rule
// alone. The findings are about the rules for which it found none.
func (c *Coverage) Generate() ([]report.Case, []finding.Finding) {
	provers := map[*numberedVersion]func() *prove.Prover{}
	for _, version := range c.versions {
		provers[version] = sync.OnceValue(func() *prove.Prover { return prove.New(version.crd, version.CustomResourceDefinitionVersion, c.server) })
	}
	untested := c.untested()
	cases, gaps := make([][]report.Case, len(untested)), make([][]finding.Finding, len(untested))
	inParallel(len(untested), func(i int) {
		r := untested[i]
		// The shallowest place has the smallest objects.
		places := slices.SortedStableFunc(slices.Values(r.places), func(a, b place) int { return len(a.node.Path) - len(b.node.Path) })
		impossible := 0
		for _, p := range places[:min(len(places), maxPlacesTried)] {
			found := provers[p.version]().CasesFor(p.node.Path, p.index)
			if found.Failing.Outcome == prove.Confirmed {
				cases[i] = r.cases(p, found)
				return
			}
			if found.Failing.Outcome == prove.Impossible {
				impossible++
			}
		}
		help := "The search found no object that breaks it and nothing else. Write a case by hand."
		if impossible == len(places) {
			help = "It is proved that every object which breaks it also breaks another constraint."
		}
		gaps[i] = []finding.Finding{r.finding("no case was written for", help)}
	})
	return slices.Concat(cases...), slices.Concat(gaps...)
}

func (r *rule) cases(p place, found prove.RuleCases) []report.Case {
	failing := slices.Clone(found.Failing.Steps)
	last := &failing[len(failing)-1]
	last.Message = r.expectedText(last.Message)
	var cases []report.Case
	if found.Passing.Outcome == prove.Confirmed {
		cases = append(cases, report.Case{Title: fmt.Sprintf("This keeps the rule on %s: %s", p.subject(), r.summary()), Steps: found.Passing.Steps})
	}
	return append(cases, report.Case{Title: "This breaks the rule on " + p.subject() + ", and no other.", Steps: failing})
}

// expectedText turns the refusal by the numbered copy into a text that the real CRD's refusal holds on every server.
func (r *rule) expectedText(numbered string) string {
	isDuplicate := r.Reason != nil && *r.Reason == apiextensionsv1.FieldValueDuplicate
	if cause, _, failedToRun := strings.Cut(numbered, " evaluating rule: "); failedToRun {
		return cause
	}
	switch {
	case isDuplicate || r.MessageExpression != "":
		// The first has no message of its own, and the second's is computed.
		return ""
	case r.Message == "":
		return "failed rule: " + strings.TrimSpace(r.Rule)
	}
	return r.Message
}
