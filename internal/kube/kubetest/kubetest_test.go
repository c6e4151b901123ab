package kubetest_test

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/kube/kubetest"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

type object = kubetest.Object

func widgets(group string, maxLength int64) *apiextensionsv1.CustomResourceDefinition {
	type schema = apiextensionsv1.JSONSchemaProps
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "widgets." + group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"},
			Scope: apiextensionsv1.NamespaceScoped,
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &schema{
					Type: "object",
					Properties: map[string]schema{
						"spec":   {Type: "string", MaxLength: &maxLength},
						"status": {Type: "integer"},
					},
				}},
			}},
		},
	}
}

func widget(spec string) object { return object{"metadata": object{"name": "a"}, "spec": spec} }

func TestUpdateReturnsWhenTheSchemaIsEnforced(t *testing.T) {
	for _, group := range []string{"a.example.com", "b.example.com"} {
		t.Run(group, func(t *testing.T) {
			t.Parallel()
			s := kubetest.Get(t)
			s.Install(t, widgets(group, 1))
			for n := 2; n < 15; n++ {
				r := s.Update(t, widgets(group, int64(n)))
				if _, err := r.DryRun(widget(strings.Repeat("x", n))); err != nil {
					t.Fatalf("at the limit %d: %v", n, err)
				}
				if _, err := r.DryRun(widget(strings.Repeat("x", n+1))); !apierrors.IsInvalid(err) {
					t.Fatalf("past the limit %d: got %v, want a refusal", n, err)
				}
			}
		})
	}
}

func TestObjects(t *testing.T) {
	s := kubetest.Get(t)
	if s.Minor < 30 {
		t.Errorf("the version is %s", s.Version())
	}
	r := s.Install(t, widgets("example.com", 5))
	must := func(result kubetest.Result, err error) kubetest.Result {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}

	created := must(r.Create(object{"metadata": object{"name": "a"}, "extra": 1}))
	if len(created.Warnings) != 1 || !strings.Contains(created.Warnings[0], `unknown field "extra"`) {
		t.Errorf("warnings: %q", created.Warnings)
	}
	if got := must(r.Update(widget("b"))); got.Object["spec"] != "b" || got.Warnings != nil {
		t.Errorf("after the update: %v", got)
	}
	must(r.UpdateStatus(object{"metadata": object{"name": "a"}, "status": 7}))
	must(r.Patch(kubetest.Named("a"), `{"spec": "c"}`))
	if got := must(r.Get(kubetest.Named("a"))).Object; got["spec"] != "c" || got["status"] != int64(7) {
		t.Errorf("stored: %v", got)
	}
	if err := r.Delete(kubetest.Named("a")); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Get(kubetest.Named("a")); !apierrors.IsNotFound(err) {
		t.Errorf("after the delete: %v", err)
	}
}

func TestDeleteIsNotHeldUpByObjectsThatCannotBeWritten(t *testing.T) {
	s := kubetest.Get(t)
	def := widgets("example.com", 5)
	r := s.Install(t, def)
	if _, err := r.Create(object{"metadata": object{"name": "a", "finalizers": []string{"example.com/hold"}}}); err != nil {
		t.Fatal(err)
	}
	strict := def.DeepCopy()
	strict.Spec.Versions[0].Schema.OpenAPIV3Schema.XValidations = apiextensionsv1.ValidationRules{{Rule: "false"}}
	s.Update(t, strict)
	s.Delete(t, def.Name)

	if _, err := s.Install(t, def).Create(widget("a")); err != nil {
		t.Errorf("the name is still taken: %v", err)
	}
}

func TestControllersRun(t *testing.T) {
	// GetWithControllers has waited for the garbage collector, so its ConfigMap is gone.
	s := kubetest.GetWithControllers(t)
	if _, err := s.BuiltIn("v1", "ConfigMap", "configmaps").Get(kubetest.Named("kubetest-orphan")); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want not found", err)
	}
	if _, err := s.BuiltIn("v1", "Namespace", "namespaces").In("").Get(kubetest.Named("default")); err != nil {
		t.Error(err)
	}
}
