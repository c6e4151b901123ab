package diff

import (
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// FieldRemoved is the rule of data that the server used to keep.
var FieldRemoved = finding.Rule{
	ID: "field-removed", Severity: finding.Error,
	Summary: "A field is removed, or undeclared fields are no longer kept.",
	Doc: "kubectl refuses a manifest that has the field, and other clients lose it without an error. Stored objects lose it too.\n\n" +
		"Keep the field and mark it as deprecated, or remove it in a new version.",
}

const noObjectHadIt = "The old schema's own constraints kept any object from having it."

// pruned is the claim that an object at path loses a field.
func pruned(path schema.Path, name string) prove.Claim {
	return prove.Claim{Goal: encode.Has(path, name), At: path.Field(name), Effect: prove.Altered}
}

// prunedUndeclared is the claim that an object at path loses members that neither its old schema nor the next one names.
func prunedUndeclared(path schema.Path, next *canonical.Node) prove.Claim {
	return prove.Claim{Goal: encode.HasUndeclared(path, next.Names...), At: path, Effect: prove.Altered}
}

func (s schemaPair) fieldRemoved(name string) {
	c := change{rule: FieldRemoved, cause: "removed", what: phrase("is removed"), detail: "Remove it from your manifests and clients."}
	fix := "Keep it in the schema, or remove it only in a new version."
	if successor := s.successorOf(name); successor != "" {
		c.note, c.detail = phrase("seems to be renamed to %s", successor), "Use the new name in your manifests and clients."
		fix = "It seems to be renamed to " + brief(successor) + ", but the server does not move stored values. " + fix
	}
	c.judgement = s.proveOrQueueWitness(pruned(s.path, name), fix, safe(noObjectHadIt))
	s.child(schema.Step{Name: name}).record(".properties", c)
}

// successorOf returns the new field whose name differs from a removed one's only in case, separators or a plural, or "".
// A looser match would take minSize for maxSize.
func (s schemaPair) successorOf(removed string) string {
	stem := func(name string) string {
		return strings.TrimSuffix(withoutSeparators.Replace(strings.ToLower(name)), "s")
	}
	wanted := stem(removed)
	for _, name := range s.newNode.Names {
		if s.oldNode.Fields[name] == nil && stem(name) == wanted {
			return name
		}
	}
	return ""
}

var withoutSeparators = strings.NewReplacer("-", "", "_", "")

func (s schemaPair) fieldAdded(name string) {
	field := s.child(schema.Step{Name: name})
	keyword := ""
	c := change{rule: CompatibleChange, cause: "added", what: phrase("is new"), judgement: safeIn(finding.SectionAdded, "No old object has it.")}
	if field.newNode.Default != nil {
		keyword = ".default"
		c.what, c.why = phrase("is new, with the default %s", canonical.JSON(field.newNode.Default)), "Old objects gain that value, and lose nothing."
	}
	if s.pair.old.Def.Spec.PreserveUnknownFields && s.pair.next.Def.Spec.PreserveUnknownFields {
		c.rule, c.judgement = TypeChanged, unproven("With spec.preserveUnknownFields, old objects may hold any value under this name.")
	}
	if s.pair.ReleaseNotes && c.isSafe() {
		if node := schema.Root(schema.OfVersion(s.NewEndpoint.Version)).At(field.path); node != nil {
			c.detail = summary(node.Description)
		}
	}
	field.record(keyword, c)
}

// compareUndeclared handles an object that keeps members besides its fields on one side at most.
func (s schemaPair) compareUndeclared() {
	switch {
	case s.oldNode.Other() != nil && (s.newNode.Type == "object" || s.newNode.Type == ""):
		s.record("", change{
			rule: FieldRemoved, cause: "undeclared", what: phrase("no longer keeps fields that it does not declare"),
			judgement: s.proveOrQueueWitness(prunedUndeclared(s.path, s.newNode),
				"Keep x-kubernetes-preserve-unknown-fields or additionalProperties beside what you declare.",
				safe("The old schema's own constraints allowed none.")),
		})
	case s.newNode.Other() != nil:
		s.record("", change{
			rule: CompatibleChange, cause: "undeclared", what: phrase("now keeps fields that it does not declare"),
			judgement: safeIn(finding.SectionRelaxed, "Declared fields are checked as before, and less is pruned."),
		})
	}
}

// comparePruning looks at spec.preserveUnknownFields, which a CRD has if it was first made as v1beta1. No server lets it be turned on.
func (p *pair) comparePruning() {
	if !p.old.Def.Spec.PreserveUnknownFields || p.next.Def.Spec.PreserveUnknownFields {
		return
	}
	const fix = "Declare the fields that stored objects have, or give their parents x-kubernetes-preserve-unknown-fields."
	c := change{
		rule: FieldRemoved, source: ".spec.preserveUnknownFields", cause: "pruning", what: phrase("no longer keeps fields that it does not declare"),
		judgement: breaking(finding.Altered, "The old CRD has preserveUnknownFields: true. Stored objects lose such fields, for good at their next write.\n"+fix),
	}
	prunes := false
	for j := range p.next.Def.Spec.Versions {
		next := &p.next.Def.Spec.Versions[j]
		if schema.OfVersion(next) == nil {
			continue
		}
		path, found := pruningObject(p.canonicalOf(next), nil)
		prunes = prunes || found
		if _, old := findVersion(p.old.Def, next.Name); found && len(c.claims) == 0 && old != nil && old.Served && next.Served {
			if v := p.newVersionPair(old, next, j); v != nil {
				c.claims = v.queueWitness(withUndeclaredField(path), fix).claims
			}
		}
	}
	if !prunes {
		c.judgement = safe("Every object in its schemas has x-kubernetes-preserve-unknown-fields or additionalProperties.")
	}
	p.record(c)
}

// pruningObject returns the path of an object that drops the fields that it does not declare. It prefers one below the root.
func pruningObject(n *canonical.Node, path schema.Path) (schema.Path, bool) {
	prunes := n.Type == "object" && n.Other() == nil
	if prunes && len(path) > 0 {
		return path, true
	}
	for _, name := range n.Names {
		// The server has always pruned metadata.
		if len(path) == 0 && name == "metadata" {
			continue
		}
		if below, found := pruningObject(n.Fields[name], path.Field(name)); found {
			return below, true
		}
	}
	if n.Element != nil {
		return pruningObject(n.Element, path.Each())
	}
	return path, prunes
}

// withUndeclaredField is the claim that an object at path loses a field that no schema has.
func withUndeclaredField(path schema.Path) prove.Claim {
	const name = "undeclared"
	return prove.Claim{Goal: encode.At(path), At: path.Field(name), Effect: prove.Altered, Edit: func(object map[string]any) {
		for _, parent := range objectsAt(path, object) {
			parent[name] = "a"
		}
	}}
}
