package collision

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
)

// ambiguousNamespaces warns of cluster-scoped names in which the end of the namespace cannot be told from what is next to it.
// It is a finding apart from the CRD's other collisions, because one template causes it and it has another cure.
func ambiguousNamespaces(children []*child) []finding.Finding {
	joined := slices.DeleteFunc(slices.Clone(children), func(c *child) bool {
		return !c.spansNamespaces() || c.has(makesUnique) || !c.Template.ReadsNamespace()
	})
	var findings []finding.Finding
	for _, siblings := range byParent(joined) {
		var pairs []pair
		var causes []string
		for _, c := range siblings {
			if p, ok := findPairInTwoNamespaces(c); ok {
				pairs, causes = append(pairs, p), append(causes, c.String())
			}
		}
		if len(pairs) == 0 {
			continue
		}
		first := pairs[0].patterns[0].child
		help := []string{fmt.Sprintf("A %s is cluster-scoped, and %s does not show where the namespace begins and ends.", first.kind, first.Template.Short())}
		for _, p := range pairs[1:min(len(pairs), shownPairs)] {
			help = append(help, fmt.Sprintf("Likewise, %s.", p))
		}
		help = append(help, first.namespaceAdvice(), "After a release, check owners in the controller and accept this finding.")
		findings = append(findings, first.finding(NameCollision, pairs[0].String(), help, causes))
	}
	return findings
}

// spansNamespaces reports whether resources of all namespaces share the names of this child.
func (c *child) spansNamespaces() bool {
	return c.clusterScoped && c.parent.CRD.Spec.Scope == apiextensionsv1.NamespaceScoped
}

// namespaceAdvice says how to make a cluster-scoped name differ between namespaces.
func (c *child) namespaceAdvice() string {
	if slices.ContainsFunc(c.targets, func(t target.Target) bool { return !t.Accepts("a.b") }) {
		return "Put {.metadata.uid} or a hash of the namespace and name in the template."
	}
	return "Write {.metadata.namespace}.{.metadata.name}, with a dot: a namespace can hold a '-', and never a dot."
}

// findPairInTwoNamespaces compares a resource in one namespace with one in a longer namespace that starts or ends alike.
func findPairInTwoNamespaces(c *child) (pair, bool) {
	pattern, ok := patternOf(c)
	if !ok {
		return pair{}, false
	}
	short := pattern.inNamespaces(limit.Language(`^team$`))
	// The first two make the plainest examples.
	for _, longer := range []string{`^team-a$`, `^a-team$`, `^team[-a-z0-9]*[a-z0-9]$`, `^[a-z0-9][-a-z0-9]*team$`} {
		for _, choice := range nameChoices {
			names := limit.Language(choice)
			if p, ok := findCommonName([2]namePattern{short, pattern.inNamespaces(limit.Language(longer))}, [2]*automata.DFA{names, names}); ok {
				return p, true
			}
		}
	}
	return pair{}, false
}

func (s namePattern) inNamespaces(namespaces *automata.DFA) namePattern {
	s.slots = slices.Clone(s.slots)
	for i := range s.slots {
		if s.slots[i].key == "metadata.namespace" {
			s.slots[i].values = namespaces
		}
	}
	return s
}
