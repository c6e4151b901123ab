package condition

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	celenvironment "k8s.io/apiserver/pkg/cel/environment"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

// meaning is one paragraph of testdata/meanings.txt.
type meaning struct {
	text         string
	since        int
	notInAPolicy bool
	// holds is keyed by the JSON of a spec.
	holds map[string]bool
}

func readMeanings(t testing.TB) []meaning {
	text, err := os.ReadFile("testdata/meanings.txt")
	if err != nil {
		t.Fatal(err)
	}
	var meanings []meaning
	for _, paragraph := range strings.Split(strings.TrimSpace(string(text)), "\n\n")[1:] {
		lines := strings.Split(paragraph, "\n")
		m := meaning{text: lines[0], holds: map[string]bool{}}
		for _, line := range lines[1:] {
			switch word, rest, _ := strings.Cut(line, " "); word {
			case "since":
				m.since, _ = strconv.Atoi(rest)
			case "not":
				m.notInAPolicy = true
			default:
				m.holds[rest] = word == "+"
			}
		}
		meanings = append(meanings, m)
	}
	return meanings
}

// eachResource visits the resources of all the meanings.
func eachResource(t *testing.T, meanings []meaning, visit func(spec string, resource map[string]any)) {
	var specs []string
	for _, m := range meanings {
		for spec := range m.holds {
			specs = append(specs, spec)
		}
	}
	slices.Sort(specs)
	for _, spec := range slices.Compact(specs) {
		resource := map[string]any{}
		text := `{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": ` + spec + `}`
		if err := json.Unmarshal([]byte(text), &resource); err != nil {
			t.Fatal(err)
		}
		if resource["spec"] == nil {
			delete(resource, "spec")
		}
		visit(spec, resource)
	}
}

func failure(i int) string { return fmt.Sprintf("condition %d is false", i) }

// crdWith has a rule for each meaning.
func crdWith(t *testing.T, meanings []meaning) *apiextensionsv1.CustomResourceDefinition {
	root := testSchema(t).Props
	for i, m := range meanings {
		root.XValidations = append(root.XValidations, apiextensionsv1.ValidationRule{Rule: mustParse(t, m.text).String(), Message: failure(i)})
	}
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "things.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Thing", Plural: "things"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root},
			}},
		},
	}
}

// checkRefusal holds the causes of a refusal to the meanings. Any cause but a false condition is an error.
func checkRefusal(t *testing.T, meanings []meaning, spec string, causes []string) {
	for i, m := range meanings {
		before := len(causes)
		causes = slices.DeleteFunc(causes, func(cause string) bool { return strings.HasSuffix(cause, ": "+failure(i)) })
		if want, isStated := m.holds[spec]; isStated && want != (len(causes) == before) {
			t.Errorf("%s on %s: want %v", m.text, spec, want)
		}
	}
	if len(causes) > 0 {
		t.Errorf("on %s: %s", spec, causes)
	}
}

func TestMeaningInTheServersLibrary(t *testing.T) {
	meanings := readMeanings(t)
	admitter, err := admission.New(crdWith(t, meanings), "v1", kube.Newest)
	if err != nil {
		t.Fatal(err)
	}
	eachResource(t, meanings, func(spec string, resource map[string]any) {
		var causes []string
		for _, e := range admitter.Create(resource).Errors {
			causes = append(causes, e.Error())
		}
		checkRefusal(t, meanings, spec, causes)
	})
}

func TestMeaningOnAServer(t *testing.T) {
	all := readMeanings(t)
	meanings := slices.DeleteFunc(slices.Clone(all), func(m meaning) bool { return m.since > int(kube.Baseline) })
	objects := kubetest.Get(t).Install(t, crdWith(t, meanings))
	eachResource(t, all, func(spec string, resource map[string]any) {
		_, err := objects.DryRun(resource)
		refusal, ok := errors.AsType[*apierrors.StatusError](err)
		if !ok || !apierrors.IsInvalid(err) {
			t.Fatalf("some condition is false for %s, but: %v", spec, err)
		}
		var causes []string
		for _, cause := range refusal.Status().Details.Causes {
			causes = append(causes, cause.Message)
		}
		checkRefusal(t, meanings, spec, causes)
	})
}

func TestMeaningInAPolicy(t *testing.T) {
	env, err := celenvironment.MustBaseEnvSet(celenvironment.DefaultCompatibilityVersion()).StoredExpressionsEnv().Extend(cel.Variable("object", cel.DynType))
	if err != nil {
		t.Fatal(err)
	}
	meanings := readMeanings(t)
	for _, m := range meanings {
		c := mustParse(t, m.text)
		if err := c.PolicyError(); m.notInAPolicy || err != nil {
			if !m.notInAPolicy || err == nil {
				t.Errorf("%s: PolicyError() = %v", m.text, err)
			}
			continue
		}
		text := c.CEL(Scope{Policy, []Binding{{Expr: celexpr.Atom("object")}}}).Text
		checked, issues := env.Compile(text)
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		program, err := env.Program(checked)
		if err != nil {
			t.Fatal(err)
		}
		eachResource(t, meanings, func(spec string, resource map[string]any) {
			got, _, err := program.Eval(map[string]any{"object": resource})
			if want, isStated := m.holds[spec]; err != nil || isStated && got.Value() != want {
				t.Errorf("%s on %s: got %v, %v", text, spec, got, err)
			}
		})
	}
}
