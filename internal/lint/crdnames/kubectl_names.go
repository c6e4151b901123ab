package crdnames

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// word is something that users type after "kubectl get" to reach a CRD.
type word struct {
	text, description, path string
	role                    kube.Role
}

// asKind ranks below every kube.Role: kubectl tries a word as a kind last.
const asKind = kube.AsShortName + 1

func wordsOf(m *CRD) []word {
	var words []word
	for _, c := range kube.Claims(m.Name, m.Spec.Names) {
		w := word{strings.ToLower(c.Name), m.describe(c), m.pathOf(c), kube.AsName}
		switch c.Field {
		case kube.ShortName:
			w.role = kube.AsShortName
		case kube.Kind:
			w.role = asKind
		}
		if c.Field != kube.ListKind && !slices.ContainsFunc(words, func(earlier word) bool { return earlier.text == w.text }) {
			words = append(words, w)
		}
	}
	for i, category := range m.Spec.Names.Categories {
		words = append(words, word{category, fmt.Sprintf("category %q", category), fmt.Sprintf(".spec.names.categories[%d]", i), kube.AsCategory})
	}
	return words
}

// checkKubectlNames runs BuiltinName and AmbiguousName, which differ in who the other side is.
func checkKubectlNames(set *nameSet) []finding.Finding {
	var resources []*kube.Resource
	members := map[*kube.Resource]*CRD{}
	// An installed CRD that is not applied again stays in the cluster.
	staying := slices.DeleteFunc(slices.Clone(set.installed), func(m *CRD) bool { return set.appliedByName[m.Name] != nil })
	for _, m := range slices.Concat(set.applied, staying) {
		r := &kube.Resource{Group: m.Spec.Group, Names: m.Spec.Names}
		resources, members[r] = append(resources, r), m
	}
	vocabulary := kube.NewVocabulary(resources)
	var findings []finding.Finding
	for _, r := range resources {
		m, nameReported := members[r], false
		for _, w := range wordsOf(m) {
			rival, wins, ok := rivalFor(r, w, vocabulary[w.text])
			// A plural that clashes nearly always brings its singular along.
			isName := w.role == kube.AsName || w.role == asKind
			if !ok || isName && nameReported {
				continue
			}
			nameReported = nameReported || isName
			switch winner, applied := members[rival.Resource], set.appliedByName[m.Name] != nil; {
			case applied && rival.Resource.BuiltIn:
				findings = append(findings, builtinClash(m, w, rival, wins))
			case applied:
				findings = append(findings, customClash(m, w, winner, rival))
			case winner != nil && set.appliedByName[winner.Name] != nil:
				findings = append(findings, takenFromInstalled(winner, winningWord(winner, w, rival), m, w))
			}
		}
	}
	return findings
}

// rivalFor returns the meaning that r loses a word to, or the built-in one that it wins the word from.
func rivalFor(r *kube.Resource, w word, meanings []kube.Meaning) (rival kube.Meaning, wins, ok bool) {
	if i := slices.IndexFunc(meanings, func(m kube.Meaning) bool { return m.Resource.BuiltIn }); i >= 0 {
		builtin := meanings[i]
		// To join a built-in category, such as "all", is what categories are for.
		return builtin, w.role < builtin.Role, w.role != kube.AsCategory || builtin.Role != kube.AsCategory
	}
	if w.role == kube.AsCategory {
		return rival, false, false
	}
	for _, m := range meanings {
		switch {
		case m.Resource == r && m.Role == kube.AsCategory:
			// A category that has only this CRD lists the same objects as the name.
		case m.Resource == r:
			return rival, false, false
		default:
			// Within a group, two equal names are a NameConflict.
			return m, false, m.Role == kube.AsCategory || m.Resource.Group != r.Group || w.role == asKind && m.Resource.Names.Kind != r.Names.Kind
		}
	}
	return rival, false, false
}

func roleOf(m kube.Meaning, text string) string {
	switch {
	case m.Role == kube.AsCategory:
		return "a category of"
	case m.Role == kube.AsShortName:
		return "a short name of"
	case m.Resource.Names.Plural == text:
		return "the plural of"
	}
	return "the singular of"
}

func listed(m kube.Meaning, text string) string {
	if m.Role == kube.AsCategory {
		return "every resource in the category " + text
	}
	return m.Resource.String()
}

func reachAdvice(m *CRD, w word) string {
	if w.role == kube.AsShortName {
		return "Choose another short name."
	}
	return fmt.Sprintf("Users and scripts must write %q. If the name cannot change, say so in your docs and accept this finding.", m.Name)
}
