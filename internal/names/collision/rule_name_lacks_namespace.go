package collision

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
)

// NameLacksNamespace is the rule for a cluster-scoped child that resources of different namespaces would share.
var NameLacksNamespace = finding.Rule{
	ID:       "name-lacks-namespace",
	Severity: finding.Warning,
	Summary:  "A namespaced resource has a cluster-scoped child whose name leaves the namespace out.",
	Doc: "Two resources with one name in different namespaces then share the child. Where that is a ClusterRoleBinding, " +
		"whoever can create the resource in one namespace can take the binding from another.\n\n" +
		"Put {.metadata.uid} in the template, or the namespace and a dot. With a '-' between them, two namespaces can still get one name. " +
		"If the child is meant to be shared, accept the finding.",
}

func lackingNamespace(children []*child) []finding.Finding {
	lacking := slices.DeleteFunc(slices.Clone(children), func(c *child) bool {
		return !c.spansNamespaces() || c.has(makesUnique) || c.has(isNamespace)
	})
	var findings []finding.Finding
	for _, siblings := range byParent(lacking) {
		first := siblings[0]
		help := []string{fmt.Sprintf("A %s is cluster-scoped, and %s leaves the namespace out.", first.kind, first.Template.Short())}
		var causes, others []string
		for i, c := range siblings {
			causes = append(causes, c.String())
			if i > 0 {
				others = append(others, c.kind+" "+c.Template.Short())
			}
		}
		if len(others) > 0 {
			help = append(help, "Likewise: "+strings.Join(others, ", ")+".")
		}
		help = append(help, first.namespaceAdvice(), "If the child is meant to be shared, accept this finding.")
		findings = append(findings, first.finding(NameLacksNamespace, describeTwoNamespaces(first), help, causes))
	}
	return findings
}

func isNamespace(part template.Part) bool {
	param, ok := part.(template.Param)
	return isMetadata(part, "namespace") || ok && (param.Like == "Namespace" || strings.Contains(strings.ToLower(param.Name), "namespace"))
}

// describeTwoNamespaces describes one resource in two namespaces.
func describeTwoNamespaces(c *child) string {
	if s, ok := patternOf(c); ok {
		for _, choice := range nameChoices {
			names := automata.MustCompile(choice)
			if p, ok := findCommonName([2]namePattern{s, s}, [2]*automata.DFA{names, names}); ok {
				return fmt.Sprintf(`%s in the namespace "a" and its twin in "b" both get the %s %q`, s.describe(p.values[0]), c.kind, p.name)
			}
		}
	}
	return fmt.Sprintf("a %s and its twin in another namespace get the same %s", c.parent.kind(), c.kind)
}
