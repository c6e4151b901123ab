// Package collision warns where two resources would ask for the same child.
//
// No schema can prevent that, because admission sees one resource at a time. Every warning comes with
// a pair of resources that has been rendered and checked.
// The package knows the solver's typed limits. It does no I/O, and changes no schema.
package collision

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{NameCollision, NameLacksNamespace}

// Check compares the names of the solved versions of a run. The inputs give the scope of each kind that is a target.
func Check(inputs []solve.Input, versions []*limit.Version, server kube.Version) []finding.Finding {
	children := childrenOf(inputs, versions, server)
	return slices.Concat(sharedNames(children), ambiguousNamespaces(children), lackingNamespace(children))
}

// child is one declaration, as the name of one kind of object.
type child struct {
	*limit.Name
	parent *parent
	// kind is that of the object. Names of different kinds cannot collide.
	kind          string
	clusterScoped bool
	// targets is all that the name must suit.
	targets []target.Target
	server  kube.Version
}

func childrenOf(inputs []solve.Input, versions []*limit.Version, server kube.Version) []*child {
	scopes := map[string]apiextensionsv1.ResourceScope{}
	for _, in := range inputs {
		scopes[in.CRD.Spec.Names.Kind+"."+in.CRD.Spec.Group] = in.CRD.Spec.Scope
	}
	var children []*child
	for _, p := range parentsOf(versions) {
		for _, n := range p.Names {
			if n.Value { // A field that is used unchanged mostly refers to an object that someone else made.
				continue
			}
			targets := make([]target.Target, len(n.As))
			for i, name := range n.As {
				targets[i] = lookupTarget(name, scopes[name], server)
			}
			for _, t := range targets {
				if t.Class == target.Namespaced || t.Class == target.ClusterScoped {
					kind := t.Name
					if kind == "IndexedJob" {
						kind = "Job"
					}
					children = append(children, &child{n, p, kind, t.Class == target.ClusterScoped, targets, server})
				}
			}
		}
	}
	slices.SortStableFunc(children, func(a, b *child) int {
		return cmp.Or(cmp.Compare(a.parent.CRD.Name, b.parent.CRD.Name), a.Position.Compare(b.Position))
	})
	return children
}

// lookupTarget returns a built-in target, or a subdomain that stands for a kind with this scope.
func lookupTarget(name string, scope apiextensionsv1.ResourceScope, server kube.Version) target.Target {
	if t, builtIn := target.Lookup(name, server); builtIn {
		return t
	}
	t, _ := target.Lookup("Subdomain", server)
	t.Name, t.Class = name, target.Namespaced
	if scope == apiextensionsv1.ClusterScoped {
		t.Class = target.ClusterScoped
	}
	return t
}

// makesUnique reports whether a part makes a name that no other resource has by accident.
func makesUnique(part template.Part) bool {
	_, generated := part.(template.Generated)
	return generated || isMetadata(part, "uid")
}

func isMetadata(part template.Part, name string) bool {
	field, ok := part.(template.Field)
	return ok && slices.Equal(field.Path, schema.Properties("metadata", name))
}

func (c *child) has(wanted func(template.Part) bool) bool {
	return slices.ContainsFunc(slices.Collect(c.Template.All()), wanted)
}

// finding returns a warning about the CRD. Causes make its fingerprint, so that a new one shows again.
func (c *child) finding(rule finding.Rule, message string, help, causes []string) finding.Finding {
	f := rule.At(c.Position, message, strings.Join(help, "\n"))
	f.CRD, f.Version = c.parent.CRD.Name, c.parent.Name()
	f.Fingerprint = finding.Fingerprint(append([]string{rule.ID, f.CRD}, slices.Sorted(slices.Values(causes))...)...)
	return f
}

func (c *child) place(message string) finding.Place {
	return finding.Place{Message: message, Position: c.Position, CRD: c.parent.CRD.Name, Version: c.parent.Name()}
}

// String identifies the child among those of a run.
func (c *child) String() string {
	return fmt.Sprintf("%s %s %s", c.parent.CRD.Name, c.kind, c.Template)
}

// byParent cuts children, which are sorted, into those of each parent.
func byParent(children []*child) [][]*child {
	var groups [][]*child
	for i, c := range children {
		if i == 0 || c.parent != children[i-1].parent {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	return groups
}
