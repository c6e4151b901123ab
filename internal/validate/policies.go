package validate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// SkippedPolicy is an admission policy among the CRDs that validate does not apply.
var SkippedPolicy = finding.Rule{
	ID: "skipped-policy", Severity: finding.Note,
	Summary: "An admission policy among the CRDs was not applied.",
	Doc: "validate applies the ValidatingAdmissionPolicies that Namesake wrote. Others may depend on the user, on parameters or on " +
		"the namespace's labels, so they are only counted. To try them, use kubectl apply --dry-run=server.\n\n" +
		"It is a warning if one of Namesake's policies has no binding, because a cluster does not apply it either. " +
		"That happens when kustomize before 5.5 puts a prefix on the policy's name and leaves the binding's policyName as it was.",
}

const (
	policyKind  = "ValidatingAdmissionPolicy"
	bindingKind = "ValidatingAdmissionPolicyBinding"
)

func isPolicyOrBinding(doc *manifest.Document) bool {
	return groupOf(doc) == registrationv1.GroupName && (doc.Kind == policyKind || doc.Kind == bindingKind)
}

// policySet is the admission policies that came with the CRDs.
type policySet struct {
	applied []*admission.Policy
	// skipped has the findings about the others.
	skipped []finding.Finding
}

// readPolicies pairs policies with their bindings. Of two with one name the later counts, as with kubectl apply.
func readPolicies(docs []*manifest.Document, server kube.Version) (policySet, error) {
	policies := map[string]*manifest.Document{}
	bindings := map[string]*registrationv1.ValidatingAdmissionPolicyBinding{}
	var errs []error
	for _, doc := range docs {
		if doc.Kind == policyKind {
			policies[doc.Name] = doc
			continue
		}
		bindings[doc.Name] = &registrationv1.ValidatingAdmissionPolicyBinding{}
		errs = append(errs, decodeInto(bindings[doc.Name], doc))
	}
	bindingsOf := map[string][]*registrationv1.ValidatingAdmissionPolicyBinding{}
	for _, name := range slices.Sorted(maps.Keys(bindings)) {
		policyName := bindings[name].Spec.PolicyName
		bindingsOf[policyName] = append(bindingsOf[policyName], bindings[name])
	}

	var set policySet
	var foreign []*manifest.Document
	for _, name := range slices.Sorted(maps.Keys(policies)) {
		doc := policies[name]
		var definition registrationv1.ValidatingAdmissionPolicy
		switch err := decodeInto(&definition, doc); {
		case definition.Annotations[policy.Annotation] == "":
			foreign = append(foreign, doc)
		case err != nil:
			errs = append(errs, err)
		default:
			errs = append(errs, set.add(doc, &definition, bindingsOf[name], server))
		}
	}
	if len(foreign) > 0 {
		set.skipped = append(set.skipped, countForeign(foreign))
	}
	return set, errors.Join(errs...)
}

func decodeInto(target any, doc *manifest.Document) error {
	if err := kjson.UnmarshalCaseSensitivePreserveInts(doc.JSON, target); err != nil {
		return &manifest.Error{Position: doc.Position(""), Err: fmt.Errorf("%s %s cannot be read: %w", doc.Kind, doc.Name, err)}
	}
	return nil
}

func (s *policySet) add(doc *manifest.Document, definition *registrationv1.ValidatingAdmissionPolicy,
	bindings []*registrationv1.ValidatingAdmissionPolicyBinding, server kube.Version,
) error {
	skip := func(severity finding.Severity, reason, help string) {
		f := SkippedPolicy.At(doc.Position(".metadata.name"), fmt.Sprintf("the policy %s was not applied: %s", doc.Name, reason), help)
		f.Severity, f.CRD = severity, definition.Annotations[policy.Annotation]
		f.Fingerprint = finding.Fingerprint(f.Rule, doc.Name)
		s.skipped = append(s.skipped, f)
	}
	if len(bindings) == 0 {
		skip(finding.Warning, "no binding names it",
			"A cluster does not apply it either. If kustomize gave it a prefix, the binding's spec.policyName needs the same: use kustomize 5.5 or later.")
	}
	for _, binding := range bindings {
		switch compiled, err := admission.NewPolicy(definition, binding, server); {
		case errors.Is(err, admission.ErrUnsupportedPolicy):
			skip(finding.Note, err.Error(), "Give --crds the file as Namesake wrote it.")
		case err != nil:
			reason, _, _ := strings.Cut(err.Error(), "\n")
			return &manifest.Error{Position: doc.Position(".spec"), Err: fmt.Errorf("the server would refuse the policy %s: %s", doc.Name, reason)}
		default:
			s.applied = append(s.applied, compiled)
		}
	}
	return nil
}

func countForeign(docs []*manifest.Document) finding.Finding {
	message := "skipped 1 admission policy that Namesake did not write"
	if len(docs) > 1 {
		message = fmt.Sprintf("skipped %d admission policies that Namesake did not write", len(docs))
	}
	f := SkippedPolicy.At(docs[0].Position(".metadata.name"), message, "A cluster may refuse more than this check does.")
	f.Fingerprint = finding.Fingerprint(f.Rule)
	return f
}

// PolicyFailure is a validation of an admission policy that a write fails.
type PolicyFailure struct {
	Policy, Message string
	// Denies is false for a warning.
	Denies bool
}

// PolicyFailures applies the policies to an object as the schema has admitted it. old is nil for a create.
func (e *Endpoint) PolicyFailures(old, admitted map[string]any) []PolicyFailure {
	if len(e.policies.applied) == 0 {
		return nil
	}
	write := admission.Write{
		Resource: schema.GroupVersionResource{Group: e.CRD.Spec.Group, Version: e.Version.Name, Resource: e.CRD.Spec.Names.Plural},
		Object:   admitted,
	}
	if old != nil {
		stored := unstructured.Unstructured{Object: e.Admitter.Read(old).Object}
		stored.SetNamespace(e.Object.namespace)
		write.Stored = stored.Object
	}
	var failures []PolicyFailure
	for _, p := range e.policies.applied {
		for _, message := range p.Failures(write) {
			if p.Denies || p.Warns {
				failures = append(failures, PolicyFailure{Policy: p.Name, Message: message, Denies: p.Denies})
			}
		}
	}
	return failures
}

func reportPolicyFailures(o *object, failures []PolicyFailure) {
	for _, failure := range failures {
		rule, consequence := ServerWarning, "sends this warning, and the object is stored"
		if failure.Denies {
			rule, consequence = InvalidObject, "refuses the object"
		}
		o.add(o.at(rule, "", failure.Message, fmt.Sprintf("The admission policy %s %s.", failure.Policy, consequence)), failure.Policy, failure.Message)
	}
}
