package namestest

import (
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/policy"
)

// CompiledPolicies are a CRD's policies, run by the server's libraries.
type CompiledPolicies struct {
	plural   string
	policies []*admission.Policy
}

// CompilePolicies compiles policies as the oldest supported server does. An expression that ends in an error
// fails even where the policy would ignore that, so that a test sees it.
func CompilePolicies(t testing.TB, crd *apiextensionsv1.CustomResourceDefinition, policies []policy.Policy) CompiledPolicies {
	t.Helper()
	all := CompiledPolicies{plural: crd.Spec.Names.Plural}
	for _, p := range policies {
		definition := p.Definition.DeepCopy()
		definition.Spec.FailurePolicy = new(registrationv1.Fail)
		compiled, err := admission.NewPolicy(definition, p.Binding, kube.Baseline)
		if err != nil {
			t.Fatalf("%s: %v", definition.Name, err)
		}
		all.policies = append(all.policies, compiled)
	}
	return all
}

// Judge returns the messages for a write. Stored is nil for a create.
func (c CompiledPolicies) Judge(stored, object kubetest.Object) (refusals, warnings []string) {
	kind := (&unstructured.Unstructured{Object: object}).GroupVersionKind()
	for _, p := range c.policies {
		failures := p.Failures(admission.Write{Resource: kind.GroupVersion().WithResource(c.plural), Object: object, Stored: stored})
		if p.Denies {
			refusals = append(refusals, failures...)
		} else {
			warnings = append(warnings, failures...)
		}
	}
	return refusals, warnings
}

// ApplyPolicies installs policies on a real server, from the text that users get.
func ApplyPolicies(t testing.TB, server *kubetest.Server, policies []policy.Policy) {
	t.Helper()
	server.ApplyPolicies(t, PolicyText(t, policies))
}

// PolicyText returns the file of a CRD's policies, and fails the test if Helm would find an action in it.
func PolicyText(t testing.TB, policies []policy.Policy) string {
	t.Helper()
	text, err := constrain.PolicyFile(policies)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(text), "{{") {
		t.Errorf("the policies hold {{:\n%s", text)
	}
	return string(text)
}
