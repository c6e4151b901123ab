package kubetest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// ApplyPolicies creates or replaces the ValidatingAdmissionPolicies and bindings in a stream of YAML documents, waits until
// they are enforced, and deletes them when the test ends. Only a Real server has them.
func (s *Server) ApplyPolicies(t testing.TB, stream string) {
	t.Helper()
	for _, object := range decodePolicies(t, stream) {
		resource := s.policyResource(object)
		_, err := resource.Create(object)
		if apierrors.IsAlreadyExists(err) {
			_, err = resource.Update(object)
		} else if err == nil {
			t.Cleanup(func() {
				if err := resource.Delete(object); err != nil {
					t.Error(err)
				}
			})
		}
		if err != nil {
			t.Fatalf("applying %v: %v", object["metadata"], err)
		}
	}
	s.awaitPolicies(t)
}

func decodePolicies(t testing.TB, stream string) []Object {
	t.Helper()
	var objects []Object
	for document := range strings.SplitSeq(stream, "\n---\n") {
		var object Object
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func (s *Server) policyResource(object Object) *Resource {
	u := unstructured.Unstructured{Object: object}
	plural := "validatingadmissionpolicies"
	if strings.HasSuffix(u.GetKind(), "Binding") {
		plural = "validatingadmissionpolicybindings"
	}
	resource := s.BuiltIn(u.GetAPIVersion(), u.GetKind(), plural)
	resource.namespaced = false
	return resource
}

const barrierPolicy = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  validations: [{expression: "object.metadata.name != '%[1]s'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Warn]}
`

var policyBarriers atomic.Int64

// awaitPolicies relies on the order of the server's watches: once a new policy and binding take effect, so have all earlier ones.
func (s *Server) awaitPolicies(t testing.TB) {
	t.Helper()
	name := fmt.Sprint("barrier-", policyBarriers.Add(1))
	barrier := decodePolicies(t, fmt.Sprintf(barrierPolicy, name))
	for _, object := range barrier {
		if _, err := s.policyResource(object).Create(object); err != nil {
			t.Fatal(err)
		}
	}
	err := poll("the policies to take effect", func() (bool, error) {
		result, err := s.BuiltIn("v1", "ConfigMap", "configmaps").DryRun(Named(name))
		return slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.Contains(w, name) }), err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, object := range barrier {
		if err := s.policyResource(object).Delete(object); err != nil {
			t.Fatal(err)
		}
	}
}
