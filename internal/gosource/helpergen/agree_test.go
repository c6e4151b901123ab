package helpergen_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/solve"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of TestSchemaAndHelperAgree")
	kinds = flag.Int("kinds", 30, "how many random declarations TestSchemaAndHelperAgree adds to its own")
)

// validators are Kubernetes' own, with the effective limits. They owe nothing to the target table.
var validators = map[string]struct {
	max   int
	check func(string) []string
}{
	"Service":      {63, validation.IsDNS1035Label},
	"StatefulSet":  {52, content.IsDNS1123Label},
	"Job":          {63, content.IsDNS1123Subdomain},
	"CronJob":      {52, content.IsDNS1123Subdomain},
	"Secret":       {253, content.IsDNS1123Subdomain},
	"VolumeName":   {63, content.IsDNS1123Label},
	"LabelValue":   {63, content.IsLabelValue},
	"LabelKey":     {317, content.IsLabelKey},
	"ConfigMapKey": {253, validation.IsConfigMapKey},
	"EnvVarName":   {1 << 20, validation.IsEnvVarName},
	"PortName": {15, func(name string) []string {
		if name == "" {
			return nil
		}
		return validation.IsValidPortName(name)
	}},
}

func faults(d names.Declaration, name string) []string {
	var found []string
	for _, as := range d.As {
		v := validators[as]
		if found = append(found, v.check(name)...); len(name) > v.max || d.Max > 0 && len(name) > d.Max {
			found = append(found, "too long")
		}
	}
	return found
}

// chosen has every part and filter, and must all generate. The random declarations add what nobody thought of.
var chosen = []names.Arguments{
	{Template: "{.metadata.name}-headless", As: []string{"Service"}},
	{Template: "{.metadata.name}-{.spec.pools[*].name}", As: []string{"StatefulSet", "LabelValue"}},
	{Template: "{.metadata.name}{.spec.free}", As: []string{"Job"}, Max: new(40)},
	{Template: "{.spec.role}-{.spec.team}-{.spec.opt}", As: []string{"LabelValue"}},
	{Template: "{.spec.backup.bucket}-{.spec.port}", As: []string{"CronJob"}},
	{Template: "{.metadata.name}-{.spec.shard}", As: []string{"Job"}},
	{Template: "{.metadata.name}-{.spec.count}", As: []string{"Job"}},
	{Template: "{.spec.cells[key]}.{.spec.cells[*].zone}", As: []string{"Secret"}},
	{Template: "example.com/{.spec.tags[*]}", As: []string{"LabelKey"}},
	{Template: "{.spec.opt or {.metadata.name}-svc}", As: []string{"Service"}},
	{Template: "{.spec.pools[*].alias or {.spec.pools[*].name}}", As: []string{"PortName"}},
	{Template: "{.metadata.name}-{ordinal .spec.replicas}", As: []string{"VolumeName"}},
	{Template: "{.metadata.name}-{ordinal .spec.replicas from=1}-{ordinal .spec.replicas+1}-{ordinal 10 from=1}", As: []string{"VolumeName"}},
	{Template: "{.metadata.name}-{ordinal 100}-{oneof read write}", As: []string{"Service"}},
	{Template: "{.metadata.name}-{random 5}-{hash 10}-{digits 14}", As: []string{"Job"}},
	{Template: "{.metadata.namespace max=20}-{.metadata.name}-{param node max=10}", As: []string{"Job"}},
	{Template: "{.metadata.name}-{.metadata.uid}-{.status.hash max=8}", As: []string{"Job"}},
	{Template: "{.metadata.name}-{.spec.mode | lower | replace _ -}", As: []string{"Service"}},
	{Template: "{.metadata.name}-{.status.phase | lower}", As: []string{"Service"}},
	{Template: "{.spec.pools[*].name | replace _ -}", As: []string{"VolumeName"}},
	{Template: "{({.metadata.name}-x) | cut 63 | trim -.}", As: []string{"Job"}},
	{Template: "apply-{.metadata.name}-on-{param node like=Subdomain}-with-{.status.hash max=56}", As: []string{"Job"}, Fit: "hash"},
	{Template: "{.spec.free}", As: []string{"Service", "PortName"}, Fit: "hash"},
	{Template: "{.metadata.name}-{.spec.free}", As: []string{"StatefulSet"}, Fit: "external"},
}

// TestSchemaAndHelperAgree generates CRDs and helpers, compiles the helpers, and takes random objects through both.
func TestSchemaAndHelperAgree(t *testing.T) {
	random := generator{rand.New(rand.NewPCG(*seed, 0))}
	newOperator(t, map[string]string{"api/v1/types.go": read(t, "testdata/agree/types.go"), "main.go": read(t, "testdata/agree/main.go")})
	all := append(slices.Clone(chosen), solvable(t, random)...)
	writeKinds(t, all)
	namesakeGen(t, "crd", "object", "paths=./api/...")

	var calls []call
	for i, args := range all {
		kind := fmt.Sprint("Kind", i)
		admitter, err := admission.New(readCRD(t, kind), "v1", kube.Newest)
		if err != nil {
			t.Fatal(err)
		}
		d, _ := names.Parse(args, finding.Position{})
		admitted := 0
		for range 100 {
			obj := random.object(kind)
			admission := admitter.Create(obj)
			if admission.Object == nil {
				t.Fatalf("%v: %v", obj, admission.Errors)
			}
			if admission.Accepted() {
				admitted++
			}
			calls = append(calls, random.calls(call{Kind: kind, declaration: d, admitted: admission.Accepted()}, admission.Object)...)
		}
		if admitted == 0 && i < len(chosen) {
			t.Errorf("%s: no object was admitted, so nothing is shown", args.Template)
		}
	}

	input, err := json.Marshal(calls)
	if err != nil {
		t.Fatal(err)
	}
	var results []result
	if err := json.Unmarshal([]byte(goRun(t, input)), &results); err != nil {
		t.Fatal(err)
	}
	compare(t, calls, results)
}

type result struct{ Name, Error string }

func compare(t *testing.T, calls []call, results []result) {
	failed, counts := map[string]bool{}, map[bool]int{}
	for i, c := range calls {
		got, d := results[i], c.declaration
		counts[c.admitted]++
		suits := faults(d, c.rendered) == nil
		fault := ""
		switch {
		case got.Error == "" && faults(d, got.Name) != nil:
			fault = fmt.Sprint("the helper returns an invalid name: ", faults(d, got.Name))
		case got.Error != "" && c.admitted:
			fault = "the helper fails for an admitted object"
		case suits && got.Name != c.rendered:
			fault = "the helper does not return a name that suits"
		case got.Error == "" && !suits && d.Fit == "":
			fault = "the helper returns another name than the template's"
		case d.Fit == names.FitHash && !c.admitted:
			fault = "fit=hash refuses an object"
		}
		if fault != "" && !failed[c.Kind] {
			failed[c.Kind] = true
			object, _ := json.Marshal(c.Object)
			t.Errorf("%s as %s, max=%d, fit=%s: %s\nobject: %s\narguments: %v\nrendered: %q\ngot: %+v",
				d.Template, d.As, d.Max, d.Fit, fault, object, c.Arguments, c.rendered, got)
		}
	}
	t.Logf("%d calls for admitted objects, and %d for refused ones", counts[true], counts[false])
	if counts[true] < len(calls)/10 || counts[false] < len(calls)/10 {
		t.Error("the objects are too much on one side")
	}
}

// solvable returns random declarations, less those for which generation rightly fails.
func solvable(t *testing.T, random generator) []names.Arguments {
	writeKinds(t, []names.Arguments{{}})
	namesakeGen(t, "crd", "paths=./api/...")
	plain := readCRD(t, "Kind0")
	var found []names.Arguments
	for tries := 0; len(found) < *kinds; tries++ {
		args := random.declaration()
		d, fault := names.Parse(args, finding.Position{})
		if fault != nil || tries > 20**kinds {
			t.Fatalf("after %d tries, at %s: %v", tries, args.Template, fault)
		}
		input := solve.Input{CRD: plain, Versions: map[string]solve.Version{"v1": {Declarations: []names.Declaration{d}}}}
		if !finding.HasErrors(emit.CRDs([]solve.Input{input}, solve.Options{}).Findings) {
			found = append(found, args)
		}
	}
	return found
}

func writeKinds(t *testing.T, all []names.Arguments) {
	var source, registry strings.Builder
	source.WriteString("package v1\n\nimport metav1 \"" + metaPath + "\"\n\n")
	for i, args := range all {
		if args.Template != "" {
			fmt.Fprintf(&source, "// +namesake:name:template=%q,as=%s,func=Derive", args.Template, strings.Join(args.As, ";"))
		}
		if args.Max != nil {
			fmt.Fprintf(&source, ",max=%d", *args.Max)
		}
		if args.Fit != "" {
			fmt.Fprintf(&source, ",fit=%s", args.Fit)
		}
		fmt.Fprintf(&source, strings.ReplaceAll(`
// +kubebuilder:resource:path=kind%[1]ds
type Kind%[1]d struct {
	metav1.TypeMeta   'json:",inline"'
	metav1.ObjectMeta 'json:"metadata,omitempty"'
	Spec Spec         'json:"spec"'
	Status Status     'json:"status,omitempty"'
}

`, "'", "`"), i)
		fmt.Fprintf(&registry, "\"Kind%[1]d\": Kind%[1]d{},\n", i)
	}
	write(t, "api/v1/kinds.go", source.String()+"var Kinds = map[string]any{\n"+registry.String()+"}\n")
}

func readCRD(t *testing.T, kind string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal([]byte(read(t, "config/crd/example.com_"+strings.ToLower(kind)+"s.yaml")), crd); err != nil {
		t.Fatal(err)
	}
	return crd
}
