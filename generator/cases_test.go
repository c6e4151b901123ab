package generator

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/kube/kubetest"
)

var cases = sync.OnceValues(func() ([]file, error) { return generate(CRD{}, "./testdata/cases") })

func generated(t *testing.T, from func() ([]file, error), plural string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	files, err := from()
	if err != nil {
		t.Fatal(err)
	}
	def := &apiextensionsv1.CustomResourceDefinition{}
	for _, f := range files {
		if f.name == "cases.example.com_"+plural+".yaml" {
			if err := yaml.UnmarshalStrict(f.data, def); err != nil {
				t.Fatal(err)
			}
		}
	}
	return def
}

func object(t *testing.T, name, spec string) kubetest.Object {
	t.Helper()
	var o kubetest.Object
	if err := yaml.Unmarshal(fmt.Appendf(nil, "{metadata: {name: %q}, %s}", name, spec), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func verdict(t *testing.T, r *kubetest.Resource, admitted bool, name, spec string) {
	t.Helper()
	if _, err := r.DryRun(object(t, name, spec)); admitted && err != nil || !admitted && !apierrors.IsInvalid(err) {
		t.Errorf("%s {%s}: admitted should be %t, and the server says %v", name, spec, admitted, err)
	}
}

func letters(n int) string { return strings.Repeat("a", n) }

func TestListItemUsedAsNameAndLabel(t *testing.T) {
	def := generated(t, cases, "fleets")
	fleets := kubetest.Get(t).Install(t, def)
	name := def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["workers"].Items.Schema.Properties["name"]
	if *name.MaxLength != 63 || name.Pattern == "" {
		t.Errorf("the field has maxLength %d and the pattern %q", *name.MaxLength, name.Pattern)
	}
	for _, worker := range []string{"wrk_z_cli", "capiTest", "md-0", "md.0", "md..0", "md.-0", "0", letters(63), letters(64)} {
		valid := len(validation.IsDNS1123Subdomain(worker))+len(validation.IsValidLabelValue(worker)) == 0
		verdict(t, fleets, valid, "f", fmt.Sprintf("spec: {workers: [{name: %q}]}", worker))
	}
}

func TestNameBetweenPrefixAndSuffix(t *testing.T) {
	masters := kubetest.Get(t).Install(t, generated(t, cases, "masters"))
	verdict(t, masters, true, letters(28), "")
	verdict(t, masters, false, letters(29), "")
}

func TestMapKeyWithSuffix(t *testing.T) {
	planes := kubetest.Get(t).Install(t, generated(t, cases, "planes"))
	verdict(t, planes, true, "p", "spec: {templates: {"+letters(45)+": {}}}")
	verdict(t, planes, false, "p", "spec: {templates: {"+letters(46)+": {}}}")
}

func TestNameAsService(t *testing.T) {
	server := kubetest.Get(t)
	models := server.Install(t, generated(t, cases, "models"))
	verdict(t, models, true, "phi-3-mini", "")
	verdict(t, models, false, "phi-3.5-mini", "")
	verdict(t, models, false, "1tenant", "")

	for version, admitted := range map[string]bool{"1.35": false, "1.36": true} {
		models = server.Update(t, generated(t, func() ([]file, error) { return generate(CRD{KubeVersion: version}, "./testdata/cases") }, "models"))
		verdict(t, models, admitted, "1tenant", "")
		verdict(t, models, false, "phi-3.5-mini", "")
	}
}

func TestScalingAtTheLimit(t *testing.T) {
	batches := kubetest.Get(t).Install(t, generated(t, cases, "batches"))
	// 30 + 1 + 24 + 1 + 1 digit + 1 + 5 = 63.
	batch := object(t, letters(30), "spec: {jobs: [{name: "+letters(24)+", replicas: 2}]}")
	if _, err := batches.Create(batch); err != nil {
		t.Fatal(err)
	}
	scale := func(replicas int) error {
		_, err := batches.Patch(batch, fmt.Sprintf(`{"spec": {"jobs": [{"name": %q, "replicas": %d}]}}`, letters(24), replicas))
		return err
	}
	if err := scale(10); err != nil {
		t.Errorf("10 replicas are refused: %v", err)
	}
	if err := scale(11); !apierrors.IsInvalid(err) {
		t.Errorf("11 replicas give %v", err)
	}
	verdict(t, batches, true, letters(29), "spec: {jobs: [{name: "+letters(24)+", replicas: 11}]}")
}
