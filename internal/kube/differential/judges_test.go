package differential_test

import (
	"errors"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/schema"
)

type (
	crd    = apiextensionsv1.CustomResourceDefinition
	object = map[string]any
)

// judge is a server, or the model of one. The probes put the same questions to both.
type judge interface {
	// acceptsCRD answers a create, or an update if installed is not nil.
	acceptsCRD(t *testing.T, next, installed *crd) bool
	// creates returns the reasons for refusing each object.
	creates(t *testing.T, definition *crd, objects []object) [][]string
	// updates stores each object under the loose CRD. Under the strict one, it reports whether the object
	// can then get a label, and whether its status can get a further field.
	updates(t *testing.T, loose, strict *crd, objects []object) [][2]bool
}

func withLabel(stored object) object {
	next := runtime.DeepCopyJSON(stored)
	next["metadata"].(object)["labels"] = object{"a": "b"}
	return next
}

func withPhase(stored object) object {
	next := runtime.DeepCopyJSON(stored)
	next["status"].(object)["phase"] = "Done"
	return next
}

type model kube.Version

func (m model) acceptsCRD(_ *testing.T, next, installed *crd) bool {
	return len(kube.ValidateCRDUpdate(next, installed, kube.Version(m))) == 0
}

func (m model) admitter(t *testing.T, definition *crd) *admission.Admitter {
	admitter, err := admission.New(definition, "v1", kube.Version(m))
	if err != nil {
		t.Fatal(err)
	}
	return admitter
}

func (m model) creates(t *testing.T, definition *crd, objects []object) [][]string {
	admitter, reasons := m.admitter(t, definition), make([][]string, len(objects))
	for i, o := range objects {
		for _, err := range admitter.Create(o).Errors {
			reasons[i] = append(reasons[i], err.ErrorBody())
		}
	}
	return reasons
}

func (m model) updates(t *testing.T, _, strict *crd, objects []object) (accepted [][2]bool) {
	admitter := m.admitter(t, strict)
	for _, o := range objects {
		accepted = append(accepted, [2]bool{admitter.Update(o, withLabel(o)).Accepted(), admitter.UpdateStatus(o, withPhase(o)).Accepted()})
	}
	return accepted
}

type server struct{ *kubetest.Server }

// reasonsOf fails the test on an error that is no verdict.
func reasonsOf(t *testing.T, err error) (reasons []string) {
	t.Helper()
	if err == nil {
		return nil
	}
	var status *apierrors.StatusError
	if !errors.As(err, &status) || !apierrors.IsInvalid(err) {
		t.Fatal(err)
	}
	for _, cause := range status.Status().Details.Causes {
		reasons = append(reasons, cause.Message)
	}
	return reasons
}

func (s server) acceptsCRD(t *testing.T, next, installed *crd) bool {
	dryRun := []string{metav1.DryRunAll}
	if installed == nil {
		created, err := s.CRDs.Create(t.Context(), next, metav1.CreateOptions{DryRun: dryRun})
		if err != nil && strings.Contains(err.Error(), "INTERNAL_ERROR") {
			t.Logf("the server panics on %v", rulesOf(next))
			return false
		}
		// To lint, a server that drops a part of the schema has not accepted it.
		return reasonsOf(t, err) == nil && apiequality.Semantic.DeepEqual(rulesOf(created), rulesOf(next)) &&
			len(created.Spec.Versions[0].SelectableFields) == len(next.Spec.Versions[0].SelectableFields)
	}
	s.Install(t, installed)
	defer s.Delete(t, installed.Name)
	stored, err := s.CRDs.Get(t.Context(), installed.Name, metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	stored.Spec = next.Spec
	_, err = s.CRDs.Update(t.Context(), stored, metav1.UpdateOptions{DryRun: dryRun})
	return reasonsOf(t, err) == nil
}

func rulesOf(definition *crd) (rules apiextensionsv1.ValidationRules) {
	for n := range schema.Root(schema.OfVersion(&definition.Spec.Versions[0])).WithRules() {
		rules = append(rules, n.XValidations...)
	}
	return rules
}

func (s server) creates(t *testing.T, definition *crd, objects []object) (reasons [][]string) {
	resource := s.Install(t, definition)
	defer s.Delete(t, definition.Name)
	for _, o := range objects {
		_, err := resource.DryRun(o)
		reasons = append(reasons, reasonsOf(t, err))
	}
	return reasons
}

func (s server) updates(t *testing.T, loose, strict *crd, objects []object) (accepted [][2]bool) {
	resource := s.Install(t, loose)
	defer s.Delete(t, loose.Name)
	for _, o := range objects {
		if _, err := resource.Create(o); err != nil {
			t.Fatal(err)
		}
	}
	resource = s.Update(t, strict)
	for _, o := range objects {
		_, err := resource.Update(withLabel(o))
		_, statusErr := resource.UpdateStatus(withPhase(o))
		accepted = append(accepted, [2]bool{reasonsOf(t, err) == nil, reasonsOf(t, statusErr) == nil})
	}
	return accepted
}
