package diff

import (
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// UnjudgedChange is the rule of every difference that no other rule has claimed. It is what makes diff fail closed.
var UnjudgedChange = finding.Rule{
	ID: "unjudged-change", Severity: finding.Error,
	Summary: "A part of the spec has changed, and no rule can tell what that does.",
	Doc: "Namesake lists the fields and keywords whose meaning it knows. A change to any other is unproven: a rare keyword, a misspelt one, " +
		"or a field from a newer Kubernetes.\n\nCorrect it if it is a mistake. Otherwise judge it by hand, and accept the finding.",
}

// The fields of each type that some rule judges, or that cannot matter. One that a new release of Kubernetes adds is in no list.
var (
	claimedInSpec    = strings.Fields("scope names versions conversion preserveUnknownFields")
	claimedInVersion = strings.Fields("name served storage deprecated deprecationWarning schema subresources additionalPrinterColumns selectableFields")
	claimedInSchema  = strings.Fields(`
		description title example externalDocs
		type format nullable default properties items additionalProperties required
		enum pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
		minLength maxLength minItems maxItems minProperties maxProperties allOf anyOf oneOf not
		x-kubernetes-preserve-unknown-fields x-kubernetes-embedded-resource x-kubernetes-int-or-string
		x-kubernetes-list-type x-kubernetes-list-map-keys x-kubernetes-map-type x-kubernetes-validations`)

	unclaimedInSpec    = fieldsBut[apiextensionsv1.CustomResourceDefinitionSpec](claimedInSpec)
	unclaimedInVersion = fieldsBut[version](claimedInVersion)
	unclaimedInSchema  = fieldsBut[schema.Props](claimedInSchema)
)

// jsonField is a field of the struct T.
type jsonField[T any] struct {
	name  string
	index int
}

func fieldsBut[T any](claimed []string) []jsonField[T] {
	var fields []jsonField[T]
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !slices.Contains(claimed, name) {
			fields = append(fields, jsonField[T]{name, field.Index[0]})
		}
	}
	return fields
}

// differing returns the names of those fields in which two values differ.
func differing[T any](fields []jsonField[T], old, next *T) []string {
	var names []string
	for _, field := range fields {
		a, b := reflect.ValueOf(old).Elem().Field(field.index), reflect.ValueOf(next).Elem().Field(field.index)
		if (!a.IsZero() || !b.IsZero()) && !reflect.DeepEqual(a.Interface(), b.Interface()) {
			names = append(names, field.name)
		}
	}
	return names
}

func unjudged(name string) change {
	return change{rule: UnjudgedChange, cause: name, what: phrase("changes its %s", name), judgement: unproven("No rule knows what this change does.")}
}

// compareUnclaimed looks at all of the spec that is outside the schemas.
func (p *pair) compareUnclaimed() {
	if p.isRefused() {
		return
	}
	for _, name := range differing(unclaimedInSpec, &p.old.Def.Spec, &p.next.Def.Spec) {
		c := unjudged(name)
		c.source = ".spec." + name
		p.record(c)
	}
	for j := range p.next.Def.Spec.Versions {
		next := &p.next.Def.Spec.Versions[j]
		if _, old := findVersion(p.old.Def, next.Name); old != nil {
			for _, name := range differing(unclaimedInVersion, old, next) {
				c := unjudged(name)
				c.source, c.version = versionPath(j)+"."+name, next.Name
				p.record(c)
			}
		}
	}
	p.compareUnknownFields()
}

// compareUnknownFields looks for keys that decoding has dropped, and that the old CRD does not have.
func (p *pair) compareUnknownFields() {
	added := p.next.unknownFields()
	if len(added) == 0 {
		return
	}
	known := map[string]bool{}
	for _, fault := range p.old.unknownFields() {
		known[fault.Key] = true
	}
	for _, fault := range added {
		if known[fault.Key] {
			continue
		}
		known[fault.Key] = true
		p.record(change{
			rule: UnjudgedChange, source: fault.Path, cause: "unknown " + fault.Key, what: phrase("gains the unknown field %s", fault.Key),
			judgement: unproven("The servers that Namesake knows drop it or, for kubectl, refuse the CRD. A newer one may give it a meaning."),
		})
	}
}

func (s *side) unknownFields() []manifest.Fault {
	return slices.DeleteFunc(slices.Clone(s.faults), func(f manifest.Fault) bool {
		return f.Kind == manifest.WrongType || !strings.HasPrefix(strings.TrimPrefix(f.Path, "."), "spec.")
	})
}

// compareAsWritten looks at what the canonical form of a schema leaves out, in the places that both schemas declare.
func (v *versionPair) compareAsWritten(old, next *schema.Node) {
	names := differing(unclaimedInSchema, old.Props, next.Props)
	if forbidsOthers(next.Props) && !forbidsOthers(old.Props) && (old.XPreserveUnknownFields != nil || old.AdditionalProperties != nil) {
		names = append(names, "additionalProperties")
	}
	for _, name := range names {
		if c := unjudged(name); !v.pair.isRefused() {
			c.cause = nearestField(next.Path) + " " + name
			v.recordAt(next.Path, next.Source()+"."+name, c)
		}
	}
	if v.pair.ReleaseNotes {
		v.noteDeprecation(old, next)
	}
	for _, child := range next.Children() {
		if before := old.Child(child.Step()); before != nil {
			v.compareAsWritten(before, child)
		}
	}
}

func forbidsOthers(props *schema.Props) bool {
	return props.AdditionalProperties != nil && !props.AdditionalProperties.Allows && props.AdditionalProperties.Schema == nil
}
