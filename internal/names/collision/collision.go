// Package collision warns where two resources would ask for the same child.
//
// No schema can prevent that, because admission sees one resource at a time. Every warning comes with
// a pair of resources that has been rendered and checked.
// The package knows declarations and schemas. It does no I/O, and changes no schema.
package collision

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{NameCollision, NameLacksNamespace}

// Check returns at most one finding of each rule for each CRD of a run.
func Check(inputs []solve.Input, options solve.Options) []finding.Finding {
	children := childrenOf(inputs, int(options.Server()))
	return append(sharedNames(children), lackingNamespace(children)...)
}

// child is one declaration, as the name of one kind of object.
type child struct {
	names.Declaration
	parent *parent
	// kind is that of the object. Names of different kinds cannot collide.
	kind          string
	clusterScoped bool
	// targets is all that the name must suit.
	targets []target.Target
	minor   int
}

func childrenOf(inputs []solve.Input, minor int) []*child {
	scopes := map[string]apiextensionsv1.ResourceScope{}
	for _, in := range inputs {
		scopes[in.CRD.Spec.Names.Kind+"."+in.CRD.Spec.Group] = in.CRD.Spec.Scope
	}
	var children []*child
	for _, in := range inputs {
		p := parentOf(in)
		if p == nil {
			continue
		}
		for _, d := range in.Versions[p.version].Declarations {
			if d.Value { // A field that is used unchanged mostly refers to an object that someone else made.
				continue
			}
			targets := make([]target.Target, len(d.As))
			for i, name := range d.As {
				if targets[i], _ = target.Lookup(name, minor); target.IsKind(name) {
					targets[i], _ = target.Lookup("Subdomain", minor)
					targets[i].Name, targets[i].Class = name, target.Namespaced
					if scopes[name] == apiextensionsv1.ClusterScoped {
						targets[i].Class = target.ClusterScoped
					}
				}
			}
			for _, t := range targets {
				if t.Class == target.Namespaced || t.Class == target.ClusterScoped {
					kind := t.Name
					if kind == "IndexedJob" {
						kind = "Job"
					}
					children = append(children, &child{d, p, kind, t.Class == target.ClusterScoped, targets, minor})
				}
			}
		}
	}
	slices.SortStableFunc(children, func(a, b *child) int {
		return cmp.Or(cmp.Compare(a.parent.crd.Name, b.parent.crd.Name), a.Position.Compare(b.Position))
	})
	return children
}

// distinctive reports whether a part makes a name that no other resource has by accident.
func distinctive(part template.Part) bool {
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
	f.CRD, f.Version = c.parent.crd.Name, c.parent.version
	f.Fingerprint = finding.Fingerprint(append([]string{rule.ID, f.CRD}, slices.Sorted(slices.Values(causes))...)...)
	return f
}

func (c *child) place(message string) finding.Place {
	return finding.Place{Message: message, Position: c.Position, CRD: c.parent.crd.Name, Version: c.parent.version}
}

// String identifies the child among those of a run.
func (c *child) String() string {
	return fmt.Sprintf("%s %s %s", c.parent.crd.Name, c.kind, c.Template)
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
