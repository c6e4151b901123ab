package validate

import (
	"cmp"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// outcome is what is kept of a document once it has been checked.
type outcome struct {
	findings []finding.Finding
	// skipped is "" for an object that was checked against its CRD.
	skipped SkipReason
	// origin, id and crd are set for a custom resource.
	origin  manifest.Origin
	id      Identity
	crd     string
	updated bool
	// aboutKind is the fingerprint of a finding that holds for all objects of this kind and version: a MissingCRD
	// that suggests a correction, or the warning of a deprecated version.
	aboutKind string
}

// Identity is equal for documents that are the same object in a cluster, whatever their version.
type Identity struct{ group, kind, namespace, name string }

// object is one document while it is being checked.
type object struct {
	doc *manifest.Document
	// kind is nil if no CRD defines it.
	kind *kind
	outcome
}

func (o *object) check(opts Options) error {
	for _, repeat := range o.doc.RepeatedKeys() {
		f := lint.ForRepeatedKey(repeat)
		o.add(o.withReleased(f, f.Path, fmt.Sprintf(releasedDuplicateKey, repeat.Key)))
	}
	if !checkKnown(o, opts.CRDs) {
		o.skipped = NoCRD
		return nil
	}
	endpoint, err := opts.CRDs.endpointOf(o)
	if err != nil {
		return err
	}
	admitter := endpoint.Admitter
	content, err := o.doc.Object()
	if err != nil {
		return err
	}
	content["apiVersion"], content["kind"] = o.doc.APIVersion, o.doc.Kind // The items of a typed list lack them.
	old, err := opts.Stored.formOf(o)
	if err != nil {
		return err
	}
	var answer admission.Result
	o.updated = old != nil
	if o.updated {
		answer = admitter.Update(old, content)
	} else {
		answer = admitter.Create(content)
	}
	reachesPolicies := len(answer.Errors) == 0
	answer = withoutPlaceholderErrors(o, content, answer)
	reportUnknown(o, answer.Pruned)
	reportRefusal(o, answer.Errors)
	reportWarnings(o, content, answer.Warnings, admitter.Deprecation())
	if reachesPolicies {
		reportPolicyFailures(o, endpoint.PolicyFailures(old, answer.Object))
		checkStatus(o, admitter, content)
	}
	return nil
}

func (o *object) identity() Identity {
	id := Identity{groupOf(o.doc), o.doc.Kind, cmp.Or(o.doc.Namespace, metav1.NamespaceDefault), o.doc.Name}
	if o.kind != nil && !o.kind.namespaced {
		id.namespace = ""
	}
	return id
}

// crdName is Kind.group where there is no CRD, since the plural is unknown.
func (o *object) crdName() string {
	if o.kind != nil {
		return o.kind.crdName
	}
	return o.doc.Kind + "." + groupOf(o.doc)
}

// title names the object as kubectl's errors do, with its namespace if it states one.
func (o *object) title() string {
	switch {
	case o.doc.Name == "":
		return o.doc.Kind
	case o.doc.Namespace == "":
		return fmt.Sprintf("%s %q", o.doc.Kind, o.doc.Name)
	}
	return fmt.Sprintf("%s %q", o.doc.Kind, o.doc.Namespace+"/"+o.doc.Name)
}

// schema returns the root of the schema that the object has been checked against.
func (o *object) schema() *schema.Node {
	crd, err := o.kind.definition()
	if err != nil {
		return nil
	}
	i := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == versionOf(o.doc) })
	return schema.Root(schema.OfVersion(&crd.Spec.Versions[i]))
}

// childByName returns the schema of a declared field or else of any element, or nil. node may be nil.
func childByName(node *schema.Node, name string) *schema.Node {
	return cmp.Or(node.Field(name), node.Child(schema.Step{Kind: schema.Each}))
}

// at returns a finding at a path of the object.
func (o *object) at(rule finding.Rule, path, message, help string) finding.Finding {
	// What concerns the whole object, as a root rule does, is shown at the line that says which object it is.
	f := rule.At(o.doc.Position(cmp.Or(path, ".metadata.name")), o.title()+": "+message, help)
	f.Path = path
	return f
}

// add records a finding. Its fingerprint is made of the object's identity, the path, and the facts that tell apart
// the findings at that path.
func (o *object) add(f finding.Finding, facts ...string) (fingerprint string) {
	f.CRD, f.Version = o.crdName(), versionOf(o.doc)
	f.Fingerprint = finding.Fingerprint(append([]string{f.Rule, f.CRD, o.doc.Namespace, o.doc.Name, f.Path}, facts...)...)
	o.findings = append(o.findings, f)
	return f.Fingerprint
}

// addForKind records a finding whose fingerprint is the same for all objects of one kind and version, and returns that.
func (o *object) addForKind(f finding.Finding) (fingerprint string) {
	f.CRD, f.Version = o.crdName(), versionOf(o.doc)
	f.Fingerprint = finding.Fingerprint(f.Rule, f.CRD, f.Version)
	o.findings = append(o.findings, f)
	return f.Fingerprint
}
