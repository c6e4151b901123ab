package kube

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

//go:embed builtin.tsv
var builtinTable string

// Resource is a kind of object as kubectl discovers it.
type Resource struct {
	Group   string
	Names   apiextensionsv1.CustomResourceDefinitionNames
	BuiltIn bool
	// Since is the first server that has a built-in resource, or Oldest if all do.
	Since Version
}

// String returns the name that always reaches the resource, such as "deployments.apps".
func (r *Resource) String() string { return strings.TrimSuffix(r.Names.Plural+"."+r.Group, ".") }

func builtinResources() []*Resource {
	var resources []*Resource
	isComma := func(r rune) bool { return r == ',' }
	for line := range strings.Lines(builtinTable) {
		if cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(cells) == 7 {
			since, _ := strconv.Atoi(cells[6])
			resources = append(resources, &Resource{Group: cells[0], BuiltIn: true, Since: Version(since), Names: apiextensionsv1.CustomResourceDefinitionNames{
				Plural: cells[1], Singular: cells[2], Kind: cells[3],
				ShortNames: strings.FieldsFunc(cells[4], isComma), Categories: strings.FieldsFunc(cells[5], isComma),
			}})
		}
	}
	return resources
}

// IsBuiltinGroup reports whether the group's kinds come with Kubernetes or its tools, and not from CRDs.
func IsBuiltinGroup(group string) bool {
	// A CRD's group has a dot. The config groups are files that kustomize and the components read.
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".config.k8s.io") ||
		strings.Contains(builtinTable, "\n"+group+"\t") || slices.Contains(unservedGroups, group)
}

// unservedGroups are built in, but have no resource that a server serves by default.
var unservedGroups = []string{"admission.k8s.io", "apidiscovery.k8s.io", "imagepolicy.k8s.io", "internal.apiserver.k8s.io", "lifecycle.k8s.io"}

// IsBuiltinKind reports whether some built-in group has this kind.
func IsBuiltinKind(kind string) bool {
	return strings.Contains(builtinTable, "\t"+strings.ToLower(kind)+"\t"+kind+"\t")
}

// Role is the way in which a word names a resource. kubectl prefers the lowest.
type Role int

// The roles.
const (
	AsCategory Role = iota
	AsName
	AsShortName
)

// Meaning is one thing that a word can stand for.
type Meaning struct {
	Resource *Resource
	Role     Role
}

// Vocabulary gives the meanings of each word that "kubectl get" takes. The first meaning wins; if it is
// a category, kubectl lists every resource that has that category.
type Vocabulary map[string][]Meaning

// NewVocabulary returns the words of a cluster that has the built-in resources and these.
func NewVocabulary(custom []*Resource) Vocabulary {
	custom = slices.Clone(custom)
	slices.SortStableFunc(custom, func(a, b *Resource) int { return strings.Compare(a.Group, b.Group) })
	words := Vocabulary{}
	for _, r := range append(builtinResources(), custom...) {
		for role, names := range [][]string{
			AsCategory:  r.Names.Categories,
			AsName:      slices.Compact([]string{r.Names.Plural, r.Names.Singular}),
			AsShortName: r.Names.ShortNames,
		} {
			for _, name := range names {
				words[name] = append(words[name], Meaning{r, Role(role)})
			}
		}
	}
	for _, meanings := range words {
		slices.SortStableFunc(meanings, func(a, b Meaning) int { return int(a.Role - b.Role) })
	}
	return words
}
